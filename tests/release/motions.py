"""What each version-1 fixture and each bundled controller does, as poses (frames, joints).

`fixtures/poses-1.npz` holds what these gave at commit 0395f08, and is never made again. Each takes a folder to work
in, and a `nudge`: a function that disturbs an input as another processor's rounding might.
"""

import json
from functools import partial

import numpy as np

import footwork
from footwork import Command
from footwork.cli import main
from mocap.dataset.file import read_set
from physanim.creatures.body.batch import BodyBatch
from physanim.creatures.evolution.genome import motions_of
from physanim.creatures.files import anatomy_in, creature_in
from physanim.creatures.habitat.world import Habitat
from tests.folders import FIXTURES

RELEASED = FIXTURES / "bundled-1"  # the networks that were bundled then
EVERY = 12  # frames between those that are kept
# Frames, velocity, facing and gait.
STEPS = [(20, (0, 0), None, None), (110, (0.13, 1.21), None, None), (80, (1.07, 0.33), None, None)]
TRICKS = [(70, (2.41, 0.9), None, None), (50, (2.41, 0.9), None, "jump"), (70, (-0.2, 0.61), 1.1, "crouch")]
STOP = [(80, (0, 0), None, None)]


def _joined(poses):
    return np.concatenate([poses.positions, poses.rotations], axis=-1)


def driven(source, course, folder, nudge, **options):
    controller = footwork.load(source, **options)
    controller.reset(nudge([0.3, -0.2]), nudge(0.1))
    held = [Command(nudge(velocity), facing, gait) for frames, velocity, facing, gait in course for _ in range(frames)]
    return np.array([_joined(controller.step(command)[0]) for command in held])[::EVERY]


def _written(folder, *arguments):
    assert main([*map(str, arguments), "-o", str(folder / "out.npz")]) == 0
    with np.load(folder / "out.npz") as file:
        return file["positions"][::EVERY]


def styled(folder, nudge):
    scene = {
        "start": [0, 0],
        "goal": nudge([0.4, 6.1]).tolist(),
        "obstacles": [{"at": [0, 3], "radius": 0.3, "height": 2}],
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    style = json.loads((FIXTURES / "style-1.json").read_text())
    style["weights"]["jumps"] = 0  # which this graph cannot do
    (folder / "style.json").write_text(json.dumps(style))
    return _written(
        folder, "navigate", FIXTURES / "graph-1.h5", "--scene", folder / "scene.json", "--style", folder / "style.json"
    )


def evolved(folder, nudge):
    """Its best genome soon falls, and has no loop to export. This is the half second before."""
    creature = creature_in(FIXTURES / "runs-1.db")
    bodies = BodyBatch(creature.anatomy)
    bodies.reset(creature.genes[:1])
    coordinates = bodies.play(nudge(motions_of(creature.anatomy, creature.genes[None])), 30)[0][0]
    return _joined(creature.anatomy.pose(coordinates[::3]))


def data_set(folder, nudge):
    return np.concatenate([_joined(clip.poses[::EVERY]) for clip in read_set(FIXTURES / "data-set-1.h5").clips])


def species(folder, nudge):
    return _joined(anatomy_in(FIXTURES / "species-1.toml").skeleton.rest)[None]


def habitat(folder, nudge):
    """What its residents do next is left to chance, so this is where they stand."""
    residents = Habitat.read(FIXTURES / "habitat-1.h5").field.foragers.values()
    poses = [each.anatomy.pose(each.body.batch.simulation.coordinates)[0] for each in residents]
    return np.concatenate([_joined(pose) for pose in poses])[None]


WHOLE = STEPS + TRICKS + STOP
MOTIONS = {
    "model-1": partial(driven, FIXTURES / "model-1.h5", WHOLE),
    "creature-1": partial(driven, FIXTURES / "creature-1.json", STEPS[:2]),
    "style-1": styled,
    "runs-1": evolved,
    "data-set-1": data_set,
    "species-1": species,
    "habitat-1": habitat,
    "pfnn": partial(driven, RELEASED / "pfnn.h5", WHOLE, terrain="hills"),
    "pfnn, precomputed": partial(driven, RELEASED / "pfnn.h5", STEPS, precomputed=True),
    "mann": partial(driven, RELEASED / "mann.h5", WHOLE, terrain="rocks"),
    "mann, raw": partial(driven, RELEASED / "mann.h5", STEPS, raw=True),
    "dog": partial(driven, RELEASED / "dog.h5", WHOLE, terrain="hills"),
    **{
        f"evolved-{name}": partial(driven, f"evolved-{name}", STEPS[:2])
        for name in ("inchworm", "dog", "tiger", "raptor", "monster")
    },
}

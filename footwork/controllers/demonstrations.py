"""Reading what a demonstrator did: a path, commands or an exported run, as root motion."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from footwork.api import load
from locomotion.drivers.paths import WALKING_SPEED, follow
from locomotion.drivers.scripts import script
from locomotion.drivers.tables import read_commands, read_path
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at, naming
from mocap.base.text import read_text
from mocap.clip import FPS
from mocap.dataset.prepare import prepare_file
from mocap.formats import READABLE
from mocap.pose import Pose
from mocap.root_motion import root_motion
from mocap.skeleton import Skeleton
from motiongraph.navigation.learning import Demonstration
from motiongraph.navigation.moves import Moves
from motiongraph.navigation.planning import make_problem
from motiongraph.navigation.scene import read_scene
from motiongraph.navigation.style import load_style

MAX_END_DISTANCE = 1.5  # metres from a demonstration's ends to its scene's start and goal
REPLAY_CONTROLLER = "pfnn"  # walks paths and replays commands


def read_demonstration(moves: Moves, path: Path, scene_file: Path) -> Demonstration:
    scene = read_scene(scene_file)
    if path.suffix.lower() in READABLE:
        clip = prepare_file(path)
        roots = np.column_stack(root_motion(clip.skeleton.roles, clip.poses))
    elif path.suffix.lower() == ".npz":
        roots = _from_positions(path, moves.steps.table.skeleton)
    elif path.suffix.lower() in (".csv", ".tsv", ".txt"):
        roots = _from_table(path, scene.start)
    else:
        kinds = ", ".join([".csv", ".npz", *sorted(READABLE)])
        raise FootworkError(at(path, f"is not a kind of demonstration that can be read; choose from {kinds}"))
    for (x, z), wanted, does, name in (
        (roots[0, :2], scene.start, "begins", "start"),
        (roots[-1, :2], scene.goal, "ends", "goal"),
    ):
        if (miss := np.hypot(*(wanted - [x, z]))) > MAX_END_DISTANCE:
            raise FootworkError(
                at(path, f"{does} at x {x:z.1f}, z {z:z.1f}, {miss:.1f} m from the {name} of {scene_file}")
            )
    with naming(scene_file):  # the planner is to make the same journey, and may find that it cannot
        problem = make_problem(moves, replace(scene, start=roots[0, :2].astype(float)))
        demonstration = Demonstration(problem, roots.astype(float))
        demonstration.vertex(load_style("normal"))
    return demonstration


def _from_table(path: Path, start: Floats) -> Floats:
    controller = load(REPLAY_CONTROLLER, raw=True)
    if "vx" in read_text(path).lower():
        controller.reset(start)
        commands = script(read_commands(path))
    else:
        commands = follow(controller, read_path(path), WALKING_SPEED)
    roots = []
    with naming(path):
        for command in commands:
            controller.step(command)
            roots.append([*controller.position[0], controller.heading[0]])
        if len(roots) < FPS:
            raise FootworkError("lasts under a second")
    return np.c_[np.array(roots)[:, :2], np.unwrap(np.array(roots)[:, 2])]


def _from_positions(path: Path, own: Skeleton) -> Floats:
    """The file has no bones, so its joints are known only by their names."""
    try:
        with np.load(path, allow_pickle=False) as file:
            names, frame_time, positions = tuple(file["names"].tolist()), float(file["frame_time"]), file["positions"]
        whole = positions.shape[1:] == (len(names), 3) and len(positions) >= FPS and np.isfinite(positions).all()
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        whole = False
    if not whole or not np.isclose(frame_time * FPS, 1):
        raise FootworkError(at(path, "is not one character's run, as `footwork run` and `footwork navigate` write it"))
    skeleton = own if own.names == names else load(REPLAY_CONTROLLER).skeleton
    if skeleton.names != names:
        raise FootworkError(at(path, "has neither the graph's joints nor the bundled ones; export it as BVH or GLB"))
    return np.column_stack(root_motion(skeleton.roles, Pose(positions, np.zeros((*positions.shape[:2], 4)))))

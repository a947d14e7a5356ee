"""What `footwork evaluate` asks of a creature."""

import numpy as np

from locomotion.command import Command
from locomotion.metrics.scores import Figures
from mocap.base import rotations as rot
from mocap.clip import FPS

from .body.batch import BodyBatch
from .body.measures import measure_gait
from .controller import CreatureController
from .creature import Creature
from .evolution.fitness import perturbations
from .evolution.genome import motions_of

EPISODES, SECONDS = 20, 20
AWAY, ARRIVED, TIME_LIMIT = 5.0, 0.6, 60  # body lengths, body lengths and seconds


def trials(creature: Creature) -> dict[str, Figures]:
    found = {
        name: gait(creature, half_step)
        for name, half_step in (("20 s of its gait", False), ("at half the time step", True))
    }
    return found | {"targets 5 lengths away": _targets(CreatureController(creature, EPISODES))}


def gait(creature: Creature, half_step: bool) -> Figures:
    """Each episode starts from a stand, perturbed, at its own point in the stride. Speed is from start to end."""
    anatomy = creature.anatomy
    batch = BodyBatch(anatomy, half_step=half_step)
    rng = np.random.default_rng(0)
    batch.reset(np.full(EPISODES, creature.tempo))
    batch.phases += rng.random(EPISODES)
    batch.perturb(perturbations(anatomy, rng, EPISODES))
    track, targets = batch.play(motions_of(anatomy, np.tile(creature.genes, (EPISODES, 1))), SECONDS * FPS)
    up = ~measure_gait(anatomy, batch.tempos, track, targets).fell & batch.simulation.stable
    speed = float(np.mean(rot.length(track[:, -1, :3:2])[:, 0] * up)) / SECONDS
    return {"success_percent": 100 * float(up.mean()), "speed_m_s": speed, "lengths_s": speed / anatomy.length}


def _targets(controller: CreatureController) -> Figures:
    """All around it. A success gets there and stops with no fall."""
    length = controller.creature.anatomy.length
    angles = np.linspace(0, 2 * np.pi, controller.count, endpoint=False)
    targets = rot.turn(np.array([0, AWAY * length]), angles)
    seconds = np.full(controller.count, np.inf)
    fell = np.zeros(controller.count, bool)
    for frame in range(TIME_LIMIT * FPS):
        left = targets - controller.position
        seconds[(rot.length(left)[:, 0] < ARRIVED * length) & np.isinf(seconds)] = frame / FPS
        if frame / FPS > seconds.max() + 2:
            break
        controller.step(Command(rot.unit(left) * np.isinf(seconds)[:, None]))
        fell |= controller.signals()["fallen"][:, 0] > 0
    success = np.isfinite(seconds) & ~fell
    return {"success_percent": 100 * float(success.mean()), "lengths_s": float(np.mean((AWAY - ARRIVED) / seconds))}

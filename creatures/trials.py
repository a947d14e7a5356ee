"""What `footwork evaluate` asks of a creature."""

import numpy as np

from character.command import Command
from character.scores import Figures
from mocap import rotations as rot
from mocap.clip import FPS

from .conduct import conduct
from .controller import Beast
from .creature import Creature
from .fitness import jolts
from .genome import motions_of
from .muscles import Troop

EPISODES, LASTING = 20, 20  # and seconds
AWAY, ARRIVED, GIVING_UP = 5.0, 0.6, 60  # body lengths, body lengths and seconds


def trials(creature: Creature) -> dict[str, Figures]:
    found = {
        name: gait(creature, fine) for name, fine in (("20 s of its gait", False), ("at half the time step", True))
    }
    return found | {"targets 5 lengths away": _targets(Beast(creature, EPISODES))}


def gait(creature: Creature, fine: bool) -> Figures:
    """Each episode starts from a stand, with a jolt, at its own point in the stride. Speed is from start to end."""
    anatomy, troop, rng = creature.anatomy, Troop(creature.anatomy, fine=fine), np.random.default_rng(0)
    troop.muster(np.full(EPISODES, creature.tempo))
    troop.strides += rng.random(EPISODES)
    troop.jolt(jolts(anatomy, rng, EPISODES))
    track, targets = troop.play(motions_of(anatomy, np.tile(creature.genes, (EPISODES, 1))), LASTING * FPS)
    up = ~conduct(anatomy, troop.tempos, track, targets).fell & troop.simulation.sound
    speed = float(np.mean(rot.length(track[:, -1, :3:2])[:, 0] * up)) / LASTING
    return {"success_percent": 100 * float(up.mean()), "speed_m_s": speed, "lengths_s": speed / anatomy.length}


def _targets(beast: Beast) -> Figures:
    """All around it. A success gets there and stops with no fall."""
    length, angles = beast.creature.anatomy.length, np.linspace(0, 2 * np.pi, beast.count, endpoint=False)
    targets = rot.turn(np.array([0, AWAY * length]), angles)
    seconds, fell = np.full(beast.count, np.inf), np.zeros(beast.count, bool)
    for frame in range(GIVING_UP * FPS):
        left = targets - beast.position
        seconds[(rot.length(left)[:, 0] < ARRIVED * length) & np.isinf(seconds)] = frame / FPS
        if frame / FPS > seconds.max() + 2:
            break
        beast.step(Command(rot.unit(left) * np.isinf(seconds)[:, None]))
        fell |= beast.signals()["fallen"][:, 0] > 0
    success = np.isfinite(seconds) & ~fell
    return {"success_percent": 100 * float(success.mean()), "lengths_s": float(np.mean((AWAY - ARRIVED) / seconds))}

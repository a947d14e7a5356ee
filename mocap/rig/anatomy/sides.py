"""Which of a pair is the left, and so which way a body faces. Each thing known gives a vote, positive for `chain`."""

from collections.abc import Callable

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.rig.names import FRONT, WRISTS, side_of

from .figure import Figure
from .joints import Joints
from .pairs import Pair
from .stepping import Steps
from .support import ON_FLOOR

TOES = 0.02  # heights by which the feet's skin lies ahead of the ankles, for that to be sure to show the front
POINTING = 0.3  # the cosine by which a toe joint must point forward or back, likewise
HEAD = 0.1  # heights by which one end of the trunk is over the other, likewise
SURE = 2.0  # a vote that needs no takes to confirm it


def captured_side(figure: Figure, leg: Joints, legs: int) -> float:
    """A person's toes count for more than names, and those for more than the way that the knees bend."""
    hips, knees, ankles, toes = (figure.positions[:, leg.both(j)] for j in (leg.upper, leg.lower, leg.end, None))
    left = hips[:, :1] - hips[:, 1:]
    forward = rot.unit(rot.cross(left, (hips - ankles).mean(axis=1, keepdims=True)))
    ahead = np.median(rot.dot(rot.unit(toes - ankles), forward)) * (legs == 2)
    bend = np.sign((rot.cross(knees - hips, ankles - knees) * left).sum())  # about an axis that points left
    return float(2 * np.sign(ahead) * (abs(ahead) > POINTING) + _named(figure, leg.pair) + 0.5 * bend)


def biped_side(figure: Figure, leg: Joints, stated: Floats | None, steps: Callable[[], Steps]) -> float:
    """For a standing figure. `stated` is the way that its format says that it faces."""
    ankle = leg.both(leg.end)[0]
    foot = (figure.skin_below(ankle) - figure.places[ankle]) / figure.height
    sole = foot[foot[:, 1] < foot[:, 1].min(initial=np.inf) + ON_FLOOR, 2]
    ahead = np.clip((sole.min() + sole.max()) / 2 / TOES, -1, 1) if len(sole) else 0
    vote = float(2 * ahead * abs(ahead) + _by_convention(figure, leg.pair, stated))
    return vote if abs(vote) > SURE else vote + 4 * steps().ahead


def quadruped_side(figure: Figure, legs: list[Pair], stated: Floats | None, steps: Steps) -> float:
    """For a standing figure, with its `legs` in order along +z."""
    assert figure.skin
    rear, front, (_, heights, places) = legs[0], legs[-1], figure.skin.points.T
    middle = figure.places[[rear.own, front.own], 2].mean()
    ends = [figure.says([j], "head|neck|jaw") - figure.says([j], "tail") for j in range(len(figure.skeleton))]
    named = np.sign(np.dot(ends, np.sign(figure.places[:, 2] - middle)))
    named += figure.says(front.chain, f"{FRONT}|{WRISTS}|arm") - figure.says(rear.chain, f"{FRONT}|{WRISTS}|arm")
    trunk = ~np.isin(figure.skin.owners, [joint for pair in legs for joint in pair.chain + pair.twin])
    knees = heights[~trunk].max(initial=heights.min())  # a spider's are over its trunk, which then shows nothing
    before, behind = (heights[trunk & half].max(initial=knees) for half in (places > middle, places < middle))
    higher = np.clip((before - behind) / figure.height / HEAD, -1, 1)  # most carry the head highest
    return float(2 * named + 0.5 * higher + _by_convention(figure, rear, stated) + 6 * steps.ahead)


def same_side(figure: Figure, first: Joints, second: Joints) -> bool:
    """Whether two pairs have their `chain` on one side. In capture, a rest pose may lie all in a line."""
    a, b = (rot.unit(np.diff(figure.positions[:, limb.both(limb.upper)], axis=1)) for limb in (first, second))
    names = 0 if figure.skin else _named(figure, first.pair) * _named(figure, second.pair)
    return bool(rot.dot(a, b).mean() + 2 * names >= 0)


def _named(figure: Figure, pair: Pair) -> int:
    left, right = (sum(side_of(figure.skeleton.names[joint]) for joint in chain) for chain in (pair.chain, pair.twin))
    return int(np.sign(left - right))


def _by_convention(figure: Figure, pair: Pair, stated: Floats | None) -> float:
    """From the sides' names, and from the format: glTF and FBX characters mostly face +Z."""
    assert figure.axes is not None
    return float(_named(figure, pair) + (3 * stated @ figure.axes[2] if stated is not None else figure.axes[2, 2] / 4))

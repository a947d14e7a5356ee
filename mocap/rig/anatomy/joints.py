"""Which joints of a limb are its hip, knee and ankle, or its shoulder, elbow and wrist."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mocap.base import rotations as rot
from mocap.base.errors import FootworkError
from mocap.rig.names import ANKLES, COLLARS, HELPERS, KNEES, TWISTS, WRISTS

from .figure import Figure
from .pairs import Pair

# By the number of legs; 0 is for an arm.
ANKLE_HEIGHTS = {2: 0.45, 4: 0.25}  # the highest that an ankle is, as a share of its leg's height
SHORT = {0: 0.9, 2: 0.6, 4: 0.35}  # a first bone under this share of the thigh or upper arm joins that to the trunk

FOOT = 0.77  # times ANKLE_HEIGHTS: the most of a leg's length that lies past its ankle
BEND = np.cos(np.radians(25))  # at a joint that is a corner, as an ankle is
SIDEWAYS = 0.5  # the share of a bone's length that runs across the body, past which it joins a leg to the trunk
COLLAR = 0.3  # a bone that starts at under this share of its end's distance from its twin joins a limb to the trunk
WRIST = (0.55, 0.78, 0.93)  # the least, the usual and the most share of the way from shoulder to fingertips


@dataclass(frozen=True)
class Joints:
    """Of a pair's `chain`."""

    pair: Pair
    upper: int
    lower: int
    end: int | None  # None where the model has no ankle or wrist

    def both(self, joint: int | None) -> list[int]:
        """The joint and its twin. For None, the last joints."""
        index = -1 if joint is None else self.pair.chain.index(joint)
        return [self.pair.chain[index], self.pair.twin[index]]


def leg_joints(figure: Figure, pair: Pair, legs: int, front: bool = False) -> Joints:
    joints = _corners(figure, pair)
    if len(joints) < 2:
        name = figure.skeleton.names[pair.own]
        raise FootworkError(f"its leg {name!r} is one bone, and a leg needs a knee; add a joint there")
    ankle = _ankle(figure, joints, legs)
    above = _long_bones(figure, pair, joints, ankle, legs)
    sprawled = figure.skin and figure.places[above[1], 1] > figure.places[above[0], 1]
    if legs == 4 and not sprawled:  # the stifle; or the carpus, which is the knee of a front leg of three bones
        upper, lower = above[-2:] if front else above[:2]
        return Joints(pair, upper, lower, ankle)
    return Joints(pair, above[0], _halved(figure, above, ankle)[0], ankle)


def arm_joints(figure: Figure, pair: Pair) -> Joints:
    joints = _corners(figure, pair)
    if (wrist := _named(figure, joints, WRISTS)) is None:
        arm = joints[len(joints) > 3 - bool(figure.skin) and _is_collar(figure, pair, joints) :]
        remaining = figure.remaining(arm)
        shares = dict(zip(arm[2:], 1 - remaining[2:] / remaining[0], strict=True))
        forks = [joint for joint in shares if len(figure.children[joint]) > 2]
        least = WRIST[0] if figure.skin else 0.7  # a skeleton alone may end at its wrist
        near = sorted((j for j in shares if least < shares[j] < WRIST[2]), key=lambda j: abs(shares[j] - WRIST[1]))
        wrist = next(iter(forks or near), None if figure.skin else joints[-1])
    above = _long_bones(figure, pair, joints, wrist, 0)
    return Joints(pair, above[0], _halved(figure, above, wrist)[0], wrist)


def _corners(figure: Figure, pair: Pair) -> list[int]:
    """Without a shared base, and without twist joints, which say so or, as in Rigify, are named after their parents."""
    names, chain = figure.skeleton.names, pair.chain[pair.chain.index(pair.own) :]
    corners = [chain[0]] + [
        joint
        for before, joint in pairwise(chain)
        if not figure.says([joint], TWISTS) and not (names[joint][:-4] == names[before] and len(chain) > 5)
    ]
    return corners if len(corners) > 2 - bool(figure.skin) else list(pair.chain)


def _named(figure: Figure, joints: list[int], pattern: str) -> int | None:
    return next((j for j in joints[2:] if figure.says([j], pattern) and not figure.says([j], HELPERS)), None)


def _ankle(figure: Figure, joints: list[int], legs: int) -> int | None:
    remaining = figure.remaining(joints)
    levels = remaining / remaining[0] / FOOT
    if figure.skin:
        heights = figure.places[joints, 1] - figure.skin_below(joints[0])[:, 1].min(initial=figure.tip(joints[-1])[1])
        levels = np.where(np.arange(len(joints)) > heights.argmax(), np.minimum(levels, heights / heights.max()), 1)
    elif (named := _named(figure, joints, f"{ANKLES}|{WRISTS}")) is not None:
        return named
    highest = ANKLE_HEIGHTS[legs if figure.skin else 2]
    low = [joint for joint, level in zip(joints[2:], levels[2:], strict=True) if level < highest]
    if legs == 4 or not low:
        return next(iter(low), None if figure.skin else joints[-1])
    corners = [joint for joint in low[:-1] if _bends(figure, *joints[joints.index(joint) - 1 :][:3])]
    return next(joint for joint in (*(j for j in low if figure.says([j], ANKLES)), *corners, low[-1]))


def _bends(figure: Figure, before: int, joint: int, after: int) -> bool:
    bones = rot.unit(np.diff(figure.positions[:, [before, joint, after]], axis=1))
    return bool(np.median(rot.dot(bones[:, 0], bones[:, 1])) < BEND)


def _halved(figure: Figure, joints: list[int], end: int | None) -> tuple[int, float]:
    """The joint that best divides the way from the first to the end in two, and the shorter part over the longer."""
    remaining = figure.remaining([*joints, end] if end is not None else joints)
    after = (remaining - remaining[-1] * (end is not None))[: len(joints)]
    balances = np.minimum(after[0] - after, after) / (np.maximum(after[0] - after, after) + 1e-20)
    return joints[1 + int(balances[1:].argmax())], float(balances[1:].max())


def _is_collar(figure: Figure, pair: Pair, joints: list[int]) -> bool:
    """Of the first joint. Some rigs call the thigh itself the hip, or the upper arm the shoulder."""
    named = figure.says(joints[:1], COLLARS) and not figure.says(joints[1:2], KNEES)
    return named or _width(figure, pair, joints[0]) < COLLAR * _width(figure, pair, joints[1])


def _width(figure: Figure, pair: Pair, joint: int) -> float:
    return figure.distance(joint, pair.twin[pair.chain.index(joint)])


def _long_bones(figure: Figure, pair: Pair, joints: list[int], end: int | None, legs: int) -> list[int]:
    """The joints above the `end`, without those that only join the limb to the trunk. `legs` is 0 for an arm."""
    joints = joints[: joints.index(end)] if end is not None else joints
    while len(joints) > 2:
        (_, balance), (knee, balance_without) = _halved(figure, joints, end), _halved(figure, joints[1:], end)
        bone, thigh = figure.distance(*joints[:2]), figure.distance(joints[1], knee)
        short = bone < SHORT[legs] * thigh and (balance_without > balance or _bends(figure, *joints[:3]))
        sideways = _width(figure, pair, joints[1]) - _width(figure, pair, joints[0]) > 2 * SIDEWAYS * bone
        collar = _is_collar(figure, pair, joints) or (legs and sideways)
        rise = figure.places[joints[1], 1] - figure.places[joints[0], 1] if figure.skin else 0
        sprawled = (
            legs and (bone > thigh or rise > 0.25 * bone) and _width(figure, pair, joints[1]) < _out(figure, pair)
        )
        if not (short or (collar and not sprawled)):
            break
        joints = joints[1:]
    return joints


def _out(figure: Figure, pair: Pair) -> float:
    """How far apart the tops of a pair's long bones may be, for its feet to stand well outside them."""
    return _width(figure, pair, pair.chain[-1]) - 0.2 * pair.length

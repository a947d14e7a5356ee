"""Holding planted feet still and on the ground, frame by frame, whatever made the pose.

Each foot carries an offset that undoes its sliding as firmly as it is in contact, and otherwise dies away. There are
no states to switch between, so nothing pops, and a foot rolls from heel to ball while it is held.
"""

from math import atan2, cos, hypot, sin, tanh
from typing import NamedTuple

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.kernels import Table, kernel, part
from mocap.base.scalars import (
    Quat,
    Vec,
    clamp,
    from_vector,
    length,
    multiply,
    plus,
    positive,
    put_quat,
    put_vec,
    quat,
    rotate,
    scaled,
    vec,
    wrap,
)
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.rig.kinematics.ik import Leg, bend, bones_of, shortfall_of, slide_of, sole_of
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.planting import CLEARING_SPEED, MOST_TWIST

from .shins import avoidance
from .world.ground import World, height_at, normal_at

SLACK = 0.3  # leg lengths that a foot may be held away from where the pose has it; past that it slips
STEEPEST_TILT = 0.45  # radians
# A freed foot's offset is a damped spring. These are per frame, and settle it in about a quarter of a second.
KEEP, PULL = 0.62, 0.05
BRAKING, FORESIGHT = 0.2, 3  # a falling foot loses this share of the depth that it would reach in this many frames
GIVE = 0.008  # leg lengths that a foot may enter the ground for all that
FREE, FIRMING = 0.25, 1.8  # a foot is free under this contact, and then grips so many times as fast as that rises
LEVEL, PITCHED = 0.98, 0.88  # the cosines of a foot's tilt between which its twist is let go
YIELDING = 0.25  # of a push between the shins, by which even a planted foot gives way
MIDFOOT = 0.06  # leg lengths ahead of the ankle, where the slope is taken
# Shares of what is left that are made up each frame.
TILTING, CLEARING, GROUNDING, SINKING = 0.25, 0.25, 0.4, 0.35

# What is remembered of a foot, three numbers each. _TWIST is the twist, its rate and the pose's own yaw; _TILT is the
# tilt about x and z, and then the sole's height over the ground.
_SHIFT, _RATE, _HEEL, _BALL, _TWIST, _TILT, _KNEE, _ANKLE, _SLOTS = range(9)


class _Body(NamedTuple):
    legs: tuple[Leg, ...]
    length: float
    clearance: float
    give: float
    easy: float
    tilts: bool
    shin_gap: float
    cell: float  # of the ground


class FootLock:
    def __init__(self, legs: Legs, world: World, count: int, shin_gap: float = 0.0) -> None:
        """`shin_gap` is in leg lengths, and is kept on two legs."""
        gap = float(shin_gap * legs.length * (len(legs.each) == 2))
        self._ground, self._count, self._turns = world.grid, count, np.zeros((count, len(legs.each), 4))
        self._body = _Body(
            legs.each, legs.length, legs.clearance, legs.give, legs.easy, world.heights is not None, gap, world.cell
        )
        self.reset()

    def reset(self) -> None:
        self._feet = np.zeros((self._count, len(self._body.legs) * _SLOTS, 3))
        self._rises, self._begun = np.zeros((self._count, 2)), False

    def apply(self, pose: Pose, contacts: Floats) -> Pose:
        """The next frame, (count, joints), with its feet held; `contacts` (count, legs) run from 0 to 1.

        The pose that is given may be overwritten, which spares a crowd the copy.
        """
        positions, rotations = np.asarray(pose.positions, "f4", "C"), np.asarray(pose.rotations, "f4", "C")
        memory = self._begun, self._feet, self._turns, self._rises
        _hold(positions, rotations, contacts.astype(float, "C"), self._body, self._ground, *memory)
        positions[..., 1] += self._rises[:, 1:]
        self._begun = True
        return Pose(positions, rotations)


@part
def _untwisted(feet: Table, who: int, slots: int, foot: Quat, firm: float) -> Quat:
    """The turn that undoes the twisting of a foot that is down flat."""
    (x, y, z, w), (twist, rate, yaw_before) = foot, vec(feet, who, slots + _TWIST)
    yaw, upright = atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z)), 1 - 2 * (x * x + z * z)
    free = KEEP * rate - PULL * twist
    rate = free - firm * clamp((upright - PITCHED) / (LEVEL - PITCHED), 0.0, 1.0) * (free + wrap(yaw - yaw_before))
    twist = clamp(twist + rate, -MOST_TWIST, MOST_TWIST)
    put_vec(feet, who, slots + _TWIST, (twist, rate, yaw))
    return 0.0, sin(twist / 2), 0.0, cos(twist / 2)


@part
def _tilted(feet: Table, who: int, slots: int, ankle: Vec, ahead: Vec, ground: Table, cell: float) -> Quat:
    """The turn that lays a foot on the slope."""
    shift, (about_x, about_z, lift) = vec(feet, who, slots + _SHIFT), vec(feet, who, slots + _TILT)
    x, _, z = normal_at(ground, cell, ankle[0] + shift[0] + ahead[0], ankle[2] + shift[2] + ahead[2])
    within = 1 / max(hypot(x, z) / STEEPEST_TILT, 1.0)
    about_x, about_z = about_x + TILTING * (z * within - about_x), about_z + TILTING * (-x * within - about_z)
    put_vec(feet, who, slots + _TILT, (about_x, about_z, lift))
    return from_vector((about_x, 0.0, about_z))


@part
def _shifted(
    feet: Table, who: int, slots: int, sole: tuple[Vec, Vec], slide: Vec, firm: float, body: _Body, ground: Table
) -> Vec:
    """The offset that undoes a foot's slide, sets it on the ground, and keeps it clear in its swing."""
    (x, y, z), (rate_x, rate_y, rate_z) = vec(feet, who, slots + _SHIFT), vec(feet, who, slots + _RATE)
    rate_x = (1 - firm) * (KEEP * rate_x - PULL * x) - firm * slide[0]
    rate_z = (1 - firm) * (KEEP * rate_z - PULL * z) - firm * slide[2]
    held = x + rate_x, y, z + rate_z
    x, y, z = scaled(held, 1 / max(length(held) / (SLACK * body.length), 1.0))
    heel, ball = sole
    if body.tilts:
        heel_lift = heel[1] - height_at(ground, body.cell, heel[0] + x, heel[2] + z)
        lift = min(heel_lift, ball[1] - height_at(ground, body.cell, ball[0] + x, ball[2] + z))
    else:
        lift = min(heel[1], ball[1])
    swing = tanh(hypot(slide[0], slide[2]) * (FPS / CLEARING_SPEED))
    clearing = KEEP * rate_y - PULL * y + CLEARING * positive(body.clearance * swing - lift - y)
    rate_y = clearing - firm * (clearing + GROUNDING * (lift + y))
    # A foot that is about to hit the ground is braked over a few frames; stopped at once, its knee would snap.
    falling, feet[who, slots + _TILT, 2] = positive(feet[who, slots + _TILT, 2] - lift), lift
    rate_y += BRAKING * positive(FORESIGHT * positive(falling - rate_y) - (lift + y + rate_y))
    shift = x, max(y + rate_y, -lift - GIVE * body.length), z
    put_vec(feet, who, slots + _RATE, (rate_x, rate_y, rate_z))
    put_vec(feet, who, slots + _SHIFT, shift)
    return shift


@part
def _part_shins(positions: Table, feet: Table, who: int, body: _Body, begun: bool) -> None:
    """Changes the rates of the offsets, which only a free foot keeps, and a little the offsets themselves."""
    left = vec(positions, who, body.legs[0].knee), vec(positions, who, body.legs[0].ankle)
    right = vec(positions, who, body.legs[1].knee), vec(positions, who, body.legs[1].ankle)
    left_before = vec(feet, who, _KNEE), vec(feet, who, _ANKLE)
    right_before = vec(feet, who, _SLOTS + _KNEE), vec(feet, who, _SLOTS + _ANKLE)
    push = avoidance(left, right, left_before, right_before, body.shin_gap)
    for slots, shin, side in ((0, left, 1.0), (_SLOTS, right, -1.0)):
        put_vec(feet, who, slots + _RATE, plus(vec(feet, who, slots + _RATE), push, side * begun))
        put_vec(feet, who, slots + _SHIFT, plus(vec(feet, who, slots + _SHIFT), push, side * begun * YIELDING))
        put_vec(feet, who, slots + _KNEE, shin[0])
        put_vec(feet, who, slots + _ANKLE, shin[1])


@kernel
def _hold(
    positions: Table,
    rotations: Table,
    contacts: Table,
    body: _Body,
    ground: Table,
    begun: bool,
    feet: Table,
    turns: Table,
    rises: Table,
) -> None:
    """Moves on the `feet`, their `turns` and the body's twice-filtered `rises`, and bends the legs in place."""
    for who in range(len(positions)):
        short = 0.0
        for index, leg in enumerate(body.legs):
            slots, firm = index * _SLOTS, clamp((contacts[who, index] - FREE) * FIRMING, 0.0, 1.0)
            ankle, foot = vec(positions, who, leg.ankle), quat(rotations, who, leg.ankle)
            turn = _untwisted(feet, who, slots, foot, firm * begun)
            if body.tilts:
                ahead = rotate(foot, (0.0, 0.0, MIDFOOT * body.length))
                turn = multiply(_tilted(feet, who, slots, ankle, ahead, ground, body.cell), turn)
            put_quat(turns, who, index, turn)
            sole = sole_of(leg, ankle, multiply(turn, foot))
            before = (vec(feet, who, slots + _HEEL), vec(feet, who, slots + _BALL)) if begun else sole
            put_vec(feet, who, slots + _HEEL, sole[0])
            put_vec(feet, who, slots + _BALL, sole[1])
            shift = _shifted(feet, who, slots, sole, slide_of(before, sole, body.length), firm, body, ground)
            if firm > 0:
                thigh, shin = bones_of(positions, who, leg)
                short = max(short, firm * shortfall_of(thigh, shin, shift, body.easy))
        rises[who, 0] += SINKING * (-short - rises[who, 0])
        rises[who, 1] += SINKING * (rises[who, 0] - rises[who, 1])
        for index, leg in enumerate(body.legs):
            x, y, z = vec(feet, who, index * _SLOTS + _SHIFT)
            bend(positions, rotations, who, leg, (x, y - rises[who, 1], z), quat(turns, who, index), body.give)
        if body.shin_gap:
            _part_shins(positions, feet, who, body, begun)

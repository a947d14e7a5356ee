"""Holding planted feet still and on the ground, frame by frame, whatever made the pose."""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.legs import Legs, pivot_slide
from mocap.planting import CLEARING_SPEED, MOST_TWIST
from mocap.pose import Pose

from .world import World

SLACK = 0.3  # leg lengths that a foot may be held away from where the pose has it; past that it slips
STEEPEST_TILT = 0.45  # radians
# A freed foot's offset is a damped spring. These are per frame, and settle it in about a quarter of a second.
KEEP, PULL = 0.62, 0.05
BRAKING, FORESIGHT = 0.2, 3  # a falling foot loses this share of the depth that it would reach in this many frames
GIVE = 0.008  # leg lengths that a foot may enter the ground for all that


class FootLock:
    """Each foot carries an offset that undoes its sliding as firmly as it is in contact, and otherwise dies away.

    There are no states to switch between, so nothing pops, and a foot rolls from heel to ball while it is held.
    """

    def __init__(self, legs: Legs, world: World, count: int) -> None:
        self._legs, self._world, self._shape = legs, world, (count, len(legs.ankles))
        self.reset()

    def reset(self) -> None:
        self._shift, self._tilt = np.zeros((2, *self._shape, 3), np.float32)
        self._shift_rate: Floats = np.zeros_like(self._shift)
        self._twist, self._twist_rate, self._yaw, self._lift = np.zeros((4, *self._shape), np.float32)
        self._need, self._sink = np.zeros((2, self._shape[0]), np.float32)
        self._soles: Floats | None = None

    def _foot_turns(self, feet: Floats, ankles: Floats, firm: Floats) -> Floats:
        """Undo the twisting of feet that are down flat, and tilt them to the slope."""
        axes = rot.to_matrix(feet)
        yaw = np.arctan2(-axes[..., 2, 0], axes[..., 0, 0])
        held = firm * np.minimum(np.maximum(10 * axes[..., 1, 1] - 8.8, 0), 1) * (self._soles is not None)
        free = KEEP * self._twist_rate - PULL * self._twist
        self._twist_rate = free - held * (free + rot.wrap(yaw - self._yaw))
        self._twist, self._yaw = np.minimum(np.maximum(self._twist + self._twist_rate, -MOST_TWIST), MOST_TWIST), yaw
        turns = rot.about_y(self._twist)
        if self._world.heights is None:
            return turns
        lean = rot.cross(rot.UP, self._world.normal(ankles + self._shift + 0.06 * self._legs.length * axes[..., 2]))
        self._tilt += 0.25 * (lean / np.maximum(rot.length(lean) / STEEPEST_TILT, 1) - self._tilt)
        return rot.multiply(rot.from_vector(self._tilt), turns)

    def apply(self, pose: Pose, contacts: Floats) -> Pose:
        """The next frame, (count, joints), with its feet held; `contacts` (count, legs) run from 0 to 1."""
        legs = self._legs
        firm = np.minimum(np.maximum(contacts * 1.8 - 0.45, 0), 1).astype(np.float32)
        feet, ankles = pose.rotations[..., legs.ankles, :], pose.positions[..., legs.ankles, :]
        turns = self._foot_turns(feet, ankles, firm)
        soles = legs.soles_of(ankles, rot.multiply(turns, feet))
        slide = pivot_slide(soles if self._soles is None else self._soles, soles, legs.length)
        self._soles = soles

        free = KEEP * self._shift_rate - PULL * self._shift
        self._shift_rate = free - firm[..., None] * (free + slide)
        self._shift[..., ::2] += self._shift_rate[..., ::2]
        self._shift /= np.maximum(rot.length(self._shift) / (SLACK * legs.length), 1)

        above = soles[..., 1] - self._world.height(soles + self._shift[..., None, :])
        lift, height = np.minimum(above[..., 0], above[..., 1]), self._shift[..., 1]
        swing = np.tanh(np.hypot(slide[..., 0], slide[..., 2]) * (FPS / CLEARING_SPEED))
        clearing = free[..., 1] + 0.25 * np.maximum(legs.clearance * swing - lift - height, 0)
        rate = clearing - firm * (clearing + 0.4 * (lift + height))
        # A foot that is about to hit the ground is braked over a few frames; stopped at once, its knee would snap.
        falling, self._lift = np.minimum(lift - self._lift, 0), lift
        rate += BRAKING * np.maximum(-(lift + height + rate) - FORESIGHT * np.minimum(falling + rate, 0), 0)
        self._shift_rate[..., 1], self._shift[..., 1] = rate, np.maximum(height + rate, -lift - GIVE * legs.length)

        self._need += 0.35 * ((legs.shortfall(pose, self._shift) * firm).max(axis=1) - self._need)
        self._sink += 0.35 * (self._need - self._sink)
        return legs.reach(pose, self._shift, turns, -self._sink)

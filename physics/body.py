"""A body of twelve rigid parts, made from any biped's skeleton, and the way between its coordinates and poses.

A body's coordinates are the pelvis's position (3) and rotation (4, xyzw), and then its ANGLES. With every angle at
zero it stands with its legs straight and its arms hanging, whatever the skeleton's rest pose.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from mocap import rotations as rot
from mocap.arrays import Bools, Floats
from mocap.errors import FootworkError
from mocap.legs import Legs
from mocap.pose import Pose
from mocap.skeleton import Skeleton

from .links import AXES, Linkage, Range

MASS, MASS_LEG = 68.0, 0.85  # kilograms for a leg of so many metres; it goes with the cube


class Part(NamedTuple):
    name: str
    parent: int
    share: float  # of the body's mass
    ranges: tuple[Range, ...]  # degrees about each of its AXES
    stiffness: float  # N m per radian, for a body of MASS
    strength: float  # N m, likewise


def _pair(name: str, parents: tuple[int, int], share: float, ranges: tuple[Range, ...], *gains: float) -> list[Part]:
    mirrored = (ranges[0], *((-highest, -lowest) for lowest, highest in ranges[1:]))
    left, right = (f"{side}_{name}" for side in ("left", "right"))
    return [Part(left, parents[0], share, ranges, *gains), Part(right, parents[1], share, mirrored, *gains)]


PARTS = (
    Part("pelvis", -1, 0.21, (), 0, 0),
    Part("chest", 0, 0.368, ((-40, 80), (-40, 40), (-60, 60)), 900, 250),
    *_pair("thigh", (0, 0), 0.1, ((-140, 50), (-35, 80), (-60, 70)), 550, 250),
    *_pair("shin", (2, 3), 0.0465, ((-2, 160),), 550, 250),
    *_pair("foot", (4, 5), 0.0145, ((-55, 60), (-35, 35), (-45, 45)), 250, 170),
    *_pair("arm", (1, 1), 0.028, ((-200, 90), (-40, 100), (-110, 110)), 200, 90),
    *_pair("forearm", (8, 9), 0.022, ((-155, 2),), 120, 60),
)
PELVIS, CHEST, THIGHS, SHINS, FEET, ARMS, FOREARMS = 0, 1, [2, 3], [4, 5], [6, 7], [8, 9], [10, 11]
PART_OF, AXIS_OF = np.array([(part, axis) for part, each in enumerate(PARTS) for axis in range(len(each.ranges))]).T
ANGLES = len(PART_OF)
RANGES = np.radians([span for part in PARTS for span in part.ranges])
_TWINS = np.where(PART_OF > CHEST, PART_OF ^ 1, PART_OF)
# The angles of a mirror image are `angles[..., MIRROR] * MIRROR_SIGNS`.
MIRROR, MIRROR_SIGNS = np.searchsorted(PART_OF, _TWINS) + AXIS_OF, np.where(AXIS_OF == 0, 1, -1).astype(np.float32)
AT_EASE = np.radians(
    np.r_[(3, 0, 0), (-9, 3, 5), (-9, -3, -5), 16, 16, (-7, -3, 0), (-7, 3, 0), (0, 9, 0), (0, -9, 0), -20, -20]
)
_PARENTS = np.array([part.parent for part in PARTS])
_DOWN = np.array([0, -1, 0], np.float32)


def mirrored_angles(angles: Floats, which: Bools) -> Floats:
    """(count, ANGLES), with the mirror images of `which` (count,)."""
    return np.where(which[:, None], angles[:, MIRROR] * MIRROR_SIGNS, angles)


class Body:
    """`places` (parts, 3) are the joints, and `ends` (parts, 3) the far ends of the parts, with all angles zero."""

    def __init__(self, skeleton: Skeleton) -> None:
        roles, rest = skeleton.roles, skeleton.rest.positions
        if len(roles.legs) != 2 or len(roles.arms) != 2 or not roles.spine:
            raise FootworkError("a simulated body needs a skeleton with two legs, two arms and a spine")
        self.skeleton, self.length, self.legs = skeleton, skeleton.leg_length, Legs(skeleton)
        self.mass = MASS * (self.length / MASS_LEG) ** 3
        legs, arms = self.legs.joints.T, np.array([[arm.upper, arm.lower, arm.end] for arm in roles.arms]).T
        waist = min(roles.spine, key=lambda joint: abs(rest[joint, 1] - rest[0, 1] - 0.12 * self.length))
        self._joints, self._wrists = np.r_[0, waist, legs.ravel(), arms[:2].ravel()], arms[2]
        self._riders = np.zeros(len(skeleton), int)
        for part, joint in enumerate(self._joints):
            self._riders[skeleton.ancestry[:, joint] > 0] = part
        self._hang = np.tile(rot.IDENTITY, (len(PARTS), 1))  # from the skeleton's rest pose
        self._hang[THIGHS + ARMS], self._hang[SHINS + FOREARMS] = rot.between(self._bones(rest), _DOWN)
        hanging = skeleton.pose(np.zeros(3, np.float32), self._hang[self._riders]).positions
        self.places, self.neck = hanging[self._joints], hanging[[arm.upper for arm in roles.arms]].mean(axis=0)
        self.head = self.neck + 0.25 * self.length * rot.UP
        hands = hanging[self._wrists] + 0.14 * self.length * _DOWN
        balls = self.places[FEET] + self.legs.balls
        self.ends = np.r_[
            [self.places[CHEST], self.neck], self.places[SHINS + FEET], balls, self.places[FOREARMS], hands
        ]
        self.linkage = Linkage(_PARENTS, self.places, PART_OF, AXIS_OF)

    def _bones(self, positions: Floats) -> Floats:
        """(2, ..., 4, 3): the upper and the lower bones of the legs and arms."""
        top, middle = positions[..., self._joints[THIGHS + ARMS], :], positions[..., self._joints[SHINS + FOREARMS], :]
        return np.array([middle - top, positions[..., np.r_[self._joints[FEET], self._wrists], :] - middle])

    def pose(self, coordinates: Floats) -> Pose:
        """(count, joints), on the whole skeleton."""
        rotations = rot.multiply(self.linkage.turns(coordinates), self._hang)[:, self._riders]
        return self.skeleton.pose(coordinates[:, :3].astype(np.float32), rotations)

    def coordinates(self, poses: Pose) -> Floats:
        """(count, 7 + ANGLES): the nearest that the body comes to poses of its skeleton."""
        turns = rot.multiply(poses.rotations[:, self._joints], rot.inverse(self._hang))
        tops = poses.positions[:, self._joints[ARMS]]
        line = self.places[ARMS[0]] - self.places[ARMS[1]]
        spine = self.neck - self.places[CHEST], tops.mean(axis=1) - poses.positions[:, self._joints[CHEST]]
        turns[:, CHEST] = rot.multiply(_frame(spine[1], tops[:, 0] - tops[:, 1]), rot.inverse(_frame(spine[0], line)))
        # A knee or an elbow is a hinge, so the bone above it turns into the plane that the limb bends in.
        upper, lower = rot.unit(self._bones(poses.positions))
        sides = np.array([[1], [1], [-1], [-1]], np.float32)
        hinge = sides * rot.cross(upper, lower) + 0.15 * rot.to_matrix(turns[:, THIGHS + ARMS])[..., 0]
        turns[:, THIGHS + ARMS] = tops = _frame(-upper, hinge)
        lower = rot.rotate(rot.inverse(tops), lower)
        bends = np.arctan2(-lower[..., 2:], -lower[..., 1:2]) * np.array([1, 0, 0], np.float32)
        turns[:, SHINS + FOREARMS] = rot.multiply(tops, rot.from_vector(bends))
        local = rot.multiply(rot.inverse(turns[:, _PARENTS]), turns)
        angles = Rotation.from_quat(local.reshape(-1, 4)).as_euler(AXES).reshape(len(turns), -1, 3)[:, PART_OF, AXIS_OF]
        middle = RANGES.mean(axis=1)
        angles = np.clip(middle + rot.wrap(angles - middle), *RANGES.T)
        return np.c_[poses.positions[:, 0], turns[:, PELVIS], angles]


def _frame(up: Floats, left: Floats) -> Floats:
    """The rotation that takes +Y to `up`, and +X as near to `left` as it then can."""
    up = rot.unit(up)
    ahead = rot.unit(rot.cross(left, up))
    return rot.from_matrix(np.stack([rot.cross(up, ahead), up, ahead], axis=-1))

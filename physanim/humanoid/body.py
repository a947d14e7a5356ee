"""A body of twelve rigid parts, made from any biped's skeleton, and the way between its coordinates and poses.

A body's coordinates are the pelvis's position (3) and rotation (4, xyzw), and then its ANGLES. With every angle at
zero it stands with its legs straight and its arms hanging, whatever the skeleton's rest pose.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.errors import FootworkError
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.skeleton import Skeleton
from physanim.engine.links import AXES, Linkage

from .parameters import BodyParameters, Part

_LIMBS = ("thigh", "shin", "foot", "arm", "forearm")
NAMES = ("pelvis", "chest", *(f"{side}_{limb}" for limb in _LIMBS for side in ("left", "right")))
PELVIS, CHEST, THIGHS, SHINS, FEET, ARMS, FOREARMS = 0, 1, [2, 3], [4, 5], [6, 7], [8, 9], [10, 11]
PARENTS = np.array([-1, PELVIS, PELVIS, PELVIS, *THIGHS, *SHINS, CHEST, CHEST, *ARMS])
_HINGES = (0, 3, 3, 3, 1, 1, 3, 3, 3, 3, 1, 1)  # of each part
PART_OF, AXIS_OF = np.array([(part, axis) for part, count in enumerate(_HINGES) for axis in range(count)]).T
ANGLES = len(PART_OF)
_TWINS = np.where(PART_OF > CHEST, PART_OF ^ 1, PART_OF)
# The angles of a mirror image are `angles[..., MIRROR] * MIRROR_SIGNS`.
MIRROR = np.searchsorted(PART_OF, _TWINS) + AXIS_OF
MIRROR_SIGNS = np.where(AXIS_OF == 0, 1, -1).astype(np.float32)
_STRAIGHT_LIMB_BIAS = (
    0.15  # how much a limb's own twist counts towards its plane of bending, which a straight one lacks
)
_HAND_REACH = 0.24  # leg lengths from the wrist to the fingertips
_DOWN = np.array([0, -1, 0], np.float32)


def mirrored_angles(angles: Floats, which: Bools) -> Floats:
    """(count, ANGLES), with the mirror images of `which` (count,)."""
    return np.where(which[:, None], angles[:, MIRROR] * MIRROR_SIGNS, angles)


def _parts(parameters: BodyParameters) -> list[Part]:
    """In the order of NAMES."""
    parts = [Part(parameters.pelvis_share, (), 0, 0), parameters.chest]
    for left in (getattr(parameters, limb) for limb in _LIMBS):
        mirrored = (left.ranges[0], *((-highest, -lowest) for lowest, highest in left.ranges[1:]))
        parts += [left, replace(left, ranges=mirrored)]
    return parts


class Body:
    """`places` (parts, 3) are the joints, and `ends` (parts, 3) the far ends of the parts, with all angles zero.

    `size` is its leg's `length` over that which the parameters are for. `ranges` (ANGLES, 2) are in radians.
    """

    def __init__(self, skeleton: Skeleton, parameters: BodyParameters) -> None:
        roles = skeleton.roles
        if len(roles.legs) != 2 or len(roles.arms) != 2 or not roles.spine:
            raise FootworkError("a simulated body needs a skeleton with two legs, two arms and a spine")
        self.skeleton = skeleton
        self.parameters = parameters
        self.legs = Legs(skeleton)
        self.length = skeleton.leg_length
        self.size = self.length / parameters.leg_length
        self.mass = parameters.mass * self.size**3
        self.parts = _parts(parameters)
        self.ranges = np.radians([span for part in self.parts for span in part.ranges])

        rest = skeleton.rest.positions
        proportions = parameters.proportions
        arms = np.array([[arm.upper, arm.lower, arm.end] for arm in roles.arms]).T
        waist = min(roles.spine, key=lambda joint: abs(rest[joint, 1] - rest[0, 1] - proportions.waist * self.length))
        self._joints = np.r_[0, waist, self.legs.joints.T.ravel(), arms[:2].ravel()]
        self._wrists = arms[2]
        self.part_of_joint = np.zeros(len(skeleton), int)
        for part, joint in enumerate(self._joints):
            self.part_of_joint[skeleton.ancestry[:, joint] > 0] = part
        self._hang = np.tile(rot.IDENTITY, (len(NAMES), 1))  # from the skeleton's rest pose
        self._hang[THIGHS + ARMS], self._hang[SHINS + FOREARMS] = rot.between(self._bones(rest), _DOWN)

        hanging = skeleton.pose(np.zeros(3, np.float32), self._hang[self.part_of_joint]).positions
        self.places = hanging[self._joints]
        self.neck = hanging[arms[0]].mean(axis=0)
        self.head = self.neck + proportions.neck * self.length * rot.UP
        hands = hanging[self._wrists] + proportions.hand * self.length * _DOWN
        balls = self.places[FEET] + self.legs.balls
        self.ends = np.r_[
            [self.places[CHEST], self.neck], self.places[SHINS + FEET], balls, self.places[FOREARMS], hands
        ]
        self.linkage = Linkage(PARENTS, self.places, PART_OF, AXIS_OF)

    def _bones(self, positions: Floats) -> Floats:
        """(2, ..., 4, 3): the upper and the lower bones of the legs and arms."""
        top = positions[..., self._joints[THIGHS + ARMS], :]
        middle = positions[..., self._joints[SHINS + FOREARMS], :]
        return np.array([middle - top, positions[..., np.r_[self._joints[FEET], self._wrists], :] - middle])

    def pose(self, coordinates: Floats, world: World | None = None) -> Pose:
        """(count, joints), on the whole skeleton. In a `world`, a wrist bends to keep its hand out of the ground."""
        parts = self.linkage.rotations(coordinates)
        rotations = rot.multiply(parts, self._hang)[:, self.part_of_joint]
        pose = self.skeleton.pose(coordinates[:, :3].astype(np.float32), rotations)
        if world is None:
            return pose
        wrists = pose.positions[:, self._wrists]
        steepest = np.minimum(world.height(wrists) - wrists[..., 1], 0)[..., None] / (_HAND_REACH * self.length)
        axes = rot.to_matrix(parts[:, FOREARMS])
        along = -axes[..., 1]
        if not (bent := along[..., 1:2] < steepest).any():
            return pose
        # The less that the forearm leans any way, the more the fingers go to its front.
        level = rot.unit((along + (steepest - along[..., 1:2]) * axes[..., 2]) * np.array([1, 0, 1], np.float32))
        lifted = level * np.sqrt(np.maximum(1 - steepest**2, 0)) + steepest * rot.UP
        bends = rot.between(along, np.where(bent, lifted, along))
        for side, wrist in enumerate(self._wrists):
            hand = self.skeleton.ancestry[:, wrist] > 0
            rotations[:, hand] = rot.multiply(bends[:, side, None], rotations[:, hand])
        return self.skeleton.pose(pose.positions[:, 0], rotations)

    def coordinates(self, poses: Pose) -> Floats:
        """(count, 7 + ANGLES): the nearest that the body comes to poses of its skeleton."""
        rotations = rot.multiply(poses.rotations[:, self._joints], rot.inverse(self._hang))
        tops = poses.positions[:, self._joints[ARMS]]
        line = self.places[ARMS[0]] - self.places[ARMS[1]]
        spine = self.neck - self.places[CHEST], tops.mean(axis=1) - poses.positions[:, self._joints[CHEST]]
        rotations[:, CHEST] = rot.multiply(
            _frame(spine[1], tops[:, 0] - tops[:, 1]), rot.inverse(_frame(spine[0], line))
        )
        # A knee or an elbow is a hinge, so the bone above it turns into the plane that the limb bends in.
        upper, lower = rot.unit(self._bones(poses.positions))
        sides = np.array([[1], [1], [-1], [-1]], np.float32)
        hinge = (
            sides * rot.cross(upper, lower) + _STRAIGHT_LIMB_BIAS * rot.to_matrix(rotations[:, THIGHS + ARMS])[..., 0]
        )
        rotations[:, THIGHS + ARMS] = tops = _frame(-upper, hinge)
        lower = rot.rotate(rot.inverse(tops), lower)
        bends = np.arctan2(-lower[..., 2:], -lower[..., 1:2]) * np.array([1, 0, 0], np.float32)
        rotations[:, SHINS + FOREARMS] = rot.multiply(tops, rot.from_vector(bends))
        local = rot.multiply(rot.inverse(rotations[:, PARENTS]), rotations)
        angles = (
            Rotation.from_quat(local.reshape(-1, 4)).as_euler(AXES).reshape(len(rotations), -1, 3)[:, PART_OF, AXIS_OF]
        )
        middle = self.ranges.mean(axis=1)
        angles = np.clip(middle + rot.wrap(angles - middle), *self.ranges.T)
        return np.c_[poses.positions[:, 0], rotations[:, PELVIS], angles]


def _frame(up: Floats, left: Floats) -> Floats:
    """The rotation that takes +Y to `up`, and +X as near to `left` as it then can."""
    up = rot.unit(up)
    ahead = rot.unit(rot.cross(left, up))
    return rot.from_matrix(np.stack([rot.cross(up, ahead), up, ahead], axis=-1))

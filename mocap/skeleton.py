"""A tree of joints, what each is for, and forward kinematics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import rotations as rot
from .arrays import Floats, Ints
from .errors import FootworkError
from .pose import Pose


@dataclass(frozen=True)
class Limb:
    """An arm or a leg. `chain` runs from the trunk to the toe or hand; the three named joints are on it."""

    name: str  # left, right, left_front, right_front
    chain: tuple[int, ...]
    upper: int  # hip or shoulder
    lower: int  # knee or elbow
    end: int  # ankle or wrist


@dataclass(frozen=True)
class Roles:
    """What the joints are for. Limbs come in pairs, left then right; hind legs come before front legs."""

    hips: int
    spine: tuple[int, ...]  # above the hips, up to the joint that carries the arms or front legs
    neck: tuple[int, ...]  # ends with the head
    tail: tuple[int, ...]
    legs: tuple[Limb, ...]
    arms: tuple[Limb, ...]

    @property
    def joints(self) -> list[int]:
        """Every joint with a role, in skeleton order. In a data set the others ride on their parents."""
        limbs = [joint for limb in self.legs + self.arms for joint in limb.chain]
        return sorted({self.hips, *self.spine, *self.neck, *self.tail, *limbs})

    @property
    def mirror_pairs(self) -> list[tuple[int, int]]:
        limbs = self.legs + self.arms
        chains = zip(limbs[::2], limbs[1::2], strict=True)
        return [pair for left, right in chains for pair in zip(left.chain, right.chain, strict=True)]


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Joints in depth-first order: joint 0 is the only root, and its parent is -1.

    As read from a file it has the file's units and axes and no roles. In a data set or a model it is in metres, has
    roles and the hips as its root, and at rest stands on flat feet, facing +Z with its left side at +X.
    """

    names: tuple[str, ...]
    parents: Ints  # (joints,)
    offsets: Floats  # (joints, 3), from the parent, in the parent's frame
    tips: Floats  # (joints, 3), where a last bone ends, in its joint's frame; zero where that is not known
    known_roles: Roles | None = None
    flesh: Floats | None = None  # (joints, 4): a creature's capsules, each as its far end from the joint and its radius

    def __len__(self) -> int:
        return len(self.names)

    @property
    def roles(self) -> Roles:
        if self.known_roles is None:
            raise FootworkError("this skeleton's joints have no roles yet; `footwork preprocess` finds them")
        return self.known_roles

    @cached_property
    def ancestry(self) -> Floats:
        """(joints, joints): 1 where the column is the row's joint or one of its ancestors."""
        table = np.eye(len(self), dtype=np.float32)
        for joint in range(1, len(self)):
            table[joint] += table[self.parents[joint]]
        return table

    @cached_property
    def position_table(self) -> Floats:
        """(joints * 16, joints * 3): takes each world rotation's outer product to positions from the root."""
        bones = np.einsum("qrv,jv->jqr", rot.MATRIX_TABLE.reshape(16, 3, 3), self.offsets)
        table = np.zeros((len(self), 16, len(self), 3), np.float32)
        for joint in range(1, len(self)):
            table[self.parents[joint]] += bones[joint][:, None] * self.ancestry[:, joint, None]
        return table.reshape(len(self) * 16, -1)

    def pose(self, root_position: Floats, rotations: Floats) -> Pose:
        """Forward kinematics from the root's position (..., 3) and world rotations (..., joints, 4)."""
        parts = rotations.reshape(-1, len(self), 4).transpose(1, 2, 0).copy()  # numpy is fastest along a long last axis
        outer = (parts[:, :, None] * parts[:, None]).reshape(len(self) * 16, -1)
        from_root = (outer.T @ self.position_table).reshape(*rotations.shape[:-1], 3)
        return Pose(from_root + root_position[..., None, :], rotations)

    def local_rotations(self, pose: Pose) -> Floats:
        """(..., joints, 4), each in its parent's frame; the root's is its world rotation."""
        local = rot.multiply(rot.inverse(pose.rotations[..., self.parents, :]), pose.rotations)
        local[..., 0, :] = pose.rotations[..., 0, :]
        return local

    @cached_property
    def rest(self) -> Pose:
        """Every rotation the identity, and the root at its offset."""
        return self.pose(self.offsets[0], np.tile(rot.IDENTITY, (len(self), 1)))

    @cached_property
    def leg_length(self) -> float:
        """From hip to ankle along the bones, averaged over the legs. Thresholds scale with it.

        A body with no legs has a third of its span.
        """
        if not self.roles.legs:
            return float(np.ptp(np.r_[self.rest.positions, self.rest.positions + self.tips], axis=0).max()) / 3
        bones = np.linalg.norm(self.offsets, axis=1)
        return float(np.mean([(self.ancestry[leg.end] - self.ancestry[leg.upper]) @ bones for leg in self.roles.legs]))

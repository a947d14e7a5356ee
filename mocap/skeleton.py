"""A tree of joints, what each is for, and forward kinematics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .base import rotations as rot
from .base.arrays import Floats, Ints
from .base.errors import FootworkError
from .base.snapshots import Immutable
from .pose import Pose


def points_from_root(rotations: Floats, table: Floats) -> Floats:
    """(..., points, 3) from world rotations (..., joints, 4), in one product with a table (joints * 16, points * 3)."""
    parts = rotations.reshape(-1, *rotations.shape[-2:]).transpose(1, 2, 0).copy()  # a long last axis is fastest
    outer = (parts[:, :, None] * parts[:, None]).reshape(len(table), -1)
    return (outer.T @ table).reshape(*rotations.shape[:-2], table.shape[1] // 3, 3)


MOST_TABLED_JOINTS = 128  # `position_table` is fastest for a body, but takes 192 bytes for each pair of joints
BALL_HEIGHT = 0.025  # of a captured person's flat foot, in leg lengths


@dataclass(frozen=True)
class Limb:
    """An arm or a leg. `chain` runs from the trunk to the toe or hand; the three named joints are on it."""

    name: str  # left, right, left_front, right_front
    chain: tuple[int, ...]
    upper: int  # hip or shoulder
    lower: int  # knee or elbow
    end: int  # ankle or wrist
    sole: float = BALL_HEIGHT  # of a leg: how far the ball of a flat foot is above the ground, in leg lengths
    knee: int = 0  # of a leg: 1 if it bends forwards and -1 if back; 0 leaves that to the rest pose


@dataclass(frozen=True)
class Roles:
    """What the joints are for. Limbs come in pairs, left then right; hind legs come before front legs."""

    hips: int
    spine: tuple[int, ...]  # above the hips, up to the joint that carries the arms or front legs
    neck: tuple[int, ...]  # ends with the head
    tail: tuple[int, ...]
    legs: tuple[Limb, ...]
    arms: tuple[Limb, ...]
    extras: tuple[int, ...] = ()  # other joints that an artist animated: fingers, props, capes, ears
    translated: tuple[int, ...] = ()  # joints whose places an artist keyed too

    @property
    def joints(self) -> list[int]:
        """Every joint with a role, in skeleton order. In a data set the others follow their parents rigidly."""
        limbs = [joint for limb in self.legs + self.arms for joint in limb.chain]
        return sorted({self.hips, *self.spine, *self.neck, *self.tail, *limbs, *self.extras})

    @property
    def mirror_pairs(self) -> list[tuple[int, int]]:
        limbs = self.legs + self.arms
        chains = zip(limbs[::2], limbs[1::2], strict=True)
        return [pair for left, right in chains for pair in zip(left.chain, right.chain, strict=True)]


@dataclass(frozen=True, eq=False)
class Skeleton(Immutable):
    """Joints in depth-first order: joint 0 is the only root, and its parent is -1.

    As read from a file it has the file's units and axes and no roles. In a data set or a model it is in metres, has
    roles and the hips as its root, and at rest stands on flat feet, facing +Z with its left side at +X.
    """

    names: tuple[str, ...]
    parents: Ints  # (joints,)
    offsets: Floats  # (joints, 3), from the parent, in the parent's frame
    tips: Floats  # (joints, 3), where a last bone ends, in its joint's frame; zero where that is not known
    known_roles: Roles | None = None
    capsules: Floats | None = None  # (joints, 4): a creature's, each as its far end from the joint and its radius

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

    def pose(self, root_position: Floats, rotations: Floats, translations: Floats | None = None) -> Pose:
        """Forward kinematics from the root's position (..., 3) and world rotations (..., joints, 4)."""
        if len(self) <= MOST_TABLED_JOINTS:
            from_root = points_from_root(rotations, self.position_table)
        else:
            from_root = self.ancestry[:, 1:] @ rot.rotate(rotations[..., self.parents[1:], :], self.offsets[1:])
        if translations is not None and translations.size:
            from_root += self.ancestry[:, self.roles.translated] @ translations
        return Pose(from_root + root_position[..., None, :], rotations)

    def translations(self, pose: Pose, joints: Sequence[int] | None = None) -> Floats:
        """(..., joints, 3): how far in the world these joints, or else the `translated`, are from their bones' ends."""
        chosen = np.array(self.roles.translated if joints is None else joints, int)
        above = self.parents[chosen]
        ends = pose.positions[..., above, :] + rot.rotate(pose.rotations[..., above, :], self.offsets[chosen])
        return pose.positions[..., chosen, :] - ends

    def turned(self, pose: Pose, rotations: Floats) -> Pose:
        """A pose with other world rotations, and its root and translations as they were."""
        return self.pose(pose.positions[..., 0, :], rotations, self.translations(pose))

    def resting_as(self, rotations: Floats) -> "Skeleton":
        """The same body, with the pose of these world rotations (joints, 4) as its rest pose."""
        offsets, tips = rot.rotate(rotations[self.parents], self.offsets), rot.rotate(rotations, self.tips)
        offsets[0] = self.offsets[0]
        return replace(self, offsets=offsets.astype(np.float32), tips=tips.astype(np.float32))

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


def unique_names(names: list[str]) -> tuple[str, ...]:
    """The second `Arm` becomes `Arm_2`, and a joint with no name `joint`."""
    taken, seen, made = set(names), Counter[str](), []
    for given in names:
        name = stem = given or "joint"
        while seen[name] or (name != given and name in taken):
            seen[stem] += 1
            name = f"{stem}_{seen[stem]}"
        seen[name] += 1
        made.append(name)
    return tuple(made)

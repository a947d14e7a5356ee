"""A root-space pose as one vector: the hips' position, then a quaternion for each joint that has a role.

Last come the translations of the joints whose places an artist keyed.
"""

from math import cos, sin

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import BLOCK, Floats, Ints, blocks
from mocap.base.kernels import Table, kernel
from mocap.pose import Pose
from mocap.rig.kinematics.retarget import role_ancestors
from mocap.skeleton import Skeleton


class PoseCodec:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.joints = np.array(skeleton.roles.joints)  # those whose rotations are in a vector
        self.leaders = np.searchsorted(self.joints, role_ancestors(skeleton))  # which of those each joint takes
        self.turns = slice(3, 3 + 4 * len(self.joints))
        self.size = self.turns.stop + 3 * len(skeleton.roles.translated)

    def columns(self, joints: list[int] | tuple[int, ...]) -> Ints:
        """(joints, 4): where these joints' rotations are."""
        return 3 + 4 * np.searchsorted(self.joints, joints)[:, None] + np.arange(4)

    def encode(self, local: Pose, signs: Floats) -> Floats:
        """(..., size) of poses seen from the root. Each quaternion takes the sign nearer to its row of `signs`."""
        turns = rot.same_side(local.rotations[..., self.joints, :], signs)
        parts = local.positions[..., :1, :], turns, self.skeleton.translations(local)
        return np.concatenate([part.reshape(*part.shape[:-2], part.shape[-2] * part.shape[-1]) for part in parts], -1)

    def decode(self, vectors: Floats, position: Floats, heading: Floats, ground: Floats) -> Pose:
        """Vectors (count, size), put in the world on roots."""
        count, joints = len(vectors), len(self.skeleton)
        if count > BLOCK:
            whole = Pose(np.empty((count, joints, 3), np.float32), np.empty((count, joints, 4), np.float32))
            for rows in blocks(count):
                some = self.decode(vectors[rows], position[rows], heading[rows], ground[rows])
                whole.positions[rows], whole.rotations[rows] = some.positions, some.rotations
            return whole
        hips = vectors[:, :3].astype(np.float32)
        spins = np.zeros((count, 4, 4), np.float32)
        _place(hips, position.astype(float, "C"), heading.astype(float), ground.astype(float), spins)
        turns = rot.unit(vectors[:, self.turns].reshape(count, -1, 4) @ spins)
        moves = vectors[:, self.turns.stop :]
        moves = rot.turn(moves.reshape(count, -1, 3), heading[:, None].astype(np.float32)) if moves.size else moves
        return self.skeleton.pose(hips, turns.take(self.leaders, axis=1), moves)

    def points(self, vectors: Floats, joints: list[int]) -> Floats:
        """(..., joints, 3): where some joints are in any (..., size), seen from the root and in leg lengths."""
        flat = vectors.reshape(-1, self.size)
        origin = np.zeros((len(flat), 2))
        points = self.decode(flat, origin, *origin.T).positions[:, joints]
        return points.reshape(*vectors.shape[:-1], len(joints), 3) / self.skeleton.leg_length


@kernel
def _place(hips: Table, position: Table, heading: Table, ground: Table, spins: Table) -> None:
    """Moves `hips` onto their roots, and gives the matrices that turn rows of quaternions to each heading."""
    for row in range(len(hips)):
        along, across, x, z = cos(heading[row]), sin(heading[row]), hips[row, 0], hips[row, 2]
        hips[row, 0] = position[row, 0] + x * along + z * across
        hips[row, 1] += ground[row]
        hips[row, 2] = position[row, 1] + z * along - x * across
        along, across = cos(heading[row] / 2), sin(heading[row] / 2)
        spins[row, 0, 0] = spins[row, 1, 1] = spins[row, 2, 2] = spins[row, 3, 3] = along
        spins[row, 2, 0], spins[row, 3, 1], spins[row, 0, 2], spins[row, 1, 3] = across, across, -across, -across

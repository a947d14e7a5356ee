"""A root-space pose as one vector: the hips' position, then a quaternion for each joint that has a role.

Last come the translations of the joints whose places an artist keyed.
"""

from typing import Annotated

import numpy as np

from locomotion.step.decoding import decode_pose
from locomotion.step.model import Codec
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.kernels import kernel
from mocap.base.kernels.records import Double, Items, Record, RecordArray, packed
from mocap.pose import Pose
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.retarget import role_ancestors
from mocap.skeleton import Skeleton


class _Frame(Record):
    heading: Double
    vector: Annotated[Items[float], "size"]
    joints: Annotated[Items[Joint], "joints"]


class PoseCodec:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.joints = np.array(skeleton.roles.joints)  # those whose rotations are in a vector
        self.leaders = np.searchsorted(self.joints, role_ancestors(skeleton))  # which of those each joint takes
        self.turns = slice(3, 3 + 4 * len(self.joints))
        self.size = self.turns.stop + 3 * len(skeleton.roles.translated)
        translations = np.full(len(skeleton), -1)
        translations[list(skeleton.roles.translated)] = range(self.turns.stop, self.size, 3)
        self.record = packed(Codec(size=self.size, turns=3 + 4 * self.leaders, translations=translations))
        self._legs = Legs(skeleton)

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
        frames = RecordArray(_Frame, len(vectors), size=self.size, joints=len(self.skeleton))
        frames["heading"], frames["vector"] = heading, vectors
        _decode(frames, self._legs.record, self.record)
        roots = np.c_[position[:, 0], ground, position[:, 1]].astype(np.float32)
        return Pose(frames["joints.position"] + roots[:, None], frames["joints.rotation"].copy())

    def points(self, vectors: Floats, joints: list[int]) -> Floats:
        """(..., joints, 3): where some joints are in any (..., size), seen from the root and in leg lengths."""
        flat = vectors.reshape(-1, self.size)
        origin = np.zeros((len(flat), 2))
        points = self.decode(flat, origin, *origin.T).positions[:, joints]
        return points.reshape(*vectors.shape[:-1], len(joints), 3) / self.skeleton.leg_length


@kernel
def _decode(frames: Items[_Frame], skeleton: LeggedSkeleton, codec: Codec) -> None:
    for row in range(len(frames)):
        decode_pose(skeleton, codec, frames[row].vector, 0, frames[row].heading, frames[row].joints)

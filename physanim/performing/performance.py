"""Taking a clip from its own skeleton to the simulated body, and the body's motion back."""

import numpy as np

from locomotion.retargeting import Retargeter
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.pose import Pose
from mocap.rig.kinematics.retarget import source_joints
from mocap.rig.model import own_rig
from physanim.humanoid.body import Body

from .clips import fitted_clips

MOST_ERROR = 0.06  # metres of mean joint error, in a performance that counts as faithful


class Performance:
    """`fitted` is what the body is to track. The body has its own size, and the clip is scaled to it and back."""

    def __init__(self, body: Body, clip: Clip) -> None:
        skeleton = clip.skeleton
        if (legs := len(skeleton.roles.legs)) != 2:
            raise FootworkError(f"goes on {legs} legs, and the simulated body on two")
        self.clip = clip
        self.scale = skeleton.leg_length / body.length
        self._body = body
        self._back = Retargeter(body.skeleton, own_rig(skeleton), self.scale)
        on_body = Retargeter(skeleton, own_rig(body.skeleton), 1 / self.scale).apply(clip.poses, World())
        (self.fitted,) = fitted_clips(body, [on_body])
        self._parts = body.part_of_joint[source_joints(body.skeleton, skeleton)]
        self._legs = skeleton.ancestry[:, [leg.chain[0] for leg in skeleton.roles.legs]].sum(axis=1) > 0

    def poses(self, coordinates: Floats, frames: slice = slice(None)) -> Pose:
        """The body's `coordinates` at these `frames` of the clip, on the clip's skeleton.

        The legs are the body's. The rest is the clip's own, turned as far as each part strayed, so that the spine,
        head, wrists and fingers, which the body has no joints for, keep their motion.
        """
        rotations = self._body.linkage.rotations
        strayed = rot.multiply(rotations(coordinates), rot.inverse(rotations(self.fitted.coordinates[frames])))
        own = rot.multiply(strayed[:, self._parts], self.clip.poses.rotations[frames])
        poses = self._back.apply(self._body.pose(coordinates), World())
        return self.clip.skeleton.pose(poses.positions[:, 0], np.where(self._legs[:, None], poses.rotations, own))

    def joint_error(self, poses: Pose) -> float:
        """The mean distance of the joints with roles from the clip's, about the hips, in metres."""
        gaps = poses.positions - self.clip.poses.positions
        return float(rot.length(gaps[:, self.clip.skeleton.roles.joints] - gaps[:, :1]).mean())

    def drift(self, poses: Pose) -> float:
        """The mean distance of the hips from the clip's, in metres."""
        return float(rot.length(poses.positions[:, 0] - self.clip.poses.positions[:, 0]).mean())

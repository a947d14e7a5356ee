"""Putting a changed version of a prepared clip back on the clip that was read."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline

from locomotion.retargeting import Retargeter
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS, Clip
from mocap.formats.gltf.armature import Armature
from mocap.pose import Pose
from mocap.rig.model import Rig, rebased_poses, stated_model
from mocap.rig.reading import find_rig

from .recording import character_motion

ADDED_POSES = 3  # frames: the most that preprocessing drops from an end by itself


def as_read(changed: Pose, prepared: Clip, read: Clip, armature: Armature | None, source: Path) -> Clip:
    """Poses that stand for those of `prepared`, on the joints that were `read`, in their unit, axes and frame rate."""
    rig, basis = find_rig(read, stated_model(read, armature), source)
    kept, frames = _matching_frames(prepared, read)
    own = rig.body_poses(rebased_poses(read.poses[kept], basis, rig.model.basis))
    rest = _rest_turns(prepared, np.rint(frames).astype(int), rig, own)
    retargeter = Retargeter(prepared.skeleton, rig, rig.body.leg_length / prepared.skeleton.leg_length, rest)
    on_body = replace(prepared, skeleton=rig.body, poses=retargeter.apply(changed, World()))
    poses = character_motion(rig, on_body, World()).clip.poses
    poses = rebased_poses(poses, np.linalg.inv(basis), np.linalg.inv(rig.model.basis))
    rows = np.concatenate([poses.positions, rot.continuous(poses.rotations)], axis=-1)
    sampled = make_interp_spline(np.arange(len(prepared)), rows, 1)(frames).astype(np.float32)
    poses = Pose(sampled[..., :3], rot.unit(sampled[..., 3:]))
    return replace(read, poses=poses if prepared.loop else _with_own_extremities(poses, read.poses[kept], rig))


def _matching_frames(prepared: Clip, read: Clip) -> tuple[Ints, Floats]:
    """Which of the frames that were read remain, and where each is in the prepared clip.

    A pose that an exporter added at either end gets the nearest one, so that every frame keeps its number.
    """
    frames = np.arange(len(read)) * FPS / read.fps
    if origin := prepared.origin:
        frames = (frames - origin.start * FPS) / origin.pace
    last, slack = len(prepared) - 1, ADDED_POSES * (frames[1] - frames[0]) + 1
    kept = np.flatnonzero((frames > -slack) & (frames < last + slack))
    return kept, frames[kept].clip(0, last)


def _rest_turns(prepared: Clip, frames: Ints, rig: Rig, own: Pose) -> Floats:
    """(prepared joints, 4): the rig's rest pose. The prepared one is measured from the motion, and so is another."""
    skeleton = prepared.skeleton
    turns = np.tile(rot.IDENTITY, (len(skeleton), 1))
    feet = skeleton.ancestry[:, [leg.end for leg in skeleton.roles.legs]].sum(axis=1) > 0  # which rest flat in both
    for joint, name in enumerate(skeleton.names):
        if name in rig.body.names and not feet[joint]:
            theirs = own.rotations[:, rig.body.names.index(name)]
            turns[joint] = rot.mean(rot.multiply(rot.inverse(theirs), prepared.poses.rotations[frames, joint]))
    return turns


def _with_own_extremities(poses: Pose, own: Pose, rig: Rig) -> Pose:
    """Fingers and whatever else hangs from the joints with roles, which preparing leaves still, move as they did."""
    skeleton, with_roles = rig.model.skeleton, rig.joints[rig.body.roles.joints]
    leaders = np.arange(len(skeleton))
    for joint in np.flatnonzero(skeleton.ancestry[with_roles].sum(axis=0) == 0):
        if skeleton.ancestry[joint, with_roles].any():
            leaders[joint] = leaders[skeleton.parents[joint]]
    turns = rot.multiply(poses.rotations, rot.inverse(own.rotations))[:, leaders]
    positions = poses.positions[:, leaders] + rot.rotate(turns, own.positions - own.positions[:, leaders])
    return Pose(positions, rot.multiply(turns, own.rotations))

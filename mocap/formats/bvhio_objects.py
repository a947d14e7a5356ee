"""Clips to and from bvhio's objects, for code that already works with those. bvhio is imported only when needed."""

from typing import Any

import numpy as np

from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.skeleton import Skeleton

from .bvh.writer import POSITIONS, ROTATIONS
from .kinematics import world_poses
from .local import LocalMotion


def to_bvhio(clip: Clip) -> Any:
    """A `bvhio.BvhContainer`. `bvhio.convertBvhToHierarchy` takes its `Root` on to a tree of `bvhio.Joint`."""
    import bvhio
    import glm

    motion = LocalMotion(clip)
    joints: list[Any] = []
    for index, (name, parent) in enumerate(zip(clip.skeleton.names, clip.skeleton.parents, strict=True)):
        joint = bvhio.BvhJoint(name, glm.vec3(*motion.offsets[index]))
        joint.EndSite = glm.vec3(*clip.skeleton.tips[index])
        joint.Channels = [*(POSITIONS if motion.moves[index] else []), *ROTATIONS]
        keys = zip(motion.shifts(index).tolist(), motion.turns(index).tolist(), strict=True)
        joint.Keyframes = [bvhio.Pose(glm.vec3(*shift), glm.quat(w, x, y, z)) for shift, (x, y, z, w) in keys]
        if parent >= 0:
            joints[parent].Children.append(joint)
        joints.append(joint)
    return bvhio.BvhContainer(joints[0], len(clip), 1 / clip.fps)


def from_bvhio(container: Any, name: str = "clip") -> Clip:
    """The clip in a `bvhio.BvhContainer`, as `bvhio.readAsBvh` gives it."""
    joints = [joint for joint, _, _ in container.Root.layout()]
    frames = len(joints[0].Keyframes)
    if any(len(joint.Keyframes) != frames for joint in joints) or not (container.FrameTime or 0) > 0:
        raise FootworkError(f"{name}: needs as many keyframes on every joint, and a FrameTime above zero")
    parent_of = {id(child): index for index, joint in enumerate(joints) for child in joint.Children}
    parents = np.array([parent_of.get(id(joint), -1) for joint in joints])
    offsets = np.array([tuple(joint.Offset) for joint in joints], np.float32)
    tips = np.array([(0, 0, 0) if joint.Children else tuple(joint.EndSite) for joint in joints], np.float32)
    keys = [
        (*key.Position, key.Rotation.x, key.Rotation.y, key.Rotation.z, key.Rotation.w)
        for joint in joints
        for key in joint.Keyframes
    ]
    local = np.array(keys, np.float32).reshape(len(joints), frames, 7).transpose(0, 2, 1)
    skeleton = Skeleton(tuple(joint.Name for joint in joints), parents, offsets, tips)
    return Clip(name, skeleton, world_poses(parents, local[:, :3], local[:, 3:]), 1 / container.FrameTime)

"""Poses from a game's uneven frames, as the evenly spaced frames that files hold."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.pose import Pose
from mocap.skeleton import Skeleton


def evenly_timed(skeleton: Skeleton, poses: Pose, seconds: Floats, dt: float) -> tuple[Pose, float]:
    """Frames from the first pose to the last, and their spacing, which for a lone frame is `dt`.

    Each pose is `seconds` after the one before. One that took no time, as in a pause, is left out.
    """
    kept = np.r_[True, seconds[1:] > 0]
    poses, gaps = poses if kept.all() else poses[kept], seconds[kept][1:]
    if not len(gaps) or np.ptp(gaps) < 1e-9:
        return poses, float(gaps[0]) if len(gaps) else dt
    times = np.r_[0, np.cumsum(gaps)]
    places = np.interp(np.linspace(0, times[-1], len(times)), times, np.arange(len(times)))
    before = np.minimum(places.astype(int), len(gaps) - 1)
    share = (places - before).reshape(-1, *[1] * (poses.positions.ndim - 1))
    start, end = poses[before], poses[before + 1]
    rotations = rot.blend(start.rotations, end.rotations, share)
    # Bones are blended in their parents' frames, so that they keep their lengths across a long frame.
    bones = rot.rotate(
        rotations[..., skeleton.parents, :], (1 - share) * _bones(skeleton, start) + share * _bones(skeleton, end)
    )
    bones[..., :1, :] = (1 - share) * start.positions[..., :1, :] + share * end.positions[..., :1, :]
    return Pose((skeleton.ancestry @ bones).astype(poses.positions.dtype), rotations), float(gaps.mean())


def _bones(skeleton: Skeleton, poses: Pose) -> Floats:
    """(..., joints, 3): each joint from its parent, in the parent's frame. The root's means nothing."""
    above = skeleton.parents
    return rot.rotate(rot.inverse(poses.rotations[..., above, :]), poses.positions - poses.positions[..., above, :])

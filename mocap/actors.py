"""Clips that share a body, brought to metres, Y up and the common rest pose together.

A clip alone may be a second long, or show its actor lying down; all of an actor's clips tell far more.
"""

from dataclasses import replace

import numpy as np

from . import rotations as rot
from .arrays import Bools
from .calibration import calibrate, upright_frames
from .cleanup import resample
from .clip import FPS, Clip
from .errors import FootworkError
from .pose import Pose
from .rates import doubled, judge_steps
from .roles import find_roles
from .series import speed
from .skeleton import Roles, Skeleton
from .track import centre
from .units import find_unit, find_up

SAMPLE_FRAMES = 6000


def same_body(a: Skeleton, b: Skeleton) -> bool:
    if a.names != b.names or not np.array_equal(a.parents, b.parents):
        return False
    return bool(np.abs(a.offsets - b.offsets)[1:].sum() <= 0.01 * np.abs(a.offsets[1:]).sum())


def _from_hips(skeleton: Skeleton, hips: int) -> tuple[Skeleton, list[int]]:
    """The skeleton without what is above or beside the hips, such as a root that stays on the floor."""
    kept = np.flatnonzero(skeleton.ancestry[:, hips]).tolist()
    parents = np.r_[-1, np.searchsorted(kept, skeleton.parents[kept[1:]])]
    return Skeleton(tuple(skeleton.names[j] for j in kept), parents, skeleton.offsets[kept], skeleton.tips[kept]), kept


def _flat_feet(skeleton: Skeleton, poses: Pose, speeds: np.ndarray) -> Bools:
    """The frames in which each foot's ankle and toe are at their stillest, which they are when both are down."""
    unrest = np.stack([speeds[:, [leg.end, leg.chain[-1]]].max(axis=1) for leg in skeleton.roles.legs], axis=1)
    heights = poses.positions[:, [leg.end for leg in skeleton.roles.legs], 1]
    unrest = unrest + 5 * (heights - heights.min(axis=1, keepdims=True))
    return unrest <= np.percentile(unrest, 12, axis=0)


def _stood_up(roles: Roles, poses: Pose) -> Pose:
    """Each pose turned so that its back lies as it does in a stand."""
    tops = poses.positions[:, [limb.upper for limb in roles.legs + roles.arms]]
    back = rot.unit(tops[:, 2:].sum(axis=1) - tops[:, :2].sum(axis=1))
    normal = rot.unit(rot.cross(tops[:, 0] - tops[:, 1], back))
    left = rot.cross(back, normal)
    turns = rot.from_matrix(np.stack([left, back, normal] if roles.arms else [left, -normal, back], axis=1))[:, None]
    return Pose(rot.rotate(turns, poses.positions), rot.multiply(turns, poses.rotations))


def standardise(clips: list[Clip]) -> list[Clip]:
    """One actor's cleaned clips on that actor's calibrated skeleton, at FPS."""
    stride = sum(map(len, clips)) // SAMPLE_FRAMES + 1
    positions = np.concatenate([clip.poses.positions[::stride] for clip in clips])
    skeleton, kept = _from_hips(clips[0].skeleton, find_roles(clips[0].skeleton, positions).hips)
    roles = find_roles(skeleton, positions[:, kept])
    (unit, metres), (up, to_y) = find_unit(roles, positions[:, kept]), find_up(roles, positions[:, kept])
    skeleton = Skeleton(skeleton.names, skeleton.parents, skeleton.offsets * metres, skeleton.tips * metres, roles)

    def converted(poses: Pose) -> Pose:
        points = poses.positions[:, kept] @ rot.to_matrix(to_y).T * np.float32(metres)
        return Pose(points, rot.multiply(to_y, poses.rotations[:, kept]))

    turns = np.concatenate([clip.poses.rotations[::stride] for clip in clips])
    sample = converted(Pose(positions, turns))
    speeds = np.concatenate([speed(clip.poses.positions[:, kept], clip.fps)[::stride] * metres for clip in clips])
    notes = [f"read as {unit}, {up} up"]
    try:
        upright = upright_frames(roles, sample)
        sample, speeds = sample[upright], speeds[upright]
    except FootworkError:
        sample = _stood_up(roles, sample)
        notes.append("the actor is never upright, so the rest pose is a guess")
    calibrated, rest = calibrate(skeleton, sample, _flat_feet(skeleton, sample, speeds))

    halved = [False] * len(clips)
    if roles.arms:
        verdicts = [judge_steps(roles, converted(clip.poses).positions, clip.fps) for clip in clips]
        halved = doubled(verdicts, [clip.fps for clip in clips])

    def standard(clip: Clip, halve: bool) -> Clip:
        if halve:
            note = f"steps too quickly for {clip.fps:.0f} frames a second; taken as {clip.fps / 2:.0f}"
            clip = replace(clip, fps=clip.fps / 2, notes=(*clip.notes, note))
        clip = resample(clip, FPS)
        source = converted(clip.poses)
        poses = calibrated.pose(source.positions[:, 0] * 0, rot.multiply(source.rotations, rot.inverse(rest)))
        poses = Pose(poses.positions + (centre(roles, source) - centre(roles, poses))[:, None], poses.rotations)
        return replace(clip, skeleton=calibrated, poses=poses, notes=(*clip.notes, *notes))

    return list(map(standard, clips, halved))

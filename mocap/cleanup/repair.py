"""Clean-up that needs to know nothing of the body: added poses, glitches, noise and the frame rate."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import median_filter

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.dataset.settings import Body, Settings
from mocap.pose import Pose
from mocap.rig.roles import find_roles
from mocap.skeleton import Skeleton

from .jitter import has_jitter, without_jitter

SHORTEST_SECONDS = 0.25
LOWEST_FPS = 8  # below this a running step falls between two frames
CUTOFF_HZ = 10  # running holds little above this; marker noise does
GLITCH = 0.3  # how far a quaternion may lie from the median of its neighbours: about 35 degrees
SMALL_PART = 0.055  # of the body's size: fingers and toes, which glitch in most captures, are shorter


def clean(clip: Clip, settings: Settings) -> Clip:
    """The body's own joints, with no added poses, glitches or jitter, in the file's units, axes and frame rate."""
    assert clip.origin
    origin, fps, take = clip.origin, settings.fps or clip.fps, settings.trimmed(len(clip), clip.fps)
    if not len(clip):
        raise FootworkError("has no animation")
    if (count := take.stop - take.start) < (fewest := max(8, round(SHORTEST_SECONDS * fps))):
        has = "trim leaves" if settings.trim else "it has"
        raise FootworkError(f"is too short: {has} {count} frames, and at its rate a clip needs {fewest}")
    if fps < LOWEST_FPS:
        raise FootworkError(f"has {fps:.3g} frames a second, and footsteps need {LOWEST_FPS}; if wrongly, set fps")
    if not _size(clip.poses) > 0:
        raise FootworkError("holds no body: all its joints are at one point")
    (clip, joints), notes = _from_hips(replace(clip, fps=fps), settings.body), ["trimmed"]
    if not settings.trim:
        take = _true_take(clip)
        ends = [end for end, added in (("start", take.start > 0), ("end", take.stop < len(clip))) if added]
        notes = [f"dropped an added pose at the {end}" for end in ends]
    origin = replace(origin, start=take.start / origin.fps, pace=fps / origin.fps)
    clip = replace(clip, poses=clip.poses[take], notes=(*clip.notes, *notes), origin=origin)
    if not settings.repair:
        return clip
    clip = _repair(clip)
    return without_jitter(clip, joints, _size(clip.poses)) if has_jitter(clip, joints) else clip


def _from_hips(clip: Clip, body: Body) -> tuple[Clip, list[int]]:
    """The clip without what is above or beside the hips, such as a root that stays on the floor and an engine's IK
    targets, and which of its joints have a role.
    """
    skeleton, poses = clip.skeleton, clip.poses
    roles = find_roles(skeleton, poses.positions[:: len(clip) // 100 + 1], body)
    if not roles.hips:
        return clip, roles.joints
    kept = np.flatnonzero(skeleton.ancestry[:, roles.hips])
    parents = np.r_[-1, np.searchsorted(kept, skeleton.parents[kept[1:]])]
    skeleton = Skeleton(tuple(skeleton.names[j] for j in kept), parents, skeleton.offsets[kept], skeleton.tips[kept])
    return replace(clip, skeleton=skeleton, poses=poses[:, kept]), np.flatnonzero(np.isin(kept, roles.joints)).tolist()


def _size(poses: Pose) -> float:
    return float(np.linalg.norm(np.ptp(poses.positions[len(poses) // 2], axis=0)))


def _true_take(clip: Clip) -> slice:
    """The frames that were captured. Exporters put a T-pose, or a frame at the origin, before or after them."""
    jumps = np.linalg.norm(np.diff(clip.poses.positions, axis=0), axis=-1).max(axis=1)

    def added(jumps: Floats) -> int:
        cuts = np.flatnonzero(jumps[:3] > max(0.08 * _size(clip.poses), 4 * float(np.median(jumps[:12]))))
        return int(cuts[-1]) + 1 if len(cuts) else 0

    return slice(added(jumps), len(clip) - added(jumps[::-1]))


def _reach(skeleton: Skeleton) -> Floats:
    """(joints,): the longest way along the bones from each joint to a tip."""
    reach, bones = np.linalg.norm(skeleton.tips, axis=1), np.linalg.norm(skeleton.offsets, axis=1)
    for joint in range(len(skeleton) - 1, 0, -1):
        reach[skeleton.parents[joint]] = max(reach[skeleton.parents[joint]], reach[joint] + bones[joint])
    return reach


def _repair(clip: Clip) -> Clip:
    """Bridge the frames in which a joint leaps away and comes back within about 50 ms."""
    window = (2 * max(1, round(clip.fps * 0.05)) + 1, 1, 1)
    positions, turns = clip.poses.positions.copy(), clip.poses.rotations.copy()
    local = clip.skeleton.local_rotations(clip.poses)
    shape = rot.to_matrix(local).reshape(*local.shape[:2], 9)  # free of the sign flips that a glitch can bring
    flips = np.linalg.norm(shape - median_filter(shape, window, mode="nearest"), axis=-1) > np.sqrt(8) * GLITCH
    root = positions[:, :1]
    flips[:, :1] |= rot.length(root - median_filter(root, window, mode="nearest"))[..., 0] > 0.08 * _size(clip.poses)
    serious = flips[:, _reach(clip.skeleton) > SMALL_PART * _size(clip.poses)].any(axis=1)
    if serious.mean() > 0.5:  # kept, it would also spoil the measuring of its actor's other clips
        raise FootworkError(f"its joints leap about in {serious.mean():.0%} of its frames; set trim, or repair = false")
    broken = flips @ clip.skeleton.ancestry.T > 0
    positions[:, 1:] -= root  # so that a bridged limb stays with the body, however that moves
    for joint in np.flatnonzero(broken.any(axis=0) & ((~broken).sum(axis=0) >= 2)):
        good, bad = np.flatnonzero(~broken[:, joint]), np.flatnonzero(broken[:, joint])
        known = np.c_[positions[good, joint], rot.continuous(turns[good, joint])]
        bridged = np.stack([np.interp(bad, good, column) for column in known.T], axis=1)
        positions[bad, joint], turns[bad, joint] = bridged[:, :3], rot.unit(bridged[:, 3:])
    positions[:, 1:] += positions[:, :1]
    notes = (*clip.notes, "repaired glitches") if serious.any() else clip.notes
    return replace(clip, poses=Pose(positions, turns), notes=notes)


def resample(clip: Clip, fps: float) -> Clip:
    """Low-pass, with no delay, and sample a cubic spline at the new rate."""
    values = np.concatenate([clip.poses.positions, rot.continuous(clip.poses.rotations)], axis=-1)
    if clip.fps > 2.2 * CUTOFF_HZ:
        from scipy.signal import butter, sosfiltfilt  # 0.2 s to import, which a pack need not spend

        sections = butter(3, CUTOFF_HZ, fs=clip.fps, output="sos")
        values = sosfiltfilt(sections, values, axis=0, padlen=min(len(values) - 1, round(clip.fps / 2)))
    times = np.arange(int((len(clip) - 1) * fps / clip.fps + 1e-2) + 1) * clip.fps / fps
    sampled = np.empty((len(times), *values.shape[1:]), np.float32)
    for joint in range(values.shape[1]):
        sampled[:, joint] = CubicSpline(np.arange(len(clip)), values[:, joint])(times)
    return replace(clip, poses=Pose(sampled[..., :3].copy(), rot.unit(sampled[..., 3:])), fps=fps)

"""Clips that share a body, brought to metres, Y up and the common rest pose together.

A clip alone may be a second long, or show its actor lying down; all of an actor's clips tell far more.
"""

from dataclasses import dataclass, replace

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.errors import FootworkError
from mocap.base.series import speed
from mocap.clip import FPS, Clip
from mocap.dataset.settings import Settings
from mocap.pose import Pose
from mocap.rig.calibration import calibrate, upright_frames
from mocap.rig.roles import find_roles
from mocap.root_motion import back_line, centre
from mocap.skeleton import Roles, Skeleton

from .in_place import missing_travel
from .rates import contradiction, judge_steps
from .repair import resample
from .tilt import levelling
from .units import find_unit, find_up

SAMPLE_FRAMES = 6000


@dataclass(frozen=True, eq=False)
class Actor:
    """What was measured of a body, which is all that it takes to standardise any of its clips."""

    rig: Skeleton  # as its files have it
    skeleton: Skeleton  # calibrated
    metres: float  # in one of its files' units
    to_y: Floats  # (4,), the turn from its files' up axis
    rest: Floats  # (joints, 4), its files' rotations in the rest pose
    notes: tuple[str, ...]


def same_body(a: Skeleton, b: Skeleton) -> bool:
    if a.names != b.names or not np.array_equal(a.parents, b.parents):
        return False
    return bool(np.abs(a.offsets - b.offsets)[1:].sum() <= 0.01 * np.abs(a.offsets[1:]).sum())


def _flat_feet(skeleton: Skeleton, poses: Pose, speeds: np.ndarray) -> Bools:
    """The frames in which each foot's ankle and toe are at their stillest, which they are when both are down."""
    unrest = np.stack([speeds[:, [leg.end, leg.chain[-1]]].max(axis=1) for leg in skeleton.roles.legs], axis=1)
    heights = poses.positions[:, [leg.end for leg in skeleton.roles.legs], 1]
    unrest = unrest + 5 * (heights - heights.min(axis=1, keepdims=True))
    return unrest <= np.percentile(unrest, 12, axis=0)


def _stood_up(roles: Roles, poses: Pose) -> Pose:
    """Each pose turned so that its back lies as it does in a stand."""
    back, hips = back_line(roles, poses.positions), poses.positions[:, [leg.upper for leg in roles.legs]]
    normal = rot.unit(rot.cross(hips[:, 0] - hips[:, 1], back))
    left = rot.cross(back, normal)
    axes = [left, back, normal] if len(roles.legs) == 2 else [left, -normal, back]
    turns = rot.from_matrix(np.stack(axes, axis=1))[:, None]
    return Pose(rot.rotate(turns, poses.positions), rot.multiply(turns, poses.rotations))


def _in_world(
    roles: Roles, metres: float, to_y: Floats, clip: Clip, settings: Settings
) -> tuple[Floats, Floats, list[str]]:
    """The clip's positions in metres with Y up, the turn that it took, and notes on any travel or levelling."""
    points, notes = clip.poses.positions @ rot.to_matrix(to_y).T * np.float32(metres), []
    if (travel := missing_travel(roles, points, clip.fps, settings.in_place)) is not None:
        points = points + travel[:, None]
        notes.append("walks in place, and was given the travel that its feet imply (in_place overrides that)")
    if settings.flat:
        sampled = resample(replace(clip, poses=Pose(points, clip.poses.rotations)), FPS)
        if (turn := levelling(roles, sampled.poses.positions, clip.jitter)) is not None:
            points, to_y = points @ rot.to_matrix(turn).T, rot.multiply(turn, to_y)
            notes.append("its floor is tilted, and was turned level")
    return points, to_y, notes


def measure(takes: list[tuple[Clip, Settings]]) -> Actor:
    """From one actor's cleaned clips."""
    rig, body = takes[0][0].skeleton, takes[0][1].body
    stride = sum(len(clip) for clip, _ in takes) // SAMPLE_FRAMES + 1
    positions = np.concatenate([clip.poses.positions[::stride] for clip, _ in takes])
    roles = find_roles(rig, positions, body)
    (unit, metres), (up, to_y) = find_unit(roles, positions, body.unit), find_up(roles, positions, body.up)
    skeleton = Skeleton(rig.names, rig.parents, rig.offsets * metres, rig.tips * metres, roles)
    points, turns, paces = [], [], []
    for clip, settings in takes:
        world, turn, _ = _in_world(roles, metres, to_y, clip, settings)
        points.append(world[::stride].copy())
        turns.append(rot.multiply(turn, clip.poses.rotations[::stride]))
        paces.append(speed(world, clip.fps)[::stride].copy())
    sample, speeds = Pose(np.concatenate(points), np.concatenate(turns)), np.concatenate(paces)
    notes = [f"read as {unit}, {up} up"]
    if len(roles.legs) == 2 and not roles.arms:
        notes.append("found no arms; if it has them, set left_arm and right_arm")
    try:
        upright = upright_frames(roles, sample)
        sample, speeds = sample[upright], speeds[upright]
    except FootworkError:
        sample = _stood_up(roles, sample)
        notes.append("the actor is never upright, so the rest pose is a guess; add a clip of standing, or set up")
    calibrated, rest = calibrate(skeleton, sample, _flat_feet(skeleton, sample, speeds))
    return Actor(rig, calibrated, metres, to_y, rest, tuple(notes))


def rate_verdicts(actor: Actor, clip: Clip, settings: Settings) -> Ints:
    """What a cleaned clip's steps say of its frame rate, as `judge_steps` has it. Only people's are known well."""
    roles = actor.skeleton.roles
    if len(roles.legs) > 2 or settings.fps:
        return np.zeros(0, int)
    return judge_steps(roles, _in_world(roles, actor.metres, actor.to_y, clip, settings)[0], clip.fps, clip.jitter)


def standardise(actor: Actor, clip: Clip, settings: Settings, factor: float) -> Clip:
    """A cleaned clip on its actor's calibrated skeleton, at FPS. Its true rate is `factor` times what it says."""
    roles, notes = actor.skeleton.roles, [*clip.notes, *actor.notes]
    if factor != 1:
        rate = clip.fps * factor
        notes.append(f"steps too quickly for {clip.fps:.0f} frames a second; taken as {rate:.0f} (fps overrides that)")
        origin = clip.origin and replace(clip.origin, pace=clip.origin.pace * factor)
        clip = replace(clip, fps=rate, origin=origin)
    points, turn, changes = _in_world(roles, actor.metres, actor.to_y, clip, settings)
    notes += changes
    judged = len(roles.legs) == 2 and not settings.fps
    if judged and (manner := contradiction(judge_steps(roles, points, clip.fps, clip.jitter))):
        notes.append(f"steps too {manner} for {clip.fps:.0f} frames a second; if that rate is wrong, set fps")
    clip = resample(replace(clip, poses=Pose(points, clip.poses.rotations)), FPS)
    turns = rot.multiply(rot.multiply(turn, clip.poses.rotations), rot.inverse(actor.rest))
    poses = actor.skeleton.pose(clip.poses.positions[:, 0] * 0, turns)
    poses = Pose(poses.positions + (centre(roles, clip.poses) - centre(roles, poses))[:, None], poses.rotations)
    return replace(clip, skeleton=actor.skeleton, poses=poses, notes=tuple(notes))

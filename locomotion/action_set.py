"""A rig's takes as `step.rig.actions` plays them: which loop, which need their legs, their root motion and contacts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.base.kernels.records import packed
from mocap.base.series import smooth
from mocap.packs.gathering import BodyTake
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.rig.model import Rig
from mocap.rig.names import says
from mocap.root_motion import back_line, facing, seen_from

from .batch import NO_ACTIONS, links_of
from .step.checks import MOST_FRAMES
from .step.model import Actions, Take

RATE = 30  # frames a second that a take is kept at, or the nearest above that fits its length
# In leg lengths.
CLOSED = 0.03  # between the joints at the two ends of a loop, on average
TRAVELS, NEEDS_TRAVEL = 0.25, 0.6  # from its start to its end, past which it has root motion, and needs its legs
KICK = 0.55  # that a foot is lifted
LOW_FOOT, SLOW_FOOT = 0.05, 1.0  # its height, and in a second its travel, under which a foot is planted
LYING_HIPS, SITTING_HIPS = 0.55, 0.7  # of their height at rest: at any moment, and at either end
TUMBLE = {2: 1.15, 4: 0.45}  # radians by which the back tilts from rest
SPIN = 2.6  # radians by which the hips turn
LEG_WORDS = "kick(ing|s)?|roll(ing)?|dodge|evade|death|die|dead|dying|jump(ing)?|flip|slide|fall(ing)?|rear(ing)?|stomp"
ROOT_SMOOTHING = 0.08  # seconds
CLOSED_TURN = 0.35  # radians between the two ends of a loop, at any joint
CLOSING = 0.25  # seconds at the end of a loop, over which it makes up any gap to its start


class ActionSet(NamedTuple):
    names: tuple[str, ...]
    record: Actions


def _resampled(poses: Pose, fps: float) -> tuple[Pose, float]:
    """With its seconds. A single pose gets two frames."""
    seconds = max(len(poses) - 1, 1) / fps
    times = np.linspace(0, len(poses) - 1, int(np.ceil(seconds * RATE - 1e-3)) + 1 if len(poses) > 1 else 2)
    first, share = times.astype(int), (times % 1).astype(np.float32)[:, None, None]
    before, after = poses[first], poses[np.minimum(first + 1, len(poses) - 1)]
    positions = before.positions + share * (after.positions - before.positions)
    return Pose(positions, rot.blend(before.rotations, after.rotations, share)), seconds


def _needs_legs(name: str, poses: Pose, legs: Legs) -> bool:
    """A kick, a roll or a death does. A blow or a throw that merely steps or bounces does not."""
    body, hips = legs.skeleton, poses.positions[:, 0]
    heights, backs = hips[:, 1] / body.offsets[0, 1], back_line(body.roles, poses.positions)
    rest = back_line(body.roles, body.rest.positions)
    tilts = np.abs(np.arcsin(backs[:, 1].clip(-1, 1)) - np.arcsin(rest[1].clip(-1, 1)))
    return bool(
        says(name, LEG_WORDS)
        or heights.min() < LYING_HIPS
        or heights[[0, -1]].min() < SITTING_HIPS
        or np.linalg.norm((hips[-1] - hips[0])[::2]) > NEEDS_TRAVEL * legs.length
        or legs.soles(poses)[..., 1].min(axis=-1).max() > KICK * legs.length
        or tilts.max() > TUMBLE[len(legs.each)]
        or np.ptp(np.unwrap(facing(body.roles, poses))) > SPIN
    )


def _root_path(hips: Floats, rate: float, leg_length: float) -> Floats:
    """(frames, 2): the hips' own way without its jolts, if they get anywhere."""
    way = hips[:, ::2] - hips[0, ::2]
    if np.linalg.norm(way[-1]) < TRAVELS * leg_length:
        return 0 * way
    path = smooth(way.astype(float), ROOT_SMOOTHING * rate)
    return path - np.linspace(path[0], path[-1] - way[-1], len(way))


def _contacts(soles: Floats, rate: float, leg_length: float) -> Floats:
    """(frames, legs), from 0 to 1."""
    speeds = np.linalg.norm(np.gradient(soles[..., ::2], axis=0), axis=-1).min(axis=-1) * rate
    low = 2 - soles[..., 1].min(axis=-1) / (LOW_FOOT * leg_length)
    return np.minimum(low, 2 - speeds / (SLOW_FOOT * leg_length / 2)).clip(0, 1)


def _is_closed(places: Floats, rotations: Floats, leg_length: float) -> bool:
    turns = rot.length(rot.to_vector(rot.multiply(rotations[0], rot.inverse(rotations[-1]))))
    return bool(rot.length(places[-1] - places[0]).mean() < CLOSED * leg_length and turns.max() < CLOSED_TURN)


def _closed(positions: Floats, rotations: Floats, seconds: float) -> tuple[Floats, Floats]:
    """Both are (frames, joints), and then end as they begin."""
    left = np.linspace(seconds / min(CLOSING, seconds), 0, len(positions), dtype=np.float32).clip(0, 1)
    shares = (0.5 + 0.5 * np.cos(np.pi * left))[:, None, None]
    turns = rot.from_vector(shares * rot.to_vector(rot.multiply(rotations[0], rot.inverse(rotations[-1]))))
    return positions + shares * (positions[0] - positions[-1]), rot.multiply(turns, rotations)


def _upper_shares(rig: Rig) -> Floats:
    """(joints,). The first joint of a long spine goes half way, so that a twist from the hips is shared out."""
    shares, links = np.zeros(len(rig.body)), links_of(rig.body)
    for index, link in enumerate(links[:2]):
        shares[link.joint : link.stop] = 1
        shares[link.joint] = 0.5 if not index and 0 < link.trunk_share < 1 else 1
    return shares


def action_set(rig: Rig, takes: Sequence[BodyTake]) -> ActionSet:
    if not takes:
        return ActionSet((), NO_ACTIONS)
    body, legs = rig.body, Legs(rig.body)
    heading = facing(body.roles, rig.body_poses(rig.model.skeleton.rest))
    floor = float(legs.soles(rig.body_poses(rig.model.skeleton.rest))[..., 1].min())
    records, frames = list[Take](), list[tuple[Floats, ...]]()
    for take in takes:
        poses, seconds = _resampled(take.poses, take.fps)
        poses, rate = seen_from(poses, np.zeros(2), heading), (len(poses) - 1) / seconds
        poses.positions[..., 1] -= floor * (abs(floor) > LOW_FOOT * legs.length)
        whole = _needs_legs(take.name, poses, legs) if take.settings.whole_body is None else take.settings.whole_body
        path = _root_path(poses.positions[:, 0], rate, legs.length) * (whole and take.settings.in_place is not True)
        roots, contacts = np.insert(path, 1, 0, axis=1), _contacts(legs.soles(poses), rate, legs.length)
        places = poses.positions - roots[:, None]
        loops = _is_closed(places, poses.rotations, legs.length) if take.settings.loop is None else take.settings.loop
        local = rot.rotate(rot.inverse(poses.rotations[:, body.parents]), places - places[:, body.parents])
        local[:, 0] = places[:, 0]
        local, rotations = _closed(local, poses.rotations, seconds) if loops else (local, poses.rotations)
        first = sum(each.frames for each in records)
        records.append(Take(first=first, frames=len(poses), seconds=seconds, loops=loops, whole=whole))
        frames.append((local.reshape(-1, 3), rotations.reshape(-1, 4), roots, contacts.reshape(-1)))
    positions, rotations, roots, contacts = (np.concatenate(each) for each in zip(*frames, strict=True))
    if len(roots) > MOST_FRAMES:
        raise FootworkError(
            f"its takes last {len(roots) / RATE / 60:.0f} minutes, and actions {MOST_FRAMES // RATE // 60} at most"
        )
    parts = {"positions": positions, "rotations": rotations, "roots": roots, "contacts": contacts}
    return ActionSet(
        tuple(take.name for take in takes), packed(Actions(takes=records, upper=_upper_shares(rig), **parts))
    )

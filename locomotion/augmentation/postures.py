"""What a data set shows besides steps: how its people stand, idle, crouch and fly, and how its styles differ."""

from dataclasses import dataclass

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.series import spans
from mocap.clip import FPS, STEPPING, Gait

from .encoded_frames import EncodedFrames
from .idle_motions import captured_idle, keyed_idle, stride_variation
from .standing_jump import standing_jump

STAND_SINK = 0.012  # leg lengths under the rest pose, where the data has no stand
CROUCH_SHIFT = (0, -0.24, -0.06)  # of the hips, in leg lengths
CROUCH_ARMS = 0.5  # the share of the crouching people's arm pose that is taken
KEYED_AIR, CAPTURED_AIR = 0.9, 0.6


@dataclass(frozen=True, eq=False)
class Postures:
    stand: Floats  # a root-space pose
    idle: Floats  # (motions, pose), added as sines: first to a stand, and then to a stride
    idle_periods: tuple[float, ...]
    idle_phases: tuple[float, ...]
    stride_periods: tuple[float, ...]
    crouch: Floats  # added to any pose; zero if nobody crouched
    styles: Floats  # (styles, pose), added likewise
    jump: Floats  # (frames, pose), added to a stand
    air: Floats
    air_shares: Floats


def _stand(table: EncodedFrames) -> Floats:
    """The average of the standing frames that are most like the middle of a walk: upright, with arms hanging."""
    moving = np.flatnonzero((table.gait == Gait.WALK) & (table.style == 0))
    standing = np.flatnonzero((table.gait == Gait.STAND) & (table.style == 0))
    usual = (table.poses[moving] if len(moving) else table.poses).mean(axis=0)
    rest = table.codec.encode(table.skeleton.rest, table.signs)
    legs = table.leg_columns
    usual[legs] = rest[legs]
    usual[1] = rest[1] - STAND_SINK * table.legs.length
    if len(standing) < FPS // 2:
        return usual
    unlike = np.square(table.landmarks[standing] - table.landmarks_of(usual)).sum(axis=(1, 2))
    return table.poses[standing[unlike <= np.percentile(unlike, 25)]].mean(axis=0)


def _crouch(table: EncodedFrames, stand: Floats) -> Floats:
    """The crouching people's trunk, head and arms, and lower hips. Planting the feet then bends the legs."""
    crouching, roles = table.gait == Gait.CROUCH, table.skeleton.roles
    if not crouching.any():
        return np.zeros_like(stand)
    change = table.poses[crouching].mean(axis=0) - stand
    change[:3] = np.array(CROUCH_SHIFT) * table.legs.length
    for limb in roles.legs + roles.arms:
        change[table.codec.columns(limb.chain[limb.chain.index(limb.upper) :])] *= CROUCH_ARMS * (limb in roles.arms)
    return change


def _keyed_cycle(table: EncodedFrames, gait: Gait) -> Floats | None:
    """(frames, pose): the loop of that gait on the spot, if there is one. That of the default style comes first."""
    for clip, first in sorted(table.placed_clips(), key=lambda each: table.style[each[1]]):
        if clip.loop and not clip.loop.speed and clip.labels.gait[0] == gait:
            return table.poses[first : first + clip.loop.frames]
    return None


def _keyed_crouch(table: EncodedFrames, stand: Floats) -> Floats:
    still, crouching = _keyed_cycle(table, Gait.CROUCH), table.gait == Gait.CROUCH
    if still is not None and table.froude[crouching].max() <= 0.01:
        return still[still[:, 1] <= np.median(still[:, 1])].mean(axis=0) - stand  # it may duck, and rise again
    return (table.poses[crouching] if still is None else still).mean(axis=0) - stand


def _styles(table: EncodedFrames) -> Floats:
    """(styles, pose): how each carries its trunk, head and arms, against the default in the same gait."""
    offsets = np.zeros((len(table.styles), table.codec.size), np.float32)
    stepping, default = np.isin(table.gait, STEPPING), table.style == 0
    for style, offset in list(enumerate(offsets))[1:]:
        own = stepping & (table.style == style)
        alike = table.gait == np.bincount(table.gait[own]).argmax()
        other = default & alike if (default & alike).any() else default & stepping
        offset[:] = table.poses[own & alike].mean(axis=0) - table.poses[other].mean(axis=0)
    offsets[:, table.leg_columns] = 0
    offsets[:, :3] = np.minimum(offsets[:, :3], 0) * rot.UP
    return offsets


def _in_the_air(table: EncodedFrames, stand: Floats) -> tuple[Floats, Floats]:
    """The pose at the top of a jump, and the share of it that each of its values takes.

    An artist's is taken whole. Of people's, only the arms and the trunk are.
    """
    flying, shares = (table.gait == Gait.JUMP) & ~table.contacts.any(axis=1), np.zeros_like(stand)
    if (keyed := flying & table.keyed).any():
        shares[3:] = KEYED_AIR
        start, stop = max(spans(keyed), key=np.ptp)
        return table.poses[start + (stop - start) // 4 : stop - (stop - start) // 4].mean(axis=0), shares
    shares[3:] = CAPTURED_AIR * flying.any()
    shares[table.leg_columns] = 0
    return table.poses[flying].mean(axis=0) if flying.any() else stand, shares


def find_postures(table: EncodedFrames, varied: bool) -> Postures:
    """Strides are `varied` for a method that would otherwise repeat one."""
    if (cycle := _keyed_cycle(table, Gait.STAND)) is not None:
        stand, idle = cycle.mean(axis=0), keyed_idle(cycle)
    else:
        stand = _stand(table)
        idle = captured_idle(table, stand)
    keyed = (table.keyed & (table.gait == Gait.CROUCH)).any()
    crouch = _keyed_crouch(table, stand) if keyed else _crouch(table, stand)
    variation, periods = stride_variation(table, stand) if varied else (idle.motions[:0], ())
    motions, jump = np.r_[idle.motions, variation], standing_jump(table, stand)
    return Postures(stand, motions, *idle[1:], periods, crouch, _styles(table), jump, *_in_the_air(table, stand))

"""What a data set shows besides steps: how its people stand, idle, crouch and jump."""

from dataclasses import dataclass

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS, Clip, Gait
from mocap.series import spans

from .capture import Capture
from .idle import IDLE_RATES
from .steps import cut

IDLE_SWAY = 0.035  # leg lengths that the liveliest joint moves each way, for each of the idle motions
HIP_SWAY = 0.0015  # metres; hips that wander further read as drift
CROUCH_DEPTH = 0.24  # leg lengths
FLIGHT = 0.45  # seconds; the jump that stays in the air for about this long is the one used
WIND_UP, RECOVERY = round(0.35 * FPS), round(0.5 * FPS)  # of a standing jump


@dataclass(frozen=True, eq=False)
class Postures:
    stand: Floats  # a shape
    idle: Floats  # (len(IDLE_RATES), shape), added to it by turns
    crouch: Floats  # added to any shape; zero if nobody crouched
    standing_jump: tuple[int, int] | None  # frames of the capture
    leaps: tuple[tuple[int, int], ...]  # by the leg that lands; or none


def _stand(capture: Capture) -> Floats:
    """The average of the standing frames that are most like the middle of a walk: upright, with arms hanging."""
    moving = np.flatnonzero(capture.gait == Gait.WALK)
    moving = moving if len(moving) else np.arange(len(capture.gait))
    standing = np.flatnonzero(capture.gait == Gait.STAND)
    encoder, usual = capture.encoder, capture.shapes[moving].mean(axis=0)
    rest = encoder.shapes(encoder.skeleton.rest, capture.signs)
    for leg in encoder.skeleton.roles.legs:
        for joint in np.searchsorted(encoder.joints, leg.chain):
            usual[3 + 4 * joint : 7 + 4 * joint] = rest[3 + 4 * joint : 7 + 4 * joint]
    usual[1] = rest[1] - 0.012 * encoder.legs.length
    if len(standing) < FPS // 2:
        return usual
    unlike = np.square(capture.landmarks[standing] - capture.landmarks_of(usual)).sum(axis=(1, 2))
    return capture.shapes[standing[unlike <= np.percentile(unlike, 25)]].mean(axis=0)


def _idle(capture: Capture, stand: Floats) -> Floats:
    """The main motions of the calmer half of the standing seconds, above the legs."""
    starts = [first for a, b in spans(capture.gait == Gait.STAND) for first in range(a, b - FPS // 2, FPS // 4)]
    if len(starts) < 2 * len(IDLE_RATES):
        return np.zeros((len(IDLE_RATES), len(stand)), np.float32)
    changes = capture.shapes[np.add(starts, FPS // 2)] - capture.shapes[starts]
    legs = np.searchsorted(
        capture.encoder.joints, [j for leg in capture.encoder.skeleton.roles.legs for j in leg.chain]
    )
    changes[:, 3 + 4 * legs[:, None] + np.arange(4)] = 0
    sizes = np.linalg.norm(changes, axis=1)
    motions = np.linalg.svd(changes[sizes <= np.median(sizes)], full_matrices=False)[2][: len(IDLE_RATES)]
    moved = rot.length(capture.landmarks_of(stand + 0.01 * motions) - capture.landmarks_of(stand)).max(axis=1)
    motions *= np.minimum(0.01 * IDLE_SWAY / (moved + 1e-9), 0.15)
    motions[:, :3] = np.clip(motions[:, :3], -HIP_SWAY, HIP_SWAY)
    return motions


def _crouch(capture: Capture, stand: Floats) -> Floats:
    """The crouching people's trunk, head and arms, and lower hips. Planting the feet then bends the legs."""
    encoder, crouching = capture.encoder, capture.gait == Gait.CROUCH
    if not crouching.any():
        return np.zeros_like(stand)
    change = capture.shapes[crouching].mean(axis=0) - stand
    change[:3] = np.array([0, -CROUCH_DEPTH, -0.06]) * encoder.legs.length
    turns, roles = change[3:].reshape(-1, 4), encoder.skeleton.roles
    for limb in roles.legs + roles.arms:
        turns[np.searchsorted(encoder.joints, limb.chain[limb.chain.index(limb.upper) :])] *= 0.5 * (limb in roles.arms)
    return change


def standing_jumps(clip: Clip) -> list[tuple[int, int]]:
    """Flights that leave from all feet and land on them."""
    contacts, gait = clip.labels.contacts, clip.labels.gait
    return [
        (a, b)
        for a, b in spans(contacts.sum(axis=1) == 0)
        if a >= WIND_UP and b + RECOVERY < len(clip) and (gait[a:b] == Gait.JUMP).all()
        if contacts[a - WIND_UP : a - 5].all() and contacts[b + 5 : b + RECOVERY].all()
    ]


def _best(capture: Capture, candidates: list[tuple[int, int]]) -> tuple[int, int]:
    """The jump nearest to the wanted flight that keeps upright, turns least and is captured most cleanly."""

    def faults(frames: tuple[int, int]) -> float:
        span, points = slice(*frames), capture.landmarks[slice(*frames)]
        flight, stoop = (~capture.contacts[span].any(axis=1)).sum() / FPS, np.ptp(points[:, -1, 2])
        ends = abs(points[0, 0, 1] - points[-1, 0, 1]) + np.ptp(capture.root[span, 3])
        flailing = (points[:, :-1, 1].max(axis=1) - points[:, -1, 1]).max()
        shaky = 5 * capture.jolts[span].max()
        return 5 * abs(flight - FLIGHT) + np.ptp(capture.root[span, 2]) + stoop + 3 * ends + flailing + shaky

    return min(candidates, key=faults)


def find_postures(capture: Capture) -> Postures:
    stand, clips = _stand(capture), capture.clips
    jumps = [(first + a - WIND_UP, first + b + RECOVERY) for clip, first in clips for a, b in standing_jumps(clip)]
    on_the_spot = [(a, b) for a, b in jumps if np.ptp(capture.root[a:b, :2], axis=0).max() < 0.4] or jumps
    leaps: list[list[tuple[int, int]]] = [[], []]
    for clip, first in clips:
        for a, b, leg, _ in cut(clip, (Gait.JUMP,)):
            contacts = clip.labels.contacts
            strides_on = contacts.shape[1] > 2 or not contacts[b : b + 8, 1 - leg].any()
            if (~contacts[a:b].any(axis=1)).sum() > 0.25 * FPS and b - a < FPS and strides_on:
                leaps[leg].append((first + a, first + b))
    leaps = [side or leaps[1] for side in leaps]  # four legs always land on the right
    return Postures(
        stand,
        _idle(capture, stand),
        _crouch(capture, stand),
        _best(capture, on_the_spot) if jumps else None,
        tuple(_best(capture, side) for side in leaps) if all(leaps) else (),
    )

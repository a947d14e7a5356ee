"""What keeps a stand and a stride alive, as motions that are added as sines: from people, or from a keyed loop."""

from typing import NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.series import smooth, spans
from mocap.clip import FPS, Gait

from .encoded_frames import EncodedFrames

# Seconds. No two keep time, so the sum does not repeat.
SWAY_PERIODS, LOOK_PERIODS, SHIFT_PERIOD = (6.7, 4.3, 9.1, 3.4), (7.9, 12.7), 11.3
SWAY = 0.025  # leg lengths that the liveliest joint moves each way, for each sway
MOST_TURN = 0.15  # of a quaternion
MOST_LOOK = np.radians(14)  # each way, for each of the two
MOST_SHIFT = 0.04  # leg lengths, of the hips over the feet, whose tilt of the pelvis and trunk is taken
MOST_HIP_TRAVEL = 0.007  # metres; hips that wander further read as drift
STRIDE_PERIODS = (3.7, 5.3, 4.6)
STRIDE_SWAY, MOST_STRIDE_TURN = 0.035, 0.09  # as SWAY and MOST_TURN
STRIDE_BLUR = 0.45 * FPS  # frames; a Gaussian this wide leaves little of a stride's own swing
GLANCING = 0.3  # the share of the head's motion that counts there, as people mostly turn it to look at something
HARMONICS = 6  # of an artist's idle


class Idle(NamedTuple):
    motions: Floats  # (motions, pose)
    periods: tuple[float, ...]
    phases: tuple[float, ...]


def captured_idle(table: EncodedFrames, stand: Floats) -> Idle:
    """It sways, looks about and shifts its weight above the legs, as far as the data does."""
    stands = [
        slice(*span) for span in spans((table.gait == Gait.STAND) & (table.style == 0)) if np.ptp(span) > FPS // 2
    ]
    periods = (*SWAY_PERIODS, *LOOK_PERIODS, SHIFT_PERIOD)
    motions = np.zeros((len(periods), len(stand)), np.float32)
    if stands:
        roles, poses = table.skeleton.roles, [table.poses[each] for each in stands]
        head = table.codec.columns(roles.neck[-1:] or [roles.hips])[0]
        yaws = [np.unwrap(2 * np.arctan2(*each[:, head].T[1::2])) for each in poses]
        ankles = [table.codec.points(each, table.legs.ankles.tolist()) * table.legs.length for each in poses]
        shifts = [each[:, 0] - feet[..., 0].mean(axis=1) for each, feet in zip(poses, ankles, strict=True)]
        look, shift = _following(poses, yaws, MOST_LOOK), _following(poses, shifts, MOST_SHIFT * table.legs.length)
        motions[:] = [*_sways(table, stand, poses), look, look, shift]
        motions[:, table.leg_columns] = motions[:, :3] = 0
        motions[-1, 0] = min(_amplitude(shifts), MOST_HIP_TRAVEL)
    return Idle(motions, periods, (0.0,) * len(periods))


def _centred(parts: list[Floats]) -> Floats:
    return np.concatenate([part - part.mean(axis=0) for part in parts])


def _amplitude(signals: list[Floats]) -> float:
    return float(np.sqrt(2) * _centred(signals).std())


def _following(poses: list[Floats], signals: list[Floats], most: float) -> Floats:
    """How the pose changes with a signal within each stand, over that signal's usual swing."""
    signal = _centred(signals)
    slope = signal @ _centred(poses) / (signal @ signal + 1e-12)
    return np.clip(slope * min(_amplitude(signals), most), -MOST_TURN, MOST_TURN)


def _main_motions(table: EncodedFrames, stand: Floats, changes: Floats, count: int, sway: float, most: float) -> Floats:
    """The principal components, above the legs, of the calmer half of some `changes` of pose."""
    if len(changes) < 2 * count:
        return np.zeros((count, len(stand)), np.float32)
    changes[:, table.leg_columns] = changes[:, :3] = 0
    sizes = np.linalg.norm(changes, axis=1)
    motions = np.linalg.svd(changes[sizes <= np.median(sizes)], full_matrices=False)[2][:count]
    moved = rot.length(table.landmarks_of(stand + 0.01 * motions) - table.landmarks_of(stand)).max(axis=1)
    return motions * np.minimum(0.01 * sway / (moved + 1e-9), most)


def _sways(table: EncodedFrames, stand: Floats, poses: list[Floats]) -> Floats:
    changes = np.concatenate([(each[FPS // 2 :] - each[: -FPS // 2])[:: FPS // 4] for each in poses])
    return _main_motions(table, stand, changes, len(SWAY_PERIODS), SWAY, MOST_TURN)


def stride_variation(table: EncodedFrames, stand: Floats) -> tuple[Floats, tuple[float, ...]]:
    """How the captured people's trunks and arms differ from one stride to the next, and a period for each motion."""
    walking = (table.gait == Gait.WALK) & ~table.keyed & (len(table.legs.each) == 2)
    walking[table.starts[:-1]] = False
    strides = [
        smooth(table.poses[start:stop], STRIDE_BLUR)[FPS // 2 : -FPS // 2 : FPS] for start, stop in spans(walking)
    ]
    changes = np.concatenate([table.poses[:0], *(np.diff(each, axis=0) for each in strides)])
    changes[:, table.codec.columns(table.skeleton.roles.neck)] *= GLANCING
    motions = _main_motions(table, stand, changes, len(STRIDE_PERIODS), STRIDE_SWAY, MOST_STRIDE_TURN)
    return (motions, STRIDE_PERIODS) if motions.any() else (motions[:0], ())


def keyed_idle(cycle: Floats) -> Idle:
    """A loop of (frames, pose), as its strongest harmonics."""
    spectrum = np.fft.rfft(cycle, axis=0)[1:] * 2 / len(cycle)
    strongest = np.argsort(-np.linalg.norm(spectrum, axis=1))[:HARMONICS]
    periods = np.repeat(len(cycle) / FPS / (strongest + 1), 2)
    motions = np.stack([-spectrum[strongest].imag, spectrum[strongest].real], axis=1).reshape(len(periods), -1)
    return Idle(motions.astype(np.float32), tuple(periods.tolist()), (0.0, 0.25) * len(strongest))

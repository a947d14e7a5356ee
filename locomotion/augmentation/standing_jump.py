"""How a person jumps on the spot: a few key poses, from any recorded jumps, laid on a jump's timing."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.series import spans
from mocap.clip import FPS, Gait

from .encoded_frames import EncodedFrames
from .jumping import JumpTiming

DIP = 0.19  # leg lengths. People go twice as deep, but take half a second over it
LOWEST_IN_PUSH, LOWEST_IN_RECOVERY = 0.52, 0.36  # the shares of each at which the hips are lowest
STRETCH = 3  # frames in the air, after take-off and before landing, at which the legs are longest
AROUND = FPS // 2  # frames before and after a flight, in which a recorded jump's dips are looked for
SHORTEST_FLIGHT, FURTHEST_TRAVEL = FPS // 3, 0.3  # frames, and leg lengths, of a recorded jump on the spot
# Where none was recorded: degrees by which the top of each part goes forward from the stand, at each key.
TRUNK, HEAD, THIGH, SHIN, FOOT, ARM, FOREARM = range(7)
PITCHES = (
    (26, 8, -42, 26, 0, 30, 5),  # the dip
    (4, 0, -2, 3, 42, -35, -80),  # take-off
    (2, 0, -12, 10, 36, -25, -70),  # the top
    (6, 2, -14, 6, 22, -12, -45),  # about to land
    (20, 8, -42, 26, 0, -10, -45),  # the landing's dip
)


def _recorded_keys(table: EncodedFrames) -> Floats | None:
    """(keys, pose): the median of the captured jumps from both feet to both feet."""
    found = []
    for clip, first in table.placed_clips():
        contacts, hips = clip.labels.contacts, clip.poses.positions[:, 0]
        for start, stop in spans(~contacts.any(axis=1) & (clip.labels.gait == Gait.JUMP) & (not clip.loop)):
            if start < AROUND or stop + AROUND > len(clip) or stop - start < SHORTEST_FLIGHT:
                continue
            dip = start - AROUND + hips[start - AROUND : start, 1].argmin()
            landing = stop + hips[stop : stop + AROUND, 1].argmin()
            near = np.linalg.norm(hips[stop] - hips[start]) < FURTHEST_TRAVEL * table.legs.length
            if near and contacts[[dip, landing]].all():
                found.append(first + np.array([dip, start + STRETCH, (start + stop) // 2, stop - STRETCH, landing]))
    return np.median(table.poses[np.array(found)], axis=0) if found else None


def _pitched_keys(table: EncodedFrames, stand: Floats) -> Floats:
    roles, below, codec = table.skeleton.roles, table.skeleton.ancestry > 0, table.codec
    parts = np.full(len(table.skeleton), TRUNK)
    tops = [(joint, HEAD) for joint in roles.neck[-1:]]
    tops += [top for leg in roles.legs for top in ((leg.upper, THIGH), (leg.lower, SHIN), (leg.end, FOOT))]
    tops += [top for arm in roles.arms for top in ((arm.upper, ARM), (arm.lower, FOREARM))]
    for joint, part in tops:
        parts[below[:, joint]] = part
    pitches = np.radians(PITCHES, dtype=np.float32)
    if table.keyed.any():  # an artist's hands may hold a sword, which a swing would put through the head
        pitches[:, [ARM, FOREARM]] = 0
    turns = rot.from_vector(pitches[:, parts[codec.joints], None] * np.array([1, 0, 0], np.float32))
    keys = np.tile(stand, (len(turns), 1))
    keys[:, codec.turns] = rot.multiply(turns, stand[codec.turns].reshape(-1, 4)).reshape(len(keys), -1)
    return keys


def _on_the_spot(table: EncodedFrames, stand: Floats, vectors: Floats) -> Floats:
    """With the hips moved until the balls of the feet are where the stand's are, and the lowest sole is as high."""
    origin = np.zeros((len(vectors) + 1, 2))
    soles = table.legs.soles(table.codec.decode(np.r_[[stand], vectors], origin, *origin.T))
    places = soles[:, :, 1].mean(axis=1)
    places[:, 1] = soles[..., 1].min(axis=(1, 2))
    return np.c_[vectors[:, :3] + places[0] - places[1:], vectors[:, 3:]]


def standing_jump(table: EncodedFrames, stand: Floats) -> Floats:
    """(frames + 1, pose), to add to a stand. It is zero at both ends, and on four legs. It has no flight's height."""
    timing = JumpTiming.of(table.skeleton)
    landing = timing.push + timing.flight
    frames = np.arange(landing + timing.recovery + 1)
    if len(table.legs.each) != 2:
        return np.zeros((len(frames), len(stand)), np.float32)
    keys = _recorded_keys(table)
    keys = _on_the_spot(table, stand, _pitched_keys(table, stand) if keys is None else keys) - stand
    dips, deepest = keys[[0, -1]], DIP * table.legs.length
    keys[[0, -1]] = dips * np.sqrt(deepest / np.maximum(-dips[:, 1:2], deepest))  # a dip goes with its angles squared
    times = [LOWEST_IN_PUSH * timing.push, timing.push + STRETCH, timing.push + timing.flight / 2, landing - STRETCH]
    times = [-1, 0, *times, landing + LOWEST_IN_RECOVERY * timing.recovery, frames[-1], frames[-1] + 1]
    changes = PchipInterpolator(times, np.pad(keys, ((2, 2), (0, 0))))(frames).astype(np.float32)
    return _on_the_spot(table, stand, stand + changes) - stand

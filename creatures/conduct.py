"""What a body did in a stretch of its motion. Measures are in the body's own units, so one weight suits every size."""

from typing import NamedTuple

import numpy as np

from mocap.arrays import Bools, Floats
from mocap.clip import FPS

from .anatomy import GIVE, LAG, Anatomy

TOPPLED = np.cos(np.radians(50))  # of the trunk's tilt, which also rules out rolls and somersaults
SLUMPED = 0.6  # of the trunk's height at rest
TOUCHING, LIFTED, SUNK = 0.004, 0.05, 0.03  # heights: a foot that is down, a swing's mean lift, and one in the floor
LEAST_STANCE = 0.35  # of the time, that a leg which is in use stands


class Conduct(NamedTuple):
    """Each is (count,)."""

    fell: Bools
    heading: Floats  # the mean
    terms: dict[str, Floats]  # those of the fitness that one stretch shows


def headings(coordinates: Floats) -> Floats:
    """Radians about +Y from +Z, by the trunk's left, which its pitch does not move."""
    x, y, z, w = np.moveaxis(coordinates[..., 3:7], -1, 0)
    return np.arctan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z))


def uprightness(coordinates: Floats) -> Floats:
    """The cosine of the trunk's tilt."""
    return 1 - 2 * (coordinates[..., 3] ** 2 + coordinates[..., 5] ** 2)


def _down(anatomy: Anatomy, coordinates: Floats, heights: Floats) -> Bools:
    up = (uprightness(coordinates) > TOPPLED) & (coordinates[..., 1] > SLUMPED * anatomy.spans[0, 0, 1])
    return ~up | (heights[..., ~anatomy.feet, :] < 0).any(axis=(-1, -2))


def down(anatomy: Anatomy, coordinates: Floats) -> Bools:
    """(...,): it has toppled, or touches the ground with anything but a foot."""
    return _down(anatomy, coordinates, anatomy.undersides(coordinates)[..., 1])


def went_down(anatomy: Anatomy, track: Floats) -> Bools:
    """(count,): whether each was `down` in (count, frames, ...), as every third frame shows."""
    return down(anatomy, track[:, ::3]).sum(axis=1) > 0


def conduct(anatomy: Anatomy, tempos: Floats, track: Floats, targets: Floats) -> Conduct:
    """From what `Troop.play` gave."""
    every = 2 if anatomy.substeps == 2 else 1  # frame
    track, targets, seconds = track[:, ::every], targets[:, ::every], every / FPS / anatomy.beat
    under = anatomy.undersides(track) / anatomy.height
    heights, turned = under[..., 1], np.unwrap(headings(track))
    lowest = np.minimum(heights[..., 0], heights[..., 1])
    fell = _down(anatomy, track, heights).sum(axis=1) > 0

    heading, moved = turned.mean(axis=1), (track[:, -1] - track[:, 0]) / anatomy.height
    ahead = moved[:, 0] * np.sin(heading) + moved[:, 2] * np.cos(heading)
    spins = 2 * np.diff(track[..., 3:7], axis=1) / seconds
    rates = np.gradient(track[..., 7:], seconds, axis=1)
    pulls = np.clip((targets - track[..., 7:] - LAG * rates) / GIVE, -1, 1) * anatomy.strengths
    terms = {
        "speed": ahead / (seconds * (track.shape[1] - 1)),
        "tilting": np.sqrt(2 * np.maximum(1 - uprightness(track), 0).mean(axis=1)),
        "wobbling": np.sqrt(np.square(spins).sum(axis=2).mean(axis=1)),
        "staggering": _staggering(track, FPS / every / tempos),
        "sinking": np.maximum(-lowest.min(axis=(1, 2)) / SUNK - 1, 0),
        "effort": np.abs(pulls * rates).sum(axis=2).mean(axis=1) / (anatomy.weight * anatomy.height),
    }
    return Conduct(fell, heading, terms | _footwork(anatomy, under, lowest, seconds))


def _staggering(track: Floats, stride: Floats) -> Floats:
    """Radians by which the trunk's tilt differs from a `stride` (count,) of frames before. A steady gait has none."""
    x, y, z, w = np.moveaxis(track[..., 3:7], -1, 0)
    tilts, frames = 2 * np.stack([x * y + w * z, y * z - w * x], axis=-1), np.arange(track.shape[1])
    share, earlier = np.modf(np.maximum(frames - stride[:, None], 0)[..., None])
    before, after = (np.take_along_axis(tilts, earlier.astype(int) + step, axis=1) for step in (0, 1))
    known = frames >= stride[:, None]
    misses = np.square(tilts - before - share * (after - before)).sum(axis=2)
    return np.sqrt((misses * known).sum(axis=1) / np.maximum(known.sum(axis=1), 1))


def _footwork(anatomy: Anatomy, under: Floats, lowest: Floats, seconds: float) -> dict[str, Floats]:
    """A leg limps if it stands for less long than its twin, or hardly at all. It drags if it is not lifted. A body
    hops while both of a pair are in the air, and so is all of it that is not a leg.
    """
    aloft = np.delete(lowest, [foot for feet in anatomy.legs for foot in feet], axis=2).min(axis=2) > TOUCHING
    if not anatomy.legs:
        return dict.fromkeys(("limping", "dragging", "sliding"), np.zeros(len(under))) | {"hopping": aloft.mean(axis=1)}
    lifts = np.stack([lowest[..., feet].min(axis=2) for feet in anatomy.legs], axis=2)
    stances, slips = (lifts < TOUCHING).mean(axis=1), []
    for feet in anatomy.legs:
        points = under[:, :, feet].reshape(*under.shape[:2], -1, 3)
        down, moves = points[..., 1] < TOUCHING, np.diff(points, axis=1)
        slowest = np.where(down[:, 1:] & down[:, :-1], np.hypot(moves[..., 0], moves[..., 2]), np.inf).min(axis=2)
        slips.append(np.where(np.isinf(slowest), 0, slowest).mean(axis=1) / seconds)
    idle = np.maximum(1 - stances / LEAST_STANCE, 0).max(axis=1)
    return {
        "hopping": ((np.minimum(lifts[..., ::2], lifts[..., 1::2]) > TOUCHING) & aloft[..., None]).mean(axis=(1, 2)),
        "limping": np.abs(stances[:, ::2] - stances[:, 1::2]).max(axis=1) + idle,
        "dragging": 1 - np.clip(2 * lifts.mean(axis=1) / LIFTED, 0, 1).mean(axis=1),
        "sliding": np.mean(slips, axis=0),
    }

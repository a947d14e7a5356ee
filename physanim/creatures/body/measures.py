"""What a body did over a span of its motion. Measures are in the body's own units, so one weight suits every size."""

from typing import NamedTuple

import numpy as np

from mocap.base.arrays import Bools, Floats
from mocap.clip import FPS

from .anatomy import Anatomy

TOUCHING, LIFTED, SUNK = 0.004, 0.05, 0.03  # heights: a foot that is down, a swing's mean lift, and one in the floor
LEAST_STANCE = 0.35  # of the time, that a leg which is in use stands


class GaitMeasures(NamedTuple):
    """Each is (count,)."""

    fell: Bools
    heading: Floats  # the mean
    terms: dict[str, Floats]  # those of the fitness that one span shows


def headings(coordinates: Floats) -> Floats:
    """Radians about +Y from +Z, by the trunk's left, which its pitch does not move."""
    x, y, z, w = np.moveaxis(coordinates[..., 3:7], -1, 0)
    return np.arctan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z))


def uprightness(coordinates: Floats) -> Floats:
    """The cosine of the trunk's tilt."""
    return 1 - 2 * (coordinates[..., 3] ** 2 + coordinates[..., 5] ** 2)


def _fallen(anatomy: Anatomy, coordinates: Floats, heights: Floats) -> Bools:
    limits = anatomy.parameters.falls
    upright = uprightness(coordinates) > np.cos(np.radians(limits.tilt))
    high = coordinates[..., 1] > limits.height * anatomy.limbs.trunk_height
    return ~(upright & high) | (heights[..., ~anatomy.limbs.feet, :] < 0).any(axis=(-1, -2))


def fallen(anatomy: Anatomy, coordinates: Floats) -> Bools:
    """(...,): it has toppled or slumped, or touches the ground with anything but a foot."""
    return _fallen(anatomy, coordinates, anatomy.undersides(coordinates)[..., 1])


def fell_during(anatomy: Anatomy, track: Floats) -> Bools:
    """(count,): whether each was `fallen` in (count, frames, ...), as every third frame shows."""
    return fallen(anatomy, track[:, ::3]).sum(axis=1) > 0


def measure_gait(anatomy: Anatomy, tempos: Floats, track: Floats, targets: Floats) -> GaitMeasures:
    """From what `BodyBatch.play` gave."""
    every = 2 if anatomy.substeps == 2 else 1  # frame
    track, targets = track[:, ::every], targets[:, ::every]
    interval = every / FPS / anatomy.time_unit
    under = anatomy.undersides(track) / anatomy.height
    heights = under[..., 1]
    lowest = np.minimum(heights[..., 0], heights[..., 1])
    fell = _fallen(anatomy, track, heights).sum(axis=1) > 0

    heading = np.unwrap(headings(track)).mean(axis=1)
    moved = (track[:, -1] - track[:, 0]) / anatomy.height
    ahead = moved[:, 0] * np.sin(heading) + moved[:, 2] * np.cos(heading)
    spins = 2 * np.diff(track[..., 3:7], axis=1) / interval
    rates = np.gradient(track[..., 7:], interval, axis=1)
    muscles = anatomy.parameters.muscles
    errors = targets - track[..., 7:] - muscles.damping * rates
    torques = np.clip(errors / muscles.saturation, -1, 1) * anatomy.muscles.max_torques
    terms = {
        "speed": ahead / (interval * (track.shape[1] - 1)),
        "tilting": np.sqrt(2 * np.maximum(1 - uprightness(track), 0).mean(axis=1)),
        "wobbling": np.sqrt(np.square(spins).sum(axis=2).mean(axis=1)),
        "staggering": _staggering(track, FPS / every / tempos),
        "sinking": np.maximum(-lowest.min(axis=(1, 2)) / SUNK - 1, 0),
        "effort": np.abs(torques * rates).sum(axis=2).mean(axis=1) / (anatomy.weight * anatomy.height),
    }
    return GaitMeasures(fell, heading, terms | _leg_terms(anatomy, under, lowest, interval))


def _staggering(track: Floats, stride: Floats) -> Floats:
    """Radians by which the trunk's tilt differs from a `stride` (count,) of frames before. A steady gait has none."""
    x, y, z, w = np.moveaxis(track[..., 3:7], -1, 0)
    tilts = 2 * np.stack([x * y + w * z, y * z - w * x], axis=-1)
    frames = np.arange(track.shape[1])
    share, earlier = np.modf(np.maximum(frames - stride[:, None], 0)[..., None])
    before, after = (np.take_along_axis(tilts, earlier.astype(int) + step, axis=1) for step in (0, 1))
    known = frames >= stride[:, None]
    misses = np.square(tilts - before - share * (after - before)).sum(axis=2)
    return np.sqrt((misses * known).sum(axis=1) / np.maximum(known.sum(axis=1), 1))


def _leg_terms(anatomy: Anatomy, under: Floats, lowest: Floats, interval: float) -> dict[str, Floats]:
    """A leg limps if it stands for less long than its twin, or hardly at all. It drags if it is not lifted. A body
    hops while both of a pair are in the air, and so is all of it that is not a leg.
    """
    aloft = np.delete(lowest, [foot for feet in anatomy.limbs.legs for foot in feet], axis=2).min(axis=2) > TOUCHING
    if not anatomy.limbs.legs:
        return dict.fromkeys(("limping", "dragging", "sliding"), np.zeros(len(under))) | {"hopping": aloft.mean(axis=1)}
    lifts = np.stack([lowest[..., feet].min(axis=2) for feet in anatomy.limbs.legs], axis=2)
    stances = (lifts < TOUCHING).mean(axis=1)
    slips = []
    for feet in anatomy.limbs.legs:
        points = under[:, :, feet].reshape(*under.shape[:2], -1, 3)
        down = points[..., 1] < TOUCHING
        moves = np.diff(points, axis=1)
        slowest = np.where(down[:, 1:] & down[:, :-1], np.hypot(moves[..., 0], moves[..., 2]), np.inf).min(axis=2)
        slips.append(np.where(np.isinf(slowest), 0, slowest).mean(axis=1) / interval)
    idle = np.maximum(1 - stances / LEAST_STANCE, 0).max(axis=1)
    return {
        "hopping": ((np.minimum(lifts[..., ::2], lifts[..., 1::2]) > TOUCHING) & aloft[..., None]).mean(axis=(1, 2)),
        "limping": np.abs(stances[:, ::2] - stances[:, 1::2]).max(axis=1) + idle,
        "dragging": 1 - np.clip(2 * lifts.mean(axis=1) / LIFTED, 0, 1).mean(axis=1),
        "sliding": np.mean(slips, axis=0),
    }

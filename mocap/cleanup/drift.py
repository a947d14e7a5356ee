"""A root that wanders in height and depth, so that planted feet float and creep. On real ground they stay put."""

from dataclasses import dataclass, replace

import numpy as np

from mocap.base.arrays import Bools, Floats
from mocap.base.series import smooth, smoothest, spans
from mocap.clip import FPS, Clip
from mocap.dataset.settings import Settings
from mocap.labels.contacts import BEARING, STEEPEST_FLOOR, steadied, still_feet, unbiased
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs, pivot_slide
from mocap.root_motion import centre

from .height_loss import without_height_loss
from .tilt import STANCE_EDGE, fitted_slope

FLOAT_SECONDS, CREEP_SECONDS = 0.2, 0.15  # about the quickest that each changes
TAUT = 1e-4  # against 1 for smoothness: it levels a curve where nothing holds it
# In leg lengths:
SAME_STEP = 0.1  # above the lowest foot, for another to stand beside it
OUTLIER = 0.06  # off the others' height, for a still foot to be in the air
ROLL = 0.02  # that a foot may seem to rise or sink as it rolls through a stance
LEAST_WANDER, LEAST_FLOAT = 0.025, 0.016  # as standard deviations: of the floor's height, and of that within stances
LEAST_CREEP = 0.02  # likewise, along the floor in a stand
LEAST_RISE = 0.13  # from one end of a slope to the other
ANY_SLOPE = 0.1  # the error of a level floor as a guess at the slope
# Shares of the planted feet's rise and fall that drift must explain. On real steps it explains less than none.
EXPLAINED, EXPLAINED_WITH_JITTER = 0.05, -0.15
CARRIED = 0.6  # the share of a standing body's sway that creep must explain
SLOW = 1.0  # m/s; above this feet seem to slip in any capture, and their creep counts for less


@dataclass(frozen=True, eq=False)
class _Drift:
    whole: Floats  # (frames, 3): how far the root is off, if the floor is known to be flat
    wander: Floats  # the same, less whatever may be the ground's own
    found: bool  # whether the planted feet show that the root wanders
    sloping: bool  # whether the floor, but for that, is one plane, and not a level one


def _slow(values: Floats, weights: Floats, seconds: float) -> Floats:
    """The slow curve through values (frames, axes), which carries on where their weights are zero."""
    hold = weights / (seconds * FPS) ** 4
    return smoothest(hold, values, np.full(len(values) - 1, TAUT), np.zeros_like(values[1:]))


def _mean(values: Floats, feet: Bools) -> Floats:
    """Of values (frames, legs, axes) over some feet in each frame."""
    return (values * feet[..., None]).sum(axis=1) / np.maximum(feet.sum(axis=1, keepdims=True), 1)


def _floor(lifts: Floats, bearing: Bools, leg: float) -> Floats:
    heights, seen = _mean(lifts[..., None], bearing), bearing.any(axis=1)
    floor = _slow(heights, np.asarray(seen, float), FLOAT_SECONDS)
    for _ in range(2):
        floor = _slow(heights, seen / (1 + ((heights - floor)[:, 0] / (OUTLIER * leg)) ** 4), FLOAT_SECONDS)
    return floor[:, 0]


def _creep(soles: Floats, bearing: Bools, body: Floats, leg: float) -> Floats:
    """(frames, 2): how far the planted feet have slid together, while the body was slow."""
    held = bearing[1:] & bearing[:-1]
    slides = _mean(pivot_slide(soles[:-1], soles[1:], leg)[..., ::2], held)
    travel = np.diff(smooth(body[:, ::2], CREEP_SECONDS * FPS), axis=0)
    slow = 1 / (1 + (np.linalg.norm(travel, axis=1, keepdims=True) * FPS / SLOW) ** 4)
    velocity = _slow(slides * slow, np.where(held.any(axis=1), 1, TAUT), CREEP_SECONDS)
    return np.cumsum(np.r_[[[0, 0]], velocity], axis=0)


def _in_stances(series: Floats, bearing: Bools) -> tuple[Floats, Floats]:
    """Series (frames, legs, axes) in the middle of each stance, each from its mean there, as (samples, axes); and each
    sample's time in its stance, from -0.5 to 0.5.
    """
    samples, times = [], []
    for foot, on in enumerate(bearing.T):
        for start, stop in spans(on):
            edge = int(STANCE_EDGE * (stop - start))
            middle = series[start + edge : stop - edge, foot]
            samples.append(middle - middle.mean(axis=0))
            times.append(np.linspace(-0.5, 0.5, len(middle)))
    return np.concatenate(samples), np.concatenate(times)


def _explained(seen: Floats, expected: Floats) -> float:
    return float(1 - np.sum((seen - expected) ** 2) / (np.sum(seen**2) + 1e-12))


def _floats(lifts: Floats, wander: Floats, bearing: Bools, leg: float, jitter: bool) -> bool:
    """Whether planted feet rise and fall with the floor's `wander`, by more than a studio's floor seems to."""
    heights, time = _in_stances(np.stack(np.broadcast_arrays(lifts, wander[:, None]), axis=-1), bearing)
    seen, expected = (heights - np.outer(time, np.clip(time @ heights / (time @ time), -ROLL * leg, ROLL * leg))).T
    wanders = wander[bearing.any(axis=1)].std() > LEAST_WANDER * leg or expected.std() > LEAST_FLOAT * leg
    return bool(wanders) and _explained(seen, expected) > (EXPLAINED_WITH_JITTER if jitter else EXPLAINED)


def _creeps(body: Floats, creep: Floats, bearing: Bools, leg: float) -> bool:
    """Whether a standing body goes along with its planted feet. In a walk that cannot be told from their slip."""
    if not (standing := bearing.min(axis=1, keepdims=True)).any():
        return False
    ways, _ = _in_stances(np.c_[body[:, ::2], creep][:, None], standing)
    seen, expected = ways[:, :2], ways[:, 2:]
    return bool(np.linalg.norm(expected.std(axis=0)) > LEAST_CREEP * leg) and _explained(seen, expected) > CARRIED


def _find(soles: Floats, still: Bools, body: Floats, leg: float, jitter: bool) -> _Drift:
    """From heels and balls (frames, legs, 2, 3), which of the feet are `still`, and the body's centre (frames, 3)."""
    lifts = unbiased(soles, still, leg)[..., 1].min(axis=2)
    lowest = np.where(still, lifts, np.inf).min(axis=1, keepdims=True)
    bearing = still & (body[:, 1:2] > lifts + BEARING * leg) & (lifts < lowest + SAME_STEP * leg)
    if (seen := bearing.any(axis=1)).sum() < 2:
        return _Drift(np.zeros_like(body), np.zeros_like(body), False, False)
    floor, places = _floor(lifts, bearing, leg), body[:, ::2] - body[seen, ::2].mean(axis=0)
    floor -= floor[seen].mean()
    slope, scatter = fitted_slope(np.insert(places, 1, floor, axis=1)[seen], leg, np.zeros(2), ANY_SLOPE)
    rise, creep = places @ slope, _creep(soles, bearing, body, leg)
    floats = _floats(lifts, floor - rise, bearing, leg, jitter)
    steep = np.linalg.norm(slope) > STEEPEST_FLOOR and np.ptp(rise) > LEAST_RISE * leg
    plane = floats or scatter < LEAST_WANDER * leg
    whole, wander = (np.insert(creep, 1, height, axis=1) for height in (floor, (floor - rise * steep) * plane))
    return _Drift(whole, wander, floats or _creeps(body, creep, bearing, leg), bool(steep and plane))


def _planted(legs: Legs, clip: Clip) -> tuple[Floats, Bools, Floats]:
    soles, body = legs.soles(clip.poses), centre(clip.skeleton.roles, clip.poses)
    return soles, still_feet(steadied(soles, clip.jitter * legs.length), body, legs.length, clip.jitter), body


def without_drift(clip: Clip, settings: Settings) -> tuple[Clip, Bools, bool]:
    """A standardised clip less its drift, which of its feet are still, and whether it is left on a steady slope."""
    legs, flat = Legs(clip.skeleton), settings.flat
    soles, still, body = _planted(legs, clip)
    drift = _find(soles, still, body, legs.length, clip.jitter > 0)
    if flat or (drift.found and settings.repair):
        shift = (drift.whole if flat else drift.wander).astype(np.float32)[:, None]
        notes = ["its root drifts, so that planted feet creep and float, and was steadied"] * drift.found
        notes += ["its root rises or sinks steadily, and was brought to the floor"] * (flat and drift.sloping)
        poses = Pose(clip.poses.positions - shift, clip.poses.rotations)
        clip = replace(clip, poses=poses, notes=(*clip.notes, *notes))
        _, still, _ = _planted(legs, clip)
    elif settings.repair:
        clip = without_height_loss(clip, still)
    return clip, still, drift.sloping and not flat

"""Clips that walk in place. Their planted feet slide back at the speed that the body should have had."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mocap.base.arrays import Floats
from mocap.base.series import smooth, speed
from mocap.skeleton import Roles

from .units import leg_length

SLOWEST_BELT = 0.2  # leg lengths a second


def _belt(feet: Floats, fps: float, leg: float) -> Floats:
    """(frames, 2): the velocity of the ground, which is the one that the low points (frames, points, 3) share."""
    velocities = np.gradient(feet[..., ::2], axis=0) * fps
    heights = np.maximum(feet[..., 1] - np.percentile(feet[..., 1], 10, axis=0), 0)
    weights = low = 1 / (1 + (heights / (0.025 * leg)) ** 4)
    for tolerance in (1, 0.5, 0.25, 0.12, 0.12):
        sums = np.c_[(weights[..., None] * velocities).sum(axis=1), weights.sum(axis=1)]
        sums = gaussian_filter1d(sums, 0.25 * fps, axis=0)
        belt = sums[:, :2] / (sums[:, 2:] + 1e-12)
        scale = tolerance * (np.linalg.norm(belt, axis=1, keepdims=True) + 0.3 * leg)
        weights = low / (1 + (np.linalg.norm(velocities - belt[:, None], axis=-1) / scale) ** 4)
    return belt


def missing_travel(roles: Roles, positions: Floats, fps: float, in_place: bool | None) -> Floats | None:
    """(frames, 3) to add to positions (frames, joints, 3), Y up, if they walk in place. None leaves that to a guess."""
    if in_place is False:
        return None
    leg, body = leg_length(roles, positions), positions[:, [limb.upper for limb in roles.legs], ::2].mean(axis=1)
    own_speed = speed(smooth(body, 0.4 * fps), fps)
    if not in_place and np.median(own_speed) > 0.5 * leg:
        return None
    feet = positions[:, sorted({joint for limb in roles.legs for joint in (limb.end, limb.chain[-1])})]
    belt = _belt(feet, fps, leg)
    sliding = np.linalg.norm(belt, axis=1) > np.maximum(SLOWEST_BELT * leg, 2.5 * own_speed)
    never_still = speed(feet, fps).min(axis=1) > 0.4 * np.linalg.norm(belt, axis=1)
    one_way = np.linalg.norm(belt.sum(axis=0)) > 0.7 * np.linalg.norm(belt, axis=1).sum()
    if not in_place and not (one_way and (sliding & never_still).mean() > 0.35):
        return None
    travel = np.cumsum(np.r_[[[0, 0]], -(belt[1:] + belt[:-1]) / 2 / fps], axis=0)
    return np.insert(travel, 1, 0, axis=1).astype(np.float32)

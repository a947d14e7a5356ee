"""A floor that jumps: an inertial suit can lose height in a hard landing, and keep the error to the end of the take.

It is told from a real drop by the footprints: the actor comes back to the same places, and finds them at a new height.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS, Clip
from mocap.labels.contacts import footprints, unbiased
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs

SAME_PLACE, SAME_HEIGHT = 0.4, 0.04  # leg lengths
MOST_LOSS = 0.4  # leg lengths; more than this is another storey
NEIGHBOURS = 8  # the most footprints that each is compared with
LEAST_REVISITS = 12  # pairs of footprints that a loss must bring to one height
LEAST_SHARE = 0.5  # the same, of the pairs that have one footprint before it and one after
SHORTEST_STANCE, QUICKEST_LOSS = 0.1, 0.25  # seconds


def _revisits(prints: Floats, leg: float) -> Ints:
    """(pairs, 2): footprints at one place, the earlier first."""
    places = prints[:, ::2]
    nearest = KDTree(places).query(places, NEIGHBOURS + 1, distance_upper_bound=SAME_PLACE * leg)[1]
    pairs = np.c_[np.repeat(np.arange(len(prints)), NEIGHBOURS + 1), nearest.ravel()]
    return pairs[(pairs[:, 0] < pairs[:, 1]) & (pairs[:, 1] < len(prints))]


def _across(pairs: Ints, values: Floats, count: int) -> Floats:
    """For each of `count` footprints, the sum of the values of the pairs that start before it and do not end before."""
    return np.cumsum(np.bincount(pairs[:, 0] + 1, values, count + 1) - np.bincount(pairs[:, 1] + 1, values, count + 1))


def _clearest_loss(heights: Floats, pairs: Ints, leg: float) -> tuple[int, float] | None:
    """The first footprint on a floor that has jumped, and by how much it did."""
    count, tolerance = len(heights), SAME_HEIGHT * leg
    rises, steps = heights[pairs[:, 1]] - heights[pairs[:, 0]], np.diff(heights, prepend=heights[0])
    wrong = rises[(np.abs(rises) > tolerance) & (np.abs(rises) < MOST_LOSS * leg)]
    needed = np.maximum(LEAST_SHARE * _across(pairs, np.ones(len(pairs)), count)[:count], LEAST_REVISITS)
    best, found = 0.0, None
    for rise in np.percentile(wrong, range(10, 100, 10), method="nearest") if len(wrong) else ():
        mended = np.abs(rises - rise) < tolerance
        gains = _across(pairs, mended - 1.0 * (np.abs(rises) < tolerance), count)[:count]
        gains *= (gains >= needed) & (steps / rise > 0.5)  # slow drift has no such step
        if gains[first := int(gains.argmax())] > best:
            across = mended & (pairs[:, 0] < first) & (pairs[:, 1] >= first)
            best, found = gains[first], (first, float(np.median(rises[across])))
    return found


def without_height_loss(clip: Clip, still: Bools) -> Clip:
    """A standardised clip whose floor stays at one height, given which of its feet are `still`."""
    legs = Legs(clip.skeleton)
    stances, prints = footprints(unbiased(legs.soles(clip.poses), still, legs.length), still)
    if len(stances) < LEAST_REVISITS:
        return clip
    _, starts, stops = np.array(stances).T
    order = np.array([index for index in starts.argsort() if stops[index] - starts[index] >= SHORTEST_STANCE * FPS])
    if len(order) < LEAST_REVISITS:
        return clip
    starts, stops, heights, pairs = starts[order], stops[order], prints[order, 1], _revisits(prints[order], legs.length)
    errors = np.zeros(len(clip), np.float32)
    while loss := _clearest_loss(heights, pairs, legs.length):
        first, rise = loss
        heights[first:] -= rise
        leaving = min(stops[:first].max(), starts[first] - QUICKEST_LOSS * FPS)
        errors += np.interp(np.arange(len(clip)), [leaving, starts[first]], [0, rise])
    if not errors.any():
        return clip
    note = f"its floor jumps by {np.ptp(errors) * 100:.0f} cm in the take, and was brought to one height"
    poses = Pose(clip.poses.positions - errors[:, None, None] * rot.UP, clip.poses.rotations)
    return replace(clip, poses=poses, notes=(*clip.notes, note))

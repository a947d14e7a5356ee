"""How good a piece of motion looks beside others that do the same. Every method uses these to choose among its data.

They keep a limp, a walk with a box or a listless jog from standing in for plain travel.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.spatial import KDTree

from mocap.base.arrays import Floats, Ints, blocks
from mocap.clip import FPS
from mocap.skeleton import Roles

MOST_EXAMPLES = 4000  # rows among which neighbours are looked for
STRIDE = FPS  # frames that hold a whole stride
LIVELY = 65  # the percentile of amplitude that is wanted
LEAST_SWING = 0.02  # leg lengths, added before a swing's logarithm is taken
STRETCH = 28  # so a leg that stays 1% shorter counts as a quarter less swing


def deviations(poses: Floats, context: Floats, neighbours: int) -> Floats:
    """Each of `poses` (rows, values), less the median of those whose `context` (rows, columns) is nearest to its own.

    The context says what a row is doing, scaled so that distances in it mean something.
    """
    examples = np.sort(np.random.default_rng(0).permutation(len(poses))[:MOST_EXAMPLES])
    tree = KDTree(context[examples])
    count = min(neighbours, len(examples) // 2 + 1)
    alike = examples[tree.query(context[examples], count)[1].reshape(len(examples), -1)]
    usual = np.concatenate([np.median(poses[alike[rows]], axis=1) for rows in blocks(len(alike))])
    return poses - usual[tree.query(context)[1]]


def outlier_cost(deviations: Floats) -> Floats:
    """(rows,): about 1 for a usual one."""
    sizes = np.linalg.norm(deviations, axis=1)
    return sizes / (np.median(sizes) + 1e-9)


def usual_for_kind(values: Floats, kinds: Ints, percentile: float) -> Floats:
    """For each row, that percentile of the values among the rows of its kind."""
    usual = np.empty_like(values)
    for kind in np.unique(kinds):
        usual[kinds == kind] = np.percentile(values[kinds == kind], percentile, axis=0)
    return usual


def amplitude_joints(roles: Roles) -> list[int]:
    """The hips, the ankles and the wrists."""
    return [leg.upper for leg in roles.legs] + [limb.end for limb in roles.legs + roles.arms]


def amplitudes(points: Floats, legs: int) -> Floats:
    """(frames, measures): how far the feet lift, the hands swing and the legs stretch in the stride around each frame.

    `points` are the `amplitude_joints` in root space, in leg lengths.
    """
    hips, ankles, wrists = np.split(points, [legs, 2 * legs], axis=1)
    series = np.hstack([ankles[..., 1], wrists[..., 2]])
    swings = maximum_filter1d(series, STRIDE, axis=0) - minimum_filter1d(series, STRIDE, axis=0)
    stretch = maximum_filter1d(np.linalg.norm(hips - ankles, axis=-1), STRIDE, axis=0)
    return np.hstack([np.log(swings + LEAST_SWING), STRETCH * stretch])


def low_amplitude_cost(amplitudes: Floats, kinds: Ints) -> Floats:
    """(frames,): the most that any measure falls short of a lively frame of the same kind; 1 is e times less swing.

    A median pose moves less than any real stride does, so the outlier cost alone would favour the dullest.
    """
    return np.maximum(usual_for_kind(amplitudes, kinds, LIVELY) - amplitudes, 0).max(axis=1)

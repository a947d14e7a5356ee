"""Tools for values over time, which is axis 0."""

import numpy as np
import scipy  # which loads `ndimage`, and its 10 MB, only when that is used
from scipy.linalg import solveh_banded

from .arrays import Bools, Floats


def smooth(series: Floats, sigma_frames: float) -> Floats:
    """Gaussian smoothing whose ends carry straight on, so that a short clip keeps its speed to the last frame."""
    margin = int(4 * sigma_frames) + 1
    padded = np.pad(series, [(margin, margin)] + [(0, 0)] * (series.ndim - 1), "reflect", reflect_type="odd")
    return scipy.ndimage.gaussian_filter1d(padded, sigma_frames, axis=0)[margin:-margin]


def smoothest(hold: Floats, targets: Floats, bind: Floats, changes: Floats) -> Floats:
    """The series (frames, axes) that bends least while near `targets` by the weights `hold` (frames,), and changing
    by `changes` from frame to frame by the weights `bind` (frames - 1,). It is one banded least-squares problem.
    """
    bands, bends = np.zeros((3, len(hold))), np.ones(len(hold) - 2)
    bands[0] = np.convolve(bends, [1, 4, 1]) + np.convolve(bind, [1, 1]) + hold
    bands[1, :-1] = np.convolve(bends, [-2, -2]) - bind
    bands[2, :-2] = bends
    pulls = np.pad(bind[:, None] * changes, [(1, 1), (0, 0)])
    return solveh_banded(bands, hold[:, None] * targets + pulls[:-1] - pulls[1:], lower=True, check_finite=False)


def speed(points: Floats, fps: float) -> Floats:
    """(frames, ..., axes) -> (frames, ...), per second."""
    return np.linalg.norm(np.gradient(points, axis=0), axis=-1) * fps


def spans(mask: Bools) -> list[tuple[int, int]]:
    """The (start, stop) of each stretch where a one-dimensional mask holds."""
    edges = np.flatnonzero(np.diff(np.r_[False, mask, False]))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def without_short(mask: Bools, frames: float) -> Bools:
    """The mask less its stretches that are shorter than `frames`. Those cut off by either end stay."""
    kept = mask.copy()
    for start, stop in spans(mask):
        if stop - start < frames and start > 0 and stop < len(mask):
            kept[start:stop] = False
    return kept


def widened(mask: Bools, frames: int) -> Bools:
    """The mask, reaching `frames` further each way."""
    return np.convolve(mask, np.ones(2 * frames + 1))[frames : frames + len(mask)] > 0

"""The frames at which to sample a take's curves."""

from collections.abc import Sequence

import numpy as np

from mocap.base.arrays import Floats

RATES = (10, 1000)  # frames a second; keys that lie further apart than this are a curve's, and not a capture's
BUSIEST = 16  # so many curves, those with the most keys, show the rate
_STANDARD = (24 / 1.001, 24, 25, 30 / 1.001, 30, 48, 50, 60 / 1.001, 60, 90, 100, 120, 240)
_SAME = 0.5 / RATES[1]  # seconds within which two keys are one; some exporters round to milliseconds
_BAKED = 0.9  # the share of its frames on which a baked take has a key


def keyed_rate(curves: Sequence[Floats]) -> float | None:
    """From each curve's times: the rate that the take was baked at, or that of the grid which all its keys lie on.

    Exporters drop keys that change nothing, and add keys between frames where a curve is steep. Neither changes it.
    """
    curves = sorted(curves, key=len, reverse=True)[:BUSIEST]
    grid = _grid(curves[0])
    times = np.concatenate(curves) - np.sort([times[0] for times in curves])[len(curves) // 2]
    misses = {rate: miss for rate in filter(None, (grid, *_STANDARD)) if (miss := _miss(times, rate)) is not None}
    if not misses:
        return grid
    finest = [rate for rate in misses if rate > 0.99 * max(misses)]
    return grid if grid in finest else min(finest, key=misses.__getitem__)


def frame_count(seconds: float, fps: float) -> int:
    """Frames are spread from the first key to the last, so a loop closes even where its last key is between frames."""
    return max(round(seconds * fps), int(seconds > _SAME)) + 1


def _grid(times: Floats) -> float | None:
    steps = np.diff(times)[np.diff(times) > _SAME]
    if not steps.size or steps.min() > 1.001 / RATES[0]:
        return None
    counts = np.rint(steps / steps.min())
    if np.abs(steps / steps.min() - counts).max() > 0.1:
        return None
    rate = float(counts.sum() / steps.sum())
    return round(rate) if abs(rate / round(rate) - 1) < 2e-4 else rate


def _miss(times: Floats, rate: float) -> float | None:
    """The mean seconds between a frame and its key, if nearly every frame has one."""
    frames = np.rint(times * rate)
    misses = np.abs(times - frames / rate)
    on_frame = misses < _SAME + 1e-6 * np.abs(times)
    wanted = max(np.floor((np.ptp(times) + _SAME) * rate), 1) + 1
    return float(misses[on_frame].mean()) if len(np.unique(frames[on_frame])) >= _BAKED * wanted else None

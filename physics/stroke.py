"""A rough breaststroke, drawn as key poses. It gives a swimmer its rhythm; the policy makes it go somewhere."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from mocap.arrays import Floats

from .body import MIRROR, MIRROR_SIGNS, PART_OF

PERIOD = 1.05  # seconds, for a leg of 0.85 m
# By the share of a stroke, degrees for: the chest's pitch; the left hip (3), knee and ankle's pitch; and the left
# shoulder (3) and elbow.
_KEYS = {
    0.00: (-5, 0, 0, 0, 3, 50, -168, -3, 0, -5),
    0.16: (-8, 0, 0, 0, 3, 50, -162, 22, 0, -8),
    0.32: (-14, 0, 0, 0, 6, 50, -105, 45, 0, -25),
    0.45: (-16, -6, 4, 0, 35, 45, -35, 28, 0, -60),
    0.60: (-8, -30, 14, 0, 105, 20, -35, 2, 0, -138),
    0.74: (0, -58, 24, -15, 135, -25, -115, 0, 0, -85),
    0.85: (0, -22, 32, -10, 25, -10, -160, -3, 0, -15),
    0.94: (-3, -4, 8, 0, 4, 40, -168, -3, 0, -5),
}
_FLOATING = (-8, -18, 10, 0, 30, 35, -120, 35, 0, -40)


def _angles(key: tuple[int, ...]) -> Floats:
    left = np.zeros(len(PART_OF))
    left[np.flatnonzero(PART_OF % 2 == 0)] = np.radians(np.insert(key[1:], [5, 5], 0))
    both = left + left[MIRROR] * MIRROR_SIGNS
    both[0] = np.radians(key[0])
    return both


_CYCLE = PchipInterpolator(np.add.outer([-1, 0, 1], list(_KEYS)).ravel(), [*map(_angles, _KEYS.values())] * 3)
_TABLE, _AT_REST = _CYCLE(np.linspace(0, 1, 1001)), _angles(_FLOATING)


def stroke(phase: Floats, vigour: Floats) -> Floats:
    """(count, ANGLES) at phases in cycles. With no `vigour` it floats, and at 1 it makes the whole stroke."""
    return _AT_REST + vigour[:, None] * (_TABLE[np.rint(phase % 1 * 1000).astype(int)] - _AT_REST)

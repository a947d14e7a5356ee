"""The slight motions that keep a stand alive. They are too small to learn or to match beside steps, so are added."""

from math import pi, sin

import numpy as np

from mocap.arrays import Floats
from mocap.kernels import Table, kernel

IDLE_RATES = tuple(2 * pi / period for period in (6.7, 4.3, 9.1, 3.4))
STAGGER = 1.7  # seconds between the clocks of a crowd's characters, so that they idle out of step


def idling(idle: Floats, standing: Floats, seconds: Floats) -> Floats:
    """(count, shape) to add to shapes that are `standing` (count,) from 0 to 1, by any steady clock (count,).

    `idle` is (len(IDLE_RATES), shape).
    """
    sway = np.empty((len(seconds), len(IDLE_RATES)), np.float32)
    _sway(standing.astype(float), seconds, sway)
    return sway @ idle


@kernel
def _sway(standing: Table, seconds: Table, sway: Table) -> None:
    for row in range(len(seconds)):
        for index, rate in enumerate(IDLE_RATES):
            sway[row, index] = standing[row] ** 2 * sin(seconds[row] * rate)

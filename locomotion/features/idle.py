"""The slight motions that keep a stand alive. They are too small to learn or to match beside steps, so are added."""

from math import pi, sin

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.kernels import Table, kernel

from .layout import FeatureLayout

STAGGER = 1.7  # seconds between the clocks of a crowd's characters, so that they idle out of step


def idling(idle: Floats, layout: FeatureLayout, standing: Floats, seconds: Floats) -> Floats:
    """(count, pose) to add to root-space poses that are `standing` (count,) from 0 to 1, by any steady clock (count,).

    `idle` (motions, pose) holds a motion for each of the layout's periods.
    """
    sway = np.empty((len(seconds), len(idle)), np.float32)
    _sway(standing.astype(float), seconds, layout.idle_periods, layout.idle_phases, sway)
    return sway @ idle


@kernel
def _sway(standing: Table, seconds: Table, periods: tuple[float, ...], phases: tuple[float, ...], sway: Table) -> None:
    for row in range(len(seconds)):
        for index, period in enumerate(periods):
            sway[row, index] = standing[row] ** 2 * sin(2 * pi * (seconds[row] / period + phases[index]))

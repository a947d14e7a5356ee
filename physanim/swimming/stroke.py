"""A rough breaststroke, drawn as key poses. It gives a swimmer its rhythm; the policy makes it go somewhere."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from mocap.base.arrays import Floats
from physanim.engine.engine import Engine
from physanim.humanoid.body import MIRROR, MIRROR_SIGNS, PART_OF

from .parameters import StrokeParameters

_SAMPLES = 1000  # of a stroke


def _angles(key: tuple[float, ...]) -> Floats:
    left = np.zeros(len(PART_OF))
    left[np.flatnonzero(PART_OF % 2 == 0)] = np.radians(np.insert(key[1:], [5, 5], 0))
    both = left + left[MIRROR] * MIRROR_SIGNS
    both[0] = np.radians(key[0])
    return both


class Stroke:
    def __init__(self, parameters: StrokeParameters, engine: Engine) -> None:
        phases = np.add.outer([-1, 0, 1], parameters.phases).ravel()
        cycle = PchipInterpolator(phases, [*map(_angles, parameters.poses)] * 3)
        self._table = engine.array(cycle(np.linspace(0, 1, _SAMPLES + 1)))
        self._floating = _angles(parameters.floating)

    def angles(self, phase: Floats, amplitude: Floats) -> Floats:
        """(count, ANGLES) at phases in cycles. With no `amplitude` it floats, and at 1 it makes the whole stroke."""
        whole = self._table[np.rint(phase % 1 * _SAMPLES).astype(int)]
        return self._floating + amplitude[:, None] * (whole - self._floating)

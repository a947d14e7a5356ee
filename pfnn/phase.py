"""The phase function, and the phase's update."""

from math import pi, sin

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.kernels import Table, kernel
from mocap.clip import FPS

EXPERTS = 4


def phase_function(phase: Floats) -> Floats:
    """(batch, EXPERTS): the weights of a cyclic Catmull-Rom spline's control points, at phases (batch,) in cycles."""
    blend = np.empty((len(phase), EXPERTS), np.float32)
    _spline(phase.astype(float), blend)
    return blend


def advanced(phase: Floats, outputs: Floats, rate: int, standing: int, stand_pull: float) -> Floats:
    """A stand draws the phase to the nearer footfall, which is where stands were learned."""
    phase = phase.astype(float)
    _advance(phase, outputs, rate, standing, stand_pull)
    return phase


@kernel
def _spline(phase: Table, blend: Table) -> None:
    """The weights of the control points before, at, after and beyond each phase."""
    for row in range(len(phase)):
        along = phase[row] % 1 * EXPERTS
        point, share, rest = int(along), along % 1, 1 - along % 1
        blend[row, (point - 1) % EXPERTS] = -0.5 * share * rest * rest
        blend[row, point % EXPERTS] = 1 + share * share * (1.5 * share - 2.5)
        blend[row, (point + 1) % EXPERTS] = 1 + rest * rest * (1.5 * rest - 2.5)
        blend[row, (point + 2) % EXPERTS] = -0.5 * rest * share * share


@kernel
def _advance(phase: Table, outputs: Table, rate: int, standing: int, stand_pull: float) -> None:
    for row in range(len(phase)):
        pull = stand_pull * outputs[row, standing] ** 2 * sin(4 * pi * phase[row])
        phase[row] = (phase[row] + (max(outputs[row, rate], 0.0) - pull) / FPS) % 1

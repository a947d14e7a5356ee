"""The phase function: a cyclic Catmull-Rom spline through the experts."""

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.kernels import Table, kernel, part
from mocap.base.kernels.records import Double

EXPERTS = 4


@part
def expert_share(phase: Double, expert: int) -> float:
    """The weight of one control point, at a phase in cycles."""
    away: float = abs((phase * EXPERTS - expert + 2) % EXPERTS - 2)
    return 1 + away * away * (1.5 * away - 2.5) if away < 1 else -0.5 * (away - 1) * (2 - away) * (2 - away)


@kernel
def _shares(phase: Table, blend: Table) -> None:
    for row in range(len(phase)):
        for expert in range(EXPERTS):
            blend[row, expert] = expert_share(phase[row], expert)


def phase_function(phase: Floats) -> Floats:
    """(batch, EXPERTS), at phases (batch,)."""
    blend = np.empty((len(phase), EXPERTS), np.float32)
    _shares(phase.astype(float), blend)
    return blend

"""PFNN (Holden, Komura and Saito 2017): four experts on a cyclic Catmull-Rom spline of the phase."""

import numpy as np

from character.neural.experts import Array, Backend, Weights
from mocap.errors import FootworkError
from mocap.kernels import Table, kernel

EXPERTS = 4


class PhaseGate:
    name, uses_phase, default_experts, default_hidden = "pfnn", True, EXPERTS, 160

    def shapes(self, inputs: int, experts: int) -> dict[str, tuple[int, ...]]:
        if experts != EXPERTS:
            raise FootworkError(f"a PFNN has {EXPERTS} experts, not {experts}; only a MANN's can be chosen")
        return {}

    def blend(self, weights: Weights, inputs: Array, phase: np.ndarray, backend: Backend) -> Array:
        blend = np.empty((len(phase), EXPERTS), np.float32)
        _spline(phase.astype(float), blend)
        return backend.convert(blend)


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

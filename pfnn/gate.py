"""PFNN (Holden, Komura and Saito 2017): four experts on a cyclic Catmull-Rom spline of the phase."""

import numpy as np

from character.neural.experts import Array, Backend, Weights
from mocap.errors import FootworkError

EXPERTS = 4
# Powers of the share of the way along a segment -> the weights of the control points before, at, after and beyond it.
_BASIS = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_SEGMENTS = np.array([np.roll(_BASIS, segment - 1, axis=1) for segment in range(EXPERTS)])
_POWERS = np.arange(4)


class PhaseGate:
    name, uses_phase, default_experts, default_hidden = "pfnn", True, EXPERTS, 160

    def shapes(self, inputs: int, experts: int) -> dict[str, tuple[int, ...]]:
        if experts != EXPERTS:
            raise FootworkError(f"a PFNN has {EXPERTS} experts, not {experts}; only a MANN's can be chosen")
        return {}

    def blend(self, weights: Weights, inputs: Array, phase: np.ndarray, backend: Backend) -> Array:
        segment, share = np.divmod(phase * EXPERTS, 1)
        blend = share[:, None, None] ** _POWERS @ _SEGMENTS[segment.astype(int) % EXPERTS]
        return backend.convert(blend[:, 0].astype(np.float32))

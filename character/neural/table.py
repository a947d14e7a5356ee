"""A phase-gated network with its weights blended ahead of time, as the PFNN paper offers."""

import numpy as np

from mocap.arrays import Floats
from mocap.errors import FootworkError

from .experts import NUMPY, forward
from .model import Model

ENTRIES = 48


class PhaseTable:
    """A step reads the two nearest entries instead of all four experts, for ENTRIES / 4 times the memory."""

    def __init__(self, model: Model) -> None:
        if not model.gate.uses_phase:
            raise FootworkError(f"only a PFNN has weights to precompute, and this is a {model.gate.name.upper()}")
        blends = model.gate.blend(model.weights, None, np.arange(ENTRIES + 1) / ENTRIES, NUMPY)
        self._scaling = model.scaling
        self._tables = {name: np.tensordot(blends, values, 1) for name, values in model.weights.items()}

    def predict(self, inputs: Floats, phase: Floats) -> Floats:
        scaling, (share, entries) = self._scaling, np.modf(phase * ENTRIES % ENTRIES)
        scaled, blend = (inputs - scaling.input_mean) / scaling.input_scale, np.c_[1 - share, share].astype(np.float32)
        outputs = np.empty((len(inputs), len(scaling.output_mean)), np.float32)
        for entry in np.unique(entries).astype(int):
            rows, pair = entries == entry, {name: table[entry : entry + 2] for name, table in self._tables.items()}
            outputs[rows] = forward(pair, scaled[rows], blend[rows], NUMPY)
        return outputs * scaling.output_scale + scaling.output_mean

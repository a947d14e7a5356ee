"""A phase-gated network with its weights blended ahead of time, as the PFNN paper offers."""

import numpy as np

from locomotion.neural.experts import NUMPY, forward
from locomotion.neural.model import Model
from mocap.base.arrays import Floats
from mocap.base.snapshots import Immutable

from .phase import phase_function

ENTRIES = 48


class PhaseTable(Immutable):
    """A step reads the two nearest entries instead of all four experts, for ENTRIES / 4 times the memory."""

    def __init__(self, model: Model) -> None:
        blends = phase_function(np.arange(ENTRIES + 1) / ENTRIES)
        self._normalizer = model.normalizer
        self._tables = {name: np.tensordot(blends, values, 1) for name, values in model.weights.items()}

    def predict(self, inputs: Floats, phase: Floats) -> Floats:
        share, entries = np.modf(phase * ENTRIES % ENTRIES)
        normalized = self._normalizer.normalize(inputs)
        blend = np.c_[1 - share, share].astype(np.float32)
        outputs = np.empty((len(inputs), len(self._normalizer.output_mean)), np.float32)
        for entry in np.unique(entries).astype(int):
            rows = entries == entry
            pair = {name: table[entry : entry + 2] for name, table in self._tables.items()}
            outputs[rows] = forward(pair, normalized[rows], blend[rows], NUMPY)
        return self._normalizer.denormalize(outputs)

"""What a gating network is taught besides the pose. Left alone it sorts by gait, and slow steps average into a drag."""

import numpy as np

from locomotion.neural.experts import Array, Backend
from mocap.base.arrays import Floats

RHYTHM_WEIGHT = 4
SMOOTHNESS_WEIGHT = 10


def gate_loss(blends: Array, phase: Floats, standing: Array, backend: Backend) -> Array:
    """The gate should pass through its experts once a stride, evenly in a stand, and smoothly."""
    count = blends.shape[-1]
    beats = backend.convert(np.cos(2 * np.pi * (phase[..., None] + np.arange(count) / count)))
    offbeat = blends - (1 + beats * (1 - standing)) / count
    change = blends[1:] - blends[:-1]
    return RHYTHM_WEIGHT * (offbeat**2).sum(-1).mean() + SMOOTHNESS_WEIGHT * (change**2).sum(-1).mean()

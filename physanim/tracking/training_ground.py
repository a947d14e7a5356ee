"""The ground that a steered body trains on: random rough patches at +X, random hills at -X, and the flat beyond."""

import numpy as np

from locomotion.world.ground import CELL, World
from locomotion.world.terrain import hills, rough_patch

_PATCH, _PATCHES = 10, 8  # metres, and how many there are each way
_SIDE = _PATCH * _PATCHES
_BORDER = 8.0  # metres over which the hills rise from zero
# Each zone's centre, and how far from that its episodes start.
FLAT = (3 * _SIDE, 0), (0, 0)
HILLS = (-_SIDE / 2, 0), (_SIDE / 4, _SIDE / 4)
ROUGH = (_SIDE / 2, 0), (_SIDE / 2 - 4, _SIDE / 2 - 4)


def training_ground(rng: np.random.Generator) -> World:
    rough = np.block([[rough_patch(rng, _PATCH).grid[1:, 1:] for _ in range(_PATCHES)] for _ in range(_PATCHES)])
    marks = np.arange(len(rough)) * CELL
    border = np.minimum(np.minimum(marks, marks[::-1]) / _BORDER, 1)
    return World(np.c_[hills(rng, _SIDE).grid[1:, 1:] * np.outer(border, border), rough].astype(np.float32))

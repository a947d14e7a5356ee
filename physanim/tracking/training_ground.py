"""The ground that a steered body trains on: along X, random hills, rough patches and stairs, and the flat beyond."""

import numpy as np

from locomotion.world.ground import CELL, World
from locomotion.world.terrain import hills, rough_patch
from mocap.base.arrays import Floats

_PATCH, _PATCHES = 10, 8  # metres, and how many there are each way
_SIDE = _PATCH * _PATCHES
_BORDER = 8.0  # metres over which the hills rise from zero
_RISES, _TREADS, _LANDINGS = (0.1, 0.17), (0.34, 0.56), (0.6, 2)  # metres, the least and the most
_STEPS = (3, 9)  # in a flight
# Each zone's centre, and how far from that its episodes start. On the stairs they also head roughly along Z.
FLAT = (4 * _SIDE, 0), (0, 0)
HILLS = (-_SIDE, 0), (_SIDE / 4, _SIDE / 4)
ROUGH = (0, 0), (_SIDE / 2 - 4, _SIDE / 2 - 4)
STAIRS = (_SIDE, -4), (_SIDE / 4, _SIDE / 2 - 6), 0.6


def _flights(rng: np.random.Generator, cells: int) -> Floats:
    """(cells,): heights that go up a flight, over a landing and down the like, again and again."""
    heights: list[float] = []
    while len(heights) < cells:
        rise, tread, landing = (rng.uniform(*span) for span in (_RISES, _TREADS, _LANDINGS))
        steps = rng.integers(*_STEPS)
        along = np.arange(0, steps * tread + landing, CELL)
        up = rise * np.clip(np.ceil((along - landing / 2) / tread), 0, steps)
        heights += [*up, *up[::-1]]
    return np.array(heights[:cells])


def training_ground(rng: np.random.Generator) -> World:
    rough = np.block([[rough_patch(rng, _PATCH).grid[1:, 1:] for _ in range(_PATCHES)] for _ in range(_PATCHES)])
    marks = np.arange(len(rough)) * CELL
    border = np.minimum(np.minimum(marks, marks[::-1]) / _BORDER, 1)
    rolling = hills(rng, _SIDE).grid[1:, 1:] * np.outer(border, border)
    return World(np.c_[rolling, rough, np.outer(_flights(rng, len(rough)), border)].astype(np.float32))

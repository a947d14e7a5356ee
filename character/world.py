"""The ground that characters walk on."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap import rotations as rot
from mocap.arrays import Floats

CELL = 0.1  # metres between neighbouring heights
_INSIDE = 1 - 1e-6  # keeps a place off the last row and column, in single precision too


@dataclass(frozen=True, eq=False)
class World:
    """`heights` are metres, [z, x], centred on the origin; past their edge the ground runs on level. None is flat.

    `obstacles` are upright cylinders, (n, 4): x, z, radius and height. A wall is a row of them. One whose height
    is negative lies unseen under the ground, and bars the way all the same.
    """

    heights: Floats | None = None
    obstacles: Floats = field(default_factory=lambda: np.zeros((0, 4)))

    @cached_property
    def smoothed(self) -> "World":
        """The lie of the land without its steps and stones, which is what a body's trunk follows."""
        if self.heights is None:
            return self
        kernel = np.exp(-0.5 * (np.arange(-8, 9) * CELL / 0.25) ** 2)
        heights = np.pad(self.heights, len(kernel) // 2, "edge")
        for axis in (0, 1):
            heights = sliding_window_view(heights, len(kernel), axis) @ (kernel / kernel.sum())
        return World(heights, self.obstacles)

    def height(self, places: Floats) -> Floats:
        """The ground under (..., 2) places as (x, z), or under (..., 3) points."""
        if self.heights is None:
            return np.zeros(places.shape[:-1], np.float32)
        rows, columns = self.heights.shape
        x = np.minimum(np.maximum(places[..., 0] / CELL + (columns - 1) / 2, 0), (columns - 1) * _INSIDE)
        z = np.minimum(np.maximum(places[..., -1] / CELL + (rows - 1) / 2, 0), (rows - 1) * _INSIDE)
        (across, column), (along, row) = np.modf(x), np.modf(z)
        corner, flat = row.astype(int) * columns + column.astype(int), self.heights.reshape(-1)
        near, far = flat[corner], flat[corner + columns]
        near, far = near + (flat[corner + 1] - near) * across, far + (flat[corner + columns + 1] - far) * across
        return (near + (far - near) * along).astype(np.float32)

    def normal(self, places: Floats) -> Floats:
        """The ground's upward unit normal, (..., 3), averaged over two cells."""
        around = self.height(places[..., None, [0, -1]] + np.array([[-CELL, 0], [CELL, 0], [0, -CELL], [0, CELL]]))
        slopes = around[..., ::2] - around[..., 1::2]
        return rot.unit(np.stack([slopes[..., 0], np.full_like(slopes[..., 0], 2 * CELL), slopes[..., 1]], axis=-1))

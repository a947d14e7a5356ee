"""The ground that characters walk on."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap.base.arrays import Floats
from mocap.base.kernels import Table, light_kernel, part, rows
from mocap.base.kernels.records import Constants, Double, Items, packed
from mocap.base.kernels.vectors import clamp
from mocap.base.snapshots import Immutable

CELL = 0.1  # metres between neighbouring heights
BLUR, BLUR_REACH = 0.25, 0.8  # metres: the Gaussian that smooths the ground, and where it is cut off
_INSIDE = 1 + 1e-9  # keeps a place off the last row and column


class Grid(Constants):
    level: bool
    width: int
    depth: int
    cell: Double
    heights: Items[float]  # [z, x]


class Ground(Constants):
    """A world, as the step asks it."""

    rough: Grid
    smooth: Grid


@dataclass(frozen=True, eq=False)
class World(Immutable):
    """`heights` are metres, [z, x], centred on the origin; past their edge the ground runs on level. None is flat.

    `obstacles` are upright cylinders, (n, 4): x, z, radius and height. A wall is a row of them. One whose height
    is negative lies unseen under the ground, and bars the way all the same.
    """

    heights: Floats | None = None
    obstacles: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    water: float | None = None  # the height of its surface
    cell: float = CELL

    def shrunk(self, scale: float) -> "World":
        """The same world, so many times smaller."""
        heights = None if self.heights is None else self.heights / np.float32(scale)
        return World(heights, self.obstacles / scale, cell=self.cell / scale)

    @cached_property
    def smoothed(self) -> "World":
        """The lie of the land without its steps and stones, which is what a body's trunk follows."""
        if self.heights is None:
            return self
        reach = int(BLUR_REACH / self.cell + 0.5)
        bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) * self.cell / BLUR) ** 2)
        heights = np.pad(self.heights, len(bell) // 2, "edge")
        for axis in (0, 1):
            heights = sliding_window_view(heights, len(bell), axis) @ (bell / bell.sum())
        return World(heights, self.obstacles, cell=self.cell)

    @cached_property
    def grid(self) -> Floats:
        """The heights in single precision, and at least 2 by 2."""
        return np.zeros((2, 2), np.float32) if self.heights is None else np.require(self.heights, "f4", ["C", "W"])

    def _as_grid(self) -> Grid:
        (depth, width), heights = self.grid.shape, self.grid.reshape(-1)
        return Grid(level=self.heights is None, width=width, depth=depth, cell=self.cell, heights=heights)

    @cached_property
    def record(self) -> Ground:
        return packed(Ground(rough=self._as_grid(), smooth=self.smoothed._as_grid()))

    @cached_property
    def _packed_grid(self) -> Grid:
        return packed(self._as_grid())

    def height(self, places: Floats) -> Floats:
        """The ground under (..., 2) places as (x, z), or under (..., 3) points."""
        heights = np.zeros(places.shape[:-1], np.float32)
        if self.heights is not None:
            axes = places.shape[-1]
            _heights(rows(places, heights.shape, axes), axes - 1, self._packed_grid, heights.reshape(-1))
        return heights


@part
def height_at(grid: Grid, x: Double, z: Double) -> float:
    right, back, heights = grid.width - _INSIDE, grid.depth - _INSIDE, grid.heights
    x, z = x / grid.cell + 0.5 * right, z / grid.cell + 0.5 * back
    if not (0.0 <= x <= right and 0.0 <= z <= back):
        x, z = clamp(x, 0.0, right), clamp(z, 0.0, back)
    column, row = int(x), int(z)
    first, second, across = row * grid.width + column, (row + 1) * grid.width + column, x - column
    near, far = heights[first], heights[second]
    near, far = near + (heights[first + 1] - near) * across, far + (heights[second + 1] - far) * across
    return near + (far - near) * (z - row)


@light_kernel
def _heights(places: Table, last: int, grid: Grid, heights: Table) -> None:
    for row in range(len(places)):
        heights[row] = height_at(grid, places[row, 0], places[row, last])

"""The distance between two moments of motion (Kovar, Gleicher and Pighin 2002).

A moment is a cloud of points: some joints, at several instants around a frame. Two clouds are as far apart as their
points are, by weighted root mean square, once one is slid and turned on the ground to fit the other. With ground
places as complex numbers that fit is one inner product, so many pairs at once are three matrix products.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mocap.base.arrays import Floats, Ints
from mocap.skeleton import Roles

WINDOW = np.array([-6, -3, 0, 3, 6])  # frames around the moment
MARGIN = int(WINDOW[-1])
ROWS, COLUMNS = 128, 1024  # of a tile, which stays in the processor's cache


def cloud_joints(roles: Roles) -> tuple[list[int], Floats]:
    """The joints that make a cloud, and their weights. Arms count less, as they blend without sliding."""
    weights = {roles.hips: 2.0, (roles.hips, *roles.spine, *roles.neck)[-1]: 1.0}
    for leg in roles.legs:
        weights |= {leg.lower: 1.0, leg.end: 1.0, leg.chain[-1]: 1.0}
    weights |= {arm.end: 0.4 for arm in roles.arms}
    return list(weights), np.array(list(weights.values()), np.float32)


@dataclass(frozen=True, eq=False)
class Clouds:
    """One row a moment: centred over the ground, and scaled by the roots of the weights."""

    ground: Floats  # (moments, 2 * points): every z, then every x
    heights: Floats  # (moments, points)

    @classmethod
    def around(cls, points: Floats, weights: Floats, frames: Ints) -> "Clouds":
        """From joints (all frames, joints, 3) and their weights, at `frames` that lie MARGIN inside their clips."""
        shares = np.tile(weights / weights.sum() / len(WINDOW), len(WINDOW)).astype(np.float32)
        x, y, z = (points[..., axis][frames[:, None] + WINDOW].reshape(len(frames), -1) for axis in range(3))
        ground = [(axis - (axis @ shares)[:, None]) * np.sqrt(shares) for axis in (z, x)]
        return cls(np.hstack(ground), (y - points[frames[0], :, 1].mean()) * np.sqrt(shares))

    def __getitem__(self, moments: Ints | slice) -> "Clouds":
        return Clouds(self.ground[moments], self.heights[moments])

    def __len__(self) -> int:
        return len(self.ground)

    def sizes(self) -> Floats:
        return np.einsum("mp,mp->m", self.ground, self.ground) + np.einsum("mp,mp->m", self.heights, self.heights)

    def turned(self, radians: Floats) -> "Clouds":
        """Each by its own angle about +Y."""
        cos, sin = (part(radians).astype(np.float32)[:, None] for part in (np.cos, np.sin))
        return Clouds(cos * self.ground - sin * self.quarter_turned(), self.heights)

    def quarter_turned(self) -> Floats:
        z, x = np.hsplit(self.ground, 2)
        return np.hstack([x, -z])


def alignment(a: Clouds, b: Clouds) -> Floats:
    """Pair by pair, the radians about +Y that turn `b` to fit `a`."""
    return np.arctan2(np.einsum("mp,mp->m", a.quarter_turned(), b.ground), np.einsum("mp,mp->m", a.ground, b.ground))


def squared_distances(a: Clouds, b: Clouds) -> Iterator[tuple[int, Floats]]:
    """All pairs, in square metres, ROWS of `a` at a time: the first row's number, and (rows, len(b)).

    Each block takes the place of the last, so memory grows with the moments and not with their square.
    """
    block = np.empty((ROWS, len(b)), np.float32)
    upright = np.column_stack([b.heights, b.sizes(), np.ones(len(b), np.float32)])
    for first in range(0, len(a), ROWS):
        rows = a[first : first + ROWS]
        level = 2 * np.vstack([rows.ground, rows.quarter_turned()])
        rest = np.column_stack([-2 * rows.heights, np.ones(len(rows), np.float32), rows.sizes()])
        for start in range(0, len(b), COLUMNS):
            tile = slice(start, start + COLUMNS)
            products = level @ b.ground[tile].T
            along, across = np.vsplit(np.square(products, out=products), 2)
            along += across
            np.subtract(rest @ upright[tile].T, np.sqrt(along, out=along), out=block[: len(rows), tile])
        yield first, block[: len(rows)]

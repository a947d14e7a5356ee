"""Any body as a tree of rigid links on hinges.

Its coordinates are the first link's position (3) and rotation (4, xyzw), and then each link's angles in turn. Places
are in metres, with all angles zero.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats, Ints

AXES = "XZY"  # of a joint's hinges, in order: pitch, roll and twist
Range = tuple[float, float]


class Hinge(NamedTuple):
    axis: int  # of the AXES
    span: Range  # degrees
    stiffness: float  # of its servo: N m per radian
    damping: float  # N m s per radian
    strength: float  # N m
    armature: float  # kg m^2


class Shape(NamedTuple):
    """A capsule around the line from `start` to `end` or, with no radius, the box between those corners."""

    start: Floats
    end: Floats
    radius: float
    mass: float
    ground: int | None  # which of the ground planes it can touch


class Link(NamedTuple):
    name: str
    parent: int
    place: Floats
    hinges: Sequence[Hinge]
    shapes: Sequence[Shape]


class Linkage:
    """Forward kinematics. Each angle has its link and its axis, and parents come before their children."""

    def __init__(self, parents: Ints, places: Floats, link_of: Ints, axis_of: Ints) -> None:
        self._parents, self._places, self._link_of, self._axis_of = parents, places, link_of, axis_of
        depths = np.zeros(len(parents), int)
        for link in range(1, len(parents)):
            depths[link] = depths[parents[link]] + 1
        self._levels = [np.flatnonzero(depths == depth) for depth in range(1, depths.max() + 1)]

    def turns(self, coordinates: Floats) -> Floats:
        """(count, links, 4): the links' rotations in the world."""
        halves = np.zeros((3, len(coordinates), len(self._parents)), np.float32)
        halves[self._axis_of, :, self._link_of] = coordinates[:, 7:].T / 2
        (sx, sz, sy), (cx, cz, cy) = np.sin(halves), np.cos(halves)
        x, y, z, w = sx * cz, -sx * sz, cx * sz, cx * cz
        turns = np.stack([x * cy - z * sy, w * sy + y * cy, z * cy + x * sy, w * cy - y * sy], axis=-1)
        turns[:, 0] = coordinates[:, 3:7]
        for level in self._levels:
            turns[:, level] = rot.multiply(turns[:, self._parents[level]], turns[:, level])
        return turns

    def point_table(self, links: list[int], places: Floats) -> Floats:
        """What `points` needs to find places (points, 3) that are fixed to `links`."""
        arms = np.zeros((len(self._parents), len(links), 3))
        for point, (link, place) in enumerate(zip(links, places, strict=True)):
            while link >= 0:
                arms[link, point], place, link = place - self._places[link], self._places[link], self._parents[link]
        table = np.einsum("qrv,jpv->jqpr", rot.MATRIX_TABLE.reshape(16, 3, 3), arms)
        return table.reshape(16 * len(self._parents), len(links), 3).astype(np.float32)

    def points(self, coordinates: Floats, table: Floats) -> Floats:
        """(count, points, 3), in the world."""
        turns = self.turns(coordinates).transpose(1, 2, 0).copy()
        outer = (turns[:, :, None] * turns[:, None]).reshape(len(table), -1)
        return (outer.T @ table.reshape(len(table), -1)).reshape(len(coordinates), -1, 3) + coordinates[:, None, :3]

"""Any body as a tree of rigid links on hinges.

Its coordinates are the first link's position (3) and rotation (4, xyzw), and then each link's angles in turn. Places
are in metres, with all angles zero.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.skeleton import points_from_root

AXES = "XZY"  # of a joint's hinges, in order: pitch, roll and twist
Range = tuple[float, float]


class Hinge(NamedTuple):
    axis: int  # of the AXES
    span: Range  # degrees
    stiffness: float  # of its PD controller: N m per radian
    damping: float  # N m s per radian
    max_torque: float  # N m
    armature: float  # kg m^2


class Geom(NamedTuple):
    """A capsule around the line from `start` to `end` or, with no radius, the box between those corners."""

    start: Floats
    end: Floats
    radius: float
    mass: float
    ground: int | None  # which of the ground planes it can touch; with any, it touches terrain and obstacles too
    side: int | None = None  # 0 or 1: it collides with the geoms of the other side
    impedance: Range = (0.9, 0.95)  # MuJoCo's, as a contact begins and once it is deep; a light link needs more


class Link(NamedTuple):
    name: str
    parent: int
    place: Floats
    hinges: Sequence[Hinge]
    geoms: Sequence[Geom]

    def hinge_name(self, hinge: Hinge) -> str:
        return f"{self.name}_{AXES[hinge.axis]}"


class Linkage:
    """Forward kinematics. Each angle has its link and its axis, and parents come before their children."""

    def __init__(self, parents: Ints, places: Floats, link_of: Ints, axis_of: Ints) -> None:
        self._parents = parents
        self._places = places
        self._link_of = link_of
        self._axis_of = axis_of
        depths = np.zeros(len(parents), int)
        for link in range(1, len(parents)):
            depths[link] = depths[parents[link]] + 1
        self._levels = [np.flatnonzero(depths == depth) for depth in range(1, depths.max() + 1)]

    def rotations(self, coordinates: Floats) -> Floats:
        """(count, links, 4): the links' rotations in the world."""
        halves = np.zeros_like(coordinates, np.float32, shape=(3, len(coordinates), len(self._parents)))
        halves[self._axis_of, :, self._link_of] = coordinates[:, 7:].T / 2
        (sx, sz, sy), (cx, cz, cy) = np.sin(halves), np.cos(halves)
        x, y, z, w = sx * cz, -sx * sz, cx * sz, cx * cz
        rotations = np.stack([x * cy - z * sy, w * sy + y * cy, z * cy + x * sy, w * cy - y * sy], axis=-1)
        rotations[:, 0] = coordinates[:, 3:7]
        for level in self._levels:
            rotations[:, level] = rot.multiply(rotations[:, self._parents[level]], rotations[:, level])
        return rotations

    def point_table(self, links: list[int], places: Floats) -> Floats:
        """What `points` needs to find places (points, 3) that are fixed to `links`."""
        levers = np.zeros((len(self._parents), len(links), 3))
        for point, (link, place) in enumerate(zip(links, places, strict=True)):
            while link >= 0:
                levers[link, point] = place - self._places[link]
                place = self._places[link]
                link = self._parents[link]
        table = np.einsum("qrv,jpv->jqpr", rot.MATRIX_TABLE.reshape(16, 3, 3), levers)
        return table.reshape(16 * len(self._parents), len(links), 3).astype(np.float32)

    def points(self, coordinates: Floats, table: Floats) -> Floats:
        """(count, points, 3), in the world."""
        return points_from_root(self.rotations(coordinates), table.reshape(len(table), -1)) + coordinates[:, None, :3]

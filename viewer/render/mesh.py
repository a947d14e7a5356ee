"""Skinned meshes, and the one rounded shape that they are made from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.rig.mesh import Texturing

# Linear red, green and blue, and how much of the character's own colour replaces them.
VertexColour = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Mesh:
    """A surface around a rest pose. Each vertex follows up to four joints."""

    points: Floats  # (vertices, 3)
    triangles: Ints  # (triangles, 3), anticlockwise from outside
    joints: Ints  # (vertices, 4)
    weights: Floats  # (vertices, 4), adding up to one
    colours: Floats  # (vertices, 4), each a `VertexColour`
    known_normals: Floats | None = None
    texturing: Texturing | None = None
    two_sided: bool = False

    @property
    def normals(self) -> Floats:
        if self.known_normals is not None:
            return self.known_normals
        a, b, c = self.points[self.triangles.T]
        total = np.zeros_like(self.points)
        np.add.at(total, self.triangles, np.cross(b - a, c - a)[:, None])
        return rot.unit(total)


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.points) for mesh in meshes[:-1]])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]),
        np.concatenate([mesh.joints for mesh in meshes]),
        np.concatenate([mesh.weights for mesh in meshes]),
        np.concatenate([mesh.colours for mesh in meshes]),
    )


def loft(start: Floats, end: Floats, across: ArrayLike, rings: ArrayLike, sides: int, square: float = 1.0) -> Floats:
    """(rings, sides, 3): oval rings along a line.

    A row of `rings` is the share of the way from `start` to `end`, the half-width toward `across`, the half-depth, and
    a shift in depth. Depth is along `across` x the line. With `square` under one the ovals have fuller corners.
    """
    along, width, depth, shift = np.asarray(rings, float).T[..., None, None]
    deep = np.cross(np.asarray(across, float), rot.unit(end - start))
    if np.linalg.norm(deep) < 0.1:
        deep = np.cross(np.roll(across, 1), end - start)
    deep = rot.unit(deep)
    wide = rot.unit(np.cross(end - start, deep))
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    cos, sin = (np.sign(part) * np.abs(part) ** square for part in (np.cos(angles), np.sin(angles)))
    return start + along * (end - start) + width * sin * wide + (depth * cos + shift) * deep


def skin(
    rings: Floats, colour: VertexColour, joints: Sequence[int], stations: ArrayLike = (0,), at: ArrayLike = 0
) -> Mesh:
    """Close (rings, sides, 3) into a solid, and bind it to `joints`.

    Each joint alone moves the ring at its station, and between stations the neighbours share; `at` gives each ring's
    place on the same scale.
    """
    count, sides = rings.shape[:2]
    points = np.concatenate([rings.reshape(-1, 3), rings[[0, -1]].mean(axis=1)])
    here = np.arange(count * sides).reshape(count, sides)
    beside = np.roll(here, -1, axis=1)
    first = np.full(sides, count * sides)
    faces = [
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (first, beside[0], here[0]),
        (first + 1, here[-1], beside[-1]),
    ]
    triangles = np.concatenate([np.stack(corners, axis=-1).reshape(-1, 3) for corners in faces])
    place = np.broadcast_to(np.interp(np.asarray(at, float), np.asarray(stations, float), range(len(joints))), count)
    share, lower = np.modf(np.concatenate([np.repeat(place, sides), place[[0, -1]]]))
    bound = np.asarray(joints)[np.minimum(lower.astype(int)[:, None] + [0, 1, 0, 0], len(joints) - 1)]
    weights = np.stack([1 - share, share, 0 * share, 0 * share], axis=1)
    return Mesh(points, triangles, bound, weights, np.tile(colour, (len(points), 1)))

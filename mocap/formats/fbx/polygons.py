"""Cutting polygons into triangles that cover them and nothing else."""

import numpy as np

from mocap.base.arrays import Floats, Ints

MOST_CORNERS = 256  # of a concave polygon that is cut with care, which takes time by the square or more


def triangulated(points: Floats, starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Of faces that each take `sizes` of the `points` in a row: the corners (triangles, 3), and each one's face."""
    counts = np.maximum(sizes - 2, 0)
    firsts, faces = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)
    blades = np.arange(len(faces)) - firsts[faces]
    triangles = starts[faces, None] + np.stack([0 * blades, blades + 1, blades + 2], axis=1)
    a, b, c = points[triangles.T]
    areas, normals = np.cross(b - a, c - a), np.zeros((len(sizes), 3))
    np.add.at(normals, faces, areas)
    folded = np.einsum("ta,ta->t", areas, normals[faces]) < -1e-6 * np.square(normals[faces]).sum(axis=1)
    for face in np.unique(faces[folded & (sizes[faces] <= MOST_CORNERS)]):
        own = points[starts[face] :][: sizes[face]]
        triangles[firsts[face] :][: counts[face]] = starts[face] + np.array(_clipped_ears(own, normals[face]))
    return triangles, faces


def _clipped_ears(points: Floats, normal: Floats) -> list[list[int]]:
    """An ear is a convex corner whose triangle holds no other corner. A polygon that crosses itself may have none."""

    def is_ear(ear: list[int]) -> bool:
        corners, others = points[ear], points[[each for each in left if each not in ear]]
        inwards = np.cross(normal, np.roll(corners, -1, axis=0) - corners)
        inside = (np.einsum("oea,ea->oe", others[:, None] - corners, inwards) >= 0).all(axis=1)
        return bool((corners[2] - corners[0]) @ inwards[0] > 0 and not inside.any())

    left, triangles = list(range(len(points))), []
    while len(left) > 3:
        corners = [[left[at - 2], left[at - 1], left[at]] for at in range(len(left))]
        triangles.append(next(filter(is_ear, corners), corners[0]))
        left.remove(triangles[-1][1])
    return [*triangles, left]

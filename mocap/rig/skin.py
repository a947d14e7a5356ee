"""Which joints move a character's skin, and where that skin is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap.base.arrays import Bools, Floats, Ints

from .mesh import SkinnedMesh

LEAST_WEIGHT = 0.3  # summed over the vertices, for a joint to count as moving the skin


@dataclass(frozen=True, eq=False)
class Skin:
    """A mesh at rest, with each vertex given to the joint that moves it most."""

    points: Floats  # (vertices, 3)
    owners: Ints  # (vertices,)
    weights: Floats  # (joints,): the total that each has

    @classmethod
    def of(cls, mesh: SkinnedMesh, joints: int) -> "Skin":
        owners = np.take_along_axis(mesh.joints, mesh.weights.argmax(axis=1)[:, None], 1)[:, 0]
        return cls(mesh.points, owners, np.bincount(mesh.joints.ravel(), mesh.weights.ravel(), joints).astype(float))

    @cached_property
    def deforming(self) -> Bools:
        return self.weights > LEAST_WEIGHT

    def of_joints(self, joints: Ints | list[int] | tuple[int, ...]) -> Floats:
        """(n, 3): their vertices."""
        return self.points[np.isin(self.owners, joints)]

    def renumbered(self, new: Ints, count: int) -> "Skin":
        """For a skeleton of `count` joints, given each old joint's `new` number. Where that is -1, skin is left out."""
        kept, known = new[self.owners] >= 0, new >= 0
        weights = np.bincount(new[known], self.weights[known], count).astype(float)
        return Skin(self.points[kept], new[self.owners[kept]], weights)

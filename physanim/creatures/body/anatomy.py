"""A species made into a body: its limbs, muscles and skeleton, its sizes, and its forward kinematics."""

from functools import cached_property

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from mocap.skeleton import Skeleton
from physanim.engine.links import Linkage

from .limbs import Limbs
from .muscles import Muscles
from .parameters import CreatureParameters
from .skeleton import skeleton_of
from .species import Species

SMALLEST = 0.1  # metres


class Anatomy:
    """`height` (m) and `time_unit` (s) are the body's own units: its trunk's height, and sqrt(height / gravity).

    `length` is its greatest extent, and `top` the height of its highest point.
    """

    def __init__(self, species: Species, parameters: CreatureParameters) -> None:
        self.species = species
        self.parameters = parameters
        self.limbs = limbs = Limbs(species)
        reach = limbs.radii[:, None, None]
        size = (limbs.spans + reach).max(axis=(0, 1)) - (limbs.spans - reach).min(axis=(0, 1))
        self.length = float(size.max())
        if self.length < SMALLEST:
            raise FootworkError(f"is {self.length:.2g} m long, and the least is {SMALLEST:g}; its numbers are metres")
        self.top = float(size[1])
        self.height = max(limbs.trunk_height, parameters.least_height * self.length)
        self.time_unit = float(np.sqrt(self.height / GRAVITY))
        self.substeps = max(round(parameters.steps_per_time_unit / FPS / self.time_unit), 2)  # in a frame
        lengths = np.linalg.norm(limbs.bones, axis=1)
        self.masses = parameters.density * np.pi * limbs.radii**2 * (lengths + 4 / 3 * limbs.radii)
        self.weight = GRAVITY * float(self.masses.sum())
        self.muscles = Muscles(species, limbs, parameters.muscles.strength * self.weight)
        self._linkage = Linkage(limbs.parents, limbs.spans[:, 0], self.muscles.limb_of, self.muscles.axes)

    @cached_property
    def _skeleton(self) -> tuple[Skeleton, Ints]:
        return skeleton_of(self.limbs)

    @property
    def skeleton(self) -> Skeleton:
        return self._skeleton[0]

    def pose(self, coordinates: Floats) -> Pose:
        """(..., joints), from (..., 7 + muscles)."""
        skeleton, limb_of = self._skeleton
        rotations = self._linkage.rotations(coordinates.reshape(-1, coordinates.shape[-1]))[:, limb_of]
        return skeleton.pose(coordinates[..., :3].astype(np.float32), rotations.reshape(*coordinates.shape[:-1], -1, 4))

    @cached_property
    def _end_table(self) -> Floats:
        return self._linkage.point_table(np.arange(len(self.limbs)).repeat(2).tolist(), self.limbs.spans.reshape(-1, 3))

    def undersides(self, coordinates: Floats) -> Floats:
        """(..., limbs, 2, 3): the lowest point of the ball at each end of each limb."""
        ends = self._linkage.points(coordinates.reshape(-1, coordinates.shape[-1]), self._end_table)
        return ends.reshape(*coordinates.shape[:-1], -1, 2, 3) - self.limbs.radii[:, None, None] * rot.UP

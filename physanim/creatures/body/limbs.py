"""A species' limbs laid out in full: both of each pair, standing on the floor."""

import numpy as np

from mocap.base.errors import FootworkError

from .species import Limb, Species

_PREFIXES = {1: "left_", -1: "right_", 0: ""}


def _depth_first(species: Species, limb: Limb, side: int, parent: int, found: list[tuple[Limb, int, int]]) -> None:
    found.append((limb, side, parent))
    own = len(found) - 1
    for child in (each for each in species.limbs if each.parent == limb.name):
        for child_side in (1, -1) if child.paired and not side else (side,):
            _depth_first(species, child, child_side, own, found)


class Limbs:
    """Depth first. `sides` is 1 on the left and -1 on the right; `spans` (limbs, 2, 3) are the capsules' two ends.

    A leg is a paired branch. `legs` lists the feet of each, the left and then the right of each pair, from the back.
    """

    def __init__(self, species: Species) -> None:
        found: list[tuple[Limb, int, int]] = []
        _depth_first(species, species.limbs[0], 0, -1, found)
        self.descriptions = [limb for limb, _, _ in found]
        self.names = [_PREFIXES[side] + limb.name for limb, side, _ in found]
        self.sides = np.array([side for _, side, _ in found])
        self.parents = np.array([parent for _, _, parent in found])
        self.radii = np.array([limb.radius for limb in self.descriptions])
        self.feet = np.array([limb.foot for limb in self.descriptions])
        self.spans = np.array([[limb.start, limb.end] for limb in self.descriptions])
        self.spans[self.sides < 0, :, 0] *= -1
        lowest = self.spans[..., 1].min(axis=1) - self.radii
        if lowest[~self.feet].min(initial=np.inf) <= lowest[self.feet].min():
            limb = self.descriptions[np.where(self.feet, np.inf, lowest).argmin()]
            raise FootworkError(f"limbs.{limb.name} reaches as low as the feet; raise it, or give it foot = true")
        self.spans -= [self.spans[0, 0, 0], lowest.min(), self.spans[0, 0, 2]]
        self.bones = self.spans[:, 1] - self.spans[:, 0]
        self.trunk_height = float(self.spans[0, 0, 1])
        legs: dict[int, list[int]] = {}
        for foot in np.flatnonzero(self.feet & (self.sides != 0)).tolist():
            legs.setdefault(self.chain(foot)[0], []).append(foot)
        self.legs = [legs[top] for top in sorted(legs, key=lambda top: self.spans[top, 0, 2])]

    def __len__(self) -> int:
        return len(self.names)

    def chain(self, limb: int) -> list[int]:
        """The paired limbs from the trunk down to this one."""
        return [*self.chain(self.parents[limb]), limb] if self.sides[limb] else []

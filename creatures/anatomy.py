"""A species made whole: both of each pair, standing on the floor, with its muscles and its skeleton."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.errors import FootworkError
from mocap.formats.text import unique
from mocap.pose import Pose
from mocap.roles import find_roles
from mocap.settings import Body
from mocap.skeleton import Roles, Skeleton
from physics.flesh import DENSITY
from physics.links import Hinge, Link, Linkage, Shape
from physics.mechanism import GRAVITY

from .species import JOINTS, Limb, Species

# A stored gait fits only the muscles that it evolved with, so a change to these needs a new format version.
STRENGTH = 0.8  # a muscle's greatest torque, over the body's weight times its bone's length
GIVE = 0.12  # radians from its target at which it pulls that hard
LAG = 0.5  # beats: its damping over its stiffness. With much less, a body rocks from foot to foot until it falls
STEPS_A_BEAT = 26  # so a small body, which is quick, gets short time steps
SMALLEST = 0.1  # metres
SIDES = {1: "left_", -1: "right_", 0: ""}


def _depth_first(species: Species, limb: Limb, side: int, parent: int, found: list[tuple[Limb, int, int]]) -> None:
    found.append((limb, side, parent))
    own = len(found) - 1
    for child in (each for each in species.limbs if each.parent == limb.name):
        for child_side in (1, -1) if child.paired and not side else (side,):
            _depth_first(species, child, child_side, own, found)


class Anatomy:
    """`height` (m) and `beat` (s) are the body's own units: its trunk's height, and the time of a pendulum that long.

    A muscle belongs to a wave, which the two of a pair share. `muscle_sides` is 1 on the left, -1 on the right.
    """

    def __init__(self, species: Species) -> None:
        found: list[tuple[Limb, int, int]] = []
        _depth_first(species, species.limbs[0], 0, -1, found)
        self.species, self._limbs = species, [limb for limb, _, _ in found]
        self._sides, self._parents = np.array([each[1:] for each in found]).T
        self.radii, self.feet = (np.array([getattr(limb, key) for limb in self._limbs]) for key in ("radius", "foot"))
        self.spans = np.array([[limb.start, limb.end] for limb in self._limbs])  # (limbs, 2, 3)
        self.spans[self._sides < 0, :, 0] *= -1
        reach = self.radii[:, None, None]
        lowest = (self.spans - reach)[..., 1].min(axis=1)
        if lowest[~self.feet].min(initial=np.inf) <= lowest[self.feet].min():
            limb = self._limbs[np.where(self.feet, np.inf, lowest).argmin()]
            raise FootworkError(f"limbs.{limb.name} reaches as low as the feet; raise it, or give it foot = true")
        self.spans -= [self.spans[0, 0, 0], lowest.min(), self.spans[0, 0, 2]]
        size = (self.spans + reach).max(axis=(0, 1)) - (self.spans - reach).min(axis=(0, 1))
        self.length, self.top = float(size.max()), float(size[1])
        if self.length < SMALLEST:
            raise FootworkError(f"is {self.length:.2g} m long, and the least is {SMALLEST:g}; its numbers are metres")
        self.height = max(float(self.spans[0, 0, 1]), 0.3 * self.length)
        self.beat, self.bones = float(np.sqrt(self.height / GRAVITY)), self.spans[:, 1] - self.spans[:, 0]
        self.substeps = max(round(STEPS_A_BEAT / FPS / self.beat), 2)  # in a frame
        self.masses = DENSITY * np.pi * self.radii**2 * (np.linalg.norm(self.bones, axis=1) + 4 / 3 * self.radii)
        self.weight = GRAVITY * float(self.masses.sum())

        self.waves = [f"{limb.name}.{joint}" for limb in species.limbs for joint in limb.joints]
        muscles = [(index, joint) for index, limb in enumerate(self._limbs) for joint in limb.joints]
        link_of, self.axes = np.array([(index, JOINTS.index(joint)) for index, joint in muscles]).T
        self.wave_of = np.array([self.waves.index(f"{self._limbs[index].name}.{joint}") for index, joint in muscles])
        self.firsts = np.unique(self.wave_of, return_index=True)[1]  # each wave's left or only muscle
        self.muscle_sides = self._sides[link_of]
        self.signs = np.where((self.muscle_sides < 0) & (self.axes > 0), -1, 1)  # from the left one's angles
        self.muscles = [f"{SIDES[self._sides[i]]}{self._limbs[i].name}.{joint}" for i, joint in muscles]
        if len(set(self.muscles)) < len(self.muscles):
            twice = max(self.muscles, key=self.muscles.count).split(".")[0]
            raise FootworkError(f"limbs.{twice} has the name of one of a pair; give it another")
        self.ranges = np.sort([self._limbs[index].joints[joint] for index, joint in muscles] * self.signs[:, None])
        levers = np.linalg.norm(self.bones, axis=1) * [limb.strength for limb in self._limbs]
        self.strengths, self.limb_of = STRENGTH * self.weight * levers[link_of], link_of
        self._linkage = Linkage(self._parents, self.spans[:, 0], link_of, self.axes)

    @cached_property
    def links(self) -> list[Link]:
        links, step = [], 1 / FPS / self.substeps
        for index, (start, end) in enumerate(self.spans):
            hinges = []
            for muscle in np.flatnonzero(self.limb_of == index):
                strength, span = self.strengths[muscle], tuple(self.ranges[muscle])
                damping = strength / GIVE * LAG * self.beat
                # With less armature than half a step's damping, a muscle at its limit would chatter.
                hinges.append(Hinge(self.axes[muscle], span, strength / GIVE, damping, strength, damping * step / 2))
            shape = Shape(start, end, self.radii[index], self.masses[index], 0)
            links.append(Link(str(index), self._parents[index], start, hinges, [shape]))
        return links

    @cached_property
    def legs(self) -> list[list[int]]:
        """The feet of each leg, the left and then the right of each pair, from the back. A leg is a paired branch."""
        legs: dict[int, list[int]] = {}
        for foot in np.flatnonzero(self.feet & (self._sides != 0)).tolist():
            legs.setdefault(self.chain(foot)[0], []).append(foot)
        return [legs[top] for top in sorted(legs, key=lambda top: self.spans[top, 0, 2])]

    def chain(self, limb: int) -> list[int]:
        """The paired limbs from the trunk down to this one."""
        return [*self.chain(self._parents[limb]), limb] if self._sides[limb] else []

    def _joints(self) -> Iterator[tuple[str, int, bool]]:
        """A name, a limb, and whether it is the tip under the end of a foot."""
        for index, (limb, side) in enumerate(zip(self._limbs, self._sides, strict=True)):
            yield SIDES[side] + limb.name, index, False
            if limb.foot and side and index not in self._parents:
                yield f"{SIDES[side]}{limb.name}_tip", index, True

    @cached_property
    def _riders(self) -> np.ndarray:
        return np.array([limb for _, limb, _ in self._joints()])

    @cached_property
    def skeleton(self) -> Skeleton:
        """Its roles have legs only where it has two or four, of two bones or more, as a captured body has."""
        names, limbs, tips = map(np.array, zip(*self._joints(), strict=True))
        firsts, places = np.flatnonzero(~tips), self.spans[limbs, tips.astype(int)]
        places[tips, 1] -= self.radii[limbs[tips]]
        parents = np.r_[-1, firsts[np.where(tips, limbs, self._parents[limbs])[1:]]]
        offsets = places - np.r_[[np.zeros(3)], places[parents[1:]]]
        flesh = (np.c_[self.bones, self.radii][limbs] * ~tips[:, None]).astype(np.float32)
        ends = flesh[:, :3] * ~np.isin(np.arange(len(limbs)), parents)[:, None]
        bare = Skeleton(unique(names.tolist()), parents, offsets.astype(np.float32), ends, None, flesh)
        return replace(bare, known_roles=self._roles(bare, firsts) or Roles(0, (), (), (), (), ()))

    def _roles(self, skeleton: Skeleton, joint_of: np.ndarray) -> Roles | None:
        given: dict[str, tuple[str, ...]] = {}
        for key, feet in zip(("left_leg", "right_leg", "left_arm", "right_arm"), self.legs, strict=False):
            chain = joint_of[self.chain(feet[-1])].tolist()
            given[key] = tuple(skeleton.names[joint] for joint in [*chain, chain[-1] + 1][:3])
        if len(self.legs) not in (2, 4) or any(len(chain) < 3 for chain in given.values()):
            return None
        try:
            roles = find_roles(skeleton, skeleton.rest.positions[None], replace(Body(legs=len(self.legs)), **given))  # type: ignore[arg-type]
        except FootworkError:
            return None
        return roles if roles.hips == 0 else None

    def pose(self, coordinates: Floats) -> Pose:
        """(..., joints), from (..., 7 + muscles)."""
        turns = self._linkage.turns(coordinates.reshape(-1, coordinates.shape[-1]))[:, self._riders]
        return self.skeleton.pose(
            coordinates[..., :3].astype(np.float32), turns.reshape(*coordinates.shape[:-1], -1, 4)
        )

    @cached_property
    def _end_table(self) -> Floats:
        return self._linkage.point_table(np.arange(len(self.spans)).repeat(2).tolist(), self.spans.reshape(-1, 3))

    def undersides(self, coordinates: Floats) -> Floats:
        """(..., limbs, 2, 3): the lowest point of the ball at each end of each limb."""
        ends = self._linkage.points(coordinates.reshape(-1, coordinates.shape[-1]), self._end_table)
        return ends.reshape(*coordinates.shape[:-1], -1, 2, 3) - self.radii[:, None, None] * rot.UP

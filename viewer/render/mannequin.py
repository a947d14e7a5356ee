"""A body for any skeleton with roles, modelled around its rest pose.

The tables are rows for `mesh.loft`: along, half-width, half-depth and shift, in metres for a leg of LEG metres.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.rig.mesh import capsule_mesh
from mocap.skeleton import Limb, Skeleton

from .mesh import Mesh, VertexColour, join, loft, skin

LEG = 0.85
SHELL: VertexColour = (0.0, 0.0, 0.0, 1.0)
DARK: VertexColour = (0.035, 0.04, 0.05, 0.0)
X, Y, Z = np.eye(3)

# fmt: off
_TORSO = [(-0.2, 0.03, 0.03, 0), (-0.13, 0.095, 0.08, -0.006), (0.02, 0.155, 0.108, -0.014),
          (0.16, 0.152, 0.102, -0.01), (0.38, 0.122, 0.086, 0.002), (0.6, 0.142, 0.103, 0.006),
          (0.8, 0.162, 0.115, 0.008), (0.97, 0.168, 0.094, 0), (1.08, 0.12, 0.066, -0.006), (1.15, 0.04, 0.04, -0.006)]
_BARREL = [(-0.24, 0.03, 0.03, -0.03), (-0.16, 0.12, 0.12, -0.01), (0.02, 0.17, 0.16, 0.01), (0.28, 0.15, 0.145, 0),
           (0.6, 0.19, 0.22, 0.03), (0.9, 0.19, 0.245, 0.01), (1.1, 0.15, 0.19, -0.01), (1.22, 0.03, 0.04, -0.02)]
_HEAD = [(0, 0.012, 0.012, 0.045), (0.08, 0.04, 0.045, 0.034), (0.3, 0.064, 0.08, 0.012), (0.6, 0.077, 0.098, 0),
         (0.82, 0.067, 0.085, -0.002), (0.95, 0.04, 0.052, -0.003), (1, 0.008, 0.01, -0.003)]
_SNOUTED_HEAD = [(0, 0.02, 0.02, 0), (0.08, 0.085, 0.09, 0), (0.3, 0.125, 0.125, 0), (0.52, 0.1, 0.1, 0.012),
                 (0.66, 0.064, 0.068, 0.036), (0.92, 0.052, 0.052, 0.042), (1, 0.02, 0.02, 0.04)]
_HAND = [(0, 0.02, 0.018, 0), (0.2, 0.036, 0.02, 0), (0.5, 0.043, 0.018, 0), (0.85, 0.034, 0.013, 0),
         (1, 0.012, 0.006, 0)]
_EAR = [(0, 0.035, 0.03, 0), (0.35, 0.048, 0.034, 0), (1, 0.005, 0.004, 0)]
_FOOT = [(0, 0.012, 0.02), (0.05, 0.028, 0.036), (0.24, 0.037, 0.048), (0.48, 0.042, 0.036), (0.72, 0.048, 0.023),
         (0.92, 0.038, 0.016), (1, 0.014, 0.009)]  # along, half-width, half-height
# fmt: on
# Radii at the start, at the thickest and at the end of a limb's bones; the last serves any further bones.
_LEG = [(0.078, 0.08, 0.05), (0.048, 0.056, 0.031)]
_ARM = [(0.052, 0.046, 0.034), (0.034, 0.039, 0.024)]
_HIND_LEG = [(0.115, 0.115, 0.062), (0.06, 0.058, 0.038), (0.038, 0.037, 0.035)]
_FRONT_LEG = [(0.085, 0.082, 0.055), (0.053, 0.05, 0.038), (0.038, 0.037, 0.035)]
_PASTERN = (0.036, 0.034, 0.032)
_HIGHEST_ANKLE = 0.12  # that a foot still reaches


def mannequin(skeleton: Skeleton, coarse: bool = False) -> Mesh:
    """`coarse` has about a quarter of the triangles, for crowds. A creature is its own capsules."""
    if skeleton.capsules is not None:
        own = capsule_mesh(skeleton, 8 if coarse else 16)
        return Mesh(
            own.points, own.triangles, own.joints, own.weights, np.tile(SHELL, (len(own.points), 1)), own.normals
        )
    return join(list(_Modeller(skeleton, coarse).parts()))


class _Modeller:
    def __init__(self, skeleton: Skeleton, coarse: bool) -> None:
        self.roles = skeleton.roles
        self.rest = skeleton.rest.positions.astype(float)
        self.tips = skeleton.tips
        self.size = skeleton.leg_length / LEG
        self.sides = 8 if coarse else 20
        self.trunk = [self.roles.hips, *self.roles.spine]
        self.head = (self.trunk + list(self.roles.neck))[-1]
        self.upright = len(self.roles.legs) < 4
        self.pelvis = self.rest[[leg.upper for leg in self.roles.legs[:2]]].mean(axis=0)
        carried = self.roles.arms if self.upright else self.roles.legs[2:]
        self.chest = self.rest[[limb.upper for limb in carried] or [self.trunk[-1]]].mean(axis=0)
        if np.linalg.norm(self.chest - self.pelvis) < 0.1 * self.size:
            self.chest = self.pelvis + 0.25 * self.size * (Y if self.upright else Z)

    def parts(self) -> Iterator[Mesh]:
        yield self.torso(_TORSO if self.upright else _BARREL)
        yield from self.human_head() if self.upright else self.animal_head()
        for arm in self.roles.arms:
            yield from self.shoulder(arm)
            yield from self.limb([arm.upper, arm.lower, arm.end], _ARM)
            yield from self.hand(arm)
        for index, leg in enumerate(self.roles.legs):
            if self.upright:
                yield from self.limb([leg.upper, leg.lower, leg.end], _LEG)
                yield from self.foot(leg)
            else:
                yield from self.limb(leg.chain[leg.chain.index(leg.upper) :], _FRONT_LEG if index > 1 else _HIND_LEG)
                yield from self.paw(leg)
        radii = np.linspace(0.045, 0.016, len(self.roles.tail))
        for (joint, child), (thick, thin) in zip(pairwise(self.roles.tail), pairwise(radii), strict=True):
            yield from self.bone(
                joint, self.rest[joint], self.rest[child], (thick, 0.7 * thick + 0.3 * thin, thin), True
            )

    def rings(self, table: ArrayLike) -> Floats:
        """A table smoothed through more rows, closer toward its rounded ends, and scaled to this body."""
        rows = np.asarray(table, float)
        steps = np.linspace(0, len(rows) - 1, (len(rows) - 1) * (self.sides // 8) + 1)
        return PchipInterpolator(np.arange(len(rows)), rows)(steps) * [1, self.size, self.size, self.size]

    def ball(self, joint: int, centre: Floats, radii: float | Sequence[float], colour: VertexColour = DARK) -> Mesh:
        angles = np.linspace(0.2, np.pi - 0.2, self.sides // 2)
        rings = np.stack([-np.cos(angles), np.sin(angles), np.sin(angles), 0 * angles], axis=1)
        return skin(centre + loft(0 * Y, Y, X, rings, self.sides) * np.array(radii) * self.size, colour, [joint])

    def bone(
        self, joint: int, start: Floats, end: Floats, radii: Sequence[float], rounded: bool = False
    ) -> Iterator[Mesh]:
        length = float(np.linalg.norm(end - start)) / self.size
        if length < 0.01:
            return
        rings = self.rings([(along, radius, radius, 0) for along, radius in zip((0, 0.3, 1), radii, strict=True)])
        if rounded:
            angles = np.linspace(0, np.pi / 2, self.sides // 4 + 1)[1:-1]
            dome = np.stack([-np.cos(angles) / length, *[np.sin(angles) * self.size] * 2, 0 * angles], axis=1)
            rings = np.vstack([radii[0] * dome, rings])
        yield skin(loft(start, end, X, rings, self.sides), SHELL, [joint])

    def bending(self, start: Floats, end: Floats, table: ArrayLike, chain: Sequence[int], colour: VertexColour) -> Mesh:
        """One surface over several bones, each of which moves the part beside its own middle."""
        rings = self.rings(table)
        line = end - start
        places = np.maximum.accumulate((self.rest[list(chain)] - start) @ line / (line @ line))
        stations = (places + np.append(places[1:], max(places[-1], 1))) / 2
        stations[0] = min(stations[0], 0.1)
        return skin(loft(start, end, X, rings, self.sides, 0.88), colour, chain, stations, rings[:, 0])

    def torso(self, table: ArrayLike) -> Mesh:
        return self.bending(self.pelvis, self.chest, table, self.trunk, SHELL)

    def human_head(self) -> Iterator[Mesh]:
        centre = self.rest[self.head] + self.size * np.array([0, 0.05, 0.015])
        centre = self.chest + np.clip((centre - self.chest) / self.size, [0, 0.21, 0], [0, 0.23, 0.045]) * self.size
        neck = [(0, 0.052, 0.052, -0.008), (0.5, 0.043, 0.045, -0.008), (1, 0.043, 0.045, -0.012)]
        yield self.bending(self.chest, centre, neck, [self.trunk[-1], *self.roles.neck], DARK)
        half = 0.115 * self.size * Y
        yield skin(loft(centre - half, centre + half, X, self.rings(_HEAD), self.sides), SHELL, [self.head])
        yield self.ball(self.head, centre + self.size * np.array([0, 0.012, 0.036]), (0.075, 0.042, 0.068))

    def animal_head(self) -> Iterator[Mesh]:
        skull = self.rest[self.head]
        if np.linalg.norm(skull - self.chest) < 0.2 * self.size:
            skull = self.chest + self.size * np.array([0, 0.2, 0.3])
        neck = [(-0.2, 0.1, 0.12, 0), (0.1, 0.15, 0.2, -0.01), (0.55, 0.115, 0.135, -0.01), (1, 0.095, 0.1, 0)]
        yield self.bending(self.chest, skull, neck, [self.trunk[-1], *self.roles.neck], SHELL)

        def at(x: float, y: float, z: float) -> Floats:
            return skull + self.size * np.array([x, y, z])

        rings = self.rings(_SNOUTED_HEAD)
        yield skin(loft(at(0, 0.01, -0.11), at(0, -0.03, 0.38), X, rings, self.sides), SHELL, [self.head])
        yield self.ball(self.head, at(0, -0.052, 0.368), (0.032, 0.026, 0.026))
        for side in (-1, 1):
            yield self.ball(self.head, at(0.066 * side, 0.04, 0.145), 0.02)
            ear = loft(at(0.06 * side, 0.07, 0), at(0.11 * side, 0.22, -0.01), X, self.rings(_EAR), self.sides)
            yield skin(ear, DARK, [self.head])

    def limb(self, joints: Sequence[int], table: Sequence[Sequence[float]]) -> Iterator[Mesh]:
        """Bones from each of `joints` to the next, kept above the floor, with a ball wherever two meet."""
        for index, (joint, child) in enumerate(pairwise(joints)):
            radii = table[min(index, len(table) - 1)]
            start, end = np.maximum(self.rest[[joint, child]], [-np.inf, 1.15 * radii[2] * self.size, -np.inf])
            yield from self.bone(joint, start, end, radii, rounded=index == 0)
            if index:
                yield self.ball(joint, start, 1.14 * radii[0])
        if self.upright:
            yield self.ball(joints[-1], self.rest[joints[-1]], 1.15 * table[-1][2])

    def shoulder(self, arm: Limb) -> Iterator[Mesh]:
        """The slope from the neck to the arm, which follows the collar bone."""
        collar = [self.trunk[-1], *arm.chain][arm.chain.index(arm.upper)]
        yield from self.bone(collar, self.chest - 0.005 * self.size * Z, self.rest[arm.upper], (0.07, 0.066, 0.044))

    def hand(self, arm: Limb) -> Iterator[Mesh]:
        wrist = self.rest[arm.end]
        forearm = wrist - self.rest[arm.lower]
        reach = rot.unit(forearm) * min(self.size, 4.3 * float(np.linalg.norm(forearm)))
        yield skin(loft(wrist, wrist + 0.17 * reach, Z, self.rings(_HAND), self.sides), SHELL, [arm.end])
        thumb = self.rings([(0, 0.016, 0.016, 0), (0.8, 0.012, 0.012, 0), (1, 0.005, 0.005, 0)])
        tip = wrist + 0.095 * reach + 0.062 * self.size * Z
        yield skin(loft(wrist + 0.03 * reach, tip, X, thumb, self.sides), SHELL, [arm.end])

    def foot(self, leg: Limb) -> Iterator[Mesh]:
        """From behind the ankle to past the toe joint, where it bends."""
        ankle, toe = self.rest[[leg.end, leg.chain[-1]]] * [1, 0, 1]
        if np.linalg.norm(toe - ankle) < 0.05 * self.size:
            toe = ankle + 0.13 * self.size * Z
        ahead = rot.unit(toe - ankle) * self.size
        heel = ankle - 0.06 * ahead
        tip = toe + 0.06 * ahead
        ball = np.linalg.norm(toe - heel) / np.linalg.norm(tip - heel)
        rings = self.rings([(along, width, height, -height) for along, width, height in _FOOT])
        points = loft(heel, tip, X, rings, self.sides, 0.65)
        yield skin(points, SHELL, [leg.end, leg.chain[-1]], [ball - 0.08, ball + 0.08], rings[:, 0])
        if self.rest[leg.end, 1] > _HIGHEST_ANKLE * self.size:
            yield from self.pastern(leg.end, ankle + 0.05 * self.size * Y)

    def paw(self, leg: Limb) -> Iterator[Mesh]:
        """At rest only the lowest toe need be planted, so every sole is as far under its toe as that one's is."""
        joint, height = leg.chain[-1], 0.04
        sole = self.toe(leg) - Y * min(self.toe(other)[1] for other in self.roles.legs)
        centre = sole + self.size * np.array([0, height, 0.01])
        yield self.ball(joint, centre, (0.052, height, 0.075), SHELL)
        if joint == leg.end:
            yield from self.pastern(joint, centre)

    def toe(self, leg: Limb) -> Floats:
        """Its last joint or, where that is the ankle, the end site."""
        return self.rest[leg.chain[-1]] + self.tips[leg.end] * (leg.chain[-1] == leg.end)

    def pastern(self, ankle: int, foot: Floats) -> Iterator[Mesh]:
        """What joins a raised ankle to its foot."""
        if self.rest[ankle, 1] > foot[1] + _PASTERN[0] * self.size:
            yield self.ball(ankle, self.rest[ankle], 1.14 * _PASTERN[0])
            yield from self.bone(ankle, self.rest[ankle], foot, _PASTERN)

"""Buoyancy and drag on capsules. MuJoCo's own fluid has no surface, and floats nothing."""

from math import pi

import numpy as np

from mocap.arrays import Floats
from mocap.gaits import GRAVITY
from mocap.kernels import Table, kernel
from mocap.scalars import clamp, cross, length, minus, plus, put_vec, scaled, vec

from .flesh import Capsule

WATER = 1000.0  # kg per cubic metre
SIDE_DRAG, END_DRAG = 1.1, 0.3  # coefficients: of a cylinder across the flow, and of its round ends
SLICES = 3  # of each capsule


class Water:
    """Each slice of a capsule floats by its share of the volume that is under the `surface`, and is dragged by the
    area that it shows to its own motion.
    """

    def __init__(self, capsules: list[Capsule], surface: float) -> None:
        self._surface, self._parts = surface, np.array([each.part for each in capsules])
        self._sizes = np.array([[each.radius, each.mass] for each in capsules])
        masses = np.bincount(self._parts, self._sizes[:, 1])
        self._shares = (np.arange(len(masses))[:, None] == self._parts) * self._sizes[:, 1] / masses[:, None]

    def wrenches(self, ends: Floats, velocities: Floats, seconds: float) -> Floats:
        """(count, parts, 6): forces, and torques about the parts' centres of mass, to hold for `seconds`.

        `ends` and their `velocities` are (count, 2 * capsules, 3), with each capsule's start and then its end.
        """
        centres = self._shares @ (ends[:, ::2] + ends[:, 1::2]) / 2
        found = np.zeros((len(ends), 2 * len(self._shares), 3))
        given = (np.ascontiguousarray(each, float) for each in (ends, velocities, centres))
        _add_up(*given, self._parts, self._sizes, float(self._surface), seconds, found)
        return found.reshape(len(ends), -1, 6)


@kernel
def _add_up(
    ends: Table, rates: Table, centres: Table, parts: Table, sizes: Table, surface: float, seconds: float, found: Table
) -> None:
    for row in range(len(ends)):
        for index in range(len(parts)):
            part, radius, mass = parts[index], sizes[index, 0], sizes[index, 1] / SLICES
            start, rate = vec(ends, row, 2 * index), vec(rates, row, 2 * index)
            span, spread = minus(vec(ends, row, 2 * index + 1), start), minus(vec(rates, row, 2 * index + 1), rate)
            long = length(span) + 1e-9
            volume, axis = pi * radius**2 * (long + 4 / 3 * radius) / SLICES, scaled(span, 1 / long)
            height = abs(axis[1]) * (long + 4 / 3 * radius) / SLICES + (1 - abs(axis[1])) * pi / 2 * radius
            for cut in range(SLICES):
                along = 0.5 + (cut + 0.5 - SLICES / 2) / SLICES * (1 + 4 / 3 * radius / long)
                place, moving = plus(start, span, along), plus(rate, spread, along)
                wet = clamp(0.5 + (surface - place[1]) / height, 0.0, 1.0)
                across = plus(moving, axis, -(moving[0] * axis[0] + moving[1] * axis[1] + moving[2] * axis[2]))
                side = wet * WATER * SIDE_DRAG * radius * long / SLICES * length(across)
                end = wet * WATER * END_DRAG * pi / 2 * radius**2 / SLICES * length(moving)
                # A force that is held must not do more than stop its slice, or it would throw it back.
                held = -1 / max((side + end) * seconds / mass, 1.0)
                force = plus(plus((0.0, wet * WATER * GRAVITY * volume, 0.0), across, side * held), moving, end * held)
                torque = cross(minus(place, vec(centres, row, part)), force)
                put_vec(found, row, 2 * part, plus(vec(found, row, 2 * part), force, 1.0))
                put_vec(found, row, 2 * part + 1, plus(vec(found, row, 2 * part + 1), torque, 1.0))

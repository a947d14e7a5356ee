"""Buoyancy and drag on capsules. MuJoCo's own fluid has no surface, and floats nothing."""

from math import pi

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.kernels import Table, kernel
from mocap.base.scalars import clamp, cross, length, minus, plus, put_vec, scaled, vec
from mocap.clip import GRAVITY
from physanim.humanoid.geometry import Capsule

from .parameters import WaterParameters


class Water:
    """Each slice of a capsule floats by its share of the volume that is under the `surface`, and is dragged by the
    area that it shows to its own motion.
    """

    def __init__(self, capsules: list[Capsule], surface: float, parameters: WaterParameters) -> None:
        self._constants = np.array([surface, parameters.density, parameters.side_drag, parameters.end_drag], float)
        self._slices = parameters.slices
        self._parts = np.array([each.part for each in capsules])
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
        _add_up(*given, self._parts, self._sizes, self._constants, self._slices, seconds, found)
        return found.reshape(len(ends), -1, 6)


@kernel
def _add_up(
    ends: Table,
    rates: Table,
    centres: Table,
    parts: Table,
    sizes: Table,
    constants: Table,
    slices: int,
    seconds: float,
    found: Table,
) -> None:
    surface, density, side_drag, end_drag = constants[0], constants[1], constants[2], constants[3]
    for row in range(len(ends)):
        for index in range(len(parts)):
            part, radius, mass = parts[index], sizes[index, 0], sizes[index, 1] / slices
            start, rate = vec(ends, row, 2 * index), vec(rates, row, 2 * index)
            span, spread = minus(vec(ends, row, 2 * index + 1), start), minus(vec(rates, row, 2 * index + 1), rate)
            long = length(span) + 1e-9
            volume, axis = pi * radius**2 * (long + 4 / 3 * radius) / slices, scaled(span, 1 / long)
            height = abs(axis[1]) * (long + 4 / 3 * radius) / slices + (1 - abs(axis[1])) * pi / 2 * radius
            for cut in range(slices):
                along = 0.5 + (cut + 0.5 - slices / 2) / slices * (1 + 4 / 3 * radius / long)
                place, moving = plus(start, span, along), plus(rate, spread, along)
                wet = clamp(0.5 + (surface - place[1]) / height, 0.0, 1.0)
                across = plus(moving, axis, -(moving[0] * axis[0] + moving[1] * axis[1] + moving[2] * axis[2]))
                side = wet * density * side_drag * radius * long / slices * length(across)
                end = wet * density * end_drag * pi / 2 * radius**2 / slices * length(moving)
                # A force that is held must not do more than stop its slice, or it would throw it back.
                held = -1 / max((side + end) * seconds / mass, 1.0)
                force = plus(
                    plus((0.0, wet * density * GRAVITY * volume, 0.0), across, side * held), moving, end * held
                )
                torque = cross(minus(place, vec(centres, row, part)), force)
                put_vec(found, row, 2 * part, plus(vec(found, row, 2 * part), force, 1.0))
                put_vec(found, row, 2 * part + 1, plus(vec(found, row, 2 * part + 1), torque, 1.0))

"""Buoyancy and drag on capsules. MuJoCo's own fluid has no surface, and floats nothing."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import GRAVITY
from physanim.humanoid.geometry import Capsule

from .parameters import WaterParameters


class Water:
    """Each slice of a capsule floats by its share of the volume that is under the `surface`, and is dragged by the
    area that it shows to its own motion.
    """

    def __init__(self, capsules: list[Capsule], surface: float, parameters: WaterParameters) -> None:
        slices = parameters.slices
        self._surface = surface
        self._density = parameters.density
        own = np.repeat(np.arange(len(capsules)), slices)  # each slice's capsule
        sizes = [[each.part, each.radius, each.mass, np.linalg.norm(each.end - each.start)] for each in capsules]
        parts, radii, masses, lengths = np.array(sizes)[own].T
        whole = lengths + 4 / 3 * radii  # the length of a cylinder of the same volume
        along = 0.5 + (np.arange(len(own)) % slices + 0.5 - slices / 2) / slices * whole / lengths
        starts, ends = (np.eye(2 * len(capsules))[2 * own + end] for end in (0, 1))
        self._middles = starts + along[:, None] * (ends - starts)  # each of these three is a matrix on the ends
        self._axes = (ends - starts) / lengths[:, None]
        self._members = (np.arange(parts.max() + 1)[:, None] == parts) * 1.0
        shares = self._members * masses / (self._members @ masses)[:, None]
        self._levers = self._middles - self._members.T @ shares @ (starts + ends) / 2
        self._masses = masses / slices
        self._volumes = np.pi * radii**2 * whole / slices
        self._heights = whole / slices, np.pi / 2 * radii  # upright, and level
        self._areas = (
            parameters.side_drag * radii * lengths / slices,
            parameters.end_drag * np.pi / 2 * radii**2 / slices,
        )

    def wrenches(self, ends: Floats, velocities: Floats, seconds: float) -> Floats:
        """(count, parts, 6): forces, and torques about the parts' centres of mass, to hold for `seconds`.

        `ends` and their `velocities` are (count, 2 * capsules, 3), with each capsule's start and then its end.
        """
        axes = self._axes @ ends
        moving = self._middles @ velocities
        upright = np.abs(axes[..., 1])
        heights = upright * self._heights[0] + (1 - upright) * self._heights[1]
        wet = self._density * np.clip(0.5 + (self._surface - ends[..., 1] @ self._middles.T) / heights, 0, 1)
        across = moving - axes * rot.dot(moving, axes)
        side = wet * self._areas[0] * rot.length(across)[..., 0]
        end = wet * self._areas[1] * rot.length(moving)[..., 0]
        # A force that is held must not do more than stop its slice, or it would throw it back.
        held = -1 / np.maximum((side + end) * seconds / self._masses, 1)
        forces = across * (side * held)[..., None] + moving * (end * held)[..., None]
        forces[..., 1] += wet * GRAVITY * self._volumes
        return self._members @ np.concatenate([forces, rot.cross(self._levers @ ends, forces)], axis=2)

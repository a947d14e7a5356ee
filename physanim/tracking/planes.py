"""Planes that are laid on the ground under a body's feet and trunk.

They are all the ground that there is on the flat, and past the edge of a terrain.
"""

import numpy as np

from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from physanim.engine.engine import Engine
from physanim.humanoid.geometry import GROUNDS

_STENCIL = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])  # where the ground is sampled for a height and slope
_OUT_OF_REACH = 1000.0  # metres down, where a plane waits while the terrain bears the body


class GroundPlanes:
    """`places` and `slopes` are as `Simulation.set_ground_planes` takes them."""

    STATE = ("places", "slopes")

    def __init__(self, world: World, spans: tuple[float, ...], count: int, engine: Engine) -> None:
        self.places = engine.zeros(count, GROUNDS, 3)
        self.slopes = engine.zeros(count, GROUNDS, 2)
        self._ground = engine.ground(world)
        self._stencils = _STENCIL * np.array(spans)[:, None, None]
        self._terrain = (np.array(world.grid.shape[::-1]) - 1) * world.cell / 2  # its half width and depth

    def lay(self, who: Ints | slice, points: Floats) -> None:
        """Under a state's `points` in the world."""
        places = np.concatenate([(points[:, 0:4:2] + points[:, 1:4:2]) / 2, points[:, -1:]], axis=1)
        heights = self._ground.height(places[:, :, None, ::2] + self._stencils)
        on_terrain = (np.abs(places[:, -1:, ::2]) < self._terrain).all(axis=2)
        places[..., 1] = heights[..., 0] - _OUT_OF_REACH * on_terrain
        self.places[who] = places
        self.slopes[who] = (heights[..., 1::2] - heights[..., 2::2]) / (2 * self._stencils[:, 1, :1])

    def slopes_seen(self, heading: Floats, mirror: Bools) -> Floats:
        """(count, GROUNDS, 2) in the frame of each heading, or its mirror image."""
        slopes = rot.turn(self.slopes, -heading[:, None])
        return np.where(mirror[:, None, None], slopes[:, [1, 0, 2]] * np.array([-1, 1]), slopes)

"""What the viewer, the drivers and the exporters know of anything that moves a character."""

from typing import Protocol

from numpy.typing import ArrayLike

from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.skeleton import Skeleton

from .command import Command
from .world import World

DT = 1 / FPS


class Controller(Protocol):
    """`count` characters on one skeleton, moved together, `dt` seconds a step."""

    skeleton: Skeleton
    world: World
    count: int
    dt: float
    lag: float  # seconds by which the motion trails the commands, on average; drivers aim this far ahead

    @property
    def position(self) -> Floats:
        """(count, 2): each character's place on the ground, (x, z), without the sway of its steps."""

    @property
    def heading(self) -> Floats:
        """(count,): radians about +Y from +Z."""

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        """Stand the characters at (2,) or (count, 2) metres, facing () or (count,) radians."""

    def step(self, command: Command) -> Pose:
        """Advance by `dt`, and give the poses, (count, joints), in the world."""

    def overlays(self) -> dict[str, Floats]:
        """Named lines to draw, each (count, points, 3) in the world. "trajectory" is where each is about to go."""

    def signals(self) -> dict[str, Floats]:
        """Named inner values at the last step, each (count, n), such as a network's "experts" and "contacts"."""

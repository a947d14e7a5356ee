"""What the viewer, the drivers and the exporters know of anything that moves a character."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from types import MappingProxyType
from typing import Protocol, runtime_checkable

from numpy.typing import ArrayLike

from mocap.base.arrays import Floats
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.skeleton import Skeleton

from .command import Command, style_shares
from .world.ground import World

DT = 1 / FPS
BALL = "ball"  # the name of an overlay


class Controller(Protocol):
    """`count` characters on one skeleton, moved together, `dt` seconds a step.

    For one to be reset while the rest go on, its class declares a STATE, as `mocap.base.snapshots` says.
    """

    skeleton: Skeleton
    world: World
    count: int
    dt: float
    lag: float  # seconds by which the motion trails the commands, on average; drivers aim this far ahead
    deceleration: float  # m/s², at which it stops besides that
    styles: tuple[str, ...]  # that a command can name
    gait_speeds: Mapping[str, float]  # m/s by gait, of the loops that it was made from; empty if it was not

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
        """Named inner values at the last step, each (count, n).

        The viewer draws "contacts" (0 to 1 for each leg), "phase" (cycles) and "experts" (the weights of a blend).
        """


class Unstyled:
    """The base of a controller that has one way to move."""

    deceleration = inf
    styles: tuple[str, ...] = ()
    gait_speeds: Mapping[str, float] = MappingProxyType({})
    count: int

    def refuse_styles(self, command: Command) -> None:
        style_shares(command, ("",), self.count)


@dataclass(frozen=True, eq=False)
class DebugInfo:
    """How the first character's last pose came about."""

    raw: Pose  # (joints,), before foot locking and IK
    clip: str = ""  # the recording that it was taken from, if any
    frame: float = 0.0  # within that
    transitions: int = 0  # jumps from one place in the recordings to another, since the last reset


@runtime_checkable
class Debuggable(Protocol):
    """What a controller may offer besides, for the viewer to show."""

    def workings(self) -> DebugInfo: ...


@runtime_checkable
class Pushable(Protocol):
    """A controller whose characters are simulated, and so can be pushed."""

    def shove(self, forces: ArrayLike) -> None:
        """Push each chest for 0.2 s, by (2,) or (count, 2) newtons as (x, z)."""


@runtime_checkable
class Hittable(Protocol):
    """A controller whose characters a ball can hit. While one flies, the overlay BALL has its centre and its top."""

    def throw_ball(self, velocities: ArrayLike) -> None:
        """Throw one at each chest, with (2,) or (count, 2) m/s as (x, z); zero throws none."""


@runtime_checkable
class Movable(Protocol):
    """A controller that makes its poses by itself, and that an action's root motion can move."""

    def move(self, moves: Floats) -> None:
        """Move the characters by (count, 2) metres, with their planted feet."""


@runtime_checkable
class Guided(Controller, Protocol):
    """It walks to its goal around `world.obstacles`, and ignores the commands that `step` is given."""

    @property
    def goal(self) -> Floats:
        """(2,), as (x, z)."""

    def move_goal(self, place: ArrayLike) -> None:
        """Plans afresh, which can take seconds. A goal out of reach raises FootworkError, and changes nothing."""

    def move_obstacle(self, index: int, place: ArrayLike) -> None:
        """The same for one of the obstacles. `world` is then a new one."""

    def values(self) -> tuple[Floats, Floats]:
        """The value function on a grid, [z, x], with NaN where the goal is out of reach; and the (x, z) of the
        grid's first and last points, (2, 2).
        """

"""The protocol of a controller that plans its own path, such as a navigator. The viewer uses it."""

from typing import Protocol, runtime_checkable

from numpy.typing import ArrayLike

from mocap.base.arrays import Floats

from .controller import Controller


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

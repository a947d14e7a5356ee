"""The protocol of a simulation that runs by itself, such as a habitat. The viewer watches it, and can drop food in."""

from typing import NamedTuple, Protocol

from mocap.base.arrays import Floats
from mocap.pose import Pose
from mocap.skeleton import Skeleton


class Resident(NamedTuple):
    """One creature. Each may have a skeleton of its own."""

    number: int
    name: str
    meals: int
    skeleton: Skeleton
    pose: Pose  # (1, joints)


class Sight(NamedTuple):
    """A snapshot of the scene."""

    residents: list[Resident]
    food: Floats  # (count, 3)
    radius: float  # of its edge, around the origin
    trouble: str  # why it has stopped, if it has


class LiveScene(Protocol):
    title: str

    def sight(self, seconds: float) -> Sight:
        """The snapshot to draw, `seconds` after the last call."""

    def drop(self, x: float, z: float) -> None:
        """Put food there, or raise FootworkError."""

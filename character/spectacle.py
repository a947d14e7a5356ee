"""A world of unlike bodies that goes on by itself, as the viewer knows it."""

from typing import NamedTuple, Protocol

from mocap.arrays import Floats
from mocap.pose import Pose
from mocap.skeleton import Skeleton


class Resident(NamedTuple):
    number: int
    name: str
    meals: int
    skeleton: Skeleton
    pose: Pose  # (1, joints)


class Sight(NamedTuple):
    residents: list[Resident]
    food: Floats  # (count, 3)
    radius: float  # of its rim, around the origin
    trouble: str  # why it has stopped, if it has


class Spectacle(Protocol):
    title: str

    def sight(self, seconds: float) -> Sight:
        """How it looks, so long after the last call."""

    def drop(self, x: float, z: float) -> None:
        """Put food there, or raise FootworkError."""

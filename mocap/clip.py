"""A recording, its labels, and a set of recordings on one skeleton."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from .arrays import Bools, Floats, Ints
from .errors import FootworkError
from .pose import Pose
from .skeleton import Skeleton

FPS = 60  # of every data set and controller


class Gait(IntEnum):
    """The numbers are stored in files. Users see the names, in lower case."""

    STAND = 0
    WALK = 1
    RUN = 2
    CROUCH = 3
    JUMP = 4
    OTHER = 5
    PACE = 6  # four legs have these in place of RUN
    TROT = 7
    CANTER = 8
    GALLOP = 9


STEPPING = (Gait.WALK, Gait.RUN, Gait.PACE, Gait.TROT, Gait.CANTER, Gait.GALLOP)


@dataclass(frozen=True, eq=False)
class Labels:
    contacts: Bools  # (frames, legs), in the order of `Roles.legs`
    phase: Floats  # (frames,), cycles in [0, 1): 0 as the right (hind) foot lands, 0.5 as the left does
    gait: Ints  # (frames,) of Gait


@dataclass(frozen=True)
class Origin:
    """Where a prepared clip came from. Its times are by the source file's own clock, even if that is wrong."""

    file: Path
    overrides: Path  # the file that holds the user's corrections to it, or would
    fps: float  # as the source states it
    start: float = 0  # the source's time at the clip's first frame
    pace: float = 1  # the source's seconds in one true second

    def seconds(self, frames: Any) -> Any:
        """The source's time at a frame of the prepared clip, or at each of an array."""
        return self.start + frames * self.pace / FPS


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    skeleton: Skeleton
    poses: Pose  # (frames, joints)
    fps: float
    known_labels: Labels | None = None
    notes: tuple[str, ...] = ()  # what was odd, assumed or repaired, one line each
    mirrored: bool = False
    origin: Origin | None = None

    def __len__(self) -> int:
        return len(self.poses)

    @property
    def labels(self) -> Labels:
        if self.known_labels is None:
            raise FootworkError(f"{self.name}: has no labels yet; `footwork preprocess` makes them")
        return self.known_labels


@dataclass(frozen=True, eq=False)
class DataSet:
    """Labelled clips at FPS, each followed by its mirror image. The floor is at y = 0, and planted feet are still."""

    skeleton: Skeleton
    clips: list[Clip]

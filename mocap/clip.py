"""A recording, its labels, and a set of recordings on one skeleton."""

from dataclasses import dataclass, replace
from enum import IntEnum
from math import atan2, hypot, pi
from pathlib import Path
from typing import Any

import numpy as np

from .base.arrays import Bools, Floats, Ints
from .base.errors import FootworkError
from .pose import Pose
from .skeleton import Skeleton

FPS = 60  # of every data set and controller
GRAVITY = 9.81  # m/s²
WAYS = "forward", "forward left", "left", "back left", "back", "back right", "right", "forward right"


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
    take: str = ""  # its name in an FBX or glTF file

    def seconds(self, frames: Any) -> Any:
        """The source's time at a frame of the prepared clip, or at each of an array."""
        return self.start + frames * self.pace / FPS


@dataclass(frozen=True)
class Loop:
    """What an artist's loop has that capture has not. Its root faces +Z, and goes in a straight line."""

    velocity: tuple[float, float]  # x and z, m/s
    frames: int  # in a cycle

    @property
    def speed(self) -> float:
        return hypot(*self.velocity)

    def __str__(self) -> str:
        way = WAYS[round(atan2(*self.velocity) * 4 / pi) % 8]
        return (f"{self.speed:.2f} m/s {way}" if self.speed else "on the spot") + f", {self.frames / FPS:.2f} s"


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
    take: str = ""  # as read: the name of its animation in an FBX or glTF file
    loop: Loop | None = None
    style: str = ""
    jitter: float = 0  # radians of noise that cleaning could not take out of each joint

    def __len__(self) -> int:
        return len(self.poses)

    @property
    def sided(self) -> bool:
        """Whether its mirror image would be wrong."""
        return bool(self.loop or self.style)

    @property
    def labels(self) -> Labels:
        if self.known_labels is None:
            raise FootworkError(f"{self.name}: has no labels yet; `footwork preprocess` makes them")
        return self.known_labels

    def cut(self, frames: slice) -> "Clip":
        """Some frames of a labelled clip."""
        labels = Labels(self.labels.contacts[frames], self.labels.phase[frames], self.labels.gait[frames])
        return replace(self, poses=self.poses[frames], known_labels=labels)


@dataclass(frozen=True, eq=False)
class DataSet:
    """Labelled clips at FPS. The floor is at y = 0, and planted feet are still.

    Each clip is followed by its mirror image, unless it is a loop or has a style: a shield and a limp have a side.
    """

    skeleton: Skeleton
    clips: list[Clip]

    @property
    def originals(self) -> list[Clip]:
        """The clips without their mirror images."""
        return [clip for clip in self.clips if not clip.mirrored]

    @property
    def styles(self) -> tuple[str, ...]:
        """Of the clips that step. The first is the default: "" for the untagged ones, or else the first tag."""
        found = dict.fromkeys(clip.style for clip in self.clips if np.isin(clip.labels.gait, STEPPING).any())
        return tuple(sorted(found, key=bool)) or ("",)

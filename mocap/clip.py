"""A recording, its labels, and a set of recordings on one skeleton."""

from dataclasses import dataclass
from enum import IntEnum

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


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    skeleton: Skeleton
    poses: Pose  # (frames, joints)
    fps: float
    known_labels: Labels | None = None
    notes: tuple[str, ...] = ()  # what was odd, assumed or repaired, one line each
    mirrored: bool = False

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

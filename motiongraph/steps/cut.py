"""Cutting a reel into steps. Each runs from one mark to the next: the middle of a foot's stance, or a stand."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS, Clip, Gait
from mocap.gaits import GRAVITY
from mocap.legs import Legs
from mocap.pose import Pose
from mocap.series import spans
from mocap.track import centre, seen_from

from ..distance import MARGIN
from ..reel import Reel

SETTLING = round(0.4 * FPS)  # frames of a stand that belong to the stop before it, or to the start after it
SHORTEST, LONGEST = round(0.17 * FPS), 2 * FPS
STEP = np.dtype([("start", "i4"), ("stop", "i4"), ("gait", "i4")])  # frames of the reel, and a Gait


@dataclass(frozen=True, eq=False)
class Steps:
    """A step's frame has its origin under the planted foot, or between the feet, and +Z the way that the body faces."""

    reel: Reel
    rows: np.ndarray  # of STEP

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def seconds(self) -> Floats:
        return (self.rows["stop"] - self.rows["start"]) / FPS

    @cached_property
    def first(self) -> Floats:
        """(steps, 3): the x, z and heading of each step's frame, in its clip's world."""
        return self._pivots(self.rows["start"])

    @cached_property
    def last(self) -> Floats:
        """The same for the frame that each hands on to the next step."""
        return self._pivots(self.rows["stop"])

    @cached_property
    def turn(self) -> Floats:
        return self.last[:, 2] - self.first[:, 2]

    @cached_property
    def velocity(self) -> Floats:
        """(steps, 2): the mean as the body faces, as Froude numbers."""
        total = np.cumsum(self.reel.velocity, axis=0, dtype=float)
        frames = (self.rows["stop"] - self.rows["start"])[:, None]
        scale = np.sqrt(GRAVITY * self.reel.skeleton.leg_length)
        return (total[self.rows["stop"]] - total[self.rows["start"]]) / frames / scale

    def poses(self, frames: Ints, pivot: Floats) -> Pose:
        """(n, joints): frames of one clip, seen from a row of `first` or `last`."""
        clip = self.reel.clip[frames[0]]
        return seen_from(self.reel.data.clips[clip].poses[frames - self.reel.starts[clip]], pivot[:2], pivot[2])

    def _pivots(self, frames: Ints) -> Floats:
        reel, legs = self.reel, Legs(self.reel.skeleton)
        clips = reel.clip[frames]
        poses = [
            reel.data.clips[clip].poses[frame] for clip, frame in zip(clips, frames - reel.starts[clips], strict=True)
        ]
        ankles = np.reshape([pose.positions[legs.ankles] for pose in poses], (-1, 2, 3))
        feet = np.reshape([pose.rotations[legs.ankles] for pose in poses], (-1, 2, 4))
        middles, down = (ankles + rot.rotate(feet, legs.balls / 2))[..., ::2], reel.contacts[frames][..., None]
        return np.c_[(middles * down).sum(axis=1) / down.sum(axis=1), reel.track[frames, 2]].astype(float)


def _marks(clip: Clip) -> list[int]:
    """A runner's stance is too short for its middle to say much, so its mark is where the body passes the foot."""
    contacts, marks, roles = clip.labels.contacts, [], clip.skeleton.roles
    flying = np.r_[~contacts.any(axis=1), False]
    for foot, leg in enumerate(roles.legs):
        reach = rot.length((clip.poses.positions[:, leg.end] - centre(roles, clip.poses))[:, ::2])
        for start, stop in spans(contacts[:, foot] & ~contacts[:, 1 - foot]):
            if stop - start <= 3:
                continue
            if flying[start - 1] or flying[stop]:
                marks.append(start + int(reach[start:stop].argmin()))
            elif start > 0 and stop < len(clip):
                marks.append((start + stop) // 2)
    for start, stop in spans((clip.labels.gait == Gait.STAND) & contacts.all(axis=1)):
        settling = min(max(stop - start - 1 - SHORTEST - MARGIN, SETTLING // 2), SETTLING)
        first, last = start + (settling if start else MARGIN), stop - 1 - (settling if stop < len(clip) else MARGIN)
        if last - first >= SHORTEST:
            marks += np.linspace(first, last, round((last - first) / FPS + 0.5) + 1).astype(int).tolist()
        elif stop - start > SETTLING / 2:
            marks.append(min(max((first + last) // 2, start), stop - 1))
    return sorted(mark for mark in marks if MARGIN <= mark < len(clip) - MARGIN)


def _gait(clip: Clip, start: int, stop: int) -> Gait | None:
    """Only the step with the flight in it is a jump. None is no step at all: a hop, a shuffle or a crouch."""
    contacts, labels = clip.labels.contacts[start : stop + 1], clip.labels.gait[start : stop + 1]
    flying = ~contacts.any(axis=1)
    if not SHORTEST <= stop - start <= LONGEST or Gait.CROUCH in labels:
        return None
    if contacts.all():
        return Gait.STAND
    if (flying & (labels == Gait.JUMP)).sum() > 0.25 * FPS:
        return Gait.JUMP
    if (contacts[0] == contacts[-1]).all():
        return None
    return Gait.RUN if flying.any() or (labels == Gait.RUN).mean() > 0.5 else Gait.WALK


def cut(reel: Reel) -> Steps:
    """Every step, each followed by its mirror image. Four legs have none, as one foot never carries them."""
    if reel.contacts.shape[1] != 2:
        return Steps(reel, np.zeros(0, STEP))
    rows = []
    for clip, first, twin in zip(reel.data.clips[::2], reel.starts[:-1:2], reel.starts[1::2], strict=True):
        for start, stop in pairwise(_marks(clip)):
            if (gait := _gait(clip, start, stop)) is not None:
                rows += [(base + start, base + stop, gait) for base in (first, twin)]
    return Steps(reel, np.array(rows, STEP))

"""Loops, cut from a controller that holds one command."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from locomotion.command import Command
from locomotion.metrics.courses import Stretch
from locomotion.trajectory import SLOWEST
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.series import spans
from mocap.clip import FPS, GRAVITY
from mocap.root_motion import seen_from
from mocap.skeleton import Skeleton

from .takes import Recording, Take, Unable
from .warping import warped

SETTLING = 2.5  # seconds from a command until the motion is taken as steady
LEAST_SEARCH, SEARCHED_SWINGS = 3.5, 12  # strides are sought for so many seconds, or times sqrt(leg length / gravity)
IDLE_SECONDS = (3.0, 7.0)  # the shortest and the longest
IDLE_STARTS, IDLE_STEP = 1.5, 6  # an idle may begin within so many seconds, on every so many frames
LOOKAHEAD = 0.1  # seconds for which a difference in velocity counts, when two frames are compared
SHORTEST_STRIDE = 0.15  # seconds
MOST_ASKEW = np.radians(20)  # between the travel that was asked for and that which was made, as seen from the facing
MOST_IDLE_DRIFT = 0.1  # leg lengths
IRREGULAR = "takes no regular steps that way"


class OffCourse(Unable):
    """It faces another way, which a slower try would not mend."""


@dataclass(frozen=True, eq=False)
class Loop:
    """Its take starts at the origin facing +Z, and its last frame is its first, moved on."""

    take: Take
    gait: str
    speed: float  # m/s, as commanded
    start: Recording  # of a controller that was just reset
    commands: list[Command]  # which bring that to its first frame
    heading: float  # the controller's own, that stands for +Z there

    @cached_property
    def lead_in(self) -> Recording:
        return self.start.then(self.commands)

    @property
    def head(self) -> Take:
        return self.take[:2]

    @property
    def tail(self) -> Take:
        """The last two frames, moved back so that they end at the origin."""
        return self.take[-2:].placed(-self.take.root[-1, :2])


def idle_loop(start: Recording, gait: str) -> Loop:
    settled, (shortest, longest) = round(SETTLING * FPS), (round(seconds * FPS) for seconds in IDLE_SECONDS)
    starts = range(settled, settled + round(IDLE_STARTS * FPS), IDLE_STEP)
    commands = [Command(gait=gait)] * (starts[-1] + longest + 1)
    take = start.then(commands).take()
    features = _features(take)
    misfits = np.array([_misfit(features[first], features[first + shortest : first + longest]) for first in starts])
    number, length = np.unravel_index(misfits.argmin(), misfits.shape)
    first, last = starts[number], starts[number] + shortest + int(length)
    if np.ptp(take.root[first:last, :2], axis=0).max() > MOST_IDLE_DRIFT * start.skeleton.leg_length:
        raise Unable("does not stand still")
    heading = float(take.root[first:last, 2].mean())
    closed = _closed(start.skeleton, take, first, last, np.zeros(2), heading)
    return Loop(closed, gait, 0.0, start, commands[: first + 1], heading)


def stride_loop(start: Recording, gait: str, speed: float, degrees: float) -> Loop:
    """One stride from the right foot's fall, travelling exactly `degrees` to the left of the facing."""
    search = max(LEAST_SEARCH, SEARCHED_SWINGS * np.sqrt(start.skeleton.leg_length / GRAVITY))
    commands = [Command(Stretch(0, speed, degrees).velocity, 0.0, gait)] * round((SETTLING + search) * FPS)
    take = start.then(commands).take()
    first, last = _best_stride(take)
    travel = take.root[last, :2] - take.root[first, :2]
    heading = float(rot.wrap(np.arctan2(*travel) - np.radians(degrees)))
    if np.abs(rot.wrap(take.root[first:last, 2] - heading)).mean() > MOST_ASKEW:
        raise OffCourse("does not go that way with its facing held")
    return Loop(
        _closed(start.skeleton, take, first, last, travel, heading), gait, speed, start, commands[: first + 1], heading
    )


def _features(take: Take) -> Floats:
    """(frames, points, 3): the joints as seen from the root, and their velocities, both in metres."""
    points = seen_from(take.poses, take.root[:, :2], take.root[:, 2]).positions
    return np.concatenate([points, np.gradient(points, axis=0) * LOOKAHEAD * FPS], axis=1)


def _misfit(a: Floats, b: Floats) -> Floats:
    return np.sqrt(((a - b) ** 2).sum(axis=-1).mean(axis=-1))


def _best_stride(take: Take) -> tuple[int, int]:
    """The first and last frames of the one that comes nearest to closing by itself."""
    features, falls = _features(take), take.footfalls
    falls = falls[(falls > SETTLING * FPS) & (falls < len(take) - SHORTEST_STRIDE * FPS)].tolist()
    strides = [
        (first, last + nudge)  # a stride is no whole number of frames
        for first, last in pairwise(falls)
        if _is_stride(take[first:last])
        for nudge in (0, -1, 1)
    ]
    if not strides:
        raise Unable(IRREGULAR)
    return min(strides, key=lambda stride: _misfit(features[stride[0]], features[stride[1]]))


def _is_stride(take: Take) -> bool:
    """Whether it travels, and each foot swings and is planted once."""
    if take.seconds < SHORTEST_STRIDE or np.linalg.norm(take.velocity) < SLOWEST:
        return False
    return all(len(spans(down & ~np.roll(down, 1))) == 1 for down in take.contacts.T)


def _closed(skeleton: Skeleton, take: Take, first: int, last: int, travel: Floats, heading: float) -> Take:
    """Those frames as a loop, on a root that makes `travel` at a constant velocity and faces `heading`."""
    shares = (np.arange(len(take)) - first) / (last - first)
    line = shares[:, None] * travel
    origin = (take.root[first:last, :2] - line[first:last]).mean(axis=0)
    take = Take(take.poses, np.c_[origin + line, np.full(len(take), heading)], take.contacts).seen_from(origin, heading)
    cut = take[first : last + 1]
    return warped(skeleton, cut, cut[:2], take[first - 1 : first + 1].placed(cut.root[-1, :2]))

"""Reference motion: the planners that make it from commands, and recordings of it to train on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Protocol

import numpy as np

from locomotion.command import Command
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import Clip
from mocap.root_motion import root_motion
from physanim.humanoid.body import Body
from physanim.humanoid.state import StateEncoder, lifted_foot


class Planner(Protocol):
    """Motion on flat ground, with no physics, that answers commands."""

    lag: float

    def reset(self, heading: Floats) -> None: ...

    def step(self, command: Command) -> tuple[Floats, Floats]:
        """The next frame's coordinates, and headings (count,)."""


@dataclass(frozen=True, eq=False)
class ReferenceMotion:
    """Takes, end to end."""

    states: Floats  # (frames, WIDTH)
    mirror: Bools  # (frames,): the right foot is, or last was, the lifted one
    remaining: Ints  # (frames,): how many more follow in the same take


def joined(takes: Sequence[ReferenceMotion]) -> ReferenceMotion:
    columns = ([getattr(take, field.name) for take in takes] for field in fields(ReferenceMotion))
    return ReferenceMotion(*map(np.concatenate, columns))


class ReferenceRecorder:
    """Makes takes for one body. `mirror_lift` is as in `TrackingParameters`."""

    def __init__(self, body: Body, mirror_lift: float) -> None:
        self._encoder = StateEncoder(body)
        self._mirror_lift = mirror_lift

    def take(self, coordinates: Floats, heading: Floats) -> ReferenceMotion:
        """The first frame gives only the velocities of the second."""
        states = self._encoder.encode_reference(coordinates[:-1], coordinates[1:], heading[:-1], heading[1:])
        lifted = lifted_foot(states, self._mirror_lift)
        latest = np.maximum.accumulate(np.where(lifted != 0, np.arange(len(lifted)), 0))
        return ReferenceMotion(states, lifted[latest] > 0, np.arange(len(states))[::-1])

    def from_planner(self, frames: Iterable[tuple[Floats, Floats]]) -> list[ReferenceMotion]:
        """A take for each character, from what a planner's steps gave."""
        coordinates, headings = (np.stack(part, axis=1) for part in zip(*frames, strict=True))
        return [self.take(*take) for take in zip(coordinates, headings, strict=True)]

    def from_clip(self, clip: Clip) -> ReferenceMotion:
        """A clip of the body's own skeleton, as it is."""
        heading = root_motion(clip.skeleton.roles, clip.poses)[1]
        return self.take(self._encoder.body.coordinates(clip.poses), heading)

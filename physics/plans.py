"""What simulated bodies are to do: planners, and recordings of them to train on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from character.command import Command
from mocap.arrays import Bools, Floats, Ints
from mocap.clip import Clip
from mocap.track import root_track

from .moments import Moments, lifted_foot


class Planner(Protocol):
    """Motion on flat ground, with no physics, that answers commands."""

    lag: float

    def reset(self, heading: Floats) -> None: ...

    def step(self, command: Command) -> tuple[Floats, Floats]:
        """The next frame's coordinates, and headings (count,)."""


@dataclass(frozen=True, eq=False)
class Plans:
    """Takes, end to end."""

    moments: Floats  # (frames, WIDTH)
    flipped: Bools  # (frames,): the right foot is, or last was, the lifted one
    room: Ints  # (frames,): how many more follow in the same take


def plan_of(describer: Moments, coordinates: Floats, heading: Floats) -> Plans:
    """One take, from (frames, ...)."""
    moments = describer.of_plan(coordinates[:-1], coordinates[1:], heading[:-1], heading[1:])
    lifted = lifted_foot(moments)
    latest = np.maximum.accumulate(np.where(lifted != 0, np.arange(len(lifted)), 0))
    return Plans(moments, lifted[latest] > 0, np.arange(len(moments))[::-1])


def joined(takes: Sequence[Plans]) -> Plans:
    return Plans(*(np.concatenate([getattr(take, name) for take in takes]) for name in ("moments", "flipped", "room")))


def recorded(describer: Moments, frames: Iterable[tuple[Floats, Floats]]) -> list[Plans]:
    """A take for each character, from what a planner's steps gave."""
    coordinates, headings = (np.stack(part, axis=1) for part in zip(*frames, strict=True))
    return [plan_of(describer, *take) for take in zip(coordinates, headings, strict=True)]


def captured(describer: Moments, clip: Clip) -> Plans:
    """A clip of the body's own skeleton, as it is."""
    return plan_of(describer, describer.body.coordinates(clip.poses), root_track(clip.skeleton.roles, clip.poses)[1])

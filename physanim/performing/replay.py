"""The last steps of a tracking task's bodies, for a world model to learn from."""

from typing import NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from physanim.humanoid.body import ANGLES
from physanim.humanoid.state import WIDTH
from physanim.tracking.task import TrackingTask

# A row is a body's state, the offsets of its last action, and its drift in the frame of its heading.
OFFSETS, DRIFT = slice(WIDTH, WIDTH + ANGLES), slice(WIDTH + ANGLES, WIDTH + ANGLES + 2)
ROW = DRIFT.stop
KEPT = 1500  # steps


class Windows(NamedTuple):
    """Each is (steps + 1, count, ...)."""

    rows: Floats
    frames: Ints  # of the reference
    noise: Floats  # that was added to the action that followed
    unbroken: Bools  # whether it is still the episode that the window began in


class Replay:
    def __init__(self, task: TrackingTask) -> None:
        self.steps = 0
        self._task = task
        self._rows = np.zeros((KEPT, task.count, ROW), np.float32)
        self._frames = np.zeros((KEPT, task.count), int)
        self._noise = np.zeros((KEPT, task.count, ANGLES), np.float32)
        self._episodes = np.zeros((KEPT, task.count), int)

    def before_step(self) -> None:
        tracker, slot = self._task.tracker, self.steps % KEPT
        self._rows[slot] = np.c_[tracker.states, tracker.offsets, rot.turn(tracker.drift, -tracker.heading)]
        self._frames[slot] = self._task.frames

    def after_step(self, noise: Floats, ended: Bools) -> None:
        slot = self.steps % KEPT
        self._noise[slot] = noise
        self.steps += 1
        self._episodes[self.steps % KEPT] = self._episodes[slot] + ended

    def windows(self, count: int, steps: int, newest: int = KEPT - 1) -> Windows:
        """Drawn from so many of the `newest` steps."""
        rng = self._task.rng
        starts = rng.integers(max(self.steps - newest, 0), self.steps - steps, count)
        where = (starts + np.arange(steps + 1)[:, None]) % KEPT, rng.integers(self._task.count, size=count)
        episodes = self._episodes[where]
        return Windows(self._rows[where], self._frames[where], self._noise[where], episodes == episodes[0])

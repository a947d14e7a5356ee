"""The last steps of a tracking task's bodies, for a world model to learn from."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from physanim.humanoid.body import ANGLES, MIRROR, MIRROR_SIGNS
from physanim.humanoid.state import POINT_TWINS, SIGNS, TWINS, WIDTH, mirrored
from physanim.tracking.task import TrackingTask

# A row is a body's state, and the offsets of its last action.
ROW, OFFSETS = WIDTH + ANGLES, slice(WIDTH, WIDTH + ANGLES)
ROW_TWINS, ROW_SIGNS = np.r_[TWINS, WIDTH + MIRROR], np.r_[SIGNS, MIRROR_SIGNS]
_POINTS = len(POINT_TWINS)
# A step is the row before it and after; the state that was wanted; the noise on its action; and its surroundings.
# Those are how far the ground rose under each point, how far it was above that under the body, and the push.
_SIZES = (ROW, ROW, WIDTH, ANGLES, _POINTS, _POINTS, 2)
BEFORE, AFTER, WANTED, NOISE, RISES, _RELIEF, _PUSH = (slice(*ends) for ends in pairwise(accumulate(_SIZES, initial=0)))
SURROUNDINGS = slice(RISES.start, _PUSH.stop)
KEPT, OBSERVED = 1000, 120  # steps, and the newest of them whose observations are kept too


class Windows(NamedTuple):
    """Each is (steps, count, ...). A step is a mirror image where `mirror` is set, as the policy saw it."""

    steps: Floats
    mirror: Bools
    unbroken: Bools  # whether the episode that the window began in outlasted the step
    observations: Floats | None


class Replay:
    def __init__(self, task: TrackingTask, observations: int) -> None:
        self.steps = 0
        self._task = task
        self._steps = np.zeros((KEPT, task.count, sum(_SIZES)), np.float32)
        self._mirror = np.zeros((KEPT, task.count), bool)
        self._ended = np.zeros((KEPT, task.count), bool)
        self._observations = np.zeros((OBSERVED, task.count, observations), np.float32)

    def _rows(self, mirror: Bools) -> Floats:
        rows = np.c_[self._task.tracker.states, self._task.tracker.offsets]
        return np.where(mirror[:, None], rows[:, ROW_TWINS] * ROW_SIGNS, rows)

    def _ground(self, mirror: Bools) -> Floats:
        heights = self._task.tracker.ground_heights
        return np.where(mirror[:, None], heights[:, POINT_TWINS], heights)

    def before_step(self) -> None:
        slot = self.steps % KEPT
        self._mirror[slot] = mirror = self._task.reference.mirror[self._task.frames]
        self._steps[slot, :, BEFORE] = self._rows(mirror)
        self._steps[slot, :, _RELIEF] = self._ground(mirror)

    def after_step(self, observations: Floats, noise: Floats, ended: Bools) -> None:
        task, slot = self._task, self.steps % KEPT
        step, mirror = self._steps[slot], self._mirror[slot]
        step[:, AFTER] = self._rows(mirror)
        step[:, WANTED] = mirrored(task.tracker.states - task.errors, mirror)
        step[:, NOISE] = noise
        step[:, RISES] = self._ground(mirror) - step[:, _RELIEF]
        step[:, _RELIEF] -= step[:, _RELIEF][:, -1:]
        step[:, _PUSH] = rot.turn(task.forces[:, ::2], -task.tracker.heading) / task.tracker.body.mass
        step[mirror, _PUSH.start] *= -1
        self._ended[slot] = ended
        self._observations[self.steps % OBSERVED] = observations
        self.steps += 1

    def windows(self, count: int, steps: int, observed: bool = False) -> Windows:
        rng = self._task.rng
        oldest = max(self.steps - (OBSERVED if observed else KEPT), 0)
        times = rng.integers(oldest, self.steps - steps + 1, count) + np.arange(steps)[:, None]
        bodies = rng.integers(self._task.count, size=count)
        where = times % KEPT, bodies
        observations = self._observations[times % OBSERVED, bodies] if observed else None
        return Windows(self._steps[where], self._mirror[where], self._ended[where].cumsum(axis=0) == 0, observations)

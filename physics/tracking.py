"""The task of following plans, after DeepMimic (Peng et al. 2018). Imitation and steering differ only in the plans."""

from dataclasses import dataclass

import numpy as np

from character.world import World
from mocap.arrays import Bools, Floats, Ints
from mocap.clip import FPS

from .body import Body
from .moments import POINTS, POSE, RATES, SPIN, TILT, VELOCITY
from .plans import Plans
from .task import Outcome
from .tracker import ACTIONS, AHEAD, DECIDING, REACH, Tracker

EPISODE = 8 * FPS  # frames
PUSH_FRAMES, PUSH_EVERY = round(0.2 * FPS), 2.5  # and seconds between them, on average
RETRY_SHARE, RETRIES, RUN_UP = 0.4, 2000, FPS  # of starts that are just before one of the last falls, by up to a run-up
ROAMING = 20.0  # metres from the origin within which episodes start


@dataclass(frozen=True, eq=False)
class Conditions:
    world: World
    uneven_share: float = 0.0  # of episodes; the others are on the flat
    push: float = 0.0  # the strongest, in newtons
    random_starts: bool = True  # DeepMimic's reference state initialisation
    early_termination: bool = True


class Tracking:
    """See `Task`."""

    actions, discount = ACTIONS, 0.97

    def __init__(self, body: Body, plans: Plans, conditions: Conditions, count: int, threads: int = 1) -> None:
        self.count, self.rng = count, np.random.default_rng()
        self._plans, self._conditions, self._length = plans, conditions, body.length
        self._tracker = Tracker(body, conditions.world, count, threads)
        self._frames, self._ends, self._pushed_until = np.zeros((3, count), int)
        self._forces, self._falls = np.zeros((count, 3)), np.zeros(0, int)
        self._starts = np.flatnonzero(plans.room > AHEAD[-1] + FPS // 2)
        if not conditions.random_starts:
            self._starts = self._starts[plans.room[self._starts - 1] == 0]

    def restart(self, who: Ints) -> Floats:
        rng, plans, count = self.rng, self._plans, len(who)
        frames = rng.choice(self._starts, count)
        if len(self._falls) > RETRIES // 10 and self._conditions.random_starts:
            retried = rng.choice(self._falls, count) - rng.integers(RUN_UP // 2, 2 * RUN_UP, size=count)
            frames = np.where(
                rng.random(count) < RETRY_SHARE, self._starts[np.searchsorted(self._starts[:-1], retried)], frames
            )
        self._frames[who], self._pushed_until[who] = frames, 0
        self._ends[who] = frames + np.minimum(plans.room[frames] - AHEAD[-1] - DECIDING, EPISODE)
        self._tracker.relief[who] = (rng.random(count) < self._conditions.uneven_share) * rng.uniform(0.3, 0.85, count)
        places, headings = rng.uniform(-ROAMING, ROAMING, (count, 2)), rng.uniform(-np.pi, np.pi, count)
        self._tracker.start(who, plans.moments[frames], places, headings)
        return self._observe()

    def _observe(self) -> Floats:
        return self._tracker.observe(
            self._plans.moments[self._frames[:, None] + AHEAD], self._plans.flipped[self._frames]
        )

    def _shove(self) -> None:
        who = np.flatnonzero(self.rng.random(self.count) < DECIDING / FPS / PUSH_EVERY)
        angles, sizes = self.rng.uniform(0, 2 * np.pi, len(who)), self._conditions.push * self.rng.random(len(who))
        self._forces[who] = np.c_[np.sin(angles), 0 * angles, np.cos(angles)] * sizes[:, None]
        self._pushed_until[who] = self._frames[who] + PUSH_FRAMES
        self._tracker.push(self._forces * (self._frames < self._pushed_until)[:, None])

    def step(self, actions: Floats) -> Outcome:
        tracker, before = self._tracker, self._tracker.offsets.copy()
        if self._conditions.push:
            self._shove()
        tracker.act(actions)
        tracker.advance(self._plans.moments[self._frames[:, None] + np.arange(1, DECIDING + 1)])
        self._frames += DECIDING
        wanted = self._plans.moments[self._frames]
        failed: Bools = tracker.fallen(wanted) & self._conditions.early_termination
        self._falls = np.r_[self._falls, self._frames[failed]][-RETRIES:]
        terms = rewards(tracker.moments - wanted, (tracker.offsets - before) / REACH, self._length)
        return Outcome(self._observe(), terms, failed, (self._frames >= self._ends) & ~failed)


def rewards(misses: Floats, change: Floats, leg_length: float) -> dict[str, Floats]:
    """Each term is its weight when nothing is amiss, and falls away as a bell curve."""

    def near(values: Floats, width: float) -> Floats:
        return np.exp(-np.einsum("nk,nk->n", values, values) / width**2)

    speed = np.sqrt(leg_length / 0.85)
    return {
        "pose": 0.15 * near(misses[:, POSE], 0.7),
        "velocity": 0.05 * near(np.c_[misses[:, RATES], 2 * misses[:, SPIN]], 9.0),
        "end effectors": 0.25 * near(misses[:, POINTS], 0.3 * leg_length),
        "centre of mass": 0.15 * (near(misses[:, VELOCITY], 0.25 * speed) + near(misses[:, VELOCITY], 0.8 * speed)),
        "pelvis": 0.15 * near(misses[:, TILT], 0.3),
        "calm": 0.1 * near(change, 2.5),
    }

"""The tracking task, after DeepMimic (Peng et al. 2018). Imitation and steering differ only in the reference motion."""

from dataclasses import dataclass

import numpy as np

from locomotion.world.ground import World
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS
from physanim.humanoid.body import Body
from physanim.humanoid.state import POINTS, POSE, RATES, SPIN, TILT, VELOCITY
from physanim.rl.task import StepResult

from .parameters import TrackingParameters
from .reference import ReferenceMotion
from .tracker import Tracker

EPISODE, SHORTEST_EPISODE = 8 * FPS, FPS // 2  # frames
PUSH_FRAMES = round(0.2 * FPS)
PUSH_EVERY = 2.5  # seconds, on average
RETRY_SHARE = 0.4  # of episodes, that start just before a recent fall
RETRY_LEAD = (FPS // 2, 2 * FPS)  # frames before it
FALLS_KEPT, FALLS_NEEDED = 2000, 200  # to draw those from
START_RANGE = 20.0  # metres from the origin
TERRAIN_SCALES = (0.3, 0.85)


@dataclass(frozen=True)
class Term:
    """It is its `weight` with no error, and falls as exp(-(error / width)^2)."""

    weight: float
    width: float


@dataclass(frozen=True)
class Rewards:
    pose: Term = Term(0.15, 0.7)  # radians
    velocity: Term = Term(0.05, 9.0)  # radians a second
    spin_emphasis: float = 2  # of the pelvis's, against a hinge's rate, in that
    end_effectors: Term = Term(0.25, 0.3)  # leg lengths
    centre_of_mass: Term = Term(0.15, 0.25)  # m/s
    centre_of_mass_coarse: Term = Term(0.15, 0.8)
    pelvis: Term = Term(0.15, 0.3)  # radians
    smoothness: Term = Term(0.1, 2.5)  # of the change of action


REWARDS = Rewards()


@dataclass(frozen=True, eq=False)
class Conditions:
    world: World
    uneven_share: float = 0.0  # of episodes; the others are on the flat
    push: float = 0.0  # the strongest, in newtons
    random_starts: bool = True  # DeepMimic's reference state initialisation
    early_termination: bool = True


class TrackingTask:
    """See `Task`."""

    discount = 0.97

    def __init__(
        self,
        body: Body,
        parameters: TrackingParameters,
        frame_skip: int,
        reference: ReferenceMotion,
        conditions: Conditions,
        count: int,
        threads: int = 1,
    ) -> None:
        self.count = count
        self.actions = parameters.actions
        self.step_seconds = frame_skip / FPS
        self.rng = np.random.default_rng()
        self._frame_skip = frame_skip
        self._reference = reference
        self._conditions = conditions
        self._tracker = Tracker(body, parameters, frame_skip, conditions.world, count, threads)
        self._frames = np.zeros(count, int)  # in the reference, as are the next three
        self._ends = np.zeros(count, int)
        self._pushed_until = np.zeros(count, int)
        self._falls = np.zeros(0, int)
        self._forces = np.zeros((count, 3))
        self._starts = np.flatnonzero(reference.remaining > self._tracker.horizon + SHORTEST_EPISODE)
        if not conditions.random_starts:
            self._starts = self._starts[reference.remaining[self._starts - 1] == 0]

    def reset(self, who: Ints) -> Floats:
        rng = self.rng
        tracker = self._tracker
        count = len(who)
        frames = rng.choice(self._starts, count)
        if len(self._falls) > FALLS_NEEDED and self._conditions.random_starts:
            before_falls = rng.choice(self._falls, count) - rng.integers(*RETRY_LEAD, size=count)
            retries = self._starts[np.searchsorted(self._starts[:-1], before_falls)]
            frames = np.where(rng.random(count) < RETRY_SHARE, retries, frames)
        self._frames[who] = frames
        self._pushed_until[who] = 0
        usable = self._reference.remaining[frames] - tracker.horizon - self._frame_skip
        self._ends[who] = frames + np.minimum(usable, EPISODE)
        uneven = rng.random(count) < self._conditions.uneven_share
        tracker.terrain_scale[who] = uneven * rng.uniform(*TERRAIN_SCALES, count)
        places = rng.uniform(-START_RANGE, START_RANGE, (count, 2))
        tracker.start(who, self._reference.states[frames], places, rng.uniform(-np.pi, np.pi, count))
        return self._observe()

    def _observe(self) -> Floats:
        states = self._reference.states[self._frames[:, None] + self._tracker.observed_frames]
        return self._tracker.observe(states, self._reference.mirror[self._frames])

    def _push(self) -> None:
        who = np.flatnonzero(self.rng.random(self.count) < self.step_seconds / PUSH_EVERY)
        angles = self.rng.uniform(0, 2 * np.pi, len(who))
        sizes = self._conditions.push * self.rng.random(len(who))
        self._forces[who] = np.c_[np.sin(angles), 0 * angles, np.cos(angles)] * sizes[:, None]
        self._pushed_until[who] = self._frames[who] + PUSH_FRAMES
        self._tracker.push(self._forces * (self._frames < self._pushed_until)[:, None])

    def step(self, actions: Floats) -> StepResult:
        tracker = self._tracker
        before = tracker.offsets.copy()
        if self._conditions.push:
            self._push()
        tracker.act(actions)
        tracker.advance(self._reference.states[self._frames[:, None] + np.arange(1, self._frame_skip + 1)])
        self._frames += self._frame_skip
        wanted = self._reference.states[self._frames]
        failed: Bools = tracker.fallen(wanted) & self._conditions.early_termination
        self._falls = np.r_[self._falls, self._frames[failed]][-FALLS_KEPT:]
        change = (tracker.offsets - before) / tracker.parameters.action_scale
        terms = _rewards(tracker.body, tracker.states - wanted, change)
        return StepResult(self._observe(), terms, failed, (self._frames >= self._ends) & ~failed)


def _rewards(body: Body, errors: Floats, action_change: Floats) -> dict[str, Floats]:
    """By their columns in the learning curve."""

    def reward(term: Term, values: Floats, unit: float = 1) -> Floats:
        return term.weight * np.exp(-np.einsum("nk,nk->n", values, values) / (term.width * unit) ** 2)

    velocity_terms = REWARDS.centre_of_mass, REWARDS.centre_of_mass_coarse
    fine, coarse = (reward(term, errors[:, VELOCITY], np.sqrt(body.size)) for term in velocity_terms)
    return {
        "pose": reward(REWARDS.pose, errors[:, POSE]),
        "velocity": reward(REWARDS.velocity, np.c_[errors[:, RATES], REWARDS.spin_emphasis * errors[:, SPIN]]),
        "end effectors": reward(REWARDS.end_effectors, errors[:, POINTS], body.length),
        "centre of mass": fine + coarse,
        "pelvis": reward(REWARDS.pelvis, errors[:, TILT]),
        "calm": reward(REWARDS.smoothness, action_change),
    }

"""The tracking task, after DeepMimic (Peng et al. 2018). Imitation and steering differ only in the reference motion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from locomotion.world.ground import World
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS
from physanim.engine.engine import PROCESSOR, Engine
from physanim.humanoid.body import Body
from physanim.humanoid.state import POINTS, POSE, RATES, SPIN, TILT, VELOCITY, foot_heights
from physanim.rl.task import StepResult

from .parameters import TrackingParameters
from .planners.getting_up import GetUpTakes
from .planners.recovery import RecoveryTakes
from .planners.reference import ReferenceMotion, joined
from .tracker import Tracker

EPISODE, SHORTEST_EPISODE = 8 * FPS, FPS // 2  # frames
PUSH_FRAMES = round(0.2 * FPS)
PUSH_EVERY = 2.5  # seconds, on average
RETRY_SHARE = 0.4  # of episodes, that start just before a recent fall
RETRY_LEAD = (FPS // 2, 2 * FPS)  # frames before it
FALLEN_SHARE = 0.6  # of the episodes of getting up, that start from a fall
FALLS_KEPT, FALLS_NEEDED = 2000, 200  # to draw those from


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
    stamping: float = 0.6  # the most that is lost for a sole that sinks into the ground
    sinking: tuple[float, float] = (0.006, 0.025)  # metres at which that loss begins, and is whole


REWARDS = Rewards()


@dataclass(frozen=True, eq=False)
class Zone:
    """A part of the world, and the reference motion that is tracked there."""

    reference: ReferenceMotion
    push: float  # the strongest, in newtons
    centre: tuple[float, float] = (0, 0)
    reach: tuple[float, float] = (0, 0)  # metres each way in x and z, within which episodes start
    spread: float = np.pi  # radians either way from +Z, within which they then head


@dataclass(frozen=True, eq=False)
class Falls:
    """The `states` of fallen bodies, from which episodes of getting up start."""

    states: Floats
    takes: GetUpTakes


@dataclass(frozen=True, eq=False)
class Conditions:
    world: World
    zones: Sequence[Zone]
    recovery: RecoveryTakes | None = None  # which a standing body changes to when it is shoved
    falls: Falls | None = None
    random_starts: bool = True  # DeepMimic's reference state initialisation
    early_termination: bool = True
    emphasis: Ints | None = None  # for each frame of the zones, how many times as often an episode starts there


class TrackingTask:
    """See `Task`."""

    discount = 0.97

    def __init__(
        self,
        body: Body,
        parameters: TrackingParameters,
        frame_skip: int,
        conditions: Conditions,
        count: int,
        engine: Engine = PROCESSOR,
    ) -> None:
        self.count = count
        self.actions = parameters.actions
        self.step_seconds = frame_skip / FPS
        self.rng = np.random.default_rng()
        self.frame_skip = frame_skip
        self._conditions = conditions
        self.tracker = Tracker(body, parameters, frame_skip, conditions.world, count, engine)
        zones = conditions.zones
        reference = joined([zone.reference for zone in zones])
        starts = np.flatnonzero(reference.remaining > self.tracker.horizon + SHORTEST_EPISODE)
        if not conditions.random_starts:
            starts = starts[reference.remaining[starts - 1] == 0]
        if conditions.emphasis is not None:
            starts = np.repeat(starts, conditions.emphasis[starts])
        self._starts = engine.array(starts)
        self._planned = len(reference.states)  # frames, after which come the recovery steps
        self._zones = engine.array(
            np.array([[*zone.centre, *zone.reach, zone.push, zone.spread] for zone in zones], float)
        )
        self._last_frames = engine.array(np.cumsum([len(zone.reference.states) for zone in zones]) - 1)  # of each zone
        if conditions.recovery:
            self._ready = engine.array(conditions.recovery.ready_frames(reference))
            self._first_steps = engine.array(self._planned + conditions.recovery.first_frames)
            reference = joined([reference, conditions.recovery.reference])
        if conditions.falls:
            self._fallen = engine.array(conditions.falls.states)
        self.reference = ReferenceMotion(**{name: engine.array(rows) for name, rows in vars(reference).items()})
        self.frames = engine.zeros(count, dtype=int)  # in the reference, as are the next two
        self._ends = engine.zeros(count, dtype=int)
        self._falls = engine.zeros(0, dtype=int)
        self._pushes = engine.zeros(count)  # the strongest for each
        self._push_frames = engine.zeros(count, dtype=int)  # that are left
        self._forces = engine.zeros(count, 3)
        # Of the last step: the pushes in it, and the errors after it.
        self.forces = engine.zeros(count, 3)
        self.errors = np.zeros_like(self.tracker.states)

    def _drawn(self, rows: np.ndarray, count: int) -> np.ndarray:
        return rows[self.rng.integers(len(rows), size=count)]

    def reset(self, who: Ints) -> Floats:
        rng = self.rng
        tracker = self.tracker
        count = len(who)
        frames = self._drawn(self._starts, count)
        if len(self._falls) > FALLS_NEEDED and self._conditions.random_starts:
            before_falls = self._drawn(self._falls, count) - rng.integers(*RETRY_LEAD, size=count)
            retries = self._starts[np.searchsorted(self._starts[:-1], before_falls)]
            frames = np.where(rng.random(count) < RETRY_SHARE, retries, frames)
        zones = self._zones[np.searchsorted(self._last_frames, frames)]
        self._pushes[who] = zones[:, 4]
        self._push_frames[who] = 0
        places = zones[:, :2] + zones[:, 2:4] * rng.uniform(-1, 1, (count, 2))
        headings = zones[:, 5] * rng.uniform(-1, 1, count)
        states = self.reference.states[frames]
        falls = self._conditions.falls
        fallen = np.flatnonzero(rng.random(count) < FALLEN_SHARE) if falls else np.arange(0)
        if len(fallen):
            states[fallen] = self._drawn(self._fallen, len(fallen))
        tracker.start(who, states, places, headings)
        if falls and len(fallen):
            frames[fallen], heading = falls.takes.entry(tracker.simulation.coordinates[who[fallen]])
            tracker.switch(who[fallen], self.reference.states[frames[fallen]], heading)
        self._go_to(who, frames)
        return self._observe()

    def _go_to(self, who: Ints, frames: Ints) -> None:
        self.frames[who] = frames
        usable = self.reference.remaining[frames] - self.tracker.horizon - self.frame_skip
        self._ends[who] = frames + np.minimum(usable, EPISODE)

    def _observe(self) -> Floats:
        states = self.reference.states[self.frames[:, None] + self.tracker.observed_frames]
        return self.tracker.observe(states, self.reference.mirror[self.frames])

    def _push(self) -> None:
        who = np.flatnonzero(self.rng.random(self.count) < self.step_seconds / PUSH_EVERY)
        angles = self.rng.uniform(0, 2 * np.pi, len(who))
        sizes = self._pushes[who] * self.rng.random(len(who))
        self._forces[who] = sizes[:, None] * np.c_[np.sin(angles), 0 * angles, np.cos(angles)]
        self._push_frames[who] = PUSH_FRAMES
        self.forces = self._forces * (self._push_frames > 0)[:, None]
        self.tracker.push(self.forces)
        self._push_frames -= self.frame_skip

    def step(self, actions: Floats) -> StepResult:
        tracker = self.tracker
        before = tracker.offsets.copy()
        self._push()
        tracker.act(actions)
        tracker.advance(self.reference.states[self.frames[:, None] + np.arange(1, self.frame_skip + 1)])
        self.frames += self.frame_skip
        errors = self.errors = tracker.errors(self.reference.states[self.frames])
        failed: Bools = tracker.fallen(errors) & self._conditions.early_termination
        planned = self.frames < self._planned
        self._falls = np.concatenate([self._falls, self.frames[failed & planned]])[-FALLS_KEPT:]
        change = (tracker.offsets - before) / tracker.parameters.action_scale
        terms = _rewards(tracker.body, errors, change, -foot_heights(tracker.states).min(axis=1))
        if recovery := self._conditions.recovery:
            who = np.flatnonzero(self._ready[self.frames] & recovery.shoved(errors))
            self._go_to(who, self._first_steps[recovery.way(errors[who])])
        return StepResult(self._observe(), terms, failed, (self.frames >= self._ends) & ~failed)


def _rewards(body: Body, errors: Floats, action_change: Floats, depth: Floats) -> dict[str, Floats]:
    """By their columns in the learning curve."""

    def reward(term: Term, values: Floats, unit: float = 1) -> Floats:
        return term.weight * np.exp(-np.einsum("nk,nk->n", values, values) / (term.width * unit) ** 2)

    velocity_terms = REWARDS.centre_of_mass, REWARDS.centre_of_mass_coarse
    fine, coarse = (reward(term, errors[:, VELOCITY], np.sqrt(body.size)) for term in velocity_terms)
    rates = np.concatenate([errors[:, RATES], REWARDS.spin_emphasis * errors[:, SPIN]], axis=1)
    shallow, deep = REWARDS.sinking
    return {
        "pose": reward(REWARDS.pose, errors[:, POSE]),
        "velocity": reward(REWARDS.velocity, rates),
        "end effectors": reward(REWARDS.end_effectors, errors[:, POINTS], body.length),
        "centre of mass": fine + coarse,
        "pelvis": reward(REWARDS.pelvis, errors[:, TILT]),
        "calm": reward(REWARDS.smoothness, action_change),
        "stamping": -REWARDS.stamping * np.clip((depth - shallow) / (deep - shallow), 0, 1),
    }

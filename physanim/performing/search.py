"""Performing a whole clip, with a search wherever the policy alone stumbles or falls (after SAMCON, Liu et al. 2010).

Many bodies go on from shortly before that, each with its actions nudged, and the better take the place of the
worse. The result is one body's unbroken history, so it obeys the physics as the policy's own does.
"""

from typing import NamedTuple

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.snapshots import state_of
from mocap.clip import FPS
from physanim.humanoid.state import ERROR_COSTS, VELOCITY
from physanim.trained_policy import TrainedPolicy

from .clips import FittedClip
from .performers import Performers

BODIES, SURVIVORS = 96, 32
HOLD = 4  # steps that a nudge lasts, and between selections
# Seconds before the trouble to start from, and the nudges' deviation. A stumble gets only the first.
TRIES = (1.2, 0.4), (2.0, 0.6), (1.0, 1.0), (3.0, 0.5), (1.5, 0.8), (0.6, 1.4)
BEYOND = 0.8  # seconds past the trouble, for which the search goes on
STUMBLE = 3.5  # a step's cost, about three times the usual in a run
MEMORY = 0.2  # of a body's cost, that is kept from one selection to the next
NUDGE_COST, TOPPLING_COST = 0.3, 1  # of the nudges' mean square, and of the squared error in velocity
START_DEVIATION = 0.6  # m/s for a nudge of one: a search from the first frame also tries other velocities there
# The most that is searched, in seconds; and how much of that may go on stumbles.
BUDGET, STUMBLE_BUDGET = 55, 25
BUDGET_SECONDS = 60  # of a clip, beyond which they grow with it


class Attempt(NamedTuple):
    coordinates: Floats  # (frames, 7 + ANGLES), to the clip's end or to the fall
    fell: bool
    searches: int  # that were made


class _Step(NamedTuple):
    """One body after a step of the policy."""

    state: list[np.ndarray]
    track: Floats


def perform(trained: TrainedPolicy, clip: FittedClip) -> Attempt:
    """The same clip always gives the same result."""
    alone, crowd = Performers(trained, clip, 1), Performers(trained, clip, BODIES)
    rate = FPS / alone.frame_skip
    frames = len(clip.heading)
    last = -(-(frames - 1) // alone.frame_skip)  # of the steps
    allowance = rate * max(frames / FPS / BUDGET_SECONDS, 1)  # steps for a second of a budget
    rng = np.random.default_rng(0)
    steps = [_Step(_snapshot(alone), alone.tracker.simulation.coordinates)]
    searches = spent = settled = 0
    while len(steps) <= last:
        track = alone.step()[0]
        if not (fell := alone.fallen()[0]):
            steps.append(_Step(_snapshot(alone), track))
            if _costs(alone)[0] < STUMBLE or len(steps) < settled or spent > STUMBLE_BUDGET * allowance:
                continue
        stop = min(len(steps) + round(BEYOND * rate), last)
        found: list[_Step] = []
        for lead, deviation in TRIES if fell else TRIES[:1]:
            start = max(len(steps) - round(lead * rate), 0)
            if found or spent > BUDGET * allowance:
                break
            _restore(crowd, steps[start].state, start)
            if not start:
                crowd.start(0, START_DEVIATION * deviation * rng.standard_normal((BODIES, 2)))
            if found := _searched(crowd, stop - start, deviation, rng):
                steps[start + 1 :] = found
                _restore(alone, steps[-1].state, stop)
            searches, spent, settled = searches + 1, spent + stop - start, stop + round(BEYOND * rate)
        if fell and not found:
            break
    return Attempt(np.concatenate([step.track for step in steps])[:frames], len(steps) <= last, searches)


def _costs(performers: Performers) -> Floats:
    errors = performers.errors()
    return np.abs(errors) @ ERROR_COSTS + TOPPLING_COST * np.square(errors[:, VELOCITY]).sum(axis=1)


def _snapshot(performers: Performers) -> list[np.ndarray]:
    return [array.copy() for array in state_of(performers)]


def _restore(performers: Performers, state: list[np.ndarray], step: int) -> None:
    performers.frame = step * performers.frame_skip
    for array, saved in zip(state_of(performers), state, strict=True):
        array[:] = saved


def _searched(crowd: Performers, steps: int, deviation: float, rng: np.random.Generator) -> list[_Step]:
    """The best body's next steps, or none if all fall."""
    costs, history = np.zeros(BODIES), []
    for step in range(steps):
        parents = np.arange(BODIES)
        if step % HOLD == 0:
            best = np.argsort(costs)[: min(SURVIVORS if step else BODIES, np.isfinite(costs).sum())]
            parents = np.resize(best, BODIES)
            for array in state_of(crowd):
                array[:] = array[parents]
            nudges = deviation * rng.standard_normal((BODIES, crowd.tracker.parameters.actions))
            nudges[: min(len(best), SURVIVORS)] = 0
            costs = MEMORY * costs[parents] + NUDGE_COST * np.square(nudges).mean(axis=1)
        track = crowd.step(nudges)
        costs = np.where(crowd.fallen(), np.inf, costs + _costs(crowd))
        if np.isinf(costs).all():
            return []
        history.append((parents, _snapshot(crowd), track))
    body, found = int(costs.argmin()), []
    for parents, state, track in reversed(history):
        found.append(_Step([array[[body]] for array in state], track[body]))
        body = parents[body]
    return found[::-1]

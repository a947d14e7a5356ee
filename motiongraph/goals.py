"""What a graph can keep doing, and which of those things is nearest to a command."""

import numpy as np
from tqdm import tqdm

from locomotion.command import BY_SPEED
from locomotion.trajectory import SLOWEST
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError
from mocap.clip import GRAVITY, STEPPING, Gait

from .graph import GOAL
from .search import DISCOUNT, Search

FROUDES = (0.14, 0.22, 0.32, 0.44, 0.56, 0.7, 0.86, 1.04, 1.25, 1.5, 1.8)  # the speeds that are tried
SWEEPS = 50
# A goal is held if so much of the time is in its gait, and the velocity is within these shares of its speed.
IN_GAIT, IN_JUMP, MOST_ASIDE, ALONG = 0.7, 0.4, 0.3, (0.8, 1.3)
OVERSPEED = 1.15  # times the fastest goal of its kind, that a command may ask for
TRIAL = 150  # edges, of which the first third is to get going


def _candidates(search: Search, leg_length: float) -> np.ndarray:
    speeds = np.array(FROUDES) * np.sqrt(GRAVITY * leg_length)
    goals = [(0.0, 0.0, BY_SPEED), *((speed, 0, BY_SPEED) for speed in speeds)]
    for eighths in (1, -1, 2, -2, 3, -3, 4):
        goals += [(speed, eighths * np.pi / 4, BY_SPEED) for speed in speeds[[1, 2, 3, 7]]]
    for gait in sorted(set(search.gait.tolist()) - {Gait.STAND}):
        goals += [(speed, 0, gait) for speed in [0] * (gait not in STEPPING) + [*speeds[1::2]]]
    return np.array(goals, GOAL)


def _solve(search: Search, goal: np.ndarray) -> tuple[Floats, Ints]:
    """By value iteration: each node's discounted cost of pursuing the goal for ever, and its best next node."""
    costs, targets = search.straight_on(goal).T.copy(), search.targets.T.copy()
    values = np.zeros(len(search.frames), np.float32)
    for _ in range(SWEEPS):
        to_come, values = DISCOUNT * values, np.full_like(values, np.inf)
        for slot_costs, slot_targets in zip(costs, targets, strict=True):  # so that the work stays in the cache
            np.minimum(values, slot_costs + to_come.take(slot_targets), out=values)
    best = (costs + to_come.take(targets)).argmin(axis=0)
    return values - values.min(), targets[best, np.arange(len(values))]


def _holds(search: Search, goal: np.ndarray, onward: Ints, start: int) -> bool:
    """Whether a character that takes the best edges from `start` ends up doing what the goal says."""
    visited = [start]
    for _ in range(TRIAL):
        visited.append(onward[visited[-1]])
    nodes, (speed, _, gait) = np.array(visited[TRIAL // 3 :]), goal.tolist()
    if gait != BY_SPEED and (search.gait[nodes] == gait).mean() < (IN_JUMP if gait == Gait.JUMP else IN_GAIT):
        return False
    if speed == 0:
        return gait != BY_SPEED or bool((search.gait[nodes] == Gait.STAND).all())
    pace = search.fit(nodes, goal["speed"], goal["bearing"], goal["gait"])[1]
    aside, along = rot.turn((search.velocity[nodes] * pace[:, None]).mean(axis=0), -goal["bearing"]) / speed
    return bool(abs(aside) < MOST_ASIDE and ALONG[0] < along < ALONG[1])


def find_goals(search: Search, leg_length: float) -> tuple[np.ndarray, Floats]:
    """The goals that can be reached from a stand and then held, and their values (goals, nodes)."""
    goals, values, start = [], [], None
    for goal in tqdm(_candidates(search, leg_length), "planning", leave=False, disable=None):
        costs, onward = _solve(search, goal)
        start = int(costs.argmin()) if start is None else start
        if _holds(search, goal, onward, start):
            goals.append(goal)
            values.append(costs)
        elif not goals:
            raise FootworkError("no standing joins up with the rest; add clips that stand for a second, start and stop")
    held = np.array(goals, GOAL)
    if not ((held["speed"] > 0) & (held["bearing"] == 0) & (held["gait"] == BY_SPEED)).any():
        raise FootworkError("no walking or running joins up with the standing; add clips that start, travel and stop")
    return held, np.array(values)


def nearest_goals(goals: np.ndarray, velocity: Floats, facing: Floats, gait: Ints) -> tuple[Ints, np.ndarray, Floats]:
    """For commands as `unpack` gives them: the nearest goal, that goal at the commanded speed, and the heading to take.

    Travel comes first: where the clips cannot go that way with that facing, it is the facing that gives.
    """
    speed, course = np.hypot(*velocity.T), np.arctan2(*velocity.T)
    travels = speed >= SLOWEST
    bearing = np.nan_to_num(course - facing) * travels
    misfit = 100 * ((goals["speed"] > 0) != travels[:, None]) + 10 * np.abs(
        rot.wrap(goals["bearing"] - bearing[:, None])
    )
    misfit += np.where(goals["gait"] == gait[:, None], 0, np.where(goals["gait"] == BY_SPEED, 2, 50))
    alike = misfit <= misfit.min(axis=1, keepdims=True) + 1e-3
    chosen = np.where(alike, np.abs(goals["speed"] - speed[:, None]), np.inf).argmin(axis=1)
    queries = goals[chosen]
    slowest = np.where(alike, goals["speed"], np.inf).min(axis=1)
    queries["speed"] = np.clip(speed, slowest, OVERSPEED * (alike * goals["speed"]).max(axis=1))
    return chosen, queries, np.where(travels, course - queries["bearing"], facing)

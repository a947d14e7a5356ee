"""Following a policy from a stance to the goal.

The grid is too coarse to say where a foot lands, so the values guide a beam search over exact stances. The route
keeps its steps out of the obstacles, and ends at the goal.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.series import smooth
from mocap.clip import FPS

from .features import JUMPS, PLACE_FEATURES, crossings, place_rates
from .moves import SAMPLES, SIDES, Moves, compose
from .values import Policy, goal_miss_cost

PIVOTS = np.array([0, -0.2, 0.2, -0.55, 0.55, -1, 1])  # shares of a step's largest pivot
GOAL_RADIUS = 0.3  # metres from the goal
BEAM_WIDTHS = (400, 2500)  # the second is tried if the first finds no way
MERGE_CELL = np.array([0.12, 0.12, 0.15])  # stances that differ by less are one
PATIENCE = 25  # steps without getting nearer, after which a search is given up
MIN_PROGRESS = 0.1  # seconds off the cost to go that count as getting nearer
CANDIDATES = 4  # for each place in the beam, before duplicates and collisions are dropped
OUTLINE_BULGE = 1.03  # an outline's corners reach at most so much farther than its sides
SMOOTHING_SECONDS = 0.1  # of the root motion, across the joins


@dataclass(frozen=True, eq=False)
class Route:
    steps: Ints
    stances: Floats  # (steps, 3): where each starts, after the pivot

    def root_motion(self, moves: Moves) -> Floats:
        """(frames, 3): the root's x, z and heading."""
        parts = [
            compose(stance, moves.root_motions[step][:-1])
            for step, stance in zip(self.steps, self.stances, strict=True)
        ]
        return smooth(np.concatenate(parts), SMOOTHING_SECONDS * FPS)

    def base_cost(self, moves: Moves, goal: Floats) -> float:
        """The part of its cost that is the same in every style."""
        steps, before = self.steps, self.steps[:-1]
        pivots = np.diff(self.stances[:, 2]) - moves.shift[before, 2]
        joins = moves.links[before, steps[1:]] + moves.pivot_costs(before, pivots)
        ending = _ending_costs(moves, goal, steps[-1:], self.stances[-1:])
        return float(moves.base_costs[steps].sum() + joins.sum() + ending[0])


def _ending_costs(moves: Moves, goal: Floats, steps: Ints, stances: Floats) -> Floats:
    """Of standing still after these steps; infinite away from the goal."""
    miss = rot.length(compose(stances, moves.ends[steps, 1])[:, :2] - goal)[:, 0]
    return np.where(miss < GOAL_RADIUS, moves.stopping[steps] + goal_miss_cost(miss), np.inf)


class _Beam(NamedTuple):
    parents: Ints  # rows of the beam before
    steps: Ints
    starts: Floats
    ends: Floats
    spent: Floats


def _clear(policy: Policy, steps: Ints, stances: Floats) -> np.ndarray:
    """Whether each step keeps out of every obstacle."""
    moves, scene, clear = policy.problem.moves, policy.problem.scene, np.ones(len(steps), bool)
    near = scene.gaps(stances[:, :2]) < moves.outlines(np.inf).max(axis=(1, 2))[steps, None] * OUTLINE_BULGE
    for index in np.flatnonzero(near.any(axis=0)):
        who, (x, z, radius, height) = np.flatnonzero(near[:, index]), scene.obstacles[index]
        reaches = rot.turn([x, z] - stances[who, :2], -stances[who, 2]) @ SIDES.T
        clear[who] &= (reaches[:, None] - moves.outlines(height)[steps[who]]).max(axis=2).min(axis=1) > radius
    return clear


def _step_costs(policy: Policy, steps: Ints, stances: Floats) -> Floats:
    moves, scene, weights = policy.problem.moves, policy.problem.scene, policy.weights
    samples, ends = (compose(stances[:, None], part[steps]) for part in (moves.samples, moves.ends))
    rates = place_rates(scene, samples[..., :2], samples[..., 2]).sum(axis=1) @ weights[PLACE_FEATURES]
    jumps = crossings(scene, ends[:, 0, :2], ends[:, 1, :2])
    if weights[JUMPS] > 0:
        left = policy.problem.left_to_jump
        jumps = np.minimum(jumps, left(stances[:, :2]) - left(compose(stances, moves.shift[steps])[:, :2]))
    return moves.costs(weights)[steps] - rates * moves.seconds[steps] / SAMPLES - jumps * weights[JUMPS]


def _expand(policy: Policy, beam: _Beam, width: int) -> tuple[_Beam, Floats]:
    """The likeliest next steps, and what each is expected to cost by the goal."""
    moves = policy.problem.moves
    parents, steps = np.nonzero(np.isfinite(moves.links[beam.steps]))
    before = beam.steps[parents]
    pivots = moves.max_pivot[before, None] * PIVOTS
    stances = beam.ends[parents, None] + pivots[..., None] * [0, 0, 1]
    spent = (beam.spent[parents] + moves.links[before, steps])[:, None] + moves.pivot_costs(before[:, None], pivots)
    estimates = (spent + policy.cost_to_go(steps, stances)).ravel()
    best = np.argsort(estimates)[: CANDIDATES * width]
    rows, stances = best // len(PIVOTS), stances.reshape(-1, 3)[best]
    ends = compose(stances, moves.shift[steps[rows]])
    keys = np.rint((ends - beam.ends[:1]) / MERGE_CELL).astype(np.int64) @ [1 << 46, 1 << 30, 1 << 14] + steps[rows]
    kept = np.sort(np.unique(keys, return_index=True)[1])
    kept = kept[_clear(policy, steps[rows[kept]], stances[kept])][:width]
    best, rows, stances = best[kept], rows[kept], stances[kept]
    spent = spent.ravel()[best] + _step_costs(policy, steps[rows], stances)
    return _Beam(parents[rows], steps[rows], stances, ends[kept], spent), estimates[best] - spent


def _search(policy: Policy, step: int, stances: Floats, width: int) -> Route | None:
    moves, goal = policy.problem.moves, policy.problem.scene.goal
    stances = stances[_clear(policy, np.full(len(stances), step), stances)]
    first = np.full(len(stances), step)
    beams = [_Beam(first, first, stances, compose(stances, moves.shift[step]), _step_costs(policy, first, stances))]
    best, found, nearest, progress = np.inf, None, np.inf, 0
    while len((beam := beams[-1]).steps) and len(beams) < progress + PATIENCE:
        totals = beam.spent + _ending_costs(moves, goal, beam.steps, beam.starts)
        if totals.min() < best:
            best, found = totals.min(), (len(beams), int(totals.argmin()))
        beam, left = _expand(policy, beam, width)
        if (beam.spent + left).min(initial=np.inf) >= best:
            break
        if left.min() < nearest - MIN_PROGRESS:
            nearest, progress = left.min(), len(beams)
        beams.append(beam)
    if found is None:
        return None
    (depth, row), taken = found, []
    for beam in beams[depth - 1 :: -1]:
        taken.append((beam.steps[row], beam.starts[row]))
        row = beam.parents[row]
    return Route(*(np.array(column) for column in zip(*taken[::-1], strict=True)))


def find_route(policy: Policy, step: int, stances: Floats) -> Route | None:
    """The way that begins with `step` from the best of (n, 3) stances, and ends where the character can stand."""
    return next((route for width in BEAM_WIDTHS if (route := _search(policy, step, stances, width))), None)

"""Value iteration over a grid of places, HEADINGS headings, and the step that is about to be taken.

A step moves every place of the grid alike, so a backup is a few shifted sums and minima of whole planes. Values are
kept as costs, in seconds; they are not discounted, as every walk ends at the goal.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError
from mocap.base.kernels import Table, kernel

from .features import JUMPS, PLACE_FEATURES, crossings, jump_values, place_rates
from .moves import ANGLES, HEADINGS, SAMPLES, SIDES, Moves, compose
from .scene import Scene

CELL = 0.35  # metres
BORDER = 2.2  # metres of grid around all that is in a scene
MAX_CELLS = 16_000
UNREACHABLE_COST = 2000.0  # seconds
TOLERANCE = 0.03  # seconds; it has converged when a sweep changes the cost from a stand by less, on average
HURDLE_ZONE = 1.0  # metres over which an obstacle goes from lying ahead to lying behind
COLLISION_COST = 500.0  # seconds for each square metre of depth in an obstacle
COLLISION_SLACK = 0.08  # metres of depth that are free, as the grid is coarse
GOAL_MISS_COST = 12  # seconds for each square metre of distance between a stop and the goal
FAR_MISS = 0.5  # metres
FAR_MISS_COST = 400  # the same, for the distance beyond FAR_MISS
GRID_PIVOT_SLACK = 1.8  # times its largest pivot, that a step may turn to reach one of the grid's headings
MAX_TURN_COST = 1  # seconds for such a pivot


@dataclass(frozen=True, eq=False)
class Grid:
    corner: Floats  # (x, z) of the first place
    shape: tuple[int, int]  # along z, and along x

    @classmethod
    def around(cls, scene: Scene) -> "Grid":
        centres, radii = scene.obstacles[:, :2], scene.obstacles[:, 2:3]
        points = np.vstack([scene.start, scene.goal, centres - radii, centres + radii])
        low, high = (np.rint((ends - scene.goal) / CELL) for ends in (points.min(0) - BORDER, points.max(0) + BORDER))
        if (high - low + 1).prod() > MAX_CELLS:
            (width, depth), side = np.ptp(points, axis=0), np.sqrt(MAX_CELLS) * CELL - 2 * BORDER
            raise FootworkError(
                f"it spans {width:.0f} by {depth:.0f} m, and the limit is about {side:.0f} by {side:.0f}"
            )
        return cls(scene.goal + low * CELL, (int(high[1] - low[1]) + 1, int(high[0] - low[0]) + 1))

    def places(self, margin: int = 0) -> Floats:
        """(z, x, 2), with `margin` more on every side."""
        along = (np.arange(-margin, count + margin) * CELL for count in self.shape[::-1])
        return self.corner + np.stack(np.meshgrid(*along), axis=-1)


def goal_miss_cost(miss: Floats) -> Floats:
    """Of stopping so many metres from the goal."""
    return GOAL_MISS_COST * miss**2 + FAR_MISS_COST * np.maximum(miss - FAR_MISS, 0) ** 2


class Problem:
    """The decision process of one scene: all of it that is the same in every style."""

    def __init__(self, moves: Moves, scene: Scene) -> None:
        self.moves, self.scene, self.grid = moves, scene, Grid.around(scene)
        stances = np.c_[np.zeros((HEADINGS, 2)), ANGLES]
        ends = compose(stances, moves.shift[:, None])
        corners, rests = np.divmod(ends[..., :2] / CELL, 1)
        self.offsets = (corners @ [1, self.grid.shape[1]]).astype(np.int64)  # (steps, headings), in the flat grid
        across, along = np.moveaxis(np.stack([1 - rests, rests], axis=-1), -2, 0)
        self.shares = (along[..., None] * across[..., None, :]).reshape(-1, HEADINGS, 4).astype(np.float32)
        self._ends, self._samples = ends[..., :2], compose(stances[:, None], moves.samples[:, None])
        # The pivot also rounds the heading to the grid's, so each step has three headings to go on in.
        self.turns = np.rint(moves.shift[:, 2:] / ANGLES[1]).astype(np.int64) + np.arange(-1, 2)
        pivots = self.turns * ANGLES[1] - moves.shift[:, 2:]
        possible = (np.abs(pivots) <= GRID_PIVOT_SLACK * moves.max_pivot[:, None]) | [False, True, False]
        costs = moves.pivot_costs(np.arange(len(moves))[:, None], pivots)
        self.turn_costs = np.where(possible, np.minimum(costs, MAX_TURN_COST), UNREACHABLE_COST).astype(np.float32)
        low = np.array([moves.can_jump(radius, height) for _, _, radius, height in scene.obstacles], bool)
        self._hurdles, self._jump_values = np.hypot(*(scene.obstacles[low, :2] - scene.goal).T), jump_values(scene)[low]
        self.arrival = goal_miss_cost(rot.length(self.grid.places() - scene.goal)).ravel().astype(np.float32)

    def left_to_jump(self, places: Floats) -> Floats:
        """(...,): the `jump_values` of the obstacles that can be jumped and lie nearer the goal than (..., 2) places.

        A step is paid for no more jumps than it takes off this sum, and pays for what it adds. So no loop can gain,
        and a character that likes jumping still arrives.
        """
        beyond = rot.length(places - self.scene.goal) - self._hurdles
        return np.clip(0.5 + beyond / HURDLE_ZONE, 0, 1) @ self._jump_values

    @cached_property
    def _collisions(self) -> tuple[Floats, Floats]:
        """The cost of hitting things or leaving the grid (steps, headings, z, x), and what the jumps pass over."""
        moves, places = self.moves, self.grid.places()
        x, z = (np.arange(count) + self._ends[..., [axis]] // CELL for axis, count in enumerate(self.grid.shape[::-1]))
        off_x, off_z = ((ends < 0) | (ends > ends.shape[-1] - 2) for ends in (x, z))
        costs = (off_x[..., None, :] | off_z[..., None]) * np.float32(UNREACHABLE_COST)
        jumps = np.flatnonzero(moves.jumping)
        jumped = np.zeros((len(jumps), *costs.shape[1:]), np.float32)
        ends = compose(np.c_[np.zeros((HEADINGS, 2)), ANGLES][:, None], moves.ends[jumps, None])[:, :, None, None]
        for index, obstacle in enumerate(self.scene.obstacles):
            outlines = moves.outlines(obstacle[3])
            for steps, halves in ((np.flatnonzero(~moves.jumping), 1), (jumps, 2)):
                reach = outlines[steps].max(initial=0) + obstacle[2]
                low, high = (
                    np.rint((obstacle[:2] + way * reach - self.grid.corner) / CELL).astype(int) for way in (-1, 1)
                )
                near = np.s_[max(low[1], 0) : high[1] + 1, max(low[0], 0) : high[0] + 1]
                depth = obstacle[2] - _gaps(obstacle[:2] - places[near], outlines[steps, :halves])
                collisions = COLLISION_COST * np.maximum(depth - COLLISION_SLACK, 0) ** 2
                costs[steps, :, *near] = np.maximum(costs[steps, :, *near], collisions)
            starts, stops = (places[near] + ends[..., end, :2] for end in (0, 1))
            jumped[:, :, *near] += crossings(self.scene, starts, stops, slice(index, index + 1)) * (
                depth < 2 * COLLISION_SLACK
            )
        return costs, jumped

    def costs(self, weights: Floats) -> Floats:
        """(steps, headings, places): of taking each step from each stance."""
        moves, (collisions, jumped), facings = self.moves, self._collisions, 2 * HEADINGS
        cells = np.rint(self._samples[..., :2] / CELL).astype(int)
        margin, angles = int(np.abs(cells).max()), np.arange(facings) * (2 * np.pi / facings)
        rates = place_rates(self.scene, self.grid.places(margin), angles[:, None, None]) @ -weights[PLACE_FEATURES]
        shifted = sliding_window_view(rates.astype(np.float32), self.grid.shape, axis=(1, 2))
        which = (
            np.rint(self._samples[..., 2] / angles[1]).astype(int) % facings,
            *(cells[..., k] + margin for k in (1, 0)),
        )
        costs = collisions + moves.costs(weights).astype(np.float32)[:, None, None, None]
        for step, seconds in enumerate(moves.seconds.tolist()):
            costs[step] += shifted[*(part[step] for part in which)].sum(axis=1) * (seconds / SAMPLES)
        if weights[JUMPS] > 0:
            cells = np.rint(self._ends / CELL).astype(int)
            margin = int(np.abs(cells).max())
            left = sliding_window_view(self.left_to_jump(self.grid.places(margin)).astype(np.float32), self.grid.shape)
            gains = left[margin, margin] - left[cells[..., 1] + margin, cells[..., 0] + margin]
            costs[~moves.jumping] -= np.minimum(gains[~moves.jumping], 0) * float(weights[JUMPS])
            jumped = np.minimum(jumped, gains[moves.jumping])
        costs[moves.jumping] -= jumped * float(weights[JUMPS])
        return costs.reshape(len(moves), HEADINGS, -1)


def _gaps(toward: Floats, outlines: Floats) -> Floats:
    """(steps, headings, z, x): at most the distance from the patches of steps to a point, `toward` (z, x, 2) away."""
    reaches = np.moveaxis(toward @ SIDES.T, -1, 0).astype(np.float32)
    gaps = np.full((*outlines.shape[:2], *reaches.shape), -np.inf, np.float32)
    for side in range(HEADINGS):
        np.maximum(gaps, np.roll(reaches, -side, axis=0) - outlines[:, :, side, None, None, None], out=gaps)
    return gaps.min(axis=1)


@kernel
def _sweep(
    arrival: Table,
    costs: Table,
    links: Table,
    stopping: Table,
    turns: Table,
    turn_costs: Table,
    offsets: Table,
    shares: Table,
    width: int,
    onward: Table,
    turned: Table,
    values: Table,
) -> None:
    """Backs up every state once, in place. `onward` and `turned` are room to work in; the latter has a margin."""
    steps, headings, places = values.shape
    margin = (len(turned) - places) // 2
    best = turned[margin : margin + places]
    for step in range(steps):
        for heading in range(headings):
            plane, stop = onward[heading], stopping[step]
            for place in range(places):
                plane[place] = arrival[place] + stop
            for then in range(steps):
                if links[step, then] < UNREACHABLE_COST:
                    other, link = values[then, heading], links[step, then]
                    for place in range(places):
                        plane[place] = min(plane[place], other[place] + link)
        for heading in range(headings):
            left, straight = (
                onward[(heading + turns[step, 0]) % headings],
                onward[(heading + turns[step, 1]) % headings],
            )
            right = onward[(heading + turns[step, 2]) % headings]
            to_left, to_straight, to_right = turn_costs[step, 0], turn_costs[step, 1], turn_costs[step, 2]
            for place in range(places):
                best[place] = min(left[place] + to_left, straight[place] + to_straight, right[place] + to_right)
            first, share = margin + offsets[step, heading], shares[step, heading]
            a, b, c, d = share[0], share[1], share[2], share[3]
            near, far, own, out = turned[first:], turned[first + width :], costs[step, heading], values[step, heading]
            for place in range(places):
                out[place] = own[place] + a * near[place] + b * near[place + 1] + c * far[place] + d * far[place + 1]


@dataclass(frozen=True, eq=False)
class Policy:
    problem: Problem
    weights: Floats
    values: Floats  # (steps, headings, places): the cost of that step from that stance, and of all that follows it
    sweeps: int

    def standing(self) -> Floats:
        """(z, x): the cost of the way from a stand, in the best heading."""
        return self.values[self.problem.moves.idle].min(axis=0).reshape(self.problem.grid.shape)

    def cost_to_go(self, steps: Ints, stances: Floats) -> Floats:
        """(n, m): the values of (n,) steps from (n, m, 3) stances, which differ along m only in their headings."""
        grid, flat = self.problem.grid, self.values.reshape(-1)
        cells = np.clip((stances[:, 0, :2] - grid.corner) / CELL, 0, np.array(grid.shape[::-1]) - 1.001)
        (x, z), (across, along) = cells.astype(int).T, (cells % 1).T[..., None]
        heading, around = np.divmod(stances[..., 2] / ANGLES[1], 1)
        planes = steps[:, None] * HEADINGS + (heading.astype(int) + np.arange(2)[:, None, None]) % HEADINGS
        first = planes * self.values.shape[-1] + (z * grid.shape[1] + x)[:, None]
        near, far = (flat[row] * (1 - across) + flat[row + 1] * across for row in (first, first + grid.shape[1]))
        before, after = near * (1 - along) + far * along
        return before * (1 - around) + after * around


def solve(problem: Problem, weights: Floats) -> Policy:
    moves, costs, width = problem.moves, problem.costs(weights), problem.grid.shape[1]
    values, onward = np.full(costs.shape, UNREACHABLE_COST, np.float32), np.empty(costs.shape[1:], np.float32)
    turned = np.full(costs.shape[-1] + 2 * (np.abs(problem.offsets).max() + width + 1), UNREACHABLE_COST, np.float32)
    links, stopping = moves.links.astype(np.float32), np.minimum(moves.stopping, UNREACHABLE_COST).astype(np.float32)
    tables = links, stopping, problem.turns, problem.turn_costs, problem.offsets, problem.shares
    before = np.full(problem.grid.shape, np.inf)
    for sweep in range(1, 4 * sum(problem.grid.shape)):
        _sweep(problem.arrival, costs, *tables, width, onward, turned, values)
        standing = (policy := Policy(problem, weights, values, sweep)).standing()
        if np.minimum(np.abs(standing - before), 1).mean() < TOLERANCE:
            break
        before = standing
    return policy

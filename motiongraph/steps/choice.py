"""Choosing the few steps that a planner needs from the thousands that clips hold.

It takes the best stride for each way of travelling, the cheapest ways between those, and some turns and jumps with
their ways in and out. Everything comes with its mirror image, and joins up with standing.
"""

from itertools import permutations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import Gait

from .links import link_cost
from .steps import Steps

# Speeds are Froude numbers, bearings are eighths of a turn from the way that the body faces, and turns are radians.
STRIDES = ((0.46, 0), (0.32, 0), (0.33, 4), (0.3, 2), (0.33, 1), (0.35, 3), (1.0, 0))
TURNS = ((0.38, 0, 0.55), (0.3, 0, 1.0), (0.1, 0, 1.4), (0.25, 4, 0.6), (0.9, 0, 0.4))
JUMPS = 4
HURDLE, LEAST_LEAP = 0.38, 1.0  # leg lengths: the height at which a jump's reach is measured, and the least of use
ALIKE = 20  # steps of one kind that are looked at
LEAST_COST = 1e-9  # of a link, as a sparse matrix takes 0 for none
NEWCOMER = 0.35  # the cost of one more step to plan with
FASTEST_SHUFFLE = 0.65  # a run that is slower than this looks like marking time


def shortlist(steps: Steps, costs: Floats) -> Ints:
    """The best of each kind, so that the work on pairs does not grow with the clips. Mirror images stay together."""
    rows, table, (across, along) = steps.rows[::2], steps.table, steps.velocity[::2].T
    outward = np.where(table.contacts[rows["start"], 0], 1, -1)  # makes a left step and its mirror image one kind
    ends = [(table.contacts[rows[end]].sum(axis=1), table.froude[rows[end]] / 0.2) for end in ("start", "stop")]
    traits = [rows["gait"], outward * across / 0.2, along / 0.2, outward * steps.turn[::2] / 0.4, *ends[0], *ends[1]]
    kinds = np.unique(np.rint(traits), axis=1, return_inverse=True)[1].ravel()
    order = np.lexsort((costs[::2] / steps.seconds[::2], kinds))
    kept = np.sort(order[np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order]) < ALIKE])
    return np.c_[2 * kept, 2 * kept + 1].ravel()


def _repeat_costs(steps: Steps, links: np.ndarray) -> Floats:
    """(steps,): of the link from each step to itself; infinite where there is none."""
    costs, loops = np.full(len(steps), np.inf), links[links["source"] == links["target"]]
    costs[loops["source"]] = link_cost(loops["distance"])
    return costs


def _matrix(steps: Steps, links: np.ndarray, values: Floats) -> csr_array:
    return csr_array((values, (links["source"], links["target"])), shape=(len(steps), len(steps)))


def joined(steps: Steps, links: np.ndarray) -> Bools:
    """The largest set of steps that all lead to each other and to a stand. Both sides of the body must be in it."""
    parts = connected_components(_matrix(steps, links, np.ones(len(links))), connection="strong")[1]
    idle = np.flatnonzero((steps.rows["gait"] == Gait.STAND) & np.isfinite(_repeat_costs(steps, links)))
    if not len(idle):
        return np.zeros(len(steps), bool)
    core = parts == parts[idle[np.bincount(parts)[parts[idle]].argmax()]]
    return core & core[np.arange(len(core)) ^ 1]


def _points(steps: Steps, step: int) -> Floats:
    """(frames, joints, 3), in leg lengths."""
    start, stop, _ = steps.rows[step].tolist()
    return steps.poses(np.arange(start, stop + 1), steps.first[step]).positions / steps.table.skeleton.leg_length


def _leap(steps: Steps, step: int) -> float:
    """The longest stretch of ground, in leg lengths, over which the whole body stays above HURDLE."""
    points = _points(steps, step)
    along = points[..., ::2] @ rot.unit(points[-1, 0, ::2] - points[0, 0, ::2])
    return float(np.diff(np.sort(along[points[..., 1] < HURDLE])).max())


def _wanted(speed: float, eighths: int) -> Floats:
    return speed * np.array([np.sin(eighths * np.pi / 4), np.cos(eighths * np.pi / 4)])


class _Chooser:
    def __init__(self, steps: Steps, costs: Floats, links: np.ndarray, core: Bools) -> None:
        self.steps, self.chosen, gait = steps, np.zeros(len(steps), bool), steps.rows["gait"]
        shuffling = (gait == Gait.RUN) & (np.hypot(*steps.velocity.T) < FASTEST_SHUFFLE)
        self.costs = np.where(core, costs + shuffling + 3 * (gait == Gait.JUMP), np.inf)
        links = links[core[links["source"]] & core[links["target"]]]
        self._onward = _matrix(steps, links, link_cost(links["distance"].astype(float)) + LEAST_COST)
        self._backward = self._onward.T.tocsr()
        mutual = self._onward.astype(bool).multiply(self._backward.astype(bool))
        self._round_trips = (self._onward + self._backward).multiply(mutual).tocoo()

    def take(self, steps: list[int]) -> None:
        self.chosen[steps] = self.chosen[np.array(steps) ^ 1] = True

    def search(self, origins: Ints, backward: bool = False) -> tuple[Floats, Ints]:
        """The cost of the way from any origin to each step, or from each to any, and the next step back along it."""
        entering = self.costs + self.steps.seconds / 2 + NEWCOMER * ~self.chosen
        links = self._backward if backward else self._onward
        prices = np.repeat(entering, np.diff(links.indptr)) if backward else entering.take(links.indices)
        ways = csr_array((links.data + prices, links.indices, links.indptr), shape=links.shape)
        return dijkstra(ways, indices=origins, min_only=True, return_predecessors=True)[:2]

    def take_way(self, step: int, back: Ints) -> None:
        while step >= 0:
            self.take([step])
            step = back[step]

    def take_best(self, misfits: Floats) -> None:
        """The step whose misfit, with its way in from the chosen steps and its way out to them, costs least."""
        (inward, before), (outward, after) = (self.search(np.flatnonzero(self.chosen), way) for way in (False, True))
        if np.isfinite(totals := misfits + inward + outward).any():
            self.take_way(int(totals.argmin()), before)
            self.take_way(int(totals.argmin()), after)

    def stride(self, speed: float, eighths: int) -> list[int]:
        """The two steps that best repeat to travel so, or none."""
        steps, wanted = self.steps, _wanted(speed, eighths)
        off = np.hypot(*(steps.velocity - wanted).T) / speed
        near = (off < 0.6) & np.isin(steps.rows["gait"], (Gait.WALK, Gait.RUN))
        pairs = near[self._round_trips.row] & near[self._round_trips.col]
        first, second, links = self._round_trips.row[pairs], self._round_trips.col[pairs], self._round_trips.data[pairs]
        error = rot.length((steps.velocity[first] + steps.velocity[second]) / 2 - wanted)[..., 0] / speed
        own = self.costs + off
        totals = 2 * links + own[first] + own[second] + 2 * np.abs(steps.turn[first] + steps.turn[second]) + 3 * error
        if eighths % 4 == 0:  # a step and its own mirror image cannot limp
            totals += 0.5 * (first != second ^ 1)
        if not np.isfinite(totals := np.where(error < 0.36, totals, np.inf)).any():
            return []
        return [int(first[totals.argmin()]), int(second[totals.argmin()])]


def choose(steps: Steps, costs: Floats, links: np.ndarray, core: Bools) -> Bools:
    """From the `core`, given the steps' costs and their `links`, of LINK. None, if it has no stride."""
    chooser, gait = _Chooser(steps, costs, links, core), steps.rows["gait"]
    strides = [stride for target in STRIDES if (stride := chooser.stride(*target))]
    if not strides:
        return chooser.chosen
    onward, back = (chooser.search(np.array(strides[0]), way)[0] for way in (False, True))
    stands = np.flatnonzero(gait == Gait.STAND)
    fidgets = [np.ptp(_points(steps, stand), axis=0).max() for stand in stands.tolist()]
    repeating = chooser.costs + _repeat_costs(steps, links)
    restless = (4 * repeating[stands] + 20 * np.array(fidgets) + 0.5) / steps.seconds[stands]
    hubs = [[int(stands[(restless + (onward + back)[stands]).argmin()])], *strides]
    for hub in hubs:
        chooser.take(hub)
    slow = [np.hypot(*steps.velocity[hub[0]]) < FASTEST_SHUFFLE for hub in hubs]
    for origin, end in permutations(range(len(hubs)), 2):
        if (slow[origin] and slow[end]) or min(origin, end) < 2:  # a run joins only the stand and the plain walk
            totals, before = chooser.search(np.array(hubs[origin]))
            for ends in (np.array(hubs[end]), np.array(hubs[end]) ^ 1):
                chooser.take_way(int(ends[totals[ends].argmin()]), before)
    on_left = steps.table.contacts[steps.rows["start"], 0] & (gait != Gait.JUMP)
    for speed, eighths, turn in TURNS:
        for side in (-1, 1):
            off = np.hypot(*(steps.velocity - _wanted(speed, eighths)).T) / (0.2 + speed)
            off += np.abs(steps.turn / (side * turn) - 1)
            chooser.take_best(np.where(on_left & (off < 0.7), 5 * off, np.inf))
    leaps = np.array([_leap(steps, step) if kind == Gait.JUMP else 0 for step, kind in enumerate(gait)])
    for _ in range(JUMPS):
        chooser.take_best(np.where((leaps > LEAST_LEAP) & ~chooser.chosen, -8 * leaps, np.inf))
    return chooser.chosen

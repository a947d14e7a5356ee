"""The planner's actions. For each step: where it leads, what it costs, and the room that it takes.

A stance is the planted foot's place and the body's heading, as x, z and radians. Between two steps the body may pivot
about that foot.
"""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError
from mocap.clip import FPS, Gait
from motiongraph.steps.graph import StepGraph
from motiongraph.steps.links import link_cost

from .features import JUMPS, OFF_OBSTACLE, OFF_TRAVEL, RUNNING, TRAVEL_FEATURES, travel_rates

HEADINGS = 16  # of the grid of values, and the sides of an outline
ANGLES = np.arange(HEADINGS) * (2 * np.pi / HEADINGS)
SIDES = np.c_[np.sin(ANGLES), np.cos(ANGLES)]
SAMPLES = 3  # places in a step at which the features are taken
MAX_PIVOT = 0.42  # radians between two steps
MAX_PIVOT_TIMES_SPEED = 0.7  # radians times m/s, so that a faster step pivots less
PIVOT_COST = 0.3  # seconds for a step's largest pivot
MIN_PIVOT_SCALE = 0.2  # radians; a step that can pivot less is priced as if it could pivot so far
BACKWARD_MARGIN = 5.0  # a style that weighs facing obstacles above facing its travel, by so much, will walk backward
BACKWARD_RATE = 0.8  # of `facing_off_travel`, over which a step goes backward
RUNNING_RATE = 0.5  # of `running`, from which a step is a run
SIDE_CLEARANCE = 0.14  # metres between joints and an obstacle, in passing it
TAKEOFF_CLEARANCE = 0.06  # the same at a jump's take-off and landing
FLIGHT_CLEARANCE = 0.04  # the same above it
MIN_FLIGHT = 0.3  # metres of ground that a jump must clear to pass over anything


def compose(stances: Floats, moves: Floats) -> Floats:
    """Stances (..., 3) after moves (..., 3), each given in its stance's own frame."""
    stances, moves = np.broadcast_arrays(stances, moves)
    places = stances[..., :2] + rot.turn(moves[..., :2], stances[..., 2])
    return np.concatenate([places, stances[..., 2:] + moves[..., 2:]], axis=-1)


def relative(stances: Floats, origins: Floats) -> Floats:
    """`stances` in the frames of `origins`: the inverse of `compose`."""
    away = stances - origins
    return np.concatenate([rot.turn(away[..., :2], -origins[..., 2]), away[..., 2:]], axis=-1)


class Moves:
    """Arrays have a row for each step, in the frame of the stance in which it starts."""

    def __init__(self, graph: StepGraph) -> None:
        self.steps, table, rows = graph.steps, graph.steps.table, graph.steps.rows
        if not len(rows):
            cause = "navigation needs two legs" if table.contacts.shape[1] != 2 else "no stride joins up with a stand"
            raise FootworkError(f"has no step graph: {cause}")
        self.jumping = rows["gait"] == Gait.JUMP
        self.seconds, self.shift = self.steps.seconds, relative(self.steps.last, self.steps.first)
        spans = [np.arange(start, stop + 1) for start, stop, _ in rows.tolist()]
        self.root_motions = [
            relative(table.root_motion[span], first) for span, first in zip(spans, self.steps.first, strict=True)
        ]
        shares = (np.arange(SAMPLES) + 0.5) / SAMPLES
        self.samples = np.array(
            [root_motion[(shares * len(root_motion)).astype(int)] for root_motion in self.root_motions]
        )
        self.ends = np.array([root_motion[[0, -1]] for root_motion in self.root_motions])
        self._travel = np.array([travel_rates(table.velocity[span[:-1]]).sum(axis=0) / FPS for span in spans])
        self.base_costs = self.seconds + graph.costs  # the same in every style
        self._points = [self.steps.poses(*each).positions for each in zip(spans, self.steps.first, strict=True)]
        self._outlines: dict[float, Floats] = {}

        standing = table.contacts[rows["stop"]].all(axis=1)  # at the step's end
        speeds = np.hypot(*table.velocity[rows["stop"]].T)
        self.max_pivot = np.where(
            standing, 0, MAX_PIVOT_TIMES_SPEED / np.maximum(speeds, MAX_PIVOT_TIMES_SPEED / MAX_PIVOT)
        )
        self.links = np.full((len(rows), len(rows)), np.inf)
        self.links[graph.links["source"], graph.links["target"]] = link_cost(graph.links["distance"])
        idle_costs = (self.links.diagonal() + graph.costs) / self.seconds
        self.idle = int(np.where(rows["gait"] == Gait.STAND, idle_costs, np.inf).argmin())
        self.stopping = self.links[:, self.idle]  # the cost of staying where the step ends

    def __len__(self) -> int:
        return len(self.seconds)

    def costs(self, weights: Floats) -> Floats:
        """(steps,): all of a step's cost that does not depend on where it is taken."""
        return self.base_costs - self._travel @ weights[TRAVEL_FEATURES]

    def pivot_costs(self, steps: Ints, pivots: Floats) -> Floats:
        return PIVOT_COST * (pivots / np.maximum(self.max_pivot[steps], MIN_PIVOT_SCALE)) ** 2

    def outlines(self, height: float) -> Floats:
        """(steps, 2, HEADINGS): two convex patches of ground, by how far each reaches towards each of SIDES, that an
        obstacle so high must keep out of. A jump's are its take-off and its landing; other steps pass over nothing.
        """
        height = min(float(np.ceil(height * 100 - 1e-6)) / 100, 2 * self.steps.table.skeleton.leg_length)
        if height not in self._outlines:
            self._outlines[height] = np.array([self._outline(step, height) for step in range(len(self))], np.float32)
        return self._outlines[height]

    def _outline(self, step: int, height: float) -> Floats:
        points = self._points[step].reshape(-1, 3)
        if self.jumping[step]:
            low = points[points[:, 1] < height + FLIGHT_CLEARANCE, ::2]
            along = low @ rot.unit(np.diff(self.ends[step, :, :2], axis=0)[0])
            order = np.sort(along)
            if np.diff(order).max() > MIN_FLIGHT:
                first = along <= order[np.diff(order).argmax()]
                return np.array([(low[half] @ SIDES.T).max(axis=0) + TAKEOFF_CLEARANCE for half in (first, ~first)])
        return np.tile((points[:, ::2] @ SIDES.T).max(axis=0) + SIDE_CLEARANCE, (2, 1))

    def can_jump(self, radius: float, height: float) -> bool:
        outlines = self.outlines(height)[self.jumping]
        return bool((-outlines[:, 0] - np.roll(outlines[:, 1], HEADINGS // 2, axis=1) > 2 * radius).any())

    def check_style(self, weights: Floats) -> None:
        """Refuse a style whose point is something that no step does."""
        if weights[JUMPS] > 0 and not self.jumping.any():
            raise FootworkError(
                "has no jump that joins up with its other steps, and this style jumps; "
                "add clips that run, leap from one foot to the other and go on"
            )
        off_travel, running = (self._travel / self.seconds[:, None]).T[
            [OFF_TRAVEL - TRAVEL_FEATURES.start, RUNNING - TRAVEL_FEATURES.start]
        ]
        backward = (off_travel > BACKWARD_RATE) & (running < RUNNING_RATE)
        if weights[OFF_OBSTACLE] < weights[OFF_TRAVEL] - BACKWARD_MARGIN and not backward.any():
            raise FootworkError(
                "has no backward steps that join up with the others, and this style keeps facing obstacles; "
                "add clips that step sideways and backward, and turn between those and a walk"
            )

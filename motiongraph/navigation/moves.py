"""What a planner needs to know of each step: where it leads, what it costs, and the room that it takes.

A stance is the planted foot's place and the body's heading, as x, z and radians. Between two steps the body may pivot
about that foot.
"""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS, Gait
from mocap.errors import FootworkError

from ..steps.graph import StepGraph
from ..steps.links import link_cost
from .features import JUMPS, OF_TRAVEL, RUNNING, SIDLING, WATCHING, travel_rates

HEADINGS = 16  # of the grid of values, and the sides of an outline
ANGLES = np.arange(HEADINGS) * (2 * np.pi / HEADINGS)
SIDES = np.c_[np.sin(ANGLES), np.cos(ANGLES)]
SAMPLES = 3  # places in a step at which the features are taken
MOST_PIVOT, SIDEWAYS_PUSH = 0.42, 0.7  # radians, and radians times m/s, in one step
PIVOT_COST = 0.3  # seconds for the most
WATCHFUL = 5.0  # a style that minds facing obstacles more than facing its travel, by so much, will walk backward
BESIDE, BEFORE, OVER = 0.14, 0.06, 0.04  # metres between joints and obstacles: in passing, and around and in a jump


def carried(stances: Floats, moves: Floats) -> Floats:
    """Stances (..., 3) moved on by (..., 3) as seen from them."""
    stances, moves = np.broadcast_arrays(stances, moves)
    places = stances[..., :2] + rot.turn(moves[..., :2], stances[..., 2])
    return np.concatenate([places, stances[..., 2:] + moves[..., 2:]], axis=-1)


def seen(stances: Floats, origins: Floats) -> Floats:
    """The moves that carry `origins` to `stances`."""
    away = stances - origins
    return np.concatenate([rot.turn(away[..., :2], -origins[..., 2]), away[..., 2:]], axis=-1)


class Moves:
    """Arrays have a row for each step, and are seen from the stance in which it starts."""

    def __init__(self, graph: StepGraph) -> None:
        self.steps, reel, rows = graph.steps, graph.steps.reel, graph.steps.rows
        if not len(rows):
            cause = "navigation needs two legs" if reel.contacts.shape[1] != 2 else "no stride joins up with a stand"
            raise FootworkError(f"has no step graph: {cause}")
        self.jumping = rows["gait"] == Gait.JUMP
        self.seconds, self.shift = self.steps.seconds, seen(self.steps.last, self.steps.first)
        spans = [np.arange(start, stop + 1) for start, stop, _ in rows.tolist()]
        self.tracks = [seen(reel.track[span], first) for span, first in zip(spans, self.steps.first, strict=True)]
        shares = (np.arange(SAMPLES) + 0.5) / SAMPLES
        self.samples = np.array([track[(shares * len(track)).astype(int)] for track in self.tracks])
        self.ends = np.array([track[[0, -1]] for track in self.tracks])
        self._travel = np.array([travel_rates(reel.velocity[span[:-1]]).sum(axis=0) / FPS for span in spans])
        self.plain_costs = self.seconds + graph.costs
        self._points = [self.steps.poses(*each).positions for each in zip(spans, self.steps.first, strict=True)]
        self._outlines: dict[float, Floats] = {}

        standing = reel.contacts[rows["stop"]].all(axis=1)  # at the step's end
        speeds = np.hypot(*reel.velocity[rows["stop"]].T)
        self.most_pivot = np.where(standing, 0, SIDEWAYS_PUSH / np.maximum(speeds, SIDEWAYS_PUSH / MOST_PIVOT))
        self.links = np.full((len(rows), len(rows)), np.inf)
        self.links[graph.links["source"], graph.links["target"]] = link_cost(graph.links["distance"])
        restless = (self.links.diagonal() + graph.costs) / self.seconds
        self.idle = int(np.where(rows["gait"] == Gait.STAND, restless, np.inf).argmin())
        self.stopping = self.links[:, self.idle]  # the cost of staying where the step ends

    def __len__(self) -> int:
        return len(self.seconds)

    def costs(self, weights: Floats) -> Floats:
        """(steps,): all of a step's cost that does not depend on where it is taken."""
        return self.plain_costs - self._travel @ weights[OF_TRAVEL]

    def pivot_costs(self, steps: Ints, pivots: Floats) -> Floats:
        return PIVOT_COST * (pivots / np.maximum(self.most_pivot[steps], 0.2)) ** 2

    def outlines(self, height: float) -> Floats:
        """(steps, 2, HEADINGS): two convex patches of ground, by how far each reaches towards each of SIDES, that an
        obstacle so high must keep out of. A jump's are its take-off and its landing; other steps pass over nothing.
        """
        height = min(float(np.ceil(height * 100 - 1e-6)) / 100, 2 * self.steps.reel.skeleton.leg_length)
        if height not in self._outlines:
            self._outlines[height] = np.array([self._outline(step, height) for step in range(len(self))], np.float32)
        return self._outlines[height]

    def _outline(self, step: int, height: float) -> Floats:
        points = self._points[step].reshape(-1, 3)
        if self.jumping[step]:
            low = points[points[:, 1] < height + OVER, ::2]
            along = low @ rot.unit(np.diff(self.ends[step, :, :2], axis=0)[0])
            order = np.sort(along)
            if np.diff(order).max() > 0.3:
                first = along <= order[np.diff(order).argmax()]
                return np.array([(low[half] @ SIDES.T).max(axis=0) + BEFORE for half in (first, ~first)])
        return np.tile((points[:, ::2] @ SIDES.T).max(axis=0) + BESIDE, (2, 1))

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
        sidling, running = (self._travel / self.seconds[:, None]).T[
            [SIDLING - OF_TRAVEL.start, RUNNING - OF_TRAVEL.start]
        ]
        if weights[WATCHING] < weights[SIDLING] - WATCHFUL and not (sidling[running < 0.5] > 0.8).any():
            raise FootworkError(
                "has no backward steps that join up with the others, and this style keeps facing obstacles; "
                "add clips that step sideways and backward, and turn between those and a walk"
            )

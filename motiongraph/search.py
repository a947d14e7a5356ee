"""Choosing edges: a beam search over the next second, closed off by each goal's cost from there on."""

from dataclasses import dataclass

import numpy as np

from locomotion.analysis.frames import FrameTable
from locomotion.command import BY_SPEED
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.snapshots import Immutable
from mocap.clip import FPS, GRAVITY, Gait

DEPTH, BEAM = 6, 12
DISCOUNT = 0.94  # from one edge to the next
SLOWEST_PACE, FASTEST_PACE = 0.55, 1.2  # of the captured speed
STRIDE_SHARE = 0.6  # of a slowing down, the rest being slower playback
STEERING = 3.2  # radians a second, at most, on top of a clip's own turning
GRIP = 5.5  # m/s^2 of sideways acceleration that steering may add
GAIN = 0.65  # the share of a heading error that one edge is steered to remove
MOST_SKEW = 0.45  # radians by which the facing gives way so that the travel is true
NEAR_ENOUGH = 0.3  # radians; a standing character does not shuffle for less

WALKING_FROUDE = 0.35  # the yardstick for slow speeds; past twice this a walk should be a run
FREE_MISS = 0.04  # the share of the wanted velocity that may be missed at no cost
TURNING_SLOWDOWN = 0.3  # twice this share of the speed is given up while heading the wrong way


@dataclass(frozen=True)
class Costs:
    """Of one edge. An edge's own cost, for its transition and its frames, has the weight 1."""

    velocity_miss: float = 3.0
    # For each squared log of the pace. Hurried playback shows most, and a slowed run least.
    hurried: float = 10.0
    slowed_walk: float = 2.5
    slowed_run: float = 0.8
    standing_when_asked_to_go: float = 1.5
    going_when_asked_to_stand: float = 0.6
    walking_too_fast: float = 0.6
    wrong_gait: float = 1.5
    unasked_crouch: float = 0.4
    unasked_jump: float = 3.0
    steering: float = 4.0  # for each square radian
    heading_error: float = 2.0  # for each radian
    # What an error that is left at the search's end will go on to cost. Travel wears it off, and standing keeps it.
    lasting_error_in_travel: float = 1.5
    lasting_error_standing: float = 25.0
    lasting_error_squared: float = 3.0


COSTS = Costs()

# [asked, shown]; the last row, BY_SPEED, takes any gait that is upright and on the ground.
_WRONG_GAIT = COSTS.wrong_gait * (1 - np.eye(len(Gait) + 1, len(Gait), dtype=np.float32))
_WRONG_GAIT[BY_SPEED] = 0
_WRONG_GAIT[BY_SPEED, Gait.CROUCH] = COSTS.unasked_crouch
_WRONG_GAIT[np.arange(len(_WRONG_GAIT)) != Gait.JUMP, Gait.JUMP] = COSTS.unasked_jump


@dataclass(frozen=True, eq=False)
class Plan:
    """For each character: the edge to take now and how to bend it, and the edges meant to follow."""

    STATE = ("edges", "steering", "pace")
    edges: Ints  # (n, DEPTH) rows of the graph's edges
    steering: Floats  # (n, DEPTH) radians added over each edge
    pace: Floats  # (n, DEPTH) times the captured speed


class Search(Immutable):
    """Nodes are numbered in the order of their frames. Tables of (nodes, slots) hold each node's edges, padded."""

    def __init__(self, table: FrameTable, edges: np.ndarray) -> None:
        self.frames, firsts, counts = np.unique(edges["source"], return_index=True, return_counts=True)
        slots = np.arange(counts.max())
        self._rows = firsts[:, None] + np.minimum(slots, counts[:, None] - 1)
        self.targets = np.searchsorted(self.frames, edges["target"])[self._rows]
        self._costs = np.where(slots < counts[:, None], edges["cost"][self._rows], np.inf)
        self._turns = (edges["turn"] + table.root_motion[edges["target"], 2] - table.root_motion[edges["entry"], 2])[
            self._rows
        ]
        self.velocity, self.gait = table.velocity[self.frames], table.gait[self.frames]
        self._speed, self._bearing = np.hypot(*self.velocity.T) + 1e-6, np.arctan2(*self.velocity.T)
        self._walking_speed = WALKING_FROUDE * float(np.sqrt(GRAVITY * table.skeleton.leg_length))
        self._under_way = np.minimum(2 * self._speed / self._walking_speed, 1)
        frames = (edges["target"] - edges["entry"])[self._rows] * (self.gait != Gait.STAND)[self.targets]
        self._steerable = (frames / FPS).astype(np.float32)  # seconds, as captured

    def fit(self, nodes: Ints, speed: Floats, bearing: Floats, gait: Ints) -> tuple[Floats, Floats, Floats]:
        """How nodes serve a query: the cost, the pace to play them at, and the radians that their travel is off."""
        own, off, shown = self._speed[nodes], rot.wrap(self._bearing[nodes] - bearing), self.gait[nodes]
        travels, along = speed > 0, np.cos(off)
        pace = np.where(travels, np.minimum(np.maximum(speed / own, SLOWEST_PACE), FASTEST_PACE), 1)
        miss = np.sqrt(np.maximum((own * pace - speed) ** 2 + own * pace * speed * (1 - along), 0))
        miss = np.maximum(miss / np.where(travels, speed, self._walking_speed) - FREE_MISS, 0)
        cost = COSTS.velocity_miss * np.minimum(2 * miss, np.sqrt(miss)) + _WRONG_GAIT[gait, shown]
        slowed = np.where(shown == Gait.WALK, COSTS.slowed_walk, COSTS.slowed_run)
        cost += np.where(pace > 1, COSTS.hurried, slowed) * np.log(pace) ** 2
        cost += np.where(
            shown == Gait.STAND, COSTS.standing_when_asked_to_go * travels, COSTS.going_when_asked_to_stand * ~travels
        )
        cost += COSTS.walking_too_fast * ((shown == Gait.WALK) & (gait == BY_SPEED) & (speed > 2 * self._walking_speed))
        return cost, pace, np.minimum(np.maximum(off, -MOST_SKEW), MOST_SKEW) * self._under_way[nodes] * travels

    def straight_on(self, goal: np.ndarray) -> Floats:
        """(nodes, slots): each edge's cost to a character that pursues a goal and already heads the right way."""
        cost, _, skew = self.fit(np.arange(len(self.frames)), goal["speed"], goal["bearing"], goal["gait"])
        veer = (self._turns + skew[self.targets] - skew[:, None]) * (goal["speed"] > 0)
        return (self._costs + cost[self.targets] + _steering_cost(veer)).astype(np.float32)

    def plan(self, nodes: Ints, queries: np.ndarray, errors: Floats, values: Floats, goals: Ints) -> Plan:
        """From `nodes` (n,), for `queries` (n,) of GOAL, with headings that should change by `errors` (n,).

        An error of NaN means that any heading will do. `goals` (n,) picks each query's row of `values`.
        """
        who, goals = np.arange(len(nodes))[:, None], goals[:, None, None]
        speed, bearing, gait = (queries[name][:, None, None] for name in ("speed", "bearing", "gait"))
        aims, slack = ~np.isnan(errors)[:, None, None], np.where(speed > 0, 0, np.float32(NEAR_ENOUGH))
        lasting = np.where(speed > 0, COSTS.lasting_error_in_travel, np.float32(COSTS.lasting_error_standing))
        nodes, error = nodes[:, None], np.nan_to_num(errors).astype(np.float32)[:, None]
        skew = self.fit(nodes[..., None], speed, bearing, gait)[2][..., 0]
        spent, trail = np.zeros(nodes.shape, np.float32), []
        for depth in range(DEPTH):
            targets, before = self.targets[nodes], (error - skew)[..., None]
            eased = speed * (1 - TURNING_SLOWDOWN + TURNING_SLOWDOWN * np.cos(before))
            cost, pace, skews = self.fit(targets, eased, bearing, gait)
            rate = np.minimum(STEERING, GRIP / (self._speed[targets] * pace))
            limits = rate * self._steerable[nodes] * stride_share(pace) / pace
            drifted = error[..., None] - self._turns[nodes]
            steering = np.minimum(np.maximum(drifted - skews - (1 - GAIN) * before, -limits), limits) * aims
            after = rot.wrap(drifted - steering)
            wrong = np.maximum(np.abs(after - skews) - slack, 0) * aims
            cost += self._costs[nodes] + _steering_cost(steering) + COSTS.heading_error * wrong
            total = spent[..., None] + DISCOUNT**depth * cost
            to_come = values[goals, targets] + wrong * (lasting + COSTS.lasting_error_squared * wrong)
            estimate = total + DISCOUNT ** (depth + 1) * to_come
            best = np.argpartition(estimate.reshape(len(who), -1), min(BEAM, estimate[0].size) - 1, axis=1)[:, :BEAM]
            parents, slots = np.divmod(best, targets.shape[2])
            kept = who, parents, slots
            trail.append((parents, self._rows[nodes[who, parents], slots], steering[kept], pace[kept]))
            nodes, error, skew, spent = targets[kept], after[kept], skews[kept], total[kept]
        choice, steps = estimate[kept].argmin(axis=1)[:, None], []
        for parents, *chosen in reversed(trail):
            steps.append([column[who, choice] for column in chosen])
            choice = parents[who, choice]
        return Plan(*(np.hstack(column) for column in zip(*reversed(steps), strict=True)))


def stride_share(pace: Floats) -> Floats:
    """Strides shorten but never lengthen, as a walker's legs are straight already. Playback makes up the rest."""
    return np.minimum(pace, 1) ** STRIDE_SHARE


def _steering_cost(radians: Floats) -> Floats:
    return COSTS.steering * radians**2

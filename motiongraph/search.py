"""Choosing edges: a beam search over the next second, closed off by each goal's cost from there on."""

from dataclasses import dataclass

import numpy as np

from character.command import BY_SPEED
from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS, Gait
from mocap.gaits import GRAVITY

from .reel import Reel

DEPTH, BEAM = 6, 12
DISCOUNT = 0.94  # from one edge to the next
SLOWEST_PACE, FASTEST_PACE = 0.55, 1.2  # of the captured speed
STEERING = 2.6  # radians a second, at most, on top of a clip's own turning
GRIP = 5.5  # m/s^2 of sideways acceleration that steering may add
GAIN = 0.5  # the share of a heading error that one edge is steered to remove
MOST_SKEW = 0.45  # radians by which the facing gives way so that the travel is true
NEAR_ENOUGH = 0.3  # radians; a standing character does not shuffle for less

# [asked, shown]; the last row, BY_SPEED, takes any gait that is upright and on the ground.
_WRONG_GAIT = 1.5 * (1 - np.eye(len(Gait) + 1, len(Gait), dtype=np.float32))
_WRONG_GAIT[BY_SPEED] = 0
_WRONG_GAIT[BY_SPEED, Gait.CROUCH] = 0.4
_WRONG_GAIT[np.arange(len(_WRONG_GAIT)) != Gait.JUMP, Gait.JUMP] = 3


@dataclass(frozen=True, eq=False)
class Plan:
    """For each character: the edge to take now and how to bend it, and the edges meant to follow."""

    edges: Ints  # (n, DEPTH) rows of the graph's edges
    steering: Floats  # (n, DEPTH) radians added over each edge
    pace: Floats  # (n, DEPTH) times the captured speed


class Search:
    """Nodes are numbered in the order of their frames. Tables of (nodes, slots) hold each node's edges, padded."""

    def __init__(self, reel: Reel, edges: np.ndarray) -> None:
        self.frames, firsts, counts = np.unique(edges["source"], return_index=True, return_counts=True)
        slots = np.arange(counts.max())
        self._rows = firsts[:, None] + np.minimum(slots, counts[:, None] - 1)
        self.targets = np.searchsorted(self.frames, edges["target"])[self._rows]
        self._costs = np.where(slots < counts[:, None], edges["cost"][self._rows], np.inf)
        self._turns = (edges["turn"] + reel.track[edges["target"], 2] - reel.track[edges["entry"], 2])[self._rows]
        self.velocity, self.gait = reel.velocity[self.frames], reel.gait[self.frames]
        self._speed, self._bearing = np.hypot(*self.velocity.T) + 1e-6, np.arctan2(*self.velocity.T)
        self._walking_speed = 0.35 * float(np.sqrt(GRAVITY * reel.skeleton.leg_length))
        self._under_way = np.minimum(2 * self._speed / self._walking_speed, 1)
        rates = np.minimum(STEERING, GRIP / self._speed) * (self.gait != Gait.STAND) / FPS
        self._limits = (rates[self.targets] * (edges["target"] - edges["entry"])[self._rows]).astype(np.float32)

    def fit(self, nodes: Ints, speed: Floats, bearing: Floats, gait: Ints) -> tuple[Floats, Floats, Floats]:
        """How nodes serve a wish: the cost, the pace to play them at, and the radians that their travel is off."""
        own, off, shown = self._speed[nodes], rot.wrap(self._bearing[nodes] - bearing), self.gait[nodes]
        travels, along = speed > 0, np.cos(off)
        pace = np.where(travels, np.minimum(np.maximum(speed / own, SLOWEST_PACE), FASTEST_PACE), 1)
        miss = np.sqrt(np.maximum((own * pace - speed) ** 2 + own * pace * speed * (1 - along), 0))
        miss = np.maximum(miss / np.where(travels, speed, self._walking_speed) - 0.04, 0)
        cost = 3 * np.minimum(2 * miss, np.sqrt(miss)) + _WRONG_GAIT[gait, shown]
        # Hurried playback shows most, and a slowed run least.
        cost += np.where(pace > 1, 10, np.where(shown == Gait.WALK, 2.5, 0.8)) * np.log(pace) ** 2
        cost += np.where(shown == Gait.STAND, 1.5 * travels, 0.6 * ~travels)
        cost += 0.6 * ((shown == Gait.WALK) & (gait == BY_SPEED) & (speed > 2 * self._walking_speed))
        return cost, pace, np.minimum(np.maximum(off, -MOST_SKEW), MOST_SKEW) * self._under_way[nodes] * travels

    def straight_on(self, goal: np.ndarray) -> Floats:
        """(nodes, slots): each edge's cost to a character that pursues a goal and already heads the right way."""
        cost, _, skew = self.fit(np.arange(len(self.frames)), goal["speed"], goal["bearing"], goal["gait"])
        veer = (self._turns + skew[self.targets] - skew[:, None]) * (goal["speed"] > 0)
        return (self._costs + cost[self.targets] + _steering_cost(veer)).astype(np.float32)

    def plan(self, nodes: Ints, wishes: np.ndarray, errors: Floats, values: Floats, goals: Ints) -> Plan:
        """From `nodes` (n,), for `wishes` (n,) of GOAL, with headings that should change by `errors` (n,).

        An error of NaN means that any heading will do. `goals` (n,) picks each wish's row of `values`.
        """
        who, goals = np.arange(len(nodes))[:, None], goals[:, None, None]
        speed, bearing, gait = (wishes[name][:, None, None] for name in ("speed", "bearing", "gait"))
        aims, slack = ~np.isnan(errors)[:, None, None], np.where(speed > 0, 0, np.float32(NEAR_ENOUGH))
        lasting = np.where(speed > 0, 1.5, np.float32(25))  # travel wears a wrong heading off, and standing keeps it
        nodes, error = nodes[:, None], np.nan_to_num(errors).astype(np.float32)[:, None]
        skew = self.fit(nodes[..., None], speed, bearing, gait)[2][..., 0]
        spent, trail = np.zeros(nodes.shape, np.float32), []
        for depth in range(DEPTH):
            targets, limits, before = self.targets[nodes], self._limits[nodes], (error - skew)[..., None]
            cost, pace, skews = self.fit(targets, speed * (0.75 + 0.25 * np.cos(before)), bearing, gait)
            drifted = error[..., None] - self._turns[nodes]
            steering = np.minimum(np.maximum(drifted - skews - (1 - GAIN) * before, -limits), limits) * aims
            after = rot.wrap(drifted - steering)
            wrong = np.maximum(np.abs(after - skews) - slack, 0) * aims
            cost += self._costs[nodes] + _steering_cost(steering) + 1.5 * wrong
            total = spent[..., None] + DISCOUNT**depth * cost
            outlook = total + DISCOUNT ** (depth + 1) * (values[goals, targets] + wrong * (lasting + 3 * wrong))
            best = np.argpartition(outlook.reshape(len(who), -1), min(BEAM, outlook[0].size) - 1, axis=1)[:, :BEAM]
            parents, slots = np.divmod(best, targets.shape[2])
            kept = who, parents, slots
            trail.append((parents, self._rows[nodes[who, parents], slots], steering[kept], pace[kept]))
            nodes, error, skew, spent = targets[kept], after[kept], skews[kept], total[kept]
        choice, steps = outlook[kept].argmin(axis=1)[:, None], []
        for parents, *chosen in reversed(trail):
            steps.append([column[who, choice] for column in chosen])
            choice = parents[who, choice]
        return Plan(*(np.hstack(column) for column in zip(*reversed(steps), strict=True)))


def _steering_cost(radians: Floats) -> Floats:
    return 4 * radians**2

"""Inverse reinforcement learning: the weights under which the planner does as a demonstrator did.

Each policy is a point in the space of features, and the best policy for any weights is a vertex of the convex hull of
all those points. The base cost is one more axis, with a weight of one in every style. Each scene has a hull of its own.

1. Explore the hull. The regret of some weights is how far the best known vertex beats the demonstrations under them,
   and it is least at the normals of the nearest face. Policies are planned around there, and added as vertices, until
   none is new: the search has converged.
2. Estimate the weights. A few walks fit a wide range of them, and the planner is only near-optimal, so it flips between
   routes that nearly tie. Any one best fit therefore jumps about with rounding. The estimate is a posterior mean
   instead, in which the demonstrator is as noisy as the planner was seen to be.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp
from tqdm import tqdm

from mocap.base.arrays import Floats

from .features import FEATURES, JUMPS, OFF_OBSTACLE, OFF_TRAVEL, RUNNING, totals
from .moves import compose, relative
from .planning import plan
from .posterior import posterior
from .style import MAX_WEIGHTS, MIN_WEIGHTS, load_style
from .values import Problem

START_TURNS = np.linspace(-0.12, 0.12, 7)  # radians, added to the heading that a demonstrator seemed to start with
MIN_SHOWN = 0.25  # of a feature, under which a demonstration does not show it
GLANCE_WEIGHT = 1.0  # against facing away from obstacles: too small to turn a character round

# Exploring.
MAX_POLICIES = 36
MIN_GAIN = 0.2  # seconds for each scene, by which a new vertex must beat the known hull
REGRET_SCALE = 0.3  # seconds of regret that make weights less worth trying, by a factor of e
FEATURE_NOISE = np.array([0.1, 0.02, 0.05, 0.05, 0.05, 0])  # so much of a difference is put down to measurement

# Estimating.
TEMPERATURE_SHARE = 0.7  # of the planner's mean shortfall: the lost reward that makes a route rarer by a factor of e
MIN_TEMPERATURE = 0.05  # seconds
# The distance in each feature that makes a route a worse match for a demonstration, by a factor of e. A jump counts for
# more than the seconds of running that it takes.
MATCH_SCALES = np.array([0.2, 0.2, 0.2, 0.2, 0.2, 0.05])


@dataclass(frozen=True, eq=False)
class Demonstration:
    problem: Problem
    root_motion: Floats  # (frames, 3) at FPS: x, z and facing

    @property
    def features(self) -> Floats:
        return totals(self.problem.scene, self.root_motion)

    def vertex(self, weights: Floats) -> Floats:
        """(features + 1,): of the best route from where the demonstrator stood; last is its base cost, negated."""
        moves, scene = self.problem.moves, self.problem.scene
        stance = compose(self.root_motion[:1], relative(np.zeros(3), moves.ends[moves.idle, 0]))
        _, route = plan(self.problem, weights, moves.idle, stance + START_TURNS[:, None] * [0, 0, 1])
        return np.r_[totals(scene, route.root_motion(moves)), -route.base_cost(moves, scene.goal)]


@dataclass(frozen=True, eq=False)
class LearnedStyle:
    weights: Floats
    shown: Floats  # (features,): the demonstrations' mean
    reached: Floats  # the same under the weights
    policies: int
    converged: bool


def weight_limits(shown: Floats) -> Floats:
    """(2, features): the least and the most of each weight, given the demonstrations' (scenes, features).

    What is never shown is ruled out: jumping, running, and turning aside to watch. A few scenes say only that it did
    not pay in them, and it might in the next. A jump needs its run-up, though.
    """
    least, most = limits = np.array([MIN_WEIGHTS, MAX_WEIGHTS])
    unseen = shown.max(axis=0) < MIN_SHOWN
    if unseen[JUMPS]:
        most[JUMPS] = least[JUMPS]
    if unseen[JUMPS] and unseen[RUNNING]:
        most[RUNNING] = least[RUNNING]
    if unseen[OFF_TRAVEL]:
        least[OFF_OBSTACLE] = -GLANCE_WEIGHT
    return limits


def _rewards(vertices: Floats, weights: Floats) -> Floats:
    """(..., n): of (..., features + 1) vertices under (n, features) weights."""
    return vertices[..., :-1] @ weights.T + vertices[..., -1:]


class Hull:
    """The policies that have been planned on the demonstrations' scenes, and what they say of any weights."""

    def __init__(self, shown: Floats) -> None:
        self.shown = shown  # (scenes, features)
        self.tried = np.zeros((0, len(FEATURES)))  # the weights of each policy
        self.vertices = np.zeros((len(shown), 0, len(FEATURES) + 1))  # (scenes, policies, features + 1)

    def __len__(self) -> int:
        return len(self.tried)

    def add(self, weights: Floats, vertices: Floats) -> bool:
        """Adds the (scenes, features + 1) vertices that were planned for `weights`, and says whether they are new."""
        known = _rewards(self.vertices, weights[None]).max(axis=1, initial=-np.inf)
        self.tried = np.vstack([self.tried, weights])
        self.vertices = np.concatenate([self.vertices, vertices[:, None]], axis=1)
        return bool(np.maximum(_rewards(vertices, weights[None]) - known, 0).mean() > MIN_GAIN)

    def regret(self, weights: Floats) -> Floats:
        """(n,) seconds for (n, features) weights, but for the demonstrator's unknown, constant base cost."""
        gains, shown = self.vertices.copy(), self.shown[:, None]
        gains[..., :-1] -= np.clip(gains[..., :-1], shown - FEATURE_NOISE, shown + FEATURE_NOISE)
        return np.sum([_rewards(scene, weights).max(axis=0) for scene in gains], axis=0)

    def shortfall(self) -> float:
        """The seconds by which a plan falls short of the best known route under its own weights, on average."""
        rewards = _rewards(self.vertices, self.tried)
        return float((rewards.max(axis=1) - rewards.diagonal(axis1=1, axis2=2)).mean())

    def log_likelihood(self, weights: Floats) -> Floats:
        """(n,): that a Boltzmann choice of known routes matches the demonstrations, for (n, features) weights."""
        temperature = max(TEMPERATURE_SHARE * self.shortfall(), MIN_TEMPERATURE)
        total = np.zeros(len(weights))
        for vertices, shown in zip(self.vertices, self.shown, strict=True):
            logits = _rewards(vertices, weights) / temperature
            mismatch = np.linalg.norm((vertices[:, :-1] - shown) / MATCH_SCALES, axis=1, keepdims=True)
            total += logsumexp(logits - mismatch, axis=0) - logsumexp(logits, axis=0)
        return total


def learn(demonstrations: Sequence[Demonstration]) -> LearnedStyle:
    """A weight that the demonstrations say nothing about keeps the prior's mean, which is near the normal style's."""
    hull = Hull(np.array([each.features for each in demonstrations]))
    limits = weight_limits(hull.shown)
    converged = False
    with tqdm(desc="exploring", unit="policy", leave=False, disable=None) as bar:

        def explore(weights: Floats) -> bool:
            bar.update()
            return hull.add(weights, np.array([each.vertex(weights) for each in demonstrations]))

        explore(np.clip(load_style("normal"), *limits))
        while not converged and len(hull) < MAX_POLICIES:
            normals = posterior(lambda weights: -hull.regret(weights) / REGRET_SCALE, limits)
            if not explore(normals.mean):  # then the weights around it must give nothing new either
                new = [explore(probe) for probe in normals.probes[: MAX_POLICIES - len(hull)]]
                converged = len(new) == len(normals.probes) and not any(new)
    weights = posterior(hull.log_likelihood, limits).mean
    reached = np.mean([each.vertex(weights)[:-1] for each in demonstrations], axis=0)
    return LearnedStyle(weights, hull.shown.mean(axis=0), reached, len(hull), converged)

"""Inverse reinforcement learning: the weights under which the planner does as a demonstrator did.

Each policy is a point in the space of features, and the best policy for any weights is a corner of the convex hull of
all those points. The hull is explored where it matters: the normal of the known face that lies nearest to the
demonstrations gives the next weights, and their policy adds a corner. It is saturated when that corner is known.

Every step also has a plain cost, for its time and its looks, whose weight is one in every style. That is one more axis
of the hull, and it fixes the length of the normal. Each scene has a hull of its own; the whole is their sum.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog
from tqdm import tqdm

from mocap.arrays import Floats

from .features import FEATURES, JUMPS, RUNNING, SIDLING, WATCHING, totals
from .moves import carried, seen
from .planning import plan
from .style import LEAST, MOST, load_style
from .values import Problem

MOST_POLICIES = 36
FLAT = 0.25  # seconds for each scene; faces that differ by less are one
NEW = 0.2  # seconds for each scene, by which a corner must stand out from the known hull
# A demonstration that seems to beat every policy by so little was only measured differently, and moves no weight.
NOISE = np.array([0.1, 0.02, 0.05, 0.05, 0.05, 0])
LEEWAY = np.linspace(-0.12, 0.12, 7)  # radians, in the heading that a demonstrator seemed to start with
SHOWN = 0.25  # of a feature
GLANCING = 1.0  # a weight against facing away from obstacles that is too small to turn a walker round
AS_NEAR = 0.1  # in features
IMPORTANCE = np.array([1, 1, 1, 1, 1, 3])  # of each feature, in saying which policy is nearest


@dataclass(frozen=True, eq=False)
class Demonstration:
    problem: Problem
    track: Floats  # (frames, 3) at FPS: the root's x, z and facing

    @property
    def features(self) -> Floats:
        return totals(self.problem.scene, self.track)

    def corner(self, weights: Floats) -> Floats:
        """(features + 1,): of the best walk from where the demonstrator stood; last is its plain reward."""
        moves = self.problem.moves
        stance = carried(self.track[:1], seen(np.zeros(3), moves.ends[moves.idle, 0]))
        _, route = plan(self.problem, weights, moves.idle, stance + LEEWAY[:, None] * [0, 0, 1])
        return np.r_[totals(self.problem.scene, route.track(moves)), -route.plain_cost(moves, self.problem.scene.goal)]


@dataclass(frozen=True, eq=False)
class Lesson:
    weights: Floats
    shown: Floats  # (features,): the demonstrations' mean
    reached: Floats  # the same under the weights
    policies: int
    saturated: bool


def _limits(shown: Floats) -> tuple[Floats, Floats]:
    """What is never shown is ruled out: jumping, running, and turning aside to watch. A few scenes say only that it did
    not pay in them, and it might in the next. A jump needs its run-up, though.
    """
    least, most, unseen = LEAST.copy(), MOST.copy(), shown.max(axis=0) < SHOWN
    if unseen[JUMPS]:
        most[JUMPS], most[RUNNING] = LEAST[JUMPS], (LEAST if unseen[RUNNING] else MOST)[RUNNING]
    if unseen[SIDLING]:
        least[WATCHING] = -GLANCING
    return least, most


def nearest_normals(corners: Floats, shown: Floats, usual: Floats) -> Floats:
    """Weights by which the known `corners` (policies, scenes, features + 1) beat `shown` (scenes, features) least.

    A demonstration is often a corner itself: one that never runs suits any weight against running, if it is large
    enough. So this gives, of all that do about as well, those with the least and the most of each weight. Their middle
    carries best to other scenes.
    """
    policies, scenes, count = len(corners), *shown.shape
    # The unknowns are the weights, how far each is from the usual, and the reward of each scene's best corner.
    each, known = np.eye(count), corners[..., :-1].reshape(-1, count)
    rows = np.block(
        [
            [known, np.zeros_like(known), -np.tile(np.eye(scenes), (policies, 1))],
            [np.vstack([each, -each]), -np.vstack([each, each]), np.zeros((2 * count, scenes))],
        ]
    )
    limits = np.r_[-corners[..., -1].ravel(), usual, -usual]
    regret = np.r_[-shown.sum(axis=0), scenes * NOISE, np.ones(scenes)]
    bounds = [*zip(*_limits(shown), strict=True), *[(None, None)] * (count + scenes)]
    best = linprog(regret, rows, limits, bounds=bounds).fun
    rows, limits = np.vstack([rows, regret]), np.r_[limits, best + FLAT * scenes]
    axes = np.eye(count, len(regret))
    ends = [linprog(way, rows, limits, bounds=bounds).x[:count] for way in (*axes, *-axes)]
    return np.clip(ends, *_limits(shown))


class _Hull:
    def __init__(self, demonstrations: Sequence[Demonstration], bar: tqdm) -> None:
        self._demonstrations, self._bar = demonstrations, bar
        self.tried = np.zeros((0, len(FEATURES)))
        self.corners = np.zeros((0, len(demonstrations), len(FEATURES) + 1))

    def misses(self, shown: Floats) -> Floats:
        """(policies,): how far each is from the demonstrations."""
        return np.linalg.norm((self.corners[..., :-1] - shown) * IMPORTANCE, axis=-1).mean(axis=1)

    def grows(self, weights: Floats) -> bool:
        """Adds the policy for these weights, and says whether it was a new corner."""
        found, normal = np.array([each.corner(weights) for each in self._demonstrations]), np.r_[weights, 1]
        beyond = found @ normal - (self.corners @ normal).max(axis=0, initial=-np.inf)
        self.tried, self.corners = np.vstack([self.tried, weights]), np.concatenate([self.corners, found[None]])
        self._bar.update()
        return bool(np.maximum(beyond, 0).mean() > NEW)


def _middle(weights: Floats) -> Floats:
    return (weights.min(axis=0) + weights.max(axis=0)) / 2


def learn(demonstrations: Sequence[Demonstration]) -> Lesson:
    """What the demonstrations say nothing about stays near to the normal style."""
    shown, usual = np.array([each.features for each in demonstrations]), load_style("normal")
    normals, growing = np.clip(usual, *_limits(shown))[None], True
    with tqdm(desc="exploring", unit="policy", leave=False, disable=None) as bar:
        hull = _Hull(demonstrations, bar)
        while growing and len(hull.tried) < MOST_POLICIES:
            middle, left = _middle(normals), MOST_POLICIES - len(hull.tried) - 1
            if not hull.grows(middle):  # then the weights around it must give nothing new either
                news = [hull.grows((middle + normal) / 2) for normal in normals[:left]]
                growing = any(news) or len(news) < len(normals)
            normals = nearest_normals(hull.corners, shown, usual)
        # All the weights that give one corner form a convex set, and the middle of it is the safest.
        misses = hull.misses(shown)
        hull.grows(hull.tried[misses <= misses.min() + AS_NEAR].mean(axis=0))
    best = -1 if hull.misses(shown)[-1] <= misses.min() + 2 * AS_NEAR else int(misses.argmin())
    reached = hull.corners[best, :, :-1].mean(axis=0)
    return Lesson(hull.tried[best], shown.mean(axis=0), reached, len(hull.tried), not growing)

"""The time to solve a scene, against value iteration in plain numpy; and to learn a style, against trying them all."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from locomotion.analysis.frames import FrameTable
from mocap.base.arrays import Floats
from mocap.base.errors import naming
from mocap.dataset.pipeline import preprocess
from motiongraph.frames.traits import frame_costs
from motiongraph.frames.usable import locomotion
from motiongraph.navigation.features import FEATURES
from motiongraph.navigation.learning import Demonstration, learn
from motiongraph.navigation.moves import HEADINGS, Moves
from motiongraph.navigation.navigator import Navigator
from motiongraph.navigation.planning import make_problem, plan, start_stances
from motiongraph.navigation.scene import Scene
from motiongraph.navigation.style import load_style
from motiongraph.navigation.values import UNREACHABLE_COST, Problem, solve
from motiongraph.steps.graph import build_steps

from . import Row, seconds
from ._walks import walks

SIDE = 12  # metres
OBSTACLES = 5
DEMONSTRATIONS = 3
SOLVING_SECONDS = 3
LEARNING_SECONDS = 60
LEVELS = 3  # of each weight, in the search over all styles


def measure(clips: Path | None) -> Iterator[Row]:
    data = preprocess([clips])[0] if clips else walks()
    table = FrameTable(locomotion(data))
    with naming(clips or Path()):
        moves = Moves(build_steps(data, table, np.cumsum(frame_costs(table), dtype=float)))
    scenes, weights = [_scene(seed) for seed in range(DEMONSTRATIONS)], load_style("watchful")

    def demonstrate(scene: Scene) -> Demonstration:
        problem = make_problem(moves, scene)
        return Demonstration(problem, plan(problem, weights, moves.idle, start_stances(scene))[1].root_motion(moves))

    shown = [demonstrate(scene) for scene in scenes]
    problem, what = shown[0].problem, f"a {SIDE} m scene with {OBSTACLES} obstacles, and {len(moves)} steps"
    yield Row(
        what, "s", seconds(lambda: Navigator(moves, scenes[0], weights), 3), "the budget", SOLVING_SECONDS, target=1
    )
    policy, found = solve(problem, weights), list[Floats]()
    plain = seconds(lambda: found.append(plain_values(problem, weights, policy.sweeps)), 1)
    np.testing.assert_allclose(
        np.minimum(policy.values, UNREACHABLE_COST), np.minimum(found[0], UNREACHABLE_COST), rtol=1e-3
    )
    ours = seconds(lambda: solve(problem, weights), 3)
    yield Row(f"value iteration over its {policy.values.size:,} states", "s", ours, "plain numpy", plain)

    what, taken = f"learning a style from {DEMONSTRATIONS} demonstrations", seconds(lambda: learn(shown), 1)
    every = seconds(lambda: [each.vertex(weights) for each in shown], 2) * LEVELS ** len(FEATURES)
    yield Row(what, "s", taken, "the budget", LEARNING_SECONDS, target=1)
    yield Row(what, "s", taken, f"{LEVELS} levels of each weight, from a sample", every)


def plain_values(problem: Problem, weights: Floats, sweeps: int) -> Floats:
    """The same backups in the same order, as whole-array numpy with a table of the places that each step leads to."""
    moves, costs, width = problem.moves, problem.costs(weights), problem.grid.shape[1]
    values, headings = np.full(costs.shape, UNREACHABLE_COST, np.float32), np.arange(HEADINGS)[:, None]
    places = np.arange(costs.shape[-1])
    for step in np.tile(np.arange(len(moves)), sweeps):
        after = np.flatnonzero(np.isfinite(moves.links[step]))
        onward = (values[after] + moves.links[step, after, None, None].astype(np.float32)).min(axis=0)
        onward = np.minimum(onward, problem.arrival + np.float32(min(moves.stopping[step], UNREACHABLE_COST)))
        turned = (onward[(headings + problem.turns[step]) % HEADINGS] + problem.turn_costs[step, :, None]).min(axis=1)
        turned = np.pad(turned, [(0, 0), (0, 1)], constant_values=UNREACHABLE_COST)  # off the grid, at either end
        values[step] = costs[step]
        for corner, share in zip((0, 1, width, width + 1), problem.shares[step].T, strict=True):
            ends = np.clip(places + problem.offsets[step, :, None] + corner, -1, len(places))
            values[step] += share[:, None] * turned[headings, ends]
    return values


def _scene(seed: int) -> Scene:
    """Corner to corner, through obstacles that are tall or low by turns."""
    random, corner = np.random.default_rng(seed), np.full(2, SIDE / 2)
    places, radii = random.uniform(-4, 4, (OBSTACLES, 2)), random.uniform(0.2, 0.5, OBSTACLES)
    return Scene(-corner, corner, np.c_[places, radii, np.resize([2, 0.25], OBSTACLES)])

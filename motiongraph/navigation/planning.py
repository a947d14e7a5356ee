"""From a scene and a style to a route, or to the reason why there is none."""

import numpy as np
from scipy.ndimage import label

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.errors import FootworkError

from .moves import Moves
from .route import Route, find_route
from .scene import Scene
from .values import CELL, Policy, Problem, solve

FLOOD_CELL = 0.1  # metres between the places of the flood fill
MIN_BODY_RADIUS = 0.2  # metres from the middle of a body to its side, at the least
START_HEADINGS = 32


def reachable(problem: Problem, places: Floats) -> Bools:
    """Which of (..., 2) places a slim body could get to from the goal, if it could jump all that is low enough."""
    grid, scene = problem.grid, problem.scene
    x, z = (grid.corner[axis] + np.arange(0, count * CELL, FLOOD_CELL) for axis, count in enumerate(grid.shape[::-1]))
    free = np.ones((len(z), len(x)), bool)
    for at_x, at_z, radius, height in scene.obstacles:
        if not problem.moves.can_jump(radius, height):
            free &= (x - at_x) ** 2 + (z[:, None] - at_z) ** 2 > (radius + MIN_BODY_RADIUS) ** 2
    parts = label(free)[0]
    near_goal = parts[free & ((x - scene.goal[0]) ** 2 + (z[:, None] - scene.goal[1]) ** 2 < MIN_BODY_RADIUS**2)]
    cells = np.rint((places - grid.corner) / FLOOD_CELL).astype(int)
    return np.isin(parts[cells[..., 1], cells[..., 0]], near_goal)


def start_stances(scene: Scene) -> Floats:
    """(n, 3): stances at the start. A scene does not say how the character faces, so its style chooses."""
    headings = np.arctan2(*(scene.goal - scene.start)) + rot.wrap(
        np.arange(START_HEADINGS) * 2 * np.pi / START_HEADINGS
    )
    return np.c_[np.tile(scene.start, (len(headings), 1)), headings]


def make_problem(moves: Moves, scene: Scene) -> Problem:
    """Refuses a scene that plainly has no way across it."""
    if len(inside := np.flatnonzero(scene.gaps(scene.goal) < 0)):
        raise FootworkError(f"the goal is out of reach: it is inside obstacle {inside[0] + 1}")
    problem = Problem(moves, scene)
    if len(inside := np.flatnonzero(scene.gaps(scene.start) < MIN_BODY_RADIUS)) and not reachable(problem, scene.start):
        raise FootworkError(f"the character starts in obstacle {inside[0] + 1}")
    if not reachable(problem, scene.start):
        raise FootworkError("the goal is out of reach: obstacles close off every way to it")
    return problem


def plan(problem: Problem, weights: Floats, step: int, stances: Floats) -> tuple[Policy, Route]:
    policy = solve(problem, weights)
    if (route := find_route(policy, step, stances)) is None:
        raise FootworkError(
            "the goal is out of reach: these steps find no way with room enough to set off, pass and stop; "
            "a body needs about 0.8 m between obstacles"
        )
    return policy, route

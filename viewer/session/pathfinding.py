"""A path to a place that was clicked, around the obstacles: Dijkstra on a grid, and then string pulling."""

from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from locomotion.world.ground import World
from locomotion.world.obstacles import BODY_RADIUS
from mocap.base.arrays import Floats

_CLEARANCE = BODY_RADIUS + 0.25  # metres kept from an obstacle's edge
_CELL = 0.2  # metres between the grid's points
_MOST_CELLS = 250  # each way; a larger grid gets wider cells
_MARGIN = 6.0  # metres to each side in which a detour is looked for
_LEAST_SPACING = 0.05  # metres between a path's points
_OBSTACLE_COST = 1000  # how many times longer a step counts, for each metre that it goes into an obstacle
_MISS_COST = 20  # metres of walking that are worth ending one metre nearer


def find_path(world: World, places: Floats) -> Floats:
    """From the first of `places` (n, 2) to the second around the obstacles, and on through the rest as they are."""
    path = _detour(world, places[0], places[1]) if len(world.obstacles) else places[:2]
    points = [places[0]]
    for place in (*path[1:], *places[2:]):
        if np.linalg.norm(place - points[-1]) > _LEAST_SPACING:
            points.append(place)
    return np.array(points)


def _detour(world: World, start: Floats, end: Floats) -> Floats:
    """It stops short of an end that is in an obstacle, or walled off."""
    centres = world.obstacles[:, :2]
    radii = world.obstacles[:, 2] + _CLEARANCE
    # With this third coordinate, a place is in some obstacle just if it is within the widest radius of a point.
    tree = KDTree(np.c_[centres, np.sqrt(radii.max() ** 2 - radii**2)])

    def depth(places: Floats) -> Floats:
        return np.maximum(radii.max() - tree.query(np.c_[places, np.zeros(len(places))])[0], 0)

    def line_of_sight(a: Floats, b: Floats) -> bool:
        return not depth(np.linspace(a, b, int(np.linalg.norm(b - a) / _CELL * 2) + 2)).any()

    if line_of_sight(start, end):
        return np.array([start, end])
    low = np.minimum(start, end) - _MARGIN
    high = np.maximum(start, end) + _MARGIN
    cell = max(_CELL, (high - low).max() / _MOST_CELLS)
    grid = np.mgrid[low[0] : high[0] : cell, low[1] : high[1] : cell]
    places = grid.reshape(2, -1).T
    index = np.arange(grid[0].size).reshape(grid[0].shape)
    sides = [(index[1:], index[:-1]), (index[:, 1:], index[:, :-1])]
    corners = [(index[1:, 1:], index[:-1, :-1]), (index[1:, :-1], index[:-1, 1:])]
    a, b = (np.concatenate([ends.ravel() for ends in column]) for column in zip(*sides, *corners, strict=True))
    inside = depth(places)
    lengths = np.linalg.norm(places[a] - places[b], axis=1) * (1 + _OBSTACLE_COST * (inside[a] + inside[b]))
    first = np.linalg.norm(places - start, axis=1).argmin()
    links = coo_array((lengths, (a.astype(np.int32), b.astype(np.int32))), shape=(len(places),) * 2)
    costs, before = dijkstra(links, directed=False, indices=first, return_predecessors=True)
    misses = np.linalg.norm(places - end, axis=1)
    cells = [int((costs + _MISS_COST * misses).argmin())]
    while cells[-1] != first:
        cells.append(before[cells[-1]])
    path = [start]
    for here, ahead in pairwise(places[cells[::-1]]):
        if not line_of_sight(path[-1], ahead):
            path.append(here)
    return np.array([*path, places[cells[0]]])

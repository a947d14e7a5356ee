"""The way to a place that was clicked, around whatever stands before it."""

from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from character.obstacles import BODY_RADIUS
from character.world import World
from mocap.arrays import Floats

_BERTH = BODY_RADIUS + 0.25  # metres kept from an obstacle's edge
_CELL, _MOST_CELLS = 0.2, 250  # the grid's spacing in metres, which widens to keep to so many cells each way
_MARGIN = 6.0  # metres to each side in which a way round is looked for
_SHORTEST = 0.05  # metres between a route's points
_TRESPASS = 1000  # how many times longer a step into an obstacle counts


def route_through(world: World, places: Floats) -> Floats:
    """From the first of `places` (n, 2) to the second around the obstacles, and on through the rest as they are."""
    way = _detour(world, places[0], places[1]) if len(world.obstacles) else places[:2]
    points = [places[0]]
    for place in (*way[1:], *places[2:]):
        if np.linalg.norm(place - points[-1]) > _SHORTEST:
            points.append(place)
    return np.array(points)


def _detour(world: World, start: Floats, end: Floats) -> Floats:
    """It stops short of an end that is in an obstacle, or walled off."""
    centres, radii = world.obstacles[:, :2], world.obstacles[:, 2] + _BERTH
    # With this third coordinate, a place is in some obstacle just if it is within the widest radius of a point.
    tree = KDTree(np.c_[centres, np.sqrt(radii.max() ** 2 - radii**2)])

    def depth(places: Floats) -> Floats:
        return np.maximum(radii.max() - tree.query(np.c_[places, np.zeros(len(places))])[0], 0)

    def open_between(a: Floats, b: Floats) -> bool:
        return not depth(np.linspace(a, b, int(np.linalg.norm(b - a) / _CELL * 2) + 2)).any()

    if open_between(start, end):
        return np.array([start, end])
    low, high = np.minimum(start, end) - _MARGIN, np.maximum(start, end) + _MARGIN
    cell = max(_CELL, (high - low).max() / _MOST_CELLS)
    grid = np.mgrid[low[0] : high[0] : cell, low[1] : high[1] : cell]
    places, index = grid.reshape(2, -1).T, np.arange(grid[0].size).reshape(grid[0].shape)
    sides = [(index[1:], index[:-1]), (index[:, 1:], index[:, :-1])]
    corners = [(index[1:, 1:], index[:-1, :-1]), (index[1:, :-1], index[:-1, 1:])]
    a, b = (np.concatenate([ends.ravel() for ends in column]) for column in zip(*sides, *corners, strict=True))
    inside = depth(places)
    lengths = np.linalg.norm(places[a] - places[b], axis=1) * (1 + _TRESPASS * (inside[a] + inside[b]))
    first = np.linalg.norm(places - start, axis=1).argmin()
    links = coo_array((lengths, (a.astype(np.int32), b.astype(np.int32))), shape=(len(places),) * 2)
    costs, before = dijkstra(links, directed=False, indices=first, return_predecessors=True)
    misses = np.linalg.norm(places - end, axis=1)
    cells = [int((costs + _TRESPASS / 50 * misses).argmin())]
    while cells[-1] != first:
        cells.append(before[cells[-1]])
    way = [start]
    for here, ahead in pairwise(places[cells[::-1]]):
        if not open_between(way[-1], ahead):
            way.append(here)
    return np.array([*way, places[cells[0]]])

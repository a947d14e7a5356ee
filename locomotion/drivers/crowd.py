"""A driver that walks every character to random goals, around each other and the obstacles.

Places and velocities on the ground are complex numbers here, x + iz. A character trails its commands by `lag`, so what
a command moves at once is the place where the character would come to rest, `place + lag * velocity`. All planning is
done on those resting places, in two stages: veer early from whatever would be hit soon, then cut whatever speed still
closes a small gap.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from locomotion.command import Command
from locomotion.controller import Controller
from mocap.base.arrays import Bools, Floats, Ints

Points = NDArray[np.complex128]

_SPACING = 2.6  # metres between starting places
_PACES = (0.95, 1.45)  # m/s
_CRAWL = 0.3  # m/s; one who can go no faster waits, as it would only turn this way and that
_ARRIVED = 0.6  # metres from the goal
_RADIUS = 0.36  # metres that each keeps to itself
_COMFORT = 0.2  # further metres that each would like to pass by
_HORIZON = 3.0  # seconds: a collision further off than this is ignored
_BRAKING = 0.5  # seconds over which a gap may be closed
_PATIENCE = 6.0  # seconds without getting nearer, after which a goal is given up
_FRETTING = 1.5  # how many times faster patience runs out while standing
_NEIGHBOURS, _OBSTACLES = 8, 4  # how many of the nearest are heeded
_SEARCH_EVERY = 10  # steps


class Crowd:
    """Making one places the characters, the first nearest to the origin. Call `command` once for each step."""

    def __init__(self, controller: Controller, seed: int = 0) -> None:
        self._controller, self._random, count = controller, np.random.default_rng(seed), controller.count
        obstacles = np.asarray(controller.world.obstacles, float)
        self._centres, self._radii = _points(obstacles[:, :2]), obstacles[:, 2]
        # With this third coordinate, the nearest points in the tree are the nearest edges, whatever the radii.
        self._obstacle_tree = KDTree(np.c_[obstacles[:, :2], np.sqrt(self._radii.max(initial=0) ** 2 - self._radii**2)])
        self._middles = _wall_middles(self._centres, self._radii)
        self._spots = self._free_spots(max(count, 25))
        self._goals = self._random.choice(self._spots, count)
        self._paces = self._random.uniform(*_PACES, count)
        self._nearest, self._waited = np.full(count, np.inf), np.zeros(count)
        self._steps, self._places = 0, self._spots[:count]
        way = self._goals - self._places
        controller.reset(_pairs(self._places), np.arctan2(way.real, way.imag))

    @property
    def goals(self) -> Floats:
        """(count, 2): where each is going."""
        return _pairs(self._goals)

    def command(self) -> Command:
        controller, places = self._controller, _points(self._controller.position)
        velocity = (places - self._places) / controller.dt if self._steps else 0 * places
        resting = places + controller.lag * velocity
        if self._steps % _SEARCH_EVERY == 0:
            self._others = _nearest(KDTree(_pairs(resting)), _pairs(resting), _NEIGHBOURS + 1)[:, 1:]
            self._near_obstacles = self._obstacles_near(resting)
        self._places, self._steps = places, self._steps + 1
        self._renew_goals(np.abs(velocity) < _CRAWL / 4)

        others, obstacles = self._others, self._near_obstacles
        toward = np.hstack([resting[others], self._centres[obstacles]]) - resting[:, None]
        bulk = np.hstack([resting[others], self._middles[obstacles]]) - resting[:, None]
        theirs = np.hstack([velocity[others], np.zeros(obstacles.shape)])
        room = np.hstack([np.full(others.shape, 2 * _RADIUS), self._radii[obstacles] + _RADIUS])
        wanted = _limit((self._goals - places) / _ARRIVED * self._paces, self._paces)
        wanted = wanted + _veer(toward, bulk, (wanted + velocity)[:, None] / 2 - theirs, room + _COMFORT)
        wanted = _brake(_limit(wanted, self._paces), toward, room)
        unyielding = np.s_[:, others.shape[1] :]  # in a squeeze, obstacles have the last word
        wanted = _brake(wanted, toward[unyielding], room[unyielding])
        return Command(_pairs(wanted * (np.abs(wanted) > _CRAWL)))

    def _renew_goals(self, held_up: Bools) -> None:
        left = np.abs(self._goals - self._places)
        nearer = left < self._nearest - 0.1
        self._nearest[nearer] = left[nearer]
        self._waited = np.where(nearer, 0, self._waited + np.where(held_up, _FRETTING, 1) * self._controller.dt)
        done = (left < _ARRIVED) | (self._waited > _PATIENCE)
        self._goals[done], self._nearest[done] = self._random.choice(self._spots, done.sum()), np.inf

    def _obstacles_near(self, places: Points) -> Ints:
        return _nearest(self._obstacle_tree, np.c_[_pairs(places), np.zeros(len(places))], _OBSTACLES)

    def _free_spots(self, count: int) -> Points:
        """The `count` points of a shaken grid that are nearest to the origin and clear of the obstacles."""
        reach = int(np.sqrt(count / np.pi)) + 2
        while True:
            ticks = np.arange(-reach, reach + 1)
            grid = (ticks + 1j * ticks[:, None]).ravel()
            spots = _SPACING * (grid + (grid != 0) * _points(self._random.uniform(-0.3, 0.3, (len(grid), 2))))
            near = self._obstacles_near(spots)
            spots = spots[(np.abs(self._centres[near] - spots[:, None]) > self._radii[near] + 2 * _RADIUS).all(axis=1)]
            if len(spots) >= count:
                return spots[np.abs(spots).argsort()[:count]]
            reach *= 2


def _wall_middles(centres: Points, radii: Floats) -> Points:
    """For each obstacle, the middle of all that it is joined to by gaps too narrow to walk through."""
    a, b = KDTree(_pairs(centres)).query_pairs(2 * (radii.max(initial=0) + _RADIUS), output_type="ndarray").T
    joined = np.abs(centres[a] - centres[b]) < radii[a] + radii[b] + 2 * _RADIUS
    links = coo_array((joined[joined], (a[joined], b[joined])), shape=(len(radii), len(radii)))
    wall = connected_components(links, directed=False)[1]
    return ((np.bincount(wall, centres.real) + 1j * np.bincount(wall, centres.imag)) / np.bincount(wall))[wall]


def _veer(toward: Points, bulk: Points, closing: Points, room: Floats) -> Points:
    """The sideways velocity with which each passes its neighbours, (count, neighbours), by `room` metres.

    It passes on the side away from `bulk`, so that all the cylinders of a wall send it to the same end.
    """
    speed = np.abs(closing) + 1e-9
    course = closing / speed
    seen = toward * course.conj()  # the real part is ahead, the imaginary part to the side
    side = np.where((bulk * course.conj()).imag > 0.02, -1, 1)  # two who meet head on both take the same hand
    overlap = (room + side * seen.imag) * (np.abs(seen.imag) < room) * (seen.real > 0)
    time = np.maximum(seen.real - np.sqrt(np.maximum(room**2 - seen.imag**2, 0)), 0) / speed
    urgency = np.maximum(1 - time / _HORIZON, 0) * np.minimum(speed, 1) / (time + 0.4)
    return (1j * side * course * overlap * urgency).sum(axis=1)


def _brake(wanted: Points, toward: Points, room: Floats) -> Points:
    """Nearly `wanted`, but closing no gap faster than its share allows, and opening those that are too small."""
    if not toward.size:
        return wanted
    distance, rows = np.abs(toward) + 1e-9, np.arange(len(wanted))
    direction, allowed = toward / distance, np.maximum(distance - room, -_RADIUS) / (2 * _BRAKING)
    for _ in range(4):
        excess = (wanted[:, None] * direction.conj()).real - allowed
        worst = excess.argmax(axis=1)
        wanted = wanted - np.maximum(excess[rows, worst], 0) * direction[rows, worst]
    return wanted


def _limit(velocity: Points, speed: Floats) -> Points:
    return velocity * speed / np.maximum(np.abs(velocity), speed)


def _nearest(tree: KDTree, points: Floats, most: int) -> Ints:
    """(points, up to `most`): indices into the tree, nearest first."""
    if not tree.n:
        return np.zeros((len(points), 0), int)
    return tree.query(points, list(range(1, min(most, tree.n) + 1)))[1]


def _points(pairs: Floats) -> Points:
    return np.asarray(pairs[:, 0] + 1j * pairs[:, 1], np.complex128)


def _pairs(points: Points) -> Floats:
    return np.column_stack([points.real, points.imag])

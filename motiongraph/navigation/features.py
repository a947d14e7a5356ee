"""The named features that a style weighs. One definition serves the planner and the demonstrations.

All but the last are rates, and add up over the seconds of a walk.
"""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS

from .scene import Scene

FEATURES = ("goal_distance", "obstacle_nearness", "facing_off_obstacle", "facing_off_travel", "running", "jumps")
OF_PLACE, OF_TRAVEL = slice(0, 3), slice(3, 5)
WATCHING, SIDLING, RUNNING, JUMPS = range(2, 6)

FAR = 10.0  # metres from the goal that count as 1
ELBOW_ROOM = 0.6  # metres from an obstacle, over which nearness falls by a factor of e
NOTICED, FORGOTTEN = 3.0, 7.0  # metres from an obstacle. It fades slowly, or a watcher would rather keep away
MOVING = 0.3  # m/s, under which the direction of travel means less and less
UNDER_WAY = 0.25  # metres from the ends of a walk
JOGGING = (1.6, 2.4)  # m/s between which walking gives way to running


def place_rates(scene: Scene, places: Floats, facing: Floats) -> Floats:
    """(..., 3), for (..., 2) places and (...) radians, which broadcast."""
    rates = np.zeros((*np.broadcast_shapes(places.shape[:-1], facing.shape), 3))
    rates[..., 0] = rot.length(places - scene.goal)[..., 0] / FAR
    if len(scene.obstacles):
        gaps = scene.gaps(places)
        gap, toward = gaps.min(axis=-1), rot.unit(scene.obstacles[gaps.argmin(axis=-1), :2] - places)
        off = (1 - toward[..., 0] * np.sin(facing) - toward[..., 1] * np.cos(facing)) / 2
        rates[..., 1] = np.exp(-np.maximum(gap, 0) / ELBOW_ROOM)
        rates[..., 2] = off * np.clip((FORGOTTEN - gap) / (FORGOTTEN - NOTICED), 0, 1)
    return rates


def travel_rates(velocity: Floats) -> Floats:
    """(..., 2), for (..., 2) m/s as the body faces."""
    speed = rot.length(velocity)[..., 0]
    off = (speed - velocity[..., 1]) / np.maximum(speed, MOVING) / 2
    return np.stack([off, np.interp(speed, JOGGING, (0, 1))], axis=-1)


def worth(scene: Scene) -> Floats:
    """(obstacles,): what a jump over each counts as: 1 on the straight line from start to goal, and 0.5 far aside."""
    way, toward = scene.goal - scene.start, scene.obstacles[:, :2] - scene.start
    along = np.clip(toward @ rot.unit(way), 0, np.hypot(*way))
    aside = np.hypot(*(toward - along[:, None] * rot.unit(way)).T) - scene.obstacles[:, 2]
    return 0.5 + 0.5 * np.exp(-np.maximum(aside, 0) / ELBOW_ROOM)


def crossings(scene: Scene, starts: Floats, stops: Floats, which: slice = slice(None)) -> Floats:
    """(...,): the worth of the obstacles that lines between (..., 2) places pass over. One that is only clipped
    counts by the share of its width that is crossed.
    """
    obstacles = scene.obstacles[which]
    way, toward = (stops - starts)[..., None, :], obstacles[:, :2] - starts[..., None, :]
    along, length, radius = rot.dot(toward, rot.unit(way))[..., 0], rot.length(way)[..., 0], obstacles[:, 2]
    half = np.sqrt(np.maximum(radius**2 - rot.dot(toward, toward)[..., 0] + along**2, 0))
    return (np.clip(along + half, 0, length) - np.clip(along - half, 0, length)) @ (worth(scene)[which] / (2 * radius))


def totals(scene: Scene, track: Floats) -> Floats:
    """(features,) of a walk, from its root at FPS: (frames, 3) as x, z and facing. Standing before and after is left
    out, so it does not matter how long a demonstrator waited.
    """
    velocity = rot.turn(np.gradient(track[:, :2], axis=0) * FPS, -track[:, 2])
    begun, unfinished = (rot.length(track[:, :2] - track[end, :2])[:, 0] > UNDER_WAY for end in (0, -1))
    walk = np.logical_or.accumulate(begun) & np.logical_or.accumulate(unfinished[::-1])[::-1]
    track, velocity = track[walk], velocity[walk]
    rates = np.c_[place_rates(scene, track[:, :2], track[:, 2]), travel_rates(velocity)]
    return np.r_[rates.sum(axis=0) / FPS, crossings(scene, track[:-1, :2], track[1:, :2]).sum()]

"""The named features that a style weighs. One definition serves the planner and the demonstrations.

All but the last are rates, and add up over the seconds of a walk.
"""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS

from .scene import Scene

FEATURES = ("goal_distance", "obstacle_nearness", "facing_off_obstacle", "facing_off_travel", "running", "jumps")
PLACE_FEATURES, TRAVEL_FEATURES = slice(0, 3), slice(3, 5)
OFF_OBSTACLE, OFF_TRAVEL, RUNNING, JUMPS = range(2, 6)

GOAL_DISTANCE_UNIT = 10.0  # metres from the goal that count as 1
NEARNESS_FALLOFF = 0.6  # metres from an obstacle, over which nearness falls by a factor of e
# Metres from an obstacle between which facing it ceases to count. A quick fade would pay a character to keep away.
FADE_START = 3.0
FADE_END = 7.0
MOVING_SPEED = 0.3  # m/s, under which the direction of travel means less and less
END_RADIUS = 0.25  # metres from the ends of a walk, within which it counts as standing
RUN_SPEEDS = (1.6, 2.4)  # m/s between which walking gives way to running


def place_rates(scene: Scene, places: Floats, facing: Floats) -> Floats:
    """(..., 3), for (..., 2) places and (...) radians, which broadcast."""
    rates = np.zeros((*np.broadcast_shapes(places.shape[:-1], facing.shape), 3))
    rates[..., 0] = rot.length(places - scene.goal)[..., 0] / GOAL_DISTANCE_UNIT
    if len(scene.obstacles):
        gaps = scene.gaps(places)
        gap, toward = gaps.min(axis=-1), rot.unit(scene.obstacles[gaps.argmin(axis=-1), :2] - places)
        off = (1 - toward[..., 0] * np.sin(facing) - toward[..., 1] * np.cos(facing)) / 2
        rates[..., 1] = np.exp(-np.maximum(gap, 0) / NEARNESS_FALLOFF)
        rates[..., 2] = off * np.clip((FADE_END - gap) / (FADE_END - FADE_START), 0, 1)
    return rates


def travel_rates(velocity: Floats) -> Floats:
    """(..., 2), for (..., 2) m/s as the body faces."""
    speed = rot.length(velocity)[..., 0]
    off = (speed - velocity[..., 1]) / np.maximum(speed, MOVING_SPEED) / 2
    return np.stack([off, np.interp(speed, RUN_SPEEDS, (0, 1))], axis=-1)


def jump_values(scene: Scene) -> Floats:
    """(obstacles,): what a jump over each counts as: 1 on the straight line from start to goal, and 0.5 far aside."""
    way, toward = scene.goal - scene.start, scene.obstacles[:, :2] - scene.start
    along = np.clip(toward @ rot.unit(way), 0, np.hypot(*way))
    aside = np.hypot(*(toward - along[:, None] * rot.unit(way)).T) - scene.obstacles[:, 2]
    return 0.5 + 0.5 * np.exp(-np.maximum(aside, 0) / NEARNESS_FALLOFF)


def crossings(scene: Scene, starts: Floats, stops: Floats, which: slice = slice(None)) -> Floats:
    """(...,): the `jump_values` of the obstacles that lines between (..., 2) places pass over. One that is only
    clipped counts by the share of its width that is crossed.
    """
    obstacles = scene.obstacles[which]
    way, toward = (stops - starts)[..., None, :], obstacles[:, :2] - starts[..., None, :]
    along, length, radius = rot.dot(toward, rot.unit(way))[..., 0], rot.length(way)[..., 0], obstacles[:, 2]
    half = np.sqrt(np.maximum(radius**2 - rot.dot(toward, toward)[..., 0] + along**2, 0))
    return (np.clip(along + half, 0, length) - np.clip(along - half, 0, length)) @ (
        jump_values(scene)[which] / (2 * radius)
    )


def totals(scene: Scene, root_motion: Floats) -> Floats:
    """(features,) of a walk, from its root at FPS: (frames, 3) as x, z and facing. Standing before and after is left
    out, so it does not matter how long a demonstrator waited.
    """
    velocity = rot.turn(np.gradient(root_motion[:, :2], axis=0) * FPS, -root_motion[:, 2])
    begun, unfinished = (rot.length(root_motion[:, :2] - root_motion[end, :2])[:, 0] > END_RADIUS for end in (0, -1))
    walk = np.logical_or.accumulate(begun) & np.logical_or.accumulate(unfinished[::-1])[::-1]
    root_motion, velocity = root_motion[walk], velocity[walk]
    rates = np.c_[place_rates(scene, root_motion[:, :2], root_motion[:, 2]), travel_rates(velocity)]
    return np.r_[rates.sum(axis=0) / FPS, crossings(scene, root_motion[:-1, :2], root_motion[1:, :2]).sum()]

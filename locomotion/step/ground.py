"""The ground, as seen from a root. Where there is none to be found, it counts as level with that root."""

from math import isfinite, sqrt
from typing import NamedTuple

from locomotion.world.ground import BLUR, Ground, height_at
from mocap.base.kernels import native, part
from mocap.base.kernels.records import Double, Vec
from mocap.base.kernels.vectors import unit

SLOPE_SPAN = 0.1  # metres each way, over which a slope is taken
SAMPLE_SPACING = BLUR * sqrt(1.5 / 10)  # a sheared grid of nine equal samples then has the variance of that blur


class Surroundings(NamedTuple):
    ground: Ground
    x: Double
    y: Double
    z: Double


@native
def is_level(ground: Ground) -> bool:
    return ground.rough.level


@native
def has_smooth_heights(ground: Ground) -> bool:
    return True


@native
def query_height(ground: Ground, x: Double, z: Double) -> float:
    return height_at(ground.rough, x, z)


@native
def query_smooth_height(ground: Ground, x: Double, z: Double) -> float:
    return height_at(ground.smooth, x, z)


@part
def height(at: Surroundings, x: float, z: float) -> float:
    """What a foot stands on."""
    if is_level(at.ground):
        return -at.y
    found = query_height(at.ground, at.x + x, at.z + z)
    return found - at.y if isfinite(found) else 0.0


@part
def smooth_height(at: Surroundings, x: float, z: float) -> float:
    """The lie of the land without its steps and stones, which is what a trunk follows."""
    if is_level(at.ground):
        return -at.y
    if has_smooth_heights(at.ground):
        found = query_smooth_height(at.ground, at.x + x, at.z + z)
        return found - at.y if isfinite(found) else 0.0
    total = 0.0
    for row in range(-1, 2):
        for column in range(-1, 2):  # sheared, so that no two cross the edge of a stair at once
            total += height(at, x + SAMPLE_SPACING * (3 * column + row), z + SAMPLE_SPACING * (3 * row - column))
    return total / 9


@part
def normal(at: Surroundings, x: float, z: float) -> Vec:
    across = height(at, x - SLOPE_SPAN, z) - height(at, x + SLOPE_SPAN, z)
    return unit((across, 2 * SLOPE_SPAN, height(at, x, z - SLOPE_SPAN) - height(at, x, z + SLOPE_SPAN)))

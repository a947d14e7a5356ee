"""The ground, as seen from a root. Where there is none to be found, it counts as level with the character."""

from math import hypot, inf, isfinite, nan, sqrt
from typing import NamedTuple

from locomotion.step.state import FOOT_SAMPLES, GroundSample, GroundSamples
from locomotion.world.ground import BLUR, Ground, height_at
from mocap.base.kernels import native, part
from mocap.base.kernels.records import Double, Vec
from mocap.base.kernels.vectors import unit

SLOPE_SPAN = 0.1  # metres over which a slope is taken
SAMPLE_SPACING = BLUR * sqrt(1.5 / 10)  # a sheared grid of nine equal samples then has the variance of that blur
PROBE_SPAN = 0.02  # metres, over which heights give the slope at a probe's hit
STEEPEST_GROUND = 1.2  # a hit on a steeper slope is on a wall or an edge


class Surroundings(NamedTuple):
    """Places are asked for, and heights given, in metres of which `scale` make one of the ground's."""

    ground: Ground
    samples: GroundSamples
    x: Double
    y: Double
    z: Double
    scale: float
    seconds: float  # of the controller's, since the last pose


class Hit(NamedTuple):
    height: float  # above the root, or NaN
    slope_x: float
    slope_z: float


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


@native
def has_probes(ground: Ground) -> bool:
    """Whether the game answers probes, in place of giving heights."""
    return False


@native
def query_probe(ground: Ground, x: Double, y: Double, z: Double, reach: Double) -> Hit:
    """With the height in the world."""
    return Hit(nan, 0.0, 0.0)


@part
def _queried(at: Surroundings, x: float, z: float) -> float:
    """From the ground's own heights."""
    found = query_height(at.ground, at.x + x / at.scale, at.z + z / at.scale)
    return (found - at.y) * at.scale if isfinite(found) else 0.0


@part
def _slope(at: Surroundings, x: float, z: float, across: float, along: float) -> float:
    """The gentlest of three in a row about a place, so that a foot lies flat at the edge of a stair."""
    behind, ahead = _queried(at, x - across, z - along), _queried(at, x + across, z + along)
    first = behind - _queried(at, x - 3 * across, z - 3 * along)
    last = _queried(at, x + 3 * across, z + 3 * along) - ahead
    least, most = min(min(first, last), ahead - behind), max(max(first, last), ahead - behind)
    return (max(least, 0.0) + min(most, 0.0)) / SLOPE_SPAN


@part
def probe(at: Surroundings, x: float, z: float, top: float, bottom: float) -> Hit:
    """What is under a place, between two heights. Level ground has nothing to find."""
    hit = Hit(nan, 0.0, 0.0)
    if has_probes(at.ground):
        hit = query_probe(at.ground, at.x + x, at.y + top, at.z + z, top - bottom)
    elif not is_level(at.ground):
        here = query_height(at.ground, at.x + x, at.z + z)
        across = query_height(at.ground, at.x + x + PROBE_SPAN, at.z + z) - here
        along = query_height(at.ground, at.x + x, at.z + z + PROBE_SPAN) - here
        hit = Hit(here, across / PROBE_SPAN, along / PROBE_SPAN)
    above: float = hit.height - at.y
    if not bottom <= above <= top:
        return Hit(nan, 0.0, 0.0)
    if not hypot(hit.slope_x, hit.slope_z) < STEEPEST_GROUND:  # an edge that a foot must clear, or a drop beside it
        return Hit(above if above > at.samples.level - at.y else nan, 0.0, 0.0)
    if has_probes(at.ground):
        return Hit(above, hit.slope_x, hit.slope_z)
    return Hit(above, _slope(at, x, z, SLOPE_SPAN / 2, 0.0), _slope(at, x, z, 0.0, SLOPE_SPAN / 2))


@part
def plane_height(sample: GroundSample, x: float, z: float) -> float:
    return sample.place[1] + sample.slope_x * (x - sample.place[0]) + sample.slope_z * (z - sample.place[2])


@part
def _nearest_sample(samples: GroundSamples, x: float, z: float) -> GroundSample:
    nearest, least = 0, inf
    for index in range(FOOT_SAMPLES):
        across, along = x - samples.feet[index].place[0], z - samples.feet[index].place[2]
        if across * across + along * along < least:
            nearest, least = index, across * across + along * along
    return samples.feet[nearest]


@part
def level_height(at: Surroundings) -> float:
    """Of level ground."""
    return ((at.samples.level if at.samples.active else 0.0) - at.y) * at.scale


@part
def height(at: Surroundings, x: float, z: float) -> float:
    """What a foot stands on."""
    if is_level(at.ground):
        return level_height(at)
    if at.samples.active:
        x, z = x / at.scale, z / at.scale
        return plane_height(_nearest_sample(at.samples, x, z), x, z) * at.scale
    return _queried(at, x, z)


@part
def smooth_height(at: Surroundings, x: float, z: float) -> float:
    """The lie of the land without its steps and stones, which is what a trunk follows. It takes no `scale`."""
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
    if at.samples.active:
        sample = _nearest_sample(at.samples, x / at.scale, z / at.scale)
        return unit((-sample.slope_x, 1.0, -sample.slope_z))
    return unit((-_slope(at, x, z, SLOPE_SPAN / 2, 0.0), 1.0, -_slope(at, x, z, 0.0, SLOPE_SPAN / 2)))

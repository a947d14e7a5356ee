"""Learning the ground from a few probes a tick: under each foot that has moved, and at one place around the body.

A probe reaches only as far up and down as a leg does. So a bridge overhead, a wall and the drop past a ledge are no
ground, and count as level with the character.
"""

from math import hypot, isfinite

from locomotion.step.state import FOOT_SAMPLES, FootLock, GroundSample, GroundSamples
from mocap.base.kernels import part
from mocap.base.kernels.records import Double, Items, Vec
from mocap.base.kernels.vectors import about_y, approach, clamp, minus, plus, plus_scaled, rotate
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton, sole_of

from .ground import Surroundings, plane_height, probe, smooth_height

HIGHEST_STEP, DEEPEST_STEP = 0.6, 0.45  # leg lengths above and below the character, between which a foot probes
STAIR = 0.22  # metres, which the shortest legs probe too
SITE_STEP, SITE_SLOPE = 0.3, 0.8  # a site's probe reaches so many metres each way, and so many for each of its distance
FURTHEST_REACH = 1.5  # metres, which keeps it under a bridge
MOVED = 0.03  # leg lengths that a foot goes before it probes again
LOOK_AHEAD = 0.05  # seconds ahead of a swinging foot at which it probes
REFRESH = 4  # ticks between probes under feet that have not moved
SAMPLE_HALF_LIFE, SITE_HALF_LIFE, HOVER_HALF_LIFE = 0.018, 0.09, 0.07  # seconds
GRADE_SPAN = 0.8  # leg lengths of travel over which the grade is taken
MOST_HOVER = 0.35  # leg lengths
SITES_IN_TURN = 7  # ticks in which each site is probed once


@part
def move_samples(samples: GroundSamples, x: Double, y: Double, z: Double) -> None:
    """Measures them from another place."""
    moved = x - samples.x, y - samples.y, z - samples.z
    for index in range(FOOT_SAMPLES):
        samples.feet[index].place = minus(samples.feet[index].place, moved)
        samples.feet[index].hit -= moved[1]
    samples.x, samples.y, samples.z = x, y, z


@part
def forget_samples(samples: GroundSamples) -> None:
    """Until they are probed again, the feet have level ground."""
    for index in range(FOOT_SAMPLES):
        sample = samples.feet[index]
        sample.place = sample.place[0], samples.level - samples.y, sample.place[2]
        sample.slope_x, sample.slope_z, sample.found, sample.fresh = 0.0, 0.0, False, False


@part
def set_level(
    samples: GroundSamples, level: Double, travel: float, grounded: bool, leg_length: float, seconds: float
) -> None:
    """A capsule climbs a stair at once. The trunk goes up the grade of the last few instead."""
    if grounded:
        unexpected: float = level - samples.level - samples.grade * travel
        samples.hover = clamp(samples.hover - unexpected, -MOST_HOVER * leg_length, MOST_HOVER * leg_length)
        if travel > 0:
            samples.grade = clamp(samples.grade + unexpected / (travel + GRADE_SPAN * leg_length), -1.0, 1.0)
    else:
        samples.grade = 0.0
    samples.hover = approach(samples.hover, 0.0, HOVER_HALF_LIFE, seconds)
    samples.level = level
    samples.count = (samples.count + 1) & 0xFFFFFF


@part
def _is_turn(count: int, index: int, period: int) -> bool:
    return (count - index + 0.5) % period < 1


@part
def site_rise(at: Surroundings, site: int, x: float, z: float) -> float:
    """How far the smoothed ground rises from the root to one of the places that a network is told of."""
    samples = at.samples
    if not samples.active:
        return smooth_height(at, x, z)
    if samples.airborne:
        samples.hits[site] = 0.0
    elif _is_turn(samples.count, site, SITES_IN_TURN):
        level: float = samples.level - at.y
        reach = min(SITE_STEP + SITE_SLOPE * hypot(x, z), FURTHEST_REACH)
        found = probe(at, x, z, level + reach, level - reach).height
        samples.hits[site] = found - level - samples.hover if isfinite(found) else 0.0
    samples.rises[site] = approach(samples.rises[site], samples.hits[site], SITE_HALF_LIFE, at.seconds)
    return samples.rises[site]


@part
def _sample(sample: GroundSample, at: Surroundings, place: Vec, due: bool, leg_length: float, further: float) -> None:
    level: float = at.samples.level - at.y
    x, shown, z = sample.place
    if due or not sample.fresh or hypot(place[0] - x, place[2] - z) > MOVED * leg_length:
        x, z = place[0], place[2]
        up, down = max(HIGHEST_STEP * leg_length, STAIR), max(DEEPEST_STEP * leg_length, STAIR)
        hit = probe(at, x, z, level + up + further, level - down - further)
        shown = plane_height(sample, x, z) if sample.fresh else level
        sample.found, sample.hit = isfinite(hit.height), hit.height if isfinite(hit.height) else level
        sample.slope_x, sample.slope_z, sample.fresh = hit.slope_x, hit.slope_z, True
    sample.place = x, approach(shown, sample.hit if sample.found else level, SAMPLE_HALF_LIFE, at.seconds), z


@part
def sample_feet(
    skeleton: LeggedSkeleton, lock: FootLock, at: Surroundings, contacts: Items[float], joints: Items[Joint]
) -> None:
    """Under the heel and the toes of each of two feet, or the toes of each of four."""
    legs = len(skeleton.legs)
    for index in range(min(FOOT_SAMPLES, 2 * legs)):
        own = index if index < legs else index - legs
        leg, foot = skeleton.legs[own], lock.feet[own]
        sole = sole_of(leg, plus(joints[leg.ankle].position, foot.warp), joints[leg.ankle].rotation)
        place, ahead = sole.heel, foot.stance[2]
        if index < legs:
            ahead += foot.toes
            ticks = (1 - clamp(contacts[own], 0.0, 1.0)) * LOOK_AHEAD / at.seconds if lock.begun else 0.0
            place = plus_scaled(sole.ball, minus(sole.ball, foot.ball), ticks)
        place = plus(place, rotate(about_y(foot.yaw + foot.twist), (foot.stance[0], 0.0, ahead)))
        due = _is_turn(at.samples.count, REFRESH * index, REFRESH * FOOT_SAMPLES)
        # The ends of a long body are that much further up or down a slope.
        further = SITE_SLOPE * hypot(joints[leg.hip].position[0], joints[leg.hip].position[2]) if legs > 2 else 0.0
        _sample(at.samples.feet[index], at, plus(place, foot.shift), due, skeleton.leg_length, further)

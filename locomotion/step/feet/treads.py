"""Landing on a tread, and not on its edge.

As a swinging foot begins to slow, the ground is probed along its way, about where it will land. The foot is then
steered into the nearest stretch that has no edge under it. On smooth ground nothing is moved.
"""

from math import hypot, inf, isfinite

from locomotion.step.state import TREAD_PROBES, Character, Swing
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import ZERO, about_y, clamp, dot, plus, plus_scaled, positive, rotate, scaled
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton

from .ground import Hit, Surroundings, height, probe
from .sampling import HIGHEST_STEP

SWINGING, SWING_OVER = 0.3, 0.8  # the contacts under which a foot is in the air, and over which it is down
SLOWEST_SWING = 0.6  # m/s
SLOWING = 0.97  # of a swing's top speed, at which the ground is probed
BRAKING_SECONDS = 0.085  # a foot at its top speed has so long's travel left, and less by the cube as it slows
FOOT_MIDDLE = 0.55  # of the way from the ankle to the ball
FOOT_SPACES = 4  # between probes, that a foot takes up
EDGE_SLOPE = 0.55  # past which a rise between two probes counts as an edge
# In leg lengths.
TREAD_SPACING = 0.055
SMOOTH_HEIGHT = 0.02  # within which two places lie on one slope
MOST_STEERED = 0.17
DETOUR = 0.08  # of edge that it is worth going a leg's length to avoid


@part
def _probe_along(at: Surroundings, landing: Vec, way: Vec, index: int, leg_length: float) -> Hit:
    place = plus_scaled(landing, way, (index - (TREAD_PROBES - 1) / 2) * TREAD_SPACING * leg_length)
    level: float = at.samples.level - at.y if at.samples.active else 0.0
    hit = probe(at, place[0], place[2], level + HIGHEST_STEP * leg_length, level - HIGHEST_STEP * leg_length)
    return hit if at.samples.active or isfinite(hit.height) else Hit(height(at, place[0], place[2]), 0.0, 0.0)


@part
def _edges_under(heights: Items[float], first: int, spacing: float) -> float:
    """Their height, for a foot that begins at a probe. One that is too steep to stand on may give no hit."""
    total = 0.0
    for index in range(first, first + FOOT_SPACES):
        rise = abs(heights[index + 1] - heights[index])
        total += positive(rise - EDGE_SLOPE * spacing) if isfinite(rise) else spacing
    return total


@part
def _find_tread(swing: Swing, at: Surroundings, landing: Vec, leg_length: float, heights: Items[float]) -> None:
    """Sets how far before and past `landing` a foot may come down."""
    last, spacing, way = TREAD_PROBES - 1, TREAD_SPACING * leg_length, swing.way
    swing.earliest, swing.latest = -inf, inf
    near, far = _probe_along(at, landing, way, 0, leg_length), _probe_along(at, landing, way, last, leg_length)
    slope = ((near.slope_x + far.slope_x) * way[0] + (near.slope_z + far.slope_z) * way[2]) / 2
    if abs(far.height - near.height - slope * last * spacing) < SMOOTH_HEIGHT * leg_length:
        return
    heights[0], heights[last] = near.height, far.height
    for index in range(1, last):
        heights[index] = _probe_along(at, landing, way, index, leg_length).height
    best, least, middle = 0, inf, (last - FOOT_SPACES) / 2
    for first in range(last - FOOT_SPACES + 1):
        cost = _edges_under(heights, first, spacing) + DETOUR * abs(first - middle) * spacing
        if cost < least:
            best, least = first, cost
    for first in range(last - FOOT_SPACES + 1):
        if _edges_under(heights, first, spacing) > least + DETOUR * spacing:
            if first < best:
                swing.earliest = (first + 1 - middle) * spacing
            else:
                swing.latest = min(swing.latest, (first - 1 - middle) * spacing)
    margin = min(spacing, (swing.latest - swing.earliest) / 2)
    swing.earliest, swing.latest = swing.earliest + margin, swing.latest - margin


@part
def aim_feet(
    skeleton: LeggedSkeleton, character: Character, at: Surroundings, joints: Items[Joint], heights: Items[float]
) -> None:
    """On two legs: sets the shift that the foot lock takes each swinging foot to. `heights` is room for the probes."""
    most = MOST_STEERED * skeleton.leg_length
    for index in range(2):
        leg, foot, swing = skeleton.legs[index], character.lock.feet[index], character.swings[index]
        ankle, contact = plus(joints[leg.ankle].position, foot.warp), character.now.contacts[index]
        velocity: Vec = (ankle[0] - foot.heel[0]) / at.seconds, 0.0, (ankle[2] - foot.heel[2]) / at.seconds
        speed = hypot(velocity[0], velocity[2])
        if contact > SWING_OVER or character.following.airborne:
            swing.top_speed, swing.way = 0.0, ZERO
        elif contact < SWINGING and speed > swing.top_speed:
            swing.top_speed, swing.way = speed, ZERO
        aim = 0.0
        if swing.top_speed > SLOWEST_SWING:
            share = min(speed / swing.top_speed, 1.0)
            left = scaled(velocity, BRAKING_SECONDS * share * share)
            if dot(swing.way, swing.way) > 0:
                swing.gone += dot(velocity, swing.way) * at.seconds
                past = swing.gone + dot(left, swing.way)
                aim = clamp(clamp(past, swing.earliest, swing.latest) - past, -most, most)
                # It aims further by what it still lacks, as the foot lock's spring is slow for a short swing.
                aim += clamp(aim - dot(foot.shift, swing.way), min(aim, 0.0), max(aim, 0.0))
            elif SLOWEST_SWING / 2 < speed < SLOWING * swing.top_speed:
                swing.way, swing.gone = scaled(velocity, 1 / speed), -hypot(left[0], left[2])
                middle = plus(ankle, rotate(about_y(foot.yaw), (0.0, 0.0, FOOT_MIDDLE * leg.ball[2])))
                _find_tread(swing, at, plus(middle, left), skeleton.leg_length, heights)
        foot.aim_x, foot.aim_z = aim * swing.way[0], aim * swing.way[2]

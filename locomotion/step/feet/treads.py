"""Landing on a tread, and not on its edge.

As a swinging foot begins to slow, the ground is probed along its way, about where it will land. Until then the foot is
steered into the nearest stretch that is flat for its whole length. On even ground nothing is moved.
"""

from math import hypot, inf, isfinite

from locomotion.step.state import TREAD_PROBES, FootLock, LockedFoot
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import ZERO, about_y, clamp, dot, minus, plus, plus_scaled, rotate, scaled
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton

from .ground import Hit, Surroundings, probe
from .sampling import HIGHEST_STEP

SWINGING, SWING_OVER = 0.3, 0.8  # the contacts under which a foot is in the air, and over which its swing is over
SLOWEST_SWING = 0.6  # m/s
SLOWING = 0.97  # of a swing's top speed, at which the ground is probed
BRAKING_SECONDS = 0.085  # a foot at its top speed has so long's travel left, and less by the cube as it slows
FOOT_MIDDLE = 0.55  # of the way from the ankle to the ball
FOOT_SPACES = 4  # spaces between probes that a foot takes up
# In leg lengths.
TREAD_SPACING = 0.055
EVEN = 0.02  # of height, within which two places lie on one smooth slope, or two stretches are as flat
MOST_STEERED = 0.17  # that a foot is steered
DETOUR = 0.12  # of unevenness that it is worth going a leg's length to avoid


@part
def _probe_along(at: Surroundings, foot: LockedFoot, index: int, leg_length: float) -> Hit:
    place = plus_scaled(foot.tread, foot.way, (index - (TREAD_PROBES - 1) / 2) * TREAD_SPACING * leg_length)
    level: float = at.samples.level - at.y if at.samples.active else 0.0
    return probe(at, place[0], place[2], level + HIGHEST_STEP * leg_length, level - HIGHEST_STEP * leg_length)


@part
def _unevenness(heights: Items[float], first: int) -> float:
    """Of the stretch that begins at a probe. An edge too steep to stand on gives no height."""
    lowest, highest = inf, -inf
    for index in range(first, first + FOOT_SPACES + 1):
        if not isfinite(heights[index]):
            return 1.0
        lowest, highest = min(lowest, heights[index]), max(highest, heights[index])
    return highest - lowest


@part
def _find_tread(lock: FootLock, foot: LockedFoot, at: Surroundings, leg_length: float) -> None:
    """Sets how far before and past its `tread` a foot may land."""
    last, spacing, heights = TREAD_PROBES - 1, TREAD_SPACING * leg_length, lock.profile
    foot.earliest, foot.latest = -inf, inf
    near, far = _probe_along(at, foot, 0, leg_length), _probe_along(at, foot, last, leg_length)
    slope = ((near.slope_x + far.slope_x) * foot.way[0] + (near.slope_z + far.slope_z) * foot.way[2]) / 2
    if abs(far.height - near.height - slope * last * spacing) < EVEN * leg_length:
        return
    heights[0], heights[last] = near.height, far.height
    for index in range(1, last):
        heights[index] = _probe_along(at, foot, index, leg_length).height
    best, least, middle = 0, inf, (last - FOOT_SPACES) / 2
    for first in range(last - FOOT_SPACES + 1):
        cost = _unevenness(heights, first) + DETOUR * abs(first - middle) * spacing
        if cost < least:
            best, least = first, cost
    flat = _unevenness(heights, best) + EVEN * leg_length
    for first in range(last - FOOT_SPACES + 1):
        if _unevenness(heights, first) > flat:
            if first < best:
                foot.earliest = (first + 1 - middle) * spacing
            else:
                foot.latest = min(foot.latest, (first - 1 - middle) * spacing)
    margin = min(spacing, (foot.latest - foot.earliest) / 2)
    foot.earliest, foot.latest = foot.earliest + margin, foot.latest - margin


@part
def aim_feet(
    skeleton: LeggedSkeleton, lock: FootLock, at: Surroundings, contacts: Items[float], joints: Items[Joint]
) -> None:
    """Sets the offset that the foot lock takes each swinging foot to."""
    size = skeleton.leg_length
    for index in range(len(skeleton.legs)):
        leg, foot = skeleton.legs[index], lock.feet[index]
        ankle = plus(joints[leg.ankle].position, foot.warp)
        velocity: Vec = (ankle[0] - foot.heel[0]) / at.seconds, 0.0, (ankle[2] - foot.heel[2]) / at.seconds
        speed = hypot(velocity[0], velocity[2])
        if contacts[index] > SWING_OVER:
            foot.top_speed, foot.way, foot.aim = 0.0, ZERO, ZERO
        elif contacts[index] < SWINGING and speed > foot.top_speed:
            foot.top_speed, foot.way = speed, ZERO
        if foot.top_speed > SLOWEST_SWING:
            share = min(speed / foot.top_speed, 1.0)
            landing = plus(ankle, rotate(about_y(foot.yaw), (0.0, 0.0, FOOT_MIDDLE * leg.ball[2])))
            landing = plus_scaled(landing, velocity, BRAKING_SECONDS * share * share)
            if dot(foot.way, foot.way) > 0:
                past, shift = dot(minus(landing, foot.tread), foot.way), dot(foot.shift, foot.way)
                wanted, most = clamp(past, foot.earliest, foot.latest) - past, MOST_STEERED * size
                wanted = clamp(wanted, -most, most)
                # It aims past the tread by what it still lacks, as the foot lock's spring is slow for a short swing.
                foot.aim = scaled(foot.way, wanted + clamp(wanted - shift, min(wanted, 0.0), max(wanted, 0.0)))
            elif SLOWEST_SWING / 2 < speed < SLOWING * foot.top_speed:
                foot.tread, foot.way = landing, scaled(velocity, 1 / speed)
                _find_tread(lock, foot, at, size)

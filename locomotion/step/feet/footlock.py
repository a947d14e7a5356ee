"""Holding planted feet still and on the ground, tick by tick, whatever made the pose.

Each foot carries an offset that undoes its sliding as firmly as it is in contact, and otherwise dies away. There are
no states to switch between, so nothing pops, and a foot rolls from heel to ball while it is held.
"""

from math import atan2, hypot, tanh

from locomotion.step.state import FootLock, LockedFoot
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Quat, Vec
from mocap.base.kernels.vectors import (
    TINY,
    about_y,
    approach,
    clamp,
    decay,
    flush_to_zero,
    from_vector,
    minus,
    multiply,
    plus,
    plus_scaled,
    positive,
    raised,
    rotate,
    scaled,
    wrap,
)
from mocap.rig.kinematics.ik import (
    CLEARING_SPEED,
    MOST_TWIST,
    Joint,
    LeggedSkeleton,
    Sole,
    shortfall_of,
    slide_of,
    sole_of,
    translate,
    two_bone_ik,
)

from .ground import Surroundings, height, is_level, normal
from .shins import avoid_shins

SLACK = 0.3  # leg lengths that a foot may be held away from where the pose has it; past that it slips
MOST_SINKING = 0.13  # leg lengths that the body sinks for a far foot, and for a low one as much more as that is low
STEEPEST_TILT = 0.45  # radians
GIVE = 0.008  # leg lengths that a foot may enter the ground
FREE_CONTACT, FIRMING = 0.25, 1.8  # a foot is free under this contact, and grips so many times as fast as that rises
# A foot that lands fast is gripped later, and stopped over a few ticks, or its straight knee would snap.
SKIDDING_SPEED, MOST_GRIP = 2.0, 32.0  # m/s, and m/s²
LEVEL, PITCHED = 0.98, 0.88  # the cosines of a foot's tilt between which its twist is let go
MIDFOOT = 0.06  # leg lengths ahead of the ankle, where the slope is taken
FORESIGHT = 0.05  # seconds ahead at which a falling foot's depth is foreseen
STAIR_FORESIGHT = 0.07  # and at which a swinging one begins to clear what is in its way
RELEASE_HALF_LIFE = 0.047  # seconds, of the spring that takes a freed foot back to the pose
TILT_HALF_LIFE = 0.04
CLEARING_HALF_LIFE = 0.04
GROUNDING_HALF_LIFE = 0.0226
BRAKING_HALF_LIFE = 0.052
SINKING_HALF_LIFE = 0.0268  # of each of the two filters that lower the body
RISING_HALF_LIFE = 0.07  # of the first, as it comes back up, or each stair would jolt it


@part
def _released(offset: float, velocity: float, seconds: float) -> float:
    """The velocity, a tick on, of a critically damped spring that takes an offset to zero."""
    left = decay(RELEASE_HALF_LIFE, seconds)
    return left * left * velocity - (1 - left) * (1 - left) * offset / seconds


@part
def _closing_speed(gap: float, half_life: float, seconds: float) -> float:
    return gap * ((1 - decay(half_life, seconds)) / seconds)


@part
def _untwist(foot: LockedFoot, rotation: Quat, firm: float, seconds: float) -> Quat:
    """The turn that undoes the twisting of a foot that is down flat."""
    x, y, z, w = rotation
    yaw, upright = atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z)), 1 - 2 * (x * x + z * z)
    turning: float = wrap(yaw - foot.yaw) / seconds
    loose, held = (
        _released(foot.twist, foot.twist_rate, seconds),
        firm * clamp((upright - PITCHED) / (LEVEL - PITCHED), 0.0, 1.0),
    )
    foot.twist_rate = flush_to_zero(loose - held * (loose + turning))
    foot.twist = flush_to_zero(clamp(foot.twist + foot.twist_rate * seconds, -MOST_TWIST, MOST_TWIST))
    foot.yaw = yaw
    return about_y(foot.twist)


@part
def _align_to_slope(foot: LockedFoot, at: Surroundings, midfoot: Vec, tilting: float) -> Quat:
    up = normal(at, midfoot[0] + foot.shift[0], midfoot[2] + foot.shift[2])
    within = tilting / max(hypot(up[0], up[2]) / STEEPEST_TILT, 1.0)
    foot.tilt_x = approach(foot.tilt_x, up[2] * within, TILT_HALF_LIFE, at.seconds)
    foot.tilt_z = approach(foot.tilt_z, -up[0] * within, TILT_HALF_LIFE, at.seconds)
    return from_vector((foot.tilt_x, 0.0, foot.tilt_z))


@part
def _contact_update(foot: LockedFoot, skeleton: LeggedSkeleton, at: Surroundings, sole: Sole, firm: float) -> None:
    """Moves on the offset that undoes a foot's slide, sets it on the ground, and keeps it clear in its swing."""
    sliding = scaled(slide_of(Sole(foot.heel, foot.ball), sole, skeleton.leg_length), 1 / at.seconds)
    speed = hypot(sliding[0], sliding[2])
    firm *= 1 - (1 - firm) * tanh(speed / SKIDDING_SPEED)
    gripping = hypot(foot.velocity[0], foot.velocity[2]) + MOST_GRIP * at.seconds
    firm = min(firm, gripping / (speed + TINY))
    x, y, z = foot.shift
    rate_x = (1 - firm) * _released(x - foot.aim_x, foot.velocity[0], at.seconds) - firm * sliding[0]
    rate_z = (1 - firm) * _released(z - foot.aim_z, foot.velocity[2], at.seconds) - firm * sliding[2]
    x, z = x + rate_x * at.seconds, z + rate_z * at.seconds
    stretch = max(hypot(x, z) / (SLACK * skeleton.leg_length), 1.0)
    x, z = x / stretch, z / stretch

    heel, ball = sole.heel, sole.ball
    lift = min(heel[1] - height(at, heel[0] + x, heel[2] + z), ball[1] - height(at, ball[0] + x, ball[2] + z))
    ahead = plus_scaled(ball, (sliding[0], positive(sliding[1]), sliding[2]), STAIR_FORESIGHT)
    coming = ahead[1] - height(at, ahead[0] + x, ahead[2] + z)
    wanted = skeleton.clearance * tanh(speed / CLEARING_SPEED)
    clearing = _released(y, foot.velocity[1], at.seconds)
    clearing += _closing_speed(positive(wanted - min(lift, coming) - y), CLEARING_HALF_LIFE, at.seconds)
    rate_y = (1 - firm) * clearing - firm * _closing_speed(lift + y, GROUNDING_HALF_LIFE, at.seconds)
    # A foot that is about to hit the ground is braked over a few ticks; stopped at once, its knee would snap.
    descent = min(foot.heel[1], foot.ball[1]) - min(heel[1], ball[1]) + STEEPEST_TILT * speed * at.seconds
    falling = positive(positive(min(foot.lift - lift, descent)) / at.seconds - rate_y)  # a riser is no fall
    foreseen = positive(FORESIGHT * falling - (lift + y + rate_y * at.seconds))
    rate_y += _closing_speed(foreseen, BRAKING_HALF_LIFE, at.seconds)
    y = max(y + rate_y * at.seconds, -lift - GIVE * skeleton.leg_length)

    foot.shift = flush_to_zero(x), flush_to_zero(y), flush_to_zero(z)
    foot.velocity = flush_to_zero(rate_x), flush_to_zero(rate_y), flush_to_zero(rate_z)
    foot.heel, foot.ball, foot.lift = heel, ball, lift


@part
def follow_root(lock: FootLock, at: Surroundings, legs: int) -> None:
    """Measures what is remembered from the root's new place."""
    moved = scaled((at.x - lock.x, at.y - lock.y, at.z - lock.z), at.scale)
    for leg in range(legs):
        foot = lock.feet[leg]
        foot.heel, foot.ball = minus(foot.heel, moved), minus(foot.ball, moved)
        foot.knee, foot.ankle = minus(foot.knee, moved), minus(foot.ankle, moved)
    lock.x, lock.y, lock.z = at.x, at.y, at.z


@part
def lock_feet(
    skeleton: LeggedSkeleton,
    shin_gap: float,
    lock: FootLock,
    at: Surroundings,
    contacts: Items[float],
    joints: Items[Joint],
    tilting: float,
) -> None:
    """Bends the legs in place, and lowers its body if they would not reach. Feet take `tilting` of a slope."""
    legs, shortfall = len(skeleton.legs), 0.0
    follow_root(lock, at, legs)
    for index in range(legs):
        leg, foot = skeleton.legs[index], lock.feet[index]
        ankle, rotation = plus(joints[leg.ankle].position, foot.warp), joints[leg.ankle].rotation
        firm = clamp((contacts[index] - FREE_CONTACT) * FIRMING, 0.0, 1.0)
        turn = _untwist(foot, rotation, firm if lock.begun else 0.0, at.seconds)
        if not is_level(at.ground):
            midfoot = plus(ankle, rotate(rotation, (0.0, 0.0, MIDFOOT * skeleton.leg_length)))
            slope = _align_to_slope(foot, at, midfoot, tilting)
            turn = multiply(slope, turn)
        foot.turn = turn
        sole = sole_of(leg, ankle, multiply(turn, rotation))
        if not lock.begun:
            foot.heel, foot.ball = sole.heel, sole.ball
        _contact_update(foot, skeleton, at, sole, firm)
        if firm > 0:
            hip, knee, shift = joints[leg.hip].position, joints[leg.knee].position, plus(foot.warp, foot.shift)
            needed = shortfall_of(hip, knee, joints[leg.ankle].position, shift, skeleton.easy)
            shortfall = max(shortfall, firm * min(needed, MOST_SINKING * skeleton.leg_length + positive(-shift[1])))
    half_life = SINKING_HALF_LIFE if -shortfall < lock.wanted_rise else RISING_HALF_LIFE
    lock.wanted_rise = approach(lock.wanted_rise, -shortfall, half_life, at.seconds)
    lock.rise = approach(lock.rise, lock.wanted_rise, SINKING_HALF_LIFE, at.seconds)
    for index in range(legs):
        foot = lock.feet[index]
        two_bone_ik(
            joints, skeleton.legs[index], raised(plus(foot.warp, foot.shift), -lock.rise), foot.turn, skeleton.give
        )
    if shin_gap > 0 and legs == 2:
        avoid_shins(skeleton, shin_gap, lock, joints, at.seconds)
    if lock.rise != 0:
        translate(joints, len(skeleton.parents), (0.0, lock.rise, 0.0))
    lock.begun = True

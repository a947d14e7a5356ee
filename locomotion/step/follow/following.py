"""Staying on a body that moves as no person could, while the network is told only of motion that it knows.

It is told the body's velocity, but no more of its acceleration than a person could lean into. Past its top speed, its
ticks come quicker and its strides are lengthened. For fast travel sideways its legs turn that way, and its trunk back.
"""

from math import atan2, hypot, inf, pi, sin, sqrt, tanh

from locomotion.controller import DT
from locomotion.step.model import ControllerModel, Handling
from locomotion.step.state import Character, Command
from locomotion.step.trajectory import filter_share, filtered, speed_limit
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import (
    TINY,
    ZERO,
    approach,
    clamp,
    decay,
    dot,
    length,
    lerp,
    minus,
    plus_scaled,
    positive,
    raised,
    scaled,
    smoothstep,
    unit,
    wrap,
)
from mocap.clip import GRAVITY
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton, sole_of, translate

VELOCITY_HALF_LIFE, LEAD_HALF_LIFE, EXCESS_HALF_LIFE = 0.025, 0.06, 0.08  # seconds
TURNING_LAG = 0.14  # seconds by which the legs trail the body's heading
EASY_SPEED = 0.9  # of the controller's limit, past which steps are quickened and lengthened
LONGEST_STRIDE, QUICKEST_TEMPO = 1.3, 4.0
TOLD_HALF_LIFE = 0.03  # seconds, of a second filter on all that the network is told
ORIENTATION_WARP, BACKWARD_WARP = 1.05, 0.7  # radians that the legs may turn towards the travel, or away from it
BACKWARD = 1.85  # radians from the heading, past which travel is backwards
FLAILING_LIFT, FLAILING_RATE = 0.25, 1.1  # leg lengths that a falling foot is raised by, and times a second
MOST_TRUNK_TWIST, TWIST_RATE = 1.2, 14.0  # radians, and radians a second


@part
def _foreseen_change(handling: Handling, velocity: Vec, acceleration: Vec, command: Command) -> Vec:
    """Towards the stick, if it is known and the body answers it; and else as the body has been going."""
    change = scaled(acceleration, handling.velocity_lag)
    speed = length(velocity)
    change = plus_scaled(
        change, velocity, positive(-dot(change, velocity) / (speed * speed + TINY) - 1)
    )  # not past a stop
    if hypot(command.x, command.z) >= handling.slowest:
        wanted = minus((min(max(command.x, -100.0), 100.0), 0.0, min(max(command.z, -100.0), 100.0)), velocity)
        change = lerp(change, wanted, smoothstep(dot(unit(wanted), acceleration), 0.0, 2.0))
    most: float = min(handling.acceleration, GRAVITY) * handling.velocity_lag
    return scaled(change, most / max(length(change), most))


@part
def _orientation_warp(handling: Handling, velocity: Vec, angle: float) -> float:
    """How far the legs turn, for travel at an angle to the body."""
    wanted = clamp(angle, -ORIENTATION_WARP, ORIENTATION_WARP)
    if abs(angle) > BACKWARD:
        wanted = clamp(angle - pi if angle > 0 else angle + pi, -BACKWARD_WARP, BACKWARD_WARP)
    return wanted * smoothstep(length(velocity) / speed_limit(handling, angle), 0.7, 1.1)


@part
def follow_body(model: ControllerModel, character: Character) -> None:
    """Sets the stages of the trajectory, but not its place."""
    handling, body, following, root = model.handling, character.body, character.following, character.trajectory.root
    seconds: float = character.tick_seconds
    last, before = handling.stages, following.velocity
    velocity = lerp((body.velocity[0], 0.0, body.velocity[2]), before, decay(VELOCITY_HALF_LIFE, seconds))
    speed, course = length(velocity), atan2(velocity[0], velocity[2])
    following.velocity = velocity if speed > 1e-6 else ZERO
    change = _foreseen_change(handling, velocity, scaled(minus(velocity, before), 1 / seconds), character.command)
    lead = lerp(change, following.lead, decay(LEAD_HALF_LIFE, seconds))
    following.lead = lead if length(lead) > 1e-6 else ZERO

    headings, warp = root.headings, _orientation_warp(handling, velocity, wrap(course - body.heading))
    headings[0] += wrap(body.heading - (headings[0] - following.warp)) + warp - following.warp
    following.warp = warp
    for stage in range(1, last + 1):
        headings[stage] = filtered(headings[stage], headings[stage - 1], filter_share(TURNING_LAG, last))
    behind: float = headings[0] - warp - headings[last]
    behind = MOST_TRUNK_TWIST * tanh(behind / MOST_TRUNK_TWIST)
    following.twist += clamp(behind - following.twist, -TWIST_RATE * seconds, TWIST_RATE * seconds)

    excess: float = speed / (EASY_SPEED * speed_limit(handling, course - headings[last]))
    following.excess = approach(following.excess, max(excess, 1.0), EXCESS_HALF_LIFE, seconds)
    stride = clamp(sqrt(following.excess), 1.0, LONGEST_STRIDE)
    character.tempo = 1.0 if following.airborne else clamp(following.excess / stride, 1.0, QUICKEST_TEMPO)
    told = 1 / max(following.excess, EASY_SPEED * excess)
    following.stride = stride
    for stage in range(last + 1):
        coming = plus_scaled(scaled(velocity, told), lead, (last - stage) / last * min(told, 1.0))
        root.xs[stage] = approach(root.xs[stage], coming[0], TOLD_HALF_LIFE, seconds)
        root.zs[stage] = approach(root.zs[stage], coming[2], TOLD_HALF_LIFE, seconds)


@part
def stop_following(character: Character) -> None:
    following = character.following
    character.tempo, following.excess, following.warp = 1.0, 1.0, 0.0
    following.stride = approach(following.stride, 1.0, EXCESS_HALF_LIFE, DT)
    following.twist = approach(following.twist, 0.0, EXCESS_HALF_LIFE, DT)


@part
def warp_pose(skeleton: LeggedSkeleton, character: Character, rise: float, flight: float, joints: Items[Joint]) -> None:
    """Raises the whole pose, less its own `flight`, and tells the foot lock of longer strides, a fall and a landing."""
    following = character.following
    way, lowest = unit(following.velocity), inf
    for index in range(len(skeleton.legs)):
        leg = skeleton.legs[index]
        sole = sole_of(leg, joints[leg.ankle].position, joints[leg.ankle].rotation)
        lowest = min(lowest, min(sole.heel[1], sole.ball[1]))
    up = following.dip - following.reach * positive(lowest - flight)
    if rise - flight != following.dip:
        translate(joints, len(skeleton.parents), (0.0, rise - flight - following.dip, 0.0))
    for index in range(len(skeleton.legs)):
        leg = skeleton.legs[index]
        ahead = dot(minus(joints[leg.ankle].position, joints[leg.hip].position), way)
        lift = up
        if following.flail > 0:
            cycles: float = (FLAILING_RATE * character.idle_seconds + index / 2) % 1
            lift += following.flail * FLAILING_LIFT * skeleton.leg_length * sin(pi * cycles) ** 2
        character.lock.feet[index].warp = raised(scaled(way, ahead * (following.stride - 1)), lift)

"""One pose of a body, for kernels: forward kinematics, a leg's sole, and soft two-bone inverse kinematics."""

from math import atan2, cos, exp, hypot, sin, sqrt, tanh
from typing import NamedTuple

from mocap.base.kernels import part
from mocap.base.kernels.records import Constants, Items, Quat, Record, Vec
from mocap.base.kernels.vectors import (
    NEGLIGIBLE,
    UP,
    between,
    cross,
    inverse,
    length,
    lerp,
    minus,
    multiply,
    plus,
    plus_scaled,
    positive,
    raised,
    rotate,
    scaled,
    unit,
)

LEAST_RESERVE = 0.004  # of a leg's length, which IK keeps back: a knee bent by 10 degrees
SOFT_RESERVE = 1.5  # times that, which even a straight leg is taken to have in reserve
LEAST_SPAN = 0.05  # of a leg's length, from hip to ankle
KNEE_BIAS = 0.3  # of the thigh's own axis, against the plane of its bones
ROLLING = 0.015  # leg lengths of heel over ball, across which the point that a foot rolls on passes between them
LEAST_DROP = 0.25  # of a leg's squared reach, that the hip stays above the ankle
MOST_TWIST = 0.5  # radians that a planted foot is held against the pose
CLEARING_SPEED = 1.3  # m/s; a foot this fast has most of its clearance
STIFFEST_TOE = 0.9  # radians that a toe bends up
TOE_LIFT = 0.05  # leg lengths off the ground, over which it straightens


class Joint(Record):
    position: Vec
    rotation: Quat  # in the world, from the rest pose


class Leg(Constants):
    """Skeletons are depth first, so the joints at and below one are a range, which ends before its stop."""

    girdle: int  # the joint that it hangs from
    hip: int
    hip_stop: int
    knee: int
    knee_stop: int
    ankle: int
    ankle_stop: int
    toe: int  # the range is empty if there is none
    toe_stop: int
    heel: Vec  # from the ankle, at rest
    ball: Vec
    heel_height: float  # in a flat foot
    ball_height: float
    knee_side: float  # 1 where the knee bends forwards, and -1 where it bends back


class LeggedSkeleton(Constants):
    """A skeleton, and how its legs reach."""

    parents: Items[int]
    offsets: Items[Vec]
    legs: Items[Leg]
    leg_length: float
    clearance: float  # metres that a swinging foot keeps from the ground
    give: float  # of the length that a bent leg has in reserve, which it eases towards using
    easy: float  # of the same, past which the body sinks


class Sole(NamedTuple):
    """Each is lowered by its height in a flat foot, so that a planted one is on the ground."""

    heel: Vec
    ball: Vec


@part
def forward_kinematics(body: LeggedSkeleton, joints: Items[Joint], first: int, stop: int) -> None:
    """Places the joints of a range, after its first, by their parents' rotations."""
    for joint in range(first + 1, stop):
        parent = joints[body.parents[joint]]
        joints[joint].position = plus(parent.position, rotate(parent.rotation, body.offsets[joint]))


@part
def translate(joints: Items[Joint], count: int, by: Vec) -> None:
    for joint in range(count):
        joints[joint].position = plus(joints[joint].position, by)


@part
def sole_of(leg: Leg, ankle: Vec, foot: Quat) -> Sole:
    heel, ball = plus(ankle, rotate(foot, leg.heel)), plus(ankle, rotate(foot, leg.ball))
    return Sole(raised(heel, -leg.heel_height), raised(ball, -leg.ball_height))


@part
def slide_of(before: Sole, after: Sole, leg_length: float) -> Vec:
    """How far the point that a foot rolls on moved between two soles."""
    on_ball = 0.5 + 0.5 * tanh((after.heel[1] - after.ball[1]) / (ROLLING * leg_length))
    return lerp(minus(after.heel, before.heel), minus(after.ball, before.ball), on_ball)


@part
def shortfall_of(hip: Vec, knee: Vec, ankle: Vec, shift: Vec, easy: float) -> float:
    """How far the hip must sink for the ankle to move by `shift` on no more than `easy` of the leg's reserve."""
    span = minus(ankle, hip)
    x, y, z = plus(span, shift)
    now = length(span)
    reach = now + easy * (length(minus(knee, hip)) + length(minus(ankle, knee)) - now)
    return positive(-y - sqrt(max(reach * reach - x * x - z * z, LEAST_DROP * reach * reach)))


@part
def turn_about(joints: Items[Joint], first: int, stop: int, turn: Quat, old: Vec, new: Vec) -> None:
    """Turns a range of joints about the point `old`, and takes that to `new`."""
    for index in range(first, stop):
        joint = joints[index]
        joint.position = plus(new, rotate(turn, minus(joint.position, old)))
        joint.rotation = multiply(turn, joint.rotation)


@part
def _turn_bone(joints: Items[Joint], first: int, stop: int, skip: int, resume: int, turn: Quat, new: Vec) -> None:
    """Turns a joint and what hangs from it, short of the range from `skip` to `resume`, and puts it at `new`."""
    pivot = joints[first]
    old = pivot.position
    pivot.position = new
    pivot.rotation = multiply(turn, pivot.rotation)
    if first + 1 < skip:
        turn_about(joints, first + 1, skip, turn, old, new)
    if resume < stop:
        turn_about(joints, resume, stop, turn, old, new)


@part
def two_bone_ik(joints: Items[Joint], leg: Leg, shift: Vec, foot_turn: Quat, give: float) -> None:
    """Moves the ankle by `shift` and turns the foot, in place. The leg eases towards using `give` of its reserve."""
    hip, knee, ankle = joints[leg.hip].position, joints[leg.knee].position, joints[leg.ankle].position
    thigh, shin, span = minus(knee, hip), minus(ankle, knee), minus(ankle, hip)
    upper, lower, wanted = length(thigh), length(shin), plus(span, shift)
    full, distance = upper + lower, length(wanted) + NEGLIGIBLE
    along = scaled(wanted, 1 / distance)
    reserve = hypot(full - length(span), SOFT_RESERVE * LEAST_RESERVE * full)
    unhindered, soft = full - reserve, give * (reserve - LEAST_RESERVE * full)
    if distance > unhindered:
        distance = unhindered + soft * tanh((distance - unhindered) / soft)
    distance = max(distance, abs(upper - lower) + LEAST_SPAN * full)
    # The thigh's own sideways axis settles the knee's plane, as a straight leg's bones cannot.
    sideways = rotate(joints[leg.hip].rotation, (leg.knee_side, 0.0, 0.0))
    out = unit(cross(along, plus_scaled(cross(thigh, shin), sideways, KNEE_BIAS * upper * lower)))
    down = (upper * upper - lower * lower + distance * distance) / (2 * distance)
    bent = plus_scaled(scaled(along, down), out, sqrt(positive((upper - down) * (upper + down))))
    thigh_turn, shin_turn = between(thigh, bent), between(shin, minus(scaled(along, distance), bent))
    new_knee = plus(hip, rotate(thigh_turn, thigh))  # by the turns, so that even a collapsed leg keeps its bones
    new_ankle = plus(new_knee, rotate(shin_turn, shin))
    _turn_bone(joints, leg.hip, leg.hip_stop, leg.knee, leg.knee_stop, thigh_turn, hip)
    _turn_bone(joints, leg.knee, leg.knee_stop, leg.ankle, leg.ankle_stop, shin_turn, new_knee)
    _turn_bone(joints, leg.ankle, leg.ankle_stop, leg.ankle_stop, leg.ankle_stop, foot_turn, new_ankle)


@part
def bend_toe(body: LeggedSkeleton, joints: Items[Joint], leg: Leg, ground: float) -> None:
    """It lies along the ground while the heel is raised, and straightens as the foot leaves it."""
    if leg.toe < leg.toe_stop:
        foot = joints[leg.ankle].rotation
        up = rotate(inverse(foot), UP)
        turn = foot
        if up[2] < 0:
            lift = positive(sole_of(leg, joints[leg.ankle].position, foot).ball[1] - ground)
            angle = STIFFEST_TOE * tanh(atan2(-up[2], abs(up[1])) / STIFFEST_TOE)
            angle *= exp(-lift / (TOE_LIFT * body.leg_length))
            turn = multiply(foot, (-sin(angle / 2), 0.0, 0.0, cos(angle / 2)))
        for joint in range(leg.toe, leg.toe_stop):
            joints[joint].rotation = turn
        forward_kinematics(body, joints, leg.toe, leg.toe_stop)

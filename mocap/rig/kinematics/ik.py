"""One leg of one pose, for kernels: its sole, and soft two-bone inverse kinematics."""

from math import hypot, sqrt, tanh
from typing import NamedTuple

from mocap.base.kernels import Table, part
from mocap.base.scalars import (
    Quat,
    Vec,
    between,
    cross,
    length,
    minus,
    multiply,
    plus,
    positive,
    put_quat,
    put_vec,
    quat,
    rotate,
    scaled,
    vec,
)

LEAST_RESERVE = 0.004  # of a leg's length, which IK keeps back: a knee bent by 10 degrees
SOFT_RESERVE = 1.5  # times that, which even a straight leg is taken to have in reserve
LEAST_SPAN = 0.05  # of a leg's length, from hip to ankle
KNEE_BIAS = 0.3  # of the thigh's own axis, against the plane of its bones
ROLLING = 0.015  # leg lengths of heel over ball, across which the point that a foot rolls on passes between them
LEAST_DROP = 0.25  # of a leg's squared reach, that the hip stays above the ankle


class Leg(NamedTuple):
    hip: int
    knee: int
    ankle: int
    stops: tuple[int, int, int]  # the first joint that is not below the hip, the knee and the ankle
    heel: Vec  # from the ankle, at rest
    ball: Vec
    heel_height: float  # in a flat foot
    ball_height: float
    knee_side: float  # 1 where the knee bends forwards, and -1 where it bends back


@part
def bones_of(positions: Table, row: int, leg: Leg) -> tuple[Vec, Vec]:
    """The thigh and the shin."""
    knee = vec(positions, row, leg.knee)
    return minus(knee, vec(positions, row, leg.hip)), minus(vec(positions, row, leg.ankle), knee)


@part
def sole_of(leg: Leg, ankle: Vec, foot: Quat) -> tuple[Vec, Vec]:
    """Heel and ball, each lowered by its height in a flat foot, so that a planted one is on the ground."""
    (x, y, z), heel, ball = ankle, rotate(foot, leg.heel), rotate(foot, leg.ball)
    return (
        (x + heel[0], y + heel[1] - leg.heel_height, z + heel[2]),
        (x + ball[0], y + ball[1] - leg.ball_height, z + ball[2]),
    )


@part
def slide_of(before: tuple[Vec, Vec], after: tuple[Vec, Vec], leg_length: float) -> Vec:
    """How far the point that a foot rolls on moved between two soles."""
    on_ball = 0.5 + 0.5 * tanh((after[0][1] - after[1][1]) / (ROLLING * leg_length))
    return plus(scaled(minus(after[0], before[0]), 1 - on_ball), minus(after[1], before[1]), on_ball)


@part
def shortfall_of(thigh: Vec, shin: Vec, shift: Vec, easy: float) -> float:
    """How far the hip must sink for the ankle to move by `shift` on no more than `easy` of the leg's reserve."""
    span = plus(thigh, shin, 1.0)
    now, (x, y, z) = length(span), plus(span, shift, 1.0)
    reach = (now + easy * (length(thigh) + length(shin) - now)) ** 2
    return positive(-y - sqrt(max(reach - x * x - z * z, LEAST_DROP * reach)))


@part
def bend(positions: Table, rotations: Table, row: int, leg: Leg, shift: Vec, foot_turn: Quat, give: float) -> None:
    """Moves the ankle by `shift` and turns the foot, in place. The leg eases towards using `give` of its reserve."""
    hip, knee, ankle = vec(positions, row, leg.hip), vec(positions, row, leg.knee), vec(positions, row, leg.ankle)
    thigh, shin = minus(knee, hip), minus(ankle, knee)
    span, upper, lower = plus(thigh, shin, 1.0), length(thigh), length(shin)
    wanted, full = plus(span, shift, 1.0), upper + lower
    distance = length(wanted) + 1e-9
    along = scaled(wanted, 1 / distance)
    reserve = hypot(full - length(span), SOFT_RESERVE * LEAST_RESERVE * full)
    free, soft = full - reserve, give * (reserve - LEAST_RESERVE * full)
    if distance > free:
        distance = free + soft * tanh((distance - free) / soft)
    distance = max(distance, abs(upper - lower) + LEAST_SPAN * full)
    # The thigh's own sideways axis settles the knee's plane, as a straight leg's bones cannot.
    sideways = rotate(quat(rotations, row, leg.hip), (leg.knee_side, 0.0, 0.0))
    out = cross(along, plus(cross(thigh, shin), sideways, KNEE_BIAS * upper * lower))
    down = (upper * upper - lower * lower + distance * distance) / (2 * distance)
    bent = plus(scaled(along, down), out, sqrt(positive(upper * upper - down * down)) / (length(out) + 1e-10))
    thigh_turn, shin_turn = between(thigh, bent), between(shin, minus(scaled(along, distance), bent))
    new_knee = plus(hip, rotate(thigh_turn, thigh), 1.0)  # by the turns, so that even a collapsed leg keeps its bones
    new_ankle = plus(new_knee, rotate(shin_turn, shin), 1.0)
    for joint in range(leg.hip, leg.stops[0]):
        if leg.ankle <= joint < leg.stops[2]:
            pivot, turn, old, new = leg.ankle, foot_turn, ankle, new_ankle
        elif leg.knee <= joint < leg.stops[1]:
            pivot, turn, old, new = leg.knee, shin_turn, knee, new_knee
        else:
            pivot, turn, old, new = leg.hip, thigh_turn, hip, hip
        put_quat(rotations, row, joint, multiply(turn, quat(rotations, row, joint)))
        place = new if joint == pivot else plus(new, rotate(turn, minus(vec(positions, row, joint), old)), 1.0)
        put_vec(positions, row, joint, place)

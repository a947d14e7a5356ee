"""Keeping hands out of thighs that are thicker, or nearer, than those of the people who were captured."""

from locomotion.step.model import ArmFit, Retargeting
from locomotion.step.state import Figure
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import (
    approach,
    between,
    clamp,
    dot,
    from_segment,
    minus,
    plus,
    plus_scaled,
    rotate,
    scaled,
)
from mocap.rig.kinematics.ik import Joint, Leg, turn_about

LEAST_PUSH, MOST_PUSH = 1e-3, 1.4  # of the clearance
PUSH_HALF_LIFE = 0.025  # seconds, of each of two filters
HOLD_HALF_LIFE = 1.5  # an arm stays out for the next stride, and is not knocked by each


@part
def _depth_in_thigh(arm: ArmFit, leg: Leg, joints: Items[Joint], point: Vec, outwards: Vec) -> float:
    """In clearances. The thigh is a capsule, whose circle is taken as a series that has no steep edge."""
    hip = joints[leg.hip].position
    away = scaled(from_segment(minus(point, hip), minus(joints[leg.knee].position, hip)), 1 / arm.clearance)
    out = dot(away, outwards)
    past = dot(away, away) - out * out
    return 1 - past / 2 - past * past / 8 - out


@part
def clear_hands(fit: Retargeting, figure: Figure, seconds: float) -> None:
    """Each arm swings out at its shoulder, and only ever outwards, so that no hand flips to the other side."""
    joints = figure.now
    for index in range(min(len(fit.arms), len(fit.body.legs), 2)):
        arm, leg, push = fit.arms[index], fit.body.legs[index], figure.arms[index]
        if arm.clearance > 0:
            outwards = rotate(joints[leg.girdle].rotation, (1.0 - 2 * index, 0.0, 0.0))
            palm, shoulder = rotate(joints[arm.wrist].rotation, arm.palm), joints[arm.upper].position
            middle = plus(joints[arm.wrist].position, palm)
            depth = _depth_in_thigh(arm, leg, joints, middle, outwards)
            depth = max(depth, _depth_in_thigh(arm, leg, joints, plus(middle, palm), outwards))
            if not figure.begun:
                push.held = clamp(depth, 0.0, MOST_PUSH)
                push.wanted, push.now = push.held, push.held
            push.held = max(min(depth, MOST_PUSH), approach(push.held, 0.0, HOLD_HALF_LIFE, seconds))
            push.wanted = approach(push.wanted, push.held, PUSH_HALF_LIFE, seconds)
            push.now = approach(push.now, push.wanted, PUSH_HALF_LIFE, seconds)
            if push.now > LEAST_PUSH:
                reach = minus(plus(middle, palm), shoulder)
                turn = between(reach, plus_scaled(reach, outwards, push.now * arm.clearance))
                turn_about(joints, arm.upper, arm.upper_stop, turn, shoulder, shoulder)

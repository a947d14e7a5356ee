"""Tails, capes, hair and ears: each bone swings about the direction that the motion gives it.

A bone is a damped linear oscillator, driven by where the motion takes its tip and by no other bone. So a chain cannot
whip itself, and a rounding error dies away. A backstop keeps it out of the trunk, and the ground outranks that.
"""

from math import pi, sqrt
from typing import NamedTuple

from locomotion.step.clock import posed_seconds
from locomotion.step.feet.ground import STEEPEST_GROUND, Surroundings, height, is_level
from locomotion.step.state import Character, Figure
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Quat, Vec
from mocap.base.kernels.vectors import (
    IDENTITY,
    LN_2,
    NEGLIGIBLE,
    TINY,
    UP,
    ZERO,
    about_y,
    approach,
    between,
    clamp,
    cross,
    dot,
    from_heading,
    from_segment,
    inverse,
    length,
    minus,
    multiply,
    normalized,
    plus,
    plus_scaled,
    positive,
    rotate,
    scaled,
    smooth_positive,
    smoothstep,
    unit,
)
from mocap.rig.kinematics.ik import Joint

from .spring_records import Spring, Springs, SpringState

SHARPEST_CHANGE = 30.0  # m/s in one tick, past which a tip was put there
LEAST_TAUT = 0.5  # of a bone's pull along itself, that gravity leaves
SOFT_BACKSTOP = 0.05  # of swing, over which it sets in
OUTWARD_BIAS = 0.6  # a bone that is driven straight into the ground slides away from the trunk
SLIDE_RATE = 15.0  # radians a second, by which the way that it slides may turn
LIFT_HALF_LIFE = 0.06  # seconds, in which it falls back
STEEPEST_LIFT = 0.5  # the sine of the angle over the ground, to which a vertex is raised if its joint is under it
BUMP = 0.05  # of a bone's length: the depth of a vertex in one, over which it sets in
MOST_LIFT = 3.0  # as a state has it


class Plane(NamedTuple):
    normal: Vec
    height: float  # along that, from a joint


@part
def _across(vector: Vec, direction: Vec) -> Vec:
    return plus_scaled(vector, direction, -dot(vector, direction))


@part
def _flushed(vector: Vec) -> Vec:
    return vector if abs(vector[0]) + abs(vector[1]) + abs(vector[2]) > NEGLIGIBLE else ZERO


@part
def _turn_state(state: SpringState, spin: Quat) -> None:
    state.tip, state.velocity = rotate(spin, state.tip), rotate(spin, state.velocity)
    state.swing, state.rate = rotate(spin, state.swing), rotate(spin, state.rate)
    state.slide = rotate(spin, state.slide)


@part
def _oscillate(bone: Spring, state: SpringState, tip: Vec, travel: Vec, hanging: Vec, seconds: float) -> None:
    """Towards `hanging`. A spring that is too stiff for a long tick is softened, so that any is stable."""
    velocity = scaled(plus(minus(tip, state.tip), travel), 1 / seconds)
    change, goal = minus(velocity, state.velocity), plus_scaled(hanging, velocity, -bone.drag)
    if not dot(change, change) < SHARPEST_CHANGE * SHARPEST_CHANGE:
        change, goal = ZERO, hanging
    cycle = bone.period / (2 * pi)
    pull = seconds / max(cycle * cycle, 0.5 * seconds * seconds)
    rate = plus_scaled(plus_scaled(state.rate, change, -bone.inertia), minus(goal, state.swing), pull)
    rate = scaled(rate, bone.half_life / (bone.half_life + 2 * LN_2 * seconds))
    fastest = bone.limit / cycle  # of a full swing; any faster, and it would snap from one limit to the other
    state.rate = _flushed(scaled(rate, fastest / max(length(rate), fastest)))
    state.swing = _flushed(plus_scaled(state.swing, state.rate, seconds))
    state.tip, state.velocity = tip, velocity


@part
def _within_limits(bone: Spring, swing: Vec, direction: Vec, outward: Vec) -> Vec:
    """Its direction, within its limit and its backstop."""
    aside = _across(swing, direction)
    aside = scaled(aside, bone.limit / sqrt(bone.limit * bone.limit + dot(aside, aside)))
    aside = plus_scaled(aside, outward, smooth_positive(-dot(aside, outward) - bone.backstop, SOFT_BACKSTOP))
    return unit(plus(direction, aside))


@part
def _collide(springs: Springs, bone: Spring, state: SpringState, joints: Items[Joint], direction: Vec) -> Vec:
    """Its direction with its tip out of its colliders. The swing keeps the push, or a leg would pass through it."""
    pushed = direction
    for index in range(bone.colliders, bone.colliders_stop):
        collider = springs.colliders[index]
        owner = joints[collider.joint]
        tip = minus(plus_scaled(state.new, pushed, bone.length), owner.position)
        away = minus(rotate(inverse(owner.rotation), tip), collider.start)
        away, gap = from_segment(away, collider.line), collider.radius + bone.radius
        if dot(away, away) < gap * gap:
            normal, depth = rotate(owner.rotation, unit(away)), (gap - length(away)) / bone.length
            state.swing = plus_scaled(state.swing, normal, depth)
            state.rate = plus_scaled(state.rate, normal, positive(-dot(state.rate, normal)))
            pushed = unit(plus_scaled(pushed, normal, depth))
    return pushed


@part
def _ground_under(bone: Spring, origin: Vec, direction: Vec, at: Surroundings) -> Plane:
    """Under its tip, and as wide as its skin. The slope is not asked for if it is far off."""
    x, y, z = plus_scaled(origin, direction, bone.length)
    under, span = height(at, x, z), max(bone.width, 0.25 * bone.length)
    if is_level(at.ground) or min(y, origin[1]) - under > 3 * span + bone.radius:
        return Plane(UP, under - origin[1])
    left, right = height(at, x + span, z), height(at, x - span, z)
    ahead, behind = height(at, x, z + span), height(at, x, z - span)
    slope_x = clamp((left - right) / (2 * span), -STEEPEST_GROUND, STEEPEST_GROUND)
    slope_z = clamp((ahead - behind) / (2 * span), -STEEPEST_GROUND, STEEPEST_GROUND)
    normal, top = unit((-slope_x, 1.0, -slope_z)), max(under, 0.5 * max(left + right, ahead + behind))
    return Plane(normal, dot(normal, minus((x, top, z), origin)))


@part
def _slide_towards(last: Vec, goal: Vec, normal: Vec, seconds: float) -> Vec:
    """Round over the ground, and not through it."""
    if dot(last, last) == 0:
        return unit(_across(goal, normal))
    slide = unit(_across(last, normal))
    side, most = cross(normal, slide), SLIDE_RATE * seconds
    off = dot(goal, side) / max(dot(goal, slide), SOFT_BACKSTOP)
    return unit(plus_scaled(slide, side, clamp(off, -most, most)))


@part
def _least_lift(springs: Springs, bone: Spring, slide: Vec, ground: Plane, lift: float) -> float:
    """From `lift` on, that has its hull over the ground. The vectors are in the joint's own frame."""
    for _ in range(2):  # one vertex's rise can bring another down
        before = lift
        cosine, sine = (1 - lift * lift) / (1 + lift * lift), 2 * lift / (1 + lift * lift)
        for index in range(bone.hull, bone.hull_stop):
            out, up = dot(springs.hull[index], slide), dot(springs.hull[index], ground.normal)
            if out * sine + up * cosine < ground.height:
                squared = out * out + up * up
                new_up = min(ground.height, STEEPEST_LIFT * sqrt(squared))
                new_out = sqrt(positive(squared - new_up * new_up))
                needed = (out * new_up - up * new_out) / (squared + out * new_out + up * new_up + TINY)
                lift = clamp(needed, lift, MOST_LIFT)
                cosine, sine = (1 - lift * lift) / (1 + lift * lift), 2 * lift / (1 + lift * lift)
        if lift == before:
            break
    return lift


@part
def _lifted(slide: Vec, normal: Vec, lift: float) -> Quat:
    x, y, z = scaled(cross(slide, normal), lift)
    return normalized((x, y, z, 1.0))


@part
def _shortfall(springs: Springs, bone: Spring, origin: Vec, rotation: Quat, ground: Plane, at: Surroundings) -> float:
    """By how much the plane must rise for a bump or a stair that its hull is in."""
    deepest = 0.0
    for index in range(bone.hull, bone.hull_stop):
        offset = rotate(rotation, springs.hull[index])
        over = dot(offset, ground.normal) - ground.height
        if over < bone.width + 0.25 * bone.length:
            x, y, z = plus(origin, offset)
            under = height(at, x, z) + bone.radius - y
            deepest = max(deepest, under * ground.normal[1] + over * smoothstep(under, 0.0, BUMP * bone.length))
    return deepest


@part
def _lift_off_ground(
    springs: Springs, bone: Spring, state: SpringState, rotation: Quat, at: Surroundings, seconds: float
) -> None:
    """Adds to its turn. `rotation` is the motion's."""
    swung = multiply(state.turn, rotation)
    direction = rotate(swung, bone.direction)
    normal, level = _ground_under(bone, state.new, direction, at)
    level += bone.radius
    if state.lift == 0 and min(dot(direction, normal) * bone.length, 0.0) - 2 * bone.width > level:
        return
    goal = rotate(rotation, bone.direction)  # not as it hangs: a cape stays under a body that falls on it
    goal = plus_scaled(goal, rotate(rotation, bone.outward), OUTWARD_BIAS * positive(-dot(goal, normal)))
    slide, back = _slide_towards(state.slide, goal, normal, seconds), inverse(swung)
    own_slide, own_normal = rotate(back, slide), rotate(back, normal)
    lift = approach(state.lift, 0.0, LIFT_HALF_LIFE, seconds)
    lift = _least_lift(springs, bone, own_slide, Plane(own_normal, level), lift)
    for _ in range(0 if is_level(at.ground) else 2):
        depth = _shortfall(
            springs, bone, state.new, multiply(_lifted(slide, normal, lift), swung), Plane(normal, level), at
        )
        if depth <= 0:
            break
        level += depth
        lift = _least_lift(springs, bone, own_slide, Plane(own_normal, level), lift)
    state.lift, state.slide = lift, slide if lift > 0 else ZERO
    state.turn = multiply(_lifted(slide, normal, lift), state.turn)


@part
def swing_springs(springs: Springs, character: Character, figure: Figure, carried: float, at: Surroundings) -> None:
    """On the figure's last pose. `carried` is the radians that a platform has turned it since the one before."""
    if len(springs.bones) == 0:
        return
    now, before, joints = character.now, character.before, figure.now
    seconds: float = posed_seconds(character) * sqrt(at.scale)
    travel = scaled((now.x - before.x, now.y - before.y, now.z - before.z), at.scale)
    heading = from_heading(now.heading)
    for index in range(len(springs.bones)):
        bone, state = springs.bones[index], figure.springs[index]
        joint = joints[bone.joint]
        state.old, state.new, state.turn = joint.position, joint.position, IDENTITY
        if bone.parent >= 0:
            parent = figure.springs[bone.parent]
            state.new, state.turn = plus(parent.new, rotate(parent.turn, minus(state.old, parent.old))), parent.turn
        if bone.length > 0:
            direction = rotate(joint.rotation, bone.direction)
            tip, moved = plus_scaled(state.old, direction, bone.length), travel
            if bone.keyed:
                tip, moved = rotate(heading, bone.place), (travel[0], 0.0, travel[2])
            hanging = plus_scaled(bone.gravity, rotate(joint.rotation, UP), bone.support)
            hanging = scaled(hanging, 1 / max(1 + dot(hanging, direction), LEAST_TAUT))
            if carried != 0:
                _turn_state(state, about_y(carried))
            if figure.begun:
                _oscillate(bone, state, tip, moved, hanging, seconds)
            else:
                state.tip, state.swing, state.slide, state.lift = tip, hanging, ZERO, 0.0
            swung = _within_limits(bone, state.swing, direction, rotate(joint.rotation, bone.outward))
            swung = _collide(springs, bone, state, joints, swung)
            state.turn = between(direction, swung)
            _lift_off_ground(springs, bone, state, joint.rotation, at, seconds)
        joint.position, joint.rotation = state.new, multiply(state.turn, joint.rotation)

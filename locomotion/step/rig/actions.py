"""Playing a take over the controller's pose: on the whole body in a stand, and on the upper body under way.

A take is in the character's own space, so that a swing points ahead whatever the hips do. It enters and leaves by
inertialization (Bollo 2018): what was showing less what now plays is kept as an offset, which dies away.
"""

from math import hypot, sqrt
from typing import NamedTuple

from locomotion.step.clock import posed_seconds
from locomotion.step.feet.footlock import lock_feet
from locomotion.step.feet.ground import Surroundings, height, is_level
from locomotion.step.model import Actions, Take
from locomotion.step.state import CORRECTED, FOLLOWED, MOST_STAGES, ActionState, Character, Offset
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Quat
from mocap.base.kernels.vectors import (
    IDENTITY,
    LN_2,
    UP,
    ZERO,
    approach,
    between,
    clamp,
    decay,
    from_heading,
    from_rodrigues,
    inverse,
    lerp,
    minus,
    multiply,
    nlerp,
    plus,
    plus_scaled,
    rotate,
    scaled,
    smoothstep,
    to_rodrigues,
    wrap,
)
from mocap.clip import GRAVITY
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton, sole_of

from .bones import Transform

ENTRY_HALF_LIFE, EXIT_HALF_LIFE = 0.048, 0.08  # seconds, of the offset
LEGS_HALF_LIFE = 0.035  # of each of the two filters that hand the legs to a take, or take them back
STOPPING_HALF_LIFE = 0.03  # of the root's own velocity, under a take that has the whole body
FADING = 0.6  # seconds after the last take, in which the offset is gone
STANDING, MOVING = 0.03, 0.12  # Froude numbers, between which the legs go back to the controller
PIVOT_RADIUS = 0.4  # leg lengths that a radian of turn counts as in that
CROUCHED, RAISED = 0.72, 1.12  # of the hips' height at rest, outside which the legs are busy too
LYING, UPRIGHT = 0.4, 0.7  # of the same, between which a person stops lying along the slope
FLAT = 0.2  # of the same, under which a person's feet are not held, but lie as they were keyed
FOOT_DOWN, FOOT_UP = 0.02, 0.1  # leg lengths up, between which a foot that a switch left raised is not yet planted
SETTLING = 0.2  # seconds after a switch for which that holds, and then as long in which it fades
SLOPE_REACH = 0.5  # leg lengths each way, over which that slope is taken


class Frame(NamedTuple):
    """Between two frames of a take, or no take if `first` is negative."""

    first: int
    second: int
    share: float
    legs: float  # how far it has the hips and the legs
    spin: Quat  # from the character's space to the world's axes


@part
def set_action(actions: Actions, state: ActionState, action: int) -> None:
    """Counted from 1, with any other number for none. One begins when its number appears or changes."""
    known = action if 0 < action <= len(actions.takes) else 0
    if known != state.asked and known > 0:
        state.pending = known
    state.asked = known


@part
def progress_of(actions: Actions, state: ActionState) -> float:
    return min(state.seconds / actions.takes[state.playing - 1].seconds, 1.0) if state.playing > 0 else 0.0


@part
def _frame_at(actions: Actions, playing: int, seconds: float, legs: float, spin: Quat) -> Frame:
    if playing == 0:
        return Frame(-1, -1, 0.0, 0.0, spin)
    take = actions.takes[playing - 1]
    along = clamp(seconds / take.seconds, 0.0, 1.0) * (take.frames - 1)
    frame = min(int(along), take.frames - 2)
    return Frame(take.first + frame, take.first + frame + 1, along - frame, legs, spin)


@part
def _layered(actions: Actions, frame: Frame, joint: int, base: Transform) -> Transform:
    """The position is in the parent's frame, and the rotation in the world."""
    if frame.first < 0:
        return base
    weight = actions.upper[joint] + (1 - actions.upper[joint]) * frame.legs
    if weight == 0:
        return base
    first, second = frame.first * len(actions.upper) + joint, frame.second * len(actions.upper) + joint
    position = lerp(actions.positions[first], actions.positions[second], frame.share)
    position = rotate(frame.spin, position) if joint == 0 else position
    rotation = multiply(frame.spin, nlerp(actions.rotations[first], actions.rotations[second], frame.share))
    if weight < 1:
        return Transform(lerp(base.position, position, weight), nlerp(base.rotation, rotation, weight))
    return Transform(position, rotation)


@part
def _to_parent_frames(body: LeggedSkeleton, joints: Items[Joint]) -> None:
    for back in range(1, len(body.parents)):
        index = len(body.parents) - back
        parent = joints[body.parents[index]]
        joints[index].position = rotate(inverse(parent.rotation), minus(joints[index].position, parent.position))


@part
def _add_switch(
    offset: Offset, old: Transform, new: Transform, old_before: Transform, new_before: Transform, seconds: float
) -> None:
    """Keeps the pose that is showing, and its velocity, across a switch."""
    turn, move = multiply(inverse(new.rotation), old.rotation), minus(old.position, new.position)
    turn_before = multiply(inverse(new_before.rotation), old_before.rotation)
    change = to_rodrigues(multiply(inverse(turn_before), turn))
    offset.turn_rate = plus_scaled(offset.turn_rate, change, 1 / seconds)
    offset.move_rate = plus_scaled(
        offset.move_rate, minus(move, minus(old_before.position, new_before.position)), 1 / seconds
    )
    offset.turn, offset.move = to_rodrigues(multiply(turn, from_rodrigues(offset.turn))), plus(offset.move, move)


@part
def _decay_offsets(state: ActionState, count: int, seconds: float) -> None:
    """Each is a critically damped spring."""
    half_life = ENTRY_HALF_LIFE if state.playing > 0 else EXIT_HALF_LIFE
    damping, left = 2 * LN_2 / half_life, decay(half_life / 2, seconds)
    for index in range(count):
        offset = state.offsets[index]
        push = scaled(plus_scaled(offset.turn_rate, offset.turn, damping), seconds)
        offset.turn = scaled(plus(offset.turn, push), left)
        offset.turn_rate = scaled(plus_scaled(offset.turn_rate, push, -damping), left)
        push = scaled(plus_scaled(offset.move_rate, offset.move, damping), seconds)
        offset.move = scaled(plus(offset.move, push), left)
        offset.move_rate = scaled(plus_scaled(offset.move_rate, push, -damping), left)


@part
def _clear_offsets(state: ActionState, count: int) -> None:
    for index in range(count):
        offset = state.offsets[index]
        offset.turn, offset.turn_rate, offset.move, offset.move_rate = ZERO, ZERO, ZERO, ZERO


@part
def _pose_layers(
    body: LeggedSkeleton, actions: Actions, frame: Frame, state: ActionState, joints: Items[Joint]
) -> None:
    """From positions in the parents' frames, back to the world's axes."""
    for index in range(len(body.parents)):
        joint, offset = joints[index], state.offsets[index]
        offset.base = joint.rotation
        position, rotation = _layered(actions, frame, index, Transform(joint.position, joint.rotation))
        if state.fading > 0:
            position, rotation = plus(position, offset.move), multiply(rotation, from_rodrigues(offset.turn))
        if index > 0:
            parent = joints[body.parents[index]]
            position = plus(parent.position, rotate(parent.rotation, position))
        joint.position, joint.rotation = position, rotation


@part
def _free_legs(body: LeggedSkeleton, character: Character, hips: float, scale: float, seconds: float) -> float:
    """1 in a stand, and 0 while the controller needs the legs."""
    before, now, command = character.before, character.now, character.command
    travel: float = hypot(now.x - before.x, now.z - before.z) * scale
    turn: float = abs(wrap(now.heading - before.heading)) * PIVOT_RADIUS * body.leg_length
    wanted: float = hypot(command.x, command.z) * sqrt(scale) if character.body.mode != FOLLOWED else 0.0
    froude = max((travel + turn) / seconds, wanted) / sqrt(GRAVITY * body.leg_length)
    busy = character.following.airborne or not CROUCHED < hips / body.offsets[0][1] < RAISED
    return 0.0 if busy else 1 - smoothstep(froude, STANDING, MOVING)


@part
def _slope_turn(body: LeggedSkeleton, at: Surroundings, share: float) -> Quat:
    if share <= 0 or is_level(at.ground):
        return IDENTITY
    reach = SLOPE_REACH * body.leg_length
    across, along = height(at, -reach, 0.0) - height(at, reach, 0.0), height(at, 0.0, -reach) - height(at, 0.0, reach)
    return between(UP, (share * clamp(across, -reach, reach), 2 * reach, share * clamp(along, -reach, reach)))


@part
def _apply_root_motion(
    actions: Actions, take: Take, state: ActionState, character: Character, scale: float, seconds: float
) -> None:
    """Stops the root's own motion, and gives it the take's for the next tick. A game's body is only told of that."""
    spin = from_heading(character.now.heading)
    now = _frame_at(actions, state.playing, state.seconds, 1.0, spin)
    later = _frame_at(actions, state.playing, state.seconds + seconds, 1.0, spin)
    start = lerp(actions.roots[now.first], actions.roots[now.second], now.share)
    move = minus(lerp(actions.roots[later.first], actions.roots[later.second], later.share), start)
    if take.loops and state.seconds + seconds > take.seconds:
        move = scaled(
            minus(actions.roots[now.second], actions.roots[now.first]), seconds / take.seconds * (take.frames - 1)
        )
    move = rotate(spin, move)
    state.velocity = scaled(move, 1 / seconds)
    if character.body.mode != FOLLOWED:
        root = character.body.root if character.body.mode == CORRECTED else character.trajectory.root
        left = decay(STOPPING_HALF_LIFE, seconds)
        for stage in range(MOST_STAGES + 1):
            root.xs[stage], root.zs[stage] = left * root.xs[stage], left * root.zs[stage]
            root.headings[stage] = character.now.heading + left * (root.headings[stage] - character.now.heading)
        root.x += move[0] / scale
        root.z += move[2] / scale
        character.lock.x += move[0] / scale
        character.lock.z += move[2] / scale


@part
def _advance_take(actions: Actions, state: ActionState, seconds: float) -> bool:
    """Whether it is over."""
    take = actions.takes[state.playing - 1]
    was_within = state.seconds < take.seconds
    state.seconds += seconds
    if state.seconds < take.seconds:
        return False
    state.ended = state.ended or was_within
    if state.asked != state.playing:
        return True
    state.seconds = state.seconds % take.seconds if take.loops else take.seconds + seconds
    return False


@part
def _lift(body: LeggedSkeleton, state: ActionState, at: Surroundings, joints: Items[Joint], leg: int) -> float:
    """Of a foot as it shows, in leg lengths: over the ground or a take's level floor, whichever is higher."""
    ankle = joints[body.legs[leg].ankle]
    heel, ball = sole_of(body.legs[leg], plus(ankle.position, state.lock.feet[leg].shift), ankle.rotation)
    return (min(heel[1], ball[1]) - max(height(at, heel[0], heel[2]), 0.0)) / body.leg_length


@part
def _plant_feet(
    body: LeggedSkeleton, actions: Actions, frame: Frame, state: ActionState, at: Surroundings, joints: Items[Joint]
) -> None:
    legs, entering = len(body.legs), smoothstep(state.fading, FADING - 2 * SETTLING, FADING - SETTLING)
    held = frame.legs * smoothstep(state.hips / body.offsets[0][1], FLAT, LYING) if legs == 2 else frame.legs
    for leg in range(legs):
        state.contacts[leg] = 0.0
        if frame.first >= 0:
            first, second = actions.contacts[frame.first * legs + leg], actions.contacts[frame.second * legs + leg]
            state.contacts[leg] = held * (first + frame.share * (second - first))
            if entering > 0:
                state.contacts[leg] *= 1 - entering * smoothstep(
                    _lift(body, state, at, joints, leg), FOOT_DOWN, FOOT_UP
                )
    lock_feet(body, 0.0, state.lock, at, state.contacts, joints, frame.legs if legs == 2 else 0.0)


@part
def _rest_feet(state: ActionState, legs: int) -> None:
    state.lock.begun, state.lock.wanted_rise, state.lock.rise = False, 0.0, 0.0
    for leg in range(legs):
        foot = state.lock.feet[leg]
        foot.shift, foot.velocity, foot.twist, foot.twist_rate, foot.tilt_x, foot.tilt_z = (
            ZERO,
            ZERO,
            0.0,
            0.0,
            0.0,
            0.0,
        )


@part
def play_action(
    body: LeggedSkeleton,
    actions: Actions,
    state: ActionState,
    character: Character,
    at: Surroundings,
    joints: Items[Joint],
) -> None:
    """Changes the controller's pose of the `body` in place."""
    if state.playing == 0 and state.fading <= 0:
        if state.pending > 0:  # a switch needs the pose's velocity, so the take begins with the next tick
            _clear_offsets(state, len(body.parents))
            for index in range(len(body.parents)):
                state.offsets[index].base = joints[index].rotation
            state.fading = FADING
        return
    seconds: float = posed_seconds(character) * sqrt(at.scale)
    count, free = len(body.parents), _free_legs(body, character, joints[0].position[1], at.scale, seconds)
    is_over = state.playing > 0 and _advance_take(actions, state, seconds)
    old_take, old_seconds, switches = state.playing, state.seconds, is_over or state.pending > 0
    if old_take > 0:
        state.wanted_legs = approach(
            state.wanted_legs, 1.0 if actions.takes[old_take - 1].whole else free, LEGS_HALF_LIFE, seconds
        )
        state.legs = approach(state.legs, state.wanted_legs, LEGS_HALF_LIFE, seconds)
    old_legs = state.legs if state.legs > 1e-3 else 0.0
    if state.fading > 0:
        _decay_offsets(state, count, seconds)
    state.fading -= seconds
    if switches:
        state.playing, state.pending, state.seconds, state.fading = state.pending, 0, seconds, FADING
        state.wanted_legs = 1.0 if state.playing > 0 and actions.takes[state.playing - 1].whole else free
        state.legs = state.wanted_legs
    elif state.fading <= 0 < state.fading + seconds:
        _clear_offsets(state, count)

    legs = state.legs if state.legs > 1e-3 and state.playing > 0 else 0.0
    lying = 1 - smoothstep(state.hips / body.offsets[0][1], LYING, UPRIGHT) if len(body.legs) == 2 else 1.0
    spin = multiply(_slope_turn(body, at, legs * lying), from_heading(character.now.heading))
    frame = _frame_at(actions, state.playing, state.seconds, legs, spin)
    _to_parent_frames(body, joints)
    if switches:
        old = _frame_at(actions, old_take, old_seconds, old_legs, state.spin)
        old_before = _frame_at(actions, old_take, old_seconds - seconds, old_legs, state.spin)
        before = _frame_at(actions, state.playing, 0.0, legs, spin)
        for index in range(count):
            base = Transform(joints[index].position, joints[index].rotation)
            last = Transform(base.position, state.offsets[index].base)
            was, was_before = _layered(actions, old, index, base), _layered(actions, old_before, index, last)
            new, new_before = _layered(actions, frame, index, base), _layered(actions, before, index, last)
            _add_switch(state.offsets[index], was, new, was_before, new_before, seconds)
    _pose_layers(body, actions, frame, state, joints)
    state.spin, state.hips = spin, joints[0].position[1]

    state.planting = FADING if legs > 0 else state.planting - seconds
    if state.planting > 0:
        _plant_feet(body, actions, frame, state, at, joints)
    elif state.lock.begun:
        _rest_feet(state, len(body.legs))
    character.rooted, state.velocity = state.playing > 0 and actions.takes[state.playing - 1].whole, ZERO
    if character.rooted:
        _apply_root_motion(actions, actions.takes[state.playing - 1], state, character, at.scale, seconds)

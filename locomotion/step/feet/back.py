"""On four legs, the back: pitched to the ground under its girdles and along a jump's arc, and bent into a turn."""

from math import atan2, hypot, pi, sin
from typing import NamedTuple

from locomotion.step.clock import posed_seconds
from locomotion.step.follow.jumping import RECOVERY
from locomotion.step.model import ControllerModel
from locomotion.step.state import Character, FootLock, Workspace
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Quat, Vec
from mocap.base.kernels.vectors import (
    about_y,
    approach,
    between,
    clamp,
    from_vector,
    inverse,
    lerp,
    minus,
    plus,
    raised,
    rotate,
    wrap,
)
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton, turn_about, two_bone_ik

from .ground import Surroundings, height

PITCH_SHARE = 0.77  # of the slope. The legs take the rest, and a rig of other proportions may pitch further
STEEPEST_BACK, LEAP_PITCH, LEAST_PITCH = 0.6, 0.3, 1e-3  # radians
PITCH_HALF_LIFE = 0.07  # seconds, of each of two filters
LEAP_HALF_LIFE = 0.04
BEND_SECONDS, MOST_BEND = 0.22, 0.35  # of a turn, by which the shoulders are ahead of the hips; and radians
BEND_HALF_LIFE = 0.12
SHORTEST_BACK = 1e-3  # metres


class Pitching(NamedTuple):
    turn: Quat
    old: Vec  # the point that it is about, and where that goes
    new: Vec


@part
def _girdle(skeleton: LeggedSkeleton, first_leg: int, joints: Items[Joint]) -> Vec:
    return lerp(joints[skeleton.legs[first_leg].hip].position, joints[skeleton.legs[first_leg + 1].hip].position, 0.5)


@part
def _level_back(skeleton: LeggedSkeleton, joints: Items[Joint]) -> Vec:
    back = minus(_girdle(skeleton, 2, joints), _girdle(skeleton, 0, joints))
    return back[0], 0.0, back[2]


@part
def _back_centre(skeleton: LeggedSkeleton, joints: Items[Joint]) -> Vec:
    return lerp(_girdle(skeleton, 0, joints), _girdle(skeleton, 2, joints), 0.5)


@part
def _raise_one_end(skeleton: LeggedSkeleton, pitch: float, joints: Items[Joint]) -> Pitching:
    """The front, if `pitch` is positive, or else the hind."""
    back = _level_back(skeleton, joints)
    x, z = back[0], back[2]
    run: float = max(hypot(x, z), SHORTEST_BACK)
    turn, middle = from_vector((-z / run * pitch, 0.0, x / run * pitch)), _back_centre(skeleton, joints)
    lifted = raised(middle, 0.5 * run * abs(pitch))
    turn_about(joints, 0, len(skeleton.parents), turn, middle, lifted)
    return Pitching(turn, middle, lifted)


@part
def pitch_to_ground(skeleton: LeggedSkeleton, lock: FootLock, at: Surroundings, joints: Items[Joint]) -> None:
    """A level back is as low as its downhill legs need, so the uphill end is raised. The feet stay where they are."""
    if len(skeleton.legs) != 4:
        return
    rise = 0.0
    for index in range(4):
        hip = joints[skeleton.legs[index].hip].position
        rise += (-0.5 if index < 2 else 0.5) * height(at, hip[0], hip[2])
    back = minus(_girdle(skeleton, 2, joints), _girdle(skeleton, 0, joints))
    run: float = hypot(back[0], back[2])
    slope: float = 0.0 if at.samples.airborne else clamp(atan2(rise, run), -STEEPEST_BACK, STEEPEST_BACK)
    if not lock.begun:
        lock.wanted_pitch, lock.pitch = PITCH_SHARE * slope, PITCH_SHARE * slope
    lock.wanted_pitch = approach(lock.wanted_pitch, PITCH_SHARE * slope, PITCH_HALF_LIFE, at.seconds)
    lock.pitch = approach(lock.pitch, lock.wanted_pitch, PITCH_HALF_LIFE, at.seconds)
    turn, old, new = _raise_one_end(skeleton, lock.pitch, joints)
    for index in range(4):  # even on level ground, as the IK moves the knees a little, and they would jump as it set in
        ankle = joints[skeleton.legs[index].ankle].position
        before = plus(old, rotate(inverse(turn), minus(ankle, new)))
        two_bone_ik(joints, skeleton.legs[index], minus(before, ankle), inverse(turn), skeleton.give)


@part
def _subtree_stop(skeleton: LeggedSkeleton, joint: int) -> int:
    stop = joint + 1
    while stop < len(skeleton.parents) and skeleton.parents[stop] >= joint:
        stop += 1
    return stop


@part
def _girdle_yaw(skeleton: LeggedSkeleton, first_leg: int, joints: Items[Joint]) -> float:
    left = minus(joints[skeleton.legs[first_leg].hip].position, joints[skeleton.legs[first_leg + 1].hip].position)
    return atan2(-left[2], left[0])


@part
def _spine_joints(skeleton: LeggedSkeleton) -> int:
    """How many, from the front legs' girdle down, carry no hind leg."""
    count, joint, hind = 0, skeleton.legs[2].girdle, skeleton.legs[0].hip
    while joint > 0 and not joint <= hind < _subtree_stop(skeleton, joint):
        count, joint = count + 1, skeleton.parents[joint]
    return count


@part
def bend_into_turn(skeleton: LeggedSkeleton, character: Character, work: Workspace) -> None:
    """By what the pose lacks, as captured animals do some of it. The back's line and the feet stay as they are."""
    joints = work.source
    if len(skeleton.legs) != 4:
        return
    wanted: float = clamp(BEND_SECONDS * character.trajectory.moves[0][2] * character.tempo, -MOST_BEND, MOST_BEND)
    lacking: float = wanted - wrap(_girdle_yaw(skeleton, 2, joints) - _girdle_yaw(skeleton, 0, joints))
    wanted = clamp(lacking, min(wanted, 0.0), max(wanted, 0.0))
    character.back_bend = approach(character.back_bend, wanted, BEND_HALF_LIFE, posed_seconds(character))
    count = _spine_joints(skeleton) if abs(character.back_bend) > LEAST_PITCH else 0
    if count > 0:
        line, middle = _level_back(skeleton, joints), _back_centre(skeleton, joints)
        joint, turn = skeleton.legs[2].girdle, about_y(character.back_bend / count)
        for index in range(4):
            work.ankles[index] = joints[skeleton.legs[index].ankle].position
        for _ in range(count):
            pivot = joints[joint].position
            turn_about(joints, joint, _subtree_stop(skeleton, joint), turn, pivot, pivot)
            joint = skeleton.parents[joint]
        turn = between(_level_back(skeleton, joints), line)
        turn_about(joints, 0, len(skeleton.parents), turn, _back_centre(skeleton, joints), middle)
        for index in range(4):  # the foot lock takes them back
            foot = character.lock.feet[index]
            foot.warp = plus(foot.warp, minus(work.ankles[index], joints[skeleton.legs[index].ankle].position))


@part
def pitch_in_flight(model: ControllerModel, character: Character, joints: Items[Joint]) -> None:
    """The front goes up first, and comes down first."""
    lock, push = character.lock, model.inputs.push_seconds
    flight = model.inputs.jump_seconds - push - RECOVERY
    if len(model.skeleton.legs) == 4 and flight > 0 and lock.begun:  # a raw pose is never locked
        goal: float = LEAP_PITCH * sin(
            2 * pi * clamp((character.jump_seconds - push / 2) / (flight + push / 2), 0.0, 1.0)
        )
        lock.leap = approach(lock.leap, goal, LEAP_HALF_LIFE, posed_seconds(character))
        if abs(lock.leap) > LEAST_PITCH:
            _raise_one_end(model.skeleton, lock.leap, joints)

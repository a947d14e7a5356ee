"""On four legs, pitching the back: to the ground under its two girdles, and along the arc of a jump."""

from math import atan2, hypot, pi, sin
from typing import NamedTuple

from locomotion.step.clock import posed_seconds
from locomotion.step.follow.jumping import RECOVERY
from locomotion.step.model import ControllerModel
from locomotion.step.state import Character, FootLock
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Quat, Vec
from mocap.base.kernels.vectors import approach, clamp, from_vector, inverse, lerp, minus, plus, raised, rotate
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton, turn_about, two_bone_ik

from .ground import Surroundings, height, is_level

PITCH_SHARE = 0.85  # of the slope; the legs take the rest
STEEPEST_BACK, LEAP_PITCH, LEAST_PITCH = 0.6, 0.3, 1e-3  # radians
PITCH_HALF_LIFE = 0.07  # seconds, of each of two filters
LEAP_HALF_LIFE = 0.04
SHORTEST_BACK = 1e-3  # metres


class Pitching(NamedTuple):
    turn: Quat
    old: Vec  # the point that it is about, and where that goes
    new: Vec


@part
def _girdle(skeleton: LeggedSkeleton, first_leg: int, joints: Items[Joint]) -> Vec:
    return lerp(joints[skeleton.legs[first_leg].hip].position, joints[skeleton.legs[first_leg + 1].hip].position, 0.5)


@part
def _raise_one_end(skeleton: LeggedSkeleton, pitch: float, joints: Items[Joint]) -> Pitching:
    """The front, if `pitch` is positive, or else the hind."""
    hind, front = _girdle(skeleton, 0, joints), _girdle(skeleton, 2, joints)
    x, z = front[0] - hind[0], front[2] - hind[2]
    run: float = max(hypot(x, z), SHORTEST_BACK)
    turn, middle = from_vector((-z / run * pitch, 0.0, x / run * pitch)), lerp(hind, front, 0.5)
    lifted = raised(middle, 0.5 * run * abs(pitch))
    turn_about(joints, 0, len(skeleton.parents), turn, middle, lifted)
    return Pitching(turn, middle, lifted)


@part
def pitch_to_ground(skeleton: LeggedSkeleton, lock: FootLock, at: Surroundings, joints: Items[Joint]) -> None:
    """A level back is as low as its downhill legs need, so the uphill end is raised. The feet stay where they are."""
    if len(skeleton.legs) != 4 or is_level(at.ground):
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
    if abs(lock.pitch) > LEAST_PITCH:
        turn, old, new = _raise_one_end(skeleton, lock.pitch, joints)
        for index in range(4):
            ankle = joints[skeleton.legs[index].ankle].position
            before = plus(old, rotate(inverse(turn), minus(ankle, new)))
            two_bone_ik(joints, skeleton.legs[index], minus(before, ankle), inverse(turn), skeleton.give)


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

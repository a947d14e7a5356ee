"""Any frame time from a fixed tick: a character is ticked up to or just past the present, and interpolated back."""

from math import ceil, hypot, isfinite, nan, sqrt
from typing import NamedTuple

from locomotion.controller import DT
from mocap.base.kernels import part
from mocap.base.kernels.records import Double, Items
from mocap.base.kernels.vectors import lerp, nlerp, wrap
from mocap.clip import Gait
from mocap.rig.kinematics.ik import Joint

from .state import MOST_LEGS, Character, Tick

LONGEST_STEP = 60.0  # seconds
ROUNDING = 1e-6  # of a tick
STAND, JUMP = Gait.STAND.value, Gait.JUMP.value


class Root(NamedTuple):
    x: Double
    y: Double
    z: Double
    heading: Double


@part
def set_command(character: Character, x: Double, z: Double, facing: Double, gait: int, scale: Double) -> None:
    """In the rig's metres and seconds. A velocity that is not finite is a stand."""
    command = character.command
    if gait == STAND or not isfinite(hypot(x, z)):
        command.x, command.z = 0.0, 0.0
    else:
        command.x, command.z = x / sqrt(scale), z / sqrt(scale)
    command.facing = facing if isfinite(facing) else nan
    command.gait = gait
    character.jump_pressed = character.jump_pressed or gait == JUMP  # a button may be let go before the next tick


@part
def add_time(character: Character, seconds: Double, scale: Double) -> None:
    """Sets how many ticks are due."""
    if seconds > 0:
        character.ahead -= min(seconds, LONGEST_STEP) / sqrt(scale) / DT
    character.due = ceil(max(-character.ahead - ROUNDING, 0.0))
    character.ahead += character.due
    if character.ahead < ROUNDING:
        character.ahead = 0.0
    character.landed, character.lifted = 0, 0


@part
def copy_tick(source: Tick, target: Tick) -> None:
    target.x, target.y, target.z, target.heading = source.x, source.y, source.z, source.heading
    for leg in range(MOST_LEGS):
        target.contacts[leg] = source.contacts[leg]
    for index in range(len(source.joints)):
        old, new = source.joints[index], target.joints[index]
        new.position, new.rotation = old.position, old.rotation


@part
def present_root(character: Character, scale: Double) -> Root:
    """In the rig's metres."""
    before, now, back = character.before, character.now, character.ahead
    x, y, z = now.x + back * (before.x - now.x), now.y + back * (before.y - now.y), now.z + back * (before.z - now.z)
    return Root(x * scale, y * scale, z * scale, now.heading + back * wrap(before.heading - now.heading))


@part
def present_joints(character: Character, joints: Items[Joint]) -> None:
    back: float = character.ahead
    for index in range(len(character.now.joints)):
        now, joint = character.now.joints[index], joints[index]
        if back > 0:
            before = character.before.joints[index]
            joint.position = lerp(now.position, before.position, back)
            joint.rotation = nlerp(now.rotation, before.rotation, back)
        else:
            joint.position, joint.rotation = now.position, now.rotation

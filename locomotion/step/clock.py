"""Any frame time from a fixed tick: a character is ticked up to or just past the present, and interpolated back."""

from math import ceil, hypot, isfinite, nan, sqrt
from typing import NamedTuple

from locomotion.controller import DT
from mocap.base.kernels import part
from mocap.base.kernels.records import Double
from mocap.base.kernels.vectors import clamp, wrap
from mocap.clip import Gait

from .state import FOLLOWED, MOST_LEGS, Character

LONGEST_STEP = 60.0  # seconds
ROUNDING = 1e-6  # of a tick
SCATTER = 7.618  # turns a second, which spreads any evenly spaced clocks evenly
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
def set_detail(character: Character, ticks: int) -> None:
    """One pose will be made for each so many ticks, once the last one has been shown."""
    if character.far_skipped != ticks - 1:
        character.far_skipped = ticks - 1
        character.near_ticks = int(clamp(character.idle_seconds * SCATTER % 1, 0.0, 1.0) * ticks)


@part
def add_time(character: Character, seconds: Double) -> None:
    """In the controller's seconds. It sets how many ticks are due."""
    character.tick_seconds = DT / character.tempo
    character.ahead -= seconds / character.tick_seconds
    character.due = ceil(max(-character.ahead - ROUNDING, 0.0))
    if character.due > 0:
        character.skipped = character.far_skipped if character.near_ticks <= 0 else 0
        character.near_ticks = max(character.near_ticks - character.due, 0)
        character.due = ceil(character.due / (character.skipped + 1)) * (character.skipped + 1)
    character.ahead += character.due
    if character.ahead < ROUNDING:
        character.ahead = 0.0
    character.landed, character.lifted, character.landing_speed = 0, 0, 0.0


@part
def take_tick(character: Character) -> bool:
    """Whether one was due. The last then becomes the one before."""
    if character.due <= 0:
        return False
    character.due -= character.skipped + 1
    before, now = character.before, character.now
    before.x, before.y, before.z, before.heading = now.x, now.y, now.z, now.heading
    for leg in range(MOST_LEGS):
        before.contacts[leg] = now.contacts[leg]
    return True


@part
def share_back(character: Character) -> Double:
    """How far the present is from the last pose towards the one before."""
    return character.ahead / (character.skipped + 1)


@part
def present_root(character: Character, scale: Double) -> Root:
    """In the rig's metres."""
    before, now, back, body = character.before, character.now, share_back(character), character.body
    if body.mode == FOLLOWED:
        return Root(body.x * scale, body.y * scale, body.z * scale, body.heading)
    x, y, z = now.x + back * (before.x - now.x), now.y + back * (before.y - now.y), now.z + back * (before.z - now.z)
    return Root(x * scale, y * scale, z * scale, now.heading + back * wrap(before.heading - now.heading))


@part
def posed_seconds(character: Character) -> Double:
    """The controller's own, from the last pose to this one."""
    return (character.skipped + 1) * character.tick_seconds


@part
def stride_seconds(character: Character) -> Double:
    """The same in the network's time, in which every tick is DT, however its steps are quickened."""
    return (character.skipped + 1) * DT

"""The clock that a network's jump runs by: from a button, or from a body that leaves the ground and lands."""

from math import tanh

from locomotion.controller import DT
from locomotion.step.clock import JUMP
from locomotion.step.model import ControllerModel
from locomotion.step.state import Character
from mocap.base.kernels import part
from mocap.base.kernels.vectors import approach, clamp, positive, smooth_positive, smoothstep

RECOVERY = 0.3  # seconds of a jump after its flight
GRACE = 0.1  # seconds off the ground, as on stairs, that are no fall
FLAILING_SECONDS = 0.8  # in the air, by which the knees are drawn up in turn
TAKE_OFF_SPEED = 1.0  # m/s upwards, which is a jump at once
FLIGHT_SPEED = 3.0  # m/s up or down, at which most of the flight's pose is reached
FLIGHT_START, FLIGHT_END = 0.22, 0.85  # the shares of a flight that the fastest rise and fall are given
LONG_FALL = 0.35  # how far a long fall goes back from there to the pose at the top
FLIGHT_HALF_LIFE, TAKE_OFF_HALF_LIFE, PACE_HALF_LIFE, REACH_HALF_LIFE = 0.05, 0.025, 0.025, 0.06  # seconds
FIRST_TAKE_OFF = 0.2  # of the full rate, at which the flight's pose begins to take over
TOUCH_DOWN = 1.7  # times as fast as usual, at which the rest of a flight is played once the body has landed
SOFT_LANDING, DIP_SECONDS, DEEPEST_DIP = 3.0, 0.04, 0.32  # a faster fall in m/s dips so much for each, to so many legs
REACHING_DIP = 0.05  # metres of a dip, in which the feet are still half kept down
SOFT_FLIGHT = 0.02  # leg lengths over which the network's own lift begins to be taken out
IMPACT_HALF_LIFE, DIP_HALF_LIFE, HIPS_HALF_LIFE = 0.13, 0.03, 0.15  # seconds


@part
def jump_by_button(model: ControllerModel, character: Character) -> None:
    lasting, wanted = model.inputs.jump_seconds, character.jump_pressed or character.command.gait == JUMP
    begins = wanted and character.jump_seconds > lasting - DT / 2
    character.jump_seconds = 0.0 if begins else min(character.jump_seconds + DT, lasting)
    following = character.following
    following.airborne, following.jump_weight, following.pace = False, 1.0, 1.0


@part
def _fly(model: ControllerModel, character: Character) -> None:
    """The pose goes by how fast the body rises or falls, so a flight lasts as long as it must."""
    following, rising = character.following, character.body.velocity[1]
    push = model.inputs.push_seconds
    flight: float = model.inputs.jump_seconds - push - RECOVERY
    if not following.airborne:
        following.airborne, following.jump_weight, following.fall_speed = True, 0.0, 0.0
        character.jump_seconds = push + FLIGHT_START * flight
    share = FLIGHT_START + (FLIGHT_END - FLIGHT_START) * (0.5 - 0.5 * tanh(rising / FLIGHT_SPEED))
    share -= LONG_FALL * smoothstep(following.air_seconds, flight, 2 * flight) * positive(2 * share - 1)
    seconds = approach(character.jump_seconds, push + share * flight, FLIGHT_HALF_LIFE, DT)
    pace = clamp((seconds - character.jump_seconds) / DT, 0.0, 1.0) if following.air_seconds < flight else 0.0
    following.pace, following.jump_rate = approach(following.pace, pace, PACE_HALF_LIFE, DT), 0.0
    eased = TAKE_OFF_HALF_LIFE / (FIRST_TAKE_OFF + following.jump_weight)
    following.jump_weight = approach(following.jump_weight, 1.0, eased, DT)
    following.fall_speed = positive(-rising)
    character.jump_seconds = seconds


@part
def jump_with_body(model: ControllerModel, character: Character, speed_scale: float) -> None:
    """`speed_scale` is the rig's m/s in one of the controller's."""
    body, following, lasting = character.body, character.following, model.inputs.jump_seconds
    following.air_seconds = 0.0 if body.grounded else following.air_seconds + character.tick_seconds
    if not body.grounded and (following.airborne or following.air_seconds > GRACE or body.velocity[1] > TAKE_OFF_SPEED):
        _fly(model, character)
        return
    if following.airborne:
        character.landing_speed = max(following.fall_speed * speed_scale, 1e-3)
        deepest = DEEPEST_DIP * model.skeleton.leg_length
        following.impact = deepest * tanh(DIP_SECONDS * positive(following.fall_speed - SOFT_LANDING) / deepest)
    following.airborne, following.pace = False, approach(following.pace, 1.0, PACE_HALF_LIFE, DT)
    rate = TOUCH_DOWN if character.jump_seconds < lasting - RECOVERY else 1.0
    following.jump_rate = approach(following.jump_rate, rate, PACE_HALF_LIFE, DT)
    character.jump_seconds = min(character.jump_seconds + following.jump_rate * character.tick_seconds, lasting)


@part
def absorb_landing(character: Character) -> None:
    following, seconds = character.following, character.tick_seconds
    following.wanted_dip = approach(following.wanted_dip, following.impact, DIP_HALF_LIFE, seconds)
    following.dip = approach(following.dip, following.wanted_dip, DIP_HALF_LIFE, seconds)
    following.impact = approach(following.impact, 0.0, IMPACT_HALF_LIFE, seconds)
    falls = (
        following.fall_speed / FLIGHT_SPEED if following.airborne else following.dip / (following.dip + REACHING_DIP)
    )
    flails = smoothstep(following.air_seconds, GRACE, FLAILING_SECONDS)
    following.flail = approach(following.flail, flails, FLIGHT_HALF_LIFE, seconds)
    following.reach = approach(following.reach, min(falls, 1.0), REACH_HALF_LIFE, seconds)


@part
def own_flight(model: ControllerModel, character: Character, hips: float) -> float:
    """How far the network's own jump has lifted hips that are so high. The body has done that already."""
    following, left = character.following, model.inputs.jump_seconds - character.jump_seconds
    if left <= 0:
        following.hips = approach(following.hips, hips, HIPS_HALF_LIFE, DT) if following.hips > 0 else hips
        return 0.0
    above = smooth_positive(hips - following.hips, SOFT_FLIGHT * model.skeleton.leg_length)
    return above * smoothstep(left, 0.0, RECOVERY / 2)

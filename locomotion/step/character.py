"""One character through the stages. A tick is `begin_tick`, `encode_tick`, the network, `decode_tick`, `lock_tick`."""

from math import hypot, isfinite, nan, sqrt

from locomotion.controller import DT
from locomotion.world.ground import Ground
from mocap.base.kernels import part
from mocap.base.kernels.records import Double, Items
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton

from .clock import LONGEST_STEP, add_time, stride_seconds
from .decoding import add_idle, decode_pose
from .features import encode_controls, encode_feedback, feed_back
from .feet.back import bend_into_turn, pitch_in_flight, pitch_to_ground
from .feet.footlock import follow_root, lock_feet
from .feet.ground import Surroundings, has_probes, is_level, probe, smooth_height
from .feet.sampling import DEEPEST_STEP, HIGHEST_STEP, forget_samples, move_samples, sample_feet, set_level
from .feet.stepping import decode_contacts
from .feet.treads import aim_feet
from .follow.body import copy_root, measure_body
from .follow.following import follow_body, stop_following, warp_pose
from .follow.jumping import absorb_landing, jump_by_button, jump_with_body, own_flight
from .model import ControllerModel
from .state import CORRECTED, FOLLOWED, OWN_ROOT, Character, Workspace
from .trajectory import advance_root, advance_weights, forecast

SETTLING_TICKS = 20  # taken unseen after a reset, so that the first frame is already a network's own stand
SKY = 1000.0  # metres above and below zero, between which a root that has no height yet looks for the ground
QUICKEST_LIFT = 1.5  # m/s, by which a grounded body may rise faster than it travels, and not be on a stair
SHORTEST_STEP = 1e-5  # seconds, in which a body's velocity can be measured


@part
def around(character: Character, ground: Ground, scale: float) -> Surroundings:
    now = character.now
    return Surroundings(ground, character.samples, now.x, now.y, now.z, scale, stride_seconds(character))


@part
def stand(model: ControllerModel, character: Character, x: Double, z: Double, heading: Double, idle: Double) -> None:
    """Of a character that is all zeros. The ticks that settle it are then due. `idle` is the seconds into its idle."""
    root = character.trajectory.root
    root.x, root.z, character.now.x, character.now.z, character.now.heading = x, z, x, z, heading
    for stage in range(model.handling.stages + 1):
        root.headings[stage] = heading
    character.command.facing, character.command.gait = nan, -1
    character.idle_seconds, character.jump_seconds = idle, model.inputs.jump_seconds
    character.tempo, character.tick_seconds, character.due = 1.0, DT, SETTLING_TICKS
    character.following.stride, character.following.excess = 1.0, 1.0
    for index in range(len(model.outputs.standing_feet)):
        character.feedback.feet[index] = model.outputs.standing_feet[index]


@part
def begin_step(character: Character, seconds: Double, scale: Double, leg_length: float) -> None:
    """By the rig's seconds, once its command and its body have been set."""
    own = min(seconds, LONGEST_STEP) / sqrt(scale) if seconds > 0 else 0.0
    if character.body.mode == FOLLOWED and own > SHORTEST_STEP:
        measure_body(character, own, leg_length)
    character.tempo = max(character.tempo, 1.0)
    add_time(character, own)


@part
def _past_present(character: Character) -> Double:
    """The seconds from the present to this tick."""
    return (character.ahead - character.due) * character.tick_seconds


@part
def _follow_corrected_root(model: ControllerModel, character: Character) -> None:
    body, root, last = character.body, character.trajectory.root, model.handling.stages
    advance_root(model.handling, body.root, character.command, character.tick_seconds)
    body.move, body.heading = (body.root.x - root.x, 0.0, body.root.z - root.z), body.root.headings[last]
    measure_body(character, character.tick_seconds, model.skeleton.leg_length)
    follow_body(model, character)
    root.x, root.z = body.root.x, body.root.z
    body.corrected_seconds -= character.tick_seconds
    if body.corrected_seconds <= 0:
        body.mode = OWN_ROOT
        copy_root(body.root, root)


@part
def _advance(model: ControllerModel, character: Character, scale: Double) -> None:
    body, root, command = character.body, character.trajectory.root, character.command
    if character.rooted:
        command.x, command.z, command.facing, command.gait, character.jump_pressed = 0.0, 0.0, nan, -1, False
    if body.mode == FOLLOWED:
        jump_with_body(model, character, sqrt(scale))
        follow_body(model, character)
        root.x = body.x + body.velocity[0] * _past_present(character)
        root.z = body.z + body.velocity[2] * _past_present(character)
    else:
        jump_by_button(model, character)
        if body.mode == CORRECTED:
            _follow_corrected_root(model, character)
        else:
            stop_following(character)
            advance_root(model.handling, root, character.command, DT)
    absorb_landing(character)
    advance_weights(model.handling, character.trajectory.weights, character.command.gait)
    character.idle_seconds += character.tick_seconds
    character.jump_pressed = False


@part
def begin_tick(model: ControllerModel, character: Character, scale: Double) -> None:
    """The root takes the skipped ticks too, so it goes the same way at any detail."""
    for _ in range(character.skipped + 1):
        _advance(model, character, scale)
    forecast(model.handling, character.trajectory)


@part
def _probed_level(character: Character, ground: Ground, leg_length: float) -> Double:
    """The ground under a root that no body gives a height."""
    samples, at = character.samples, around(character, ground, 1.0)
    level: float = samples.level - at.y
    top, bottom = level + HIGHEST_STEP * leg_length, level - 2 * DEEPEST_STEP * leg_length
    found = probe(at, 0.0, 0.0, top if samples.active else SKY, bottom if samples.active else -SKY).height
    return at.y + found if isfinite(found) else samples.level


@part
def _coming_rise(character: Character) -> Double:
    """Of a body, from the present to this tick. Its jump up a stair, or the end of its fall, does not go on."""
    x, y, z = character.body.velocity
    lift = QUICKEST_LIFT if character.keeps_height else 0.0
    if character.body.grounded and abs(y) > hypot(x, z) + lift:
        return 0.0
    return y * _past_present(character)


@part
def ground_root(character: Character, ground: Ground, leg_length: float) -> None:
    """Sets the height of the last tick's root. With no ground there, it stays as high as it was."""
    body, samples, now, before = character.body, character.samples, character.now, character.before
    follows = body.mode == FOLLOWED
    if not (follows or has_probes(ground)):
        samples.active, samples.hover = False, 0.0
        now.y += smooth_height(around(character, ground, 1.0), 0.0, 0.0)
        return
    level = body.y + _coming_rise(character) if follows else _probed_level(character, ground, leg_length)
    steady = samples.active and not (character.following.airborne or character.landing_speed > 0)
    character.keeps_height = steady and character.skipped > 0
    samples.airborne = character.following.airborne
    travel, seconds = hypot(now.x - before.x, now.z - before.z), stride_seconds(character)
    set_level(samples, level, travel, steady and (body.grounded or not follows), leg_length, seconds)
    now.y = level if follows else level + samples.hover
    move_samples(samples, now.x, now.y, now.z)
    if not steady:
        forget_samples(samples)
    samples.active = True


@part
def encode_tick(model: ControllerModel, character: Character, ground: Ground, inputs: Items[float]) -> None:
    trajectory, now, layout = character.trajectory, character.now, model.inputs
    now.x, now.z = trajectory.root.x, trajectory.root.z
    own = character.body.mode == OWN_ROOT
    now.heading = trajectory.root.headings[model.handling.stages] if own else character.body.heading
    ground_root(character, ground, model.skeleton.leg_length)
    encode_controls(layout, model.handling, trajectory, character.jump_seconds, around(character, ground, 1.0), inputs)
    for mark in range(layout.jump_marks):
        inputs[layout.jump + mark] *= character.following.jump_weight
    encode_feedback(model, character.feedback, inputs)


@part
def decode_tick(model: ControllerModel, character: Character, outputs: Items[float], joints: Items[Joint]) -> None:
    """The idle motions are added to the `outputs`."""
    layout, heading = model.outputs, character.trajectory.root.headings[model.handling.stages]
    feed_back(layout, character.feedback, outputs, character.following.pace, stride_seconds(character))
    add_idle(layout, model.codec.size, character.idle_seconds, outputs)
    decode_pose(model.skeleton, model.codec, outputs, layout.pose, heading, joints)
    flight, samples = own_flight(model, character, joints[0].position[1]), character.samples
    rise: float = samples.level + samples.hover - character.now.y if samples.active else 0.0
    warp_pose(model.skeleton, character, rise, flight if character.body.mode == FOLLOWED else 0.0, joints)
    pitch_in_flight(model, character, joints)
    decode_contacts(model, character, outputs, joints)


@part
def lock_tick(skeleton: LeggedSkeleton, shin_gap: float, character: Character, ground: Ground, work: Workspace) -> None:
    at, contacts, joints = around(character, ground, 1.0), character.now.contacts, work.source
    if not is_level(ground):
        follow_root(character.lock, at, len(skeleton.legs))
        if at.samples.active and not at.samples.airborne:
            sample_feet(skeleton, character.lock, at, contacts, joints)
        if len(skeleton.legs) == 2 and character.lock.begun:
            aim_feet(skeleton, character, at, joints, work.profile)
    bend_into_turn(skeleton, character, work)
    pitch_to_ground(skeleton, character.lock, at, joints)
    lock_feet(skeleton, shin_gap, character.lock, at, contacts, joints, 1.0)

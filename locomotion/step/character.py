"""One character through the stages. A tick is `begin_tick`, `encode_tick`, the network, `decode_tick`, `lock_feet`."""

from math import isfinite, nan, sqrt

from locomotion.controller import DT
from locomotion.world.ground import Ground
from mocap.base.kernels import part
from mocap.base.kernels.records import Double, Items
from mocap.base.kernels.vectors import wrap

from .clock import JUMP, Root, copy_tick, present_joints, present_root
from .decoding import add_idle, decode_contacts, decode_pose
from .features import encode_controls, encode_feedback, feed_back
from .ground import Surroundings, smooth_height
from .model import ControllerModel, Handling, RigModel
from .retargeting import retarget
from .state import Character, Tick, Workspace
from .trajectory import advance_trajectory

SETTLING_TICKS = 20  # taken unseen after a reset, so that the first frame is already a network's own stand


@part
def around(tick: Tick, ground: Ground) -> Surroundings:
    return Surroundings(ground, tick.x, tick.y, tick.z)


@part
def place_root(tick: Tick, x: Double, z: Double, heading: Double, ground: Ground) -> None:
    """With no ground there, it stays as high as it was."""
    tick.x, tick.z, tick.heading = x, z, heading
    tick.y += smooth_height(around(tick, ground), 0.0, 0.0)


@part
def stand(model: ControllerModel, character: Character, x: Double, z: Double, heading: Double, idle: Double) -> None:
    """Of a character that is all zeros, and has yet to settle. `idle` is the seconds into its idle motions."""
    character.trajectory.x, character.trajectory.z = x, z
    for stage in range(model.handling.stages + 1):
        character.trajectory.headings[stage] = heading
    character.command.facing, character.command.gait = nan, -1
    character.idle_seconds = idle
    character.jump_seconds = model.inputs.jump_seconds
    for index in range(len(model.outputs.standing_feet)):
        character.feedback.feet[index] = model.outputs.standing_feet[index]


@part
def begin_tick(model: ControllerModel, character: Character) -> None:
    copy_tick(character.now, character.before)
    advance_trajectory(model.handling, character.trajectory, character.command)
    character.idle_seconds += DT
    lasting, wanted = model.inputs.jump_seconds, character.jump_pressed or character.command.gait == JUMP
    begins = wanted and character.jump_seconds > lasting - DT / 2
    character.jump_seconds = 0.0 if begins else min(character.jump_seconds + DT, lasting)
    character.jump_pressed = False


@part
def encode_tick(model: ControllerModel, character: Character, ground: Ground, inputs: Items[float]) -> None:
    trajectory = character.trajectory
    place_root(character.now, trajectory.x, trajectory.z, trajectory.headings[model.handling.stages], ground)
    at = around(character.now, ground)
    encode_controls(model.inputs, model.handling, trajectory, character.jump_seconds, at, inputs)
    encode_feedback(model, character.feedback, inputs)


@part
def decode_tick(model: ControllerModel, character: Character, outputs: Items[float]) -> None:
    """The idle motions are added to the `outputs`."""
    layout, now = model.outputs, character.now
    feed_back(layout, character.feedback, outputs)
    decode_contacts(layout, len(model.skeleton.legs), outputs, character)
    add_idle(layout, model.codec.size, character.idle_seconds, outputs)
    decode_pose(model.skeleton, model.codec, outputs, layout.pose, now.heading, now.joints)


@part
def pose_body(rig: RigModel, character: Character, ground: Ground, work: Workspace) -> Root:
    """Puts the present pose in the workspace's `body`. The `ground` is in the rig's metres."""
    root = present_root(character, rig.scale)
    present_joints(character, work.source)
    retarget(rig.retargeting, rig.scale, work, Surroundings(ground, root.x, root.y, root.z))
    return root


@part
def _shift_tick(tick: Tick, x: Double, z: Double, turn: Double) -> None:
    tick.x += x
    tick.z += z
    tick.heading += turn


@part
def set_root(handling: Handling, character: Character, x: Double, z: Double, heading: Double, scale: Double) -> None:
    """Puts the present root elsewhere, and leaves the planted feet where they are."""
    if isfinite(x + z + heading):
        root, trajectory = present_root(character, scale), character.trajectory
        across, along, turn = (x - root.x) / scale, (z - root.z) / scale, wrap(heading - root.heading)
        _shift_tick(character.before, across, along, turn)
        _shift_tick(character.now, across, along, turn)
        trajectory.x += across
        trajectory.z += along
        for stage in range(handling.stages + 1):
            trajectory.headings[stage] += turn


@part
def set_velocity(handling: Handling, character: Character, x: Double, z: Double, scale: Double) -> None:
    """The goal stays, and the stages lead evenly from it to the velocity, as they would have."""
    if isfinite(x + z):
        xs, zs, last = character.trajectory.xs, character.trajectory.zs, handling.stages
        across, along = x / sqrt(scale) - xs[last], z / sqrt(scale) - zs[last]
        for stage in range(1, last + 1):
            xs[stage] += across * stage / last
            zs[stage] += along * stage / last

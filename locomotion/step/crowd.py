"""Each stage as a loop over a crowd, which is how Python calls it."""

from typing import Annotated

from locomotion.world.ground import Ground
from mocap.base.kernels import kernel
from mocap.base.kernels.records import Double, Items, Record
from mocap.rig.kinematics.ik import LeggedSkeleton

from .bones import world_bones
from .character import around, begin_tick, decode_tick, encode_tick, place_root, pose_body, stand
from .clock import add_time, copy_tick, set_command
from .footlock import lock_feet
from .model import ControllerModel, RigModel
from .state import Character, Command, Workspace, WorldJoint
from .trajectory import set_styles


class Member(Record):
    """A character, with what C's caller or C's stack would hold for it."""

    character: Character
    command: Command  # in the rig's metres and seconds
    styles: Annotated[Items[float], "styles"]
    inputs: Annotated[Items[float], "inputs"]
    outputs: Annotated[Items[float], "outputs"]


class Bones(Record):
    joints: Annotated[Items[WorldJoint], "bones"]


@kernel
def stand_all(crowd: Items[Member], model: ControllerModel) -> None:
    """Where their last ticks are."""
    for who in range(len(crowd)):
        character = crowd[who].character
        stand(model, character, character.now.x, character.now.z, character.now.heading, character.idle_seconds)


@kernel
def add_time_to_all(crowd: Items[Member], seconds: Double, scale: Double) -> int:
    """A crowd's clocks run together, so the same ticks are due of all."""
    for who in range(len(crowd)):
        character, command = crowd[who].character, crowd[who].command
        set_command(character, command.x, command.z, command.facing, command.gait, scale)
        add_time(character, seconds, scale)
    return crowd[0].character.due


@kernel
def begin_all(crowd: Items[Member], model: ControllerModel) -> None:
    for who in range(len(crowd)):
        set_styles(model.handling, crowd[who].character.trajectory, crowd[who].styles)
        begin_tick(model, crowd[who].character)


@kernel
def encode_all(crowd: Items[Member], model: ControllerModel, ground: Ground) -> None:
    for who in range(len(crowd)):
        encode_tick(model, crowd[who].character, ground, crowd[who].inputs)


@kernel
def decode_all(crowd: Items[Member], model: ControllerModel) -> None:
    for who in range(len(crowd)):
        decode_tick(model, crowd[who].character, crowd[who].outputs)


@kernel
def lock_all(crowd: Items[Member], skeleton: LeggedSkeleton, shin_gap: float, ground: Ground) -> None:
    for who in range(len(crowd)):
        character = crowd[who].character
        lock_feet(skeleton, shin_gap, character.lock, around(character.now, ground), character.now)


@kernel
def keep_ticks(crowd: Items[Member]) -> None:
    """The last tick becomes the one before, for a controller that makes its poses by itself."""
    for who in range(len(crowd)):
        copy_tick(crowd[who].character.now, crowd[who].character.before)


@kernel
def ground_roots(crowd: Items[Member], ground: Ground) -> None:
    for who in range(len(crowd)):
        now = crowd[who].character.now
        place_root(now, now.x, now.z, now.heading, ground)


@kernel
def pose_all(
    crowd: Items[Member], rig: RigModel, ground: Ground, work: Items[Workspace], poses: Items[Bones]
) -> Double:
    """Gives how far along x or z the furthest root is from the origin."""
    furthest = 0.0
    for who in range(len(crowd)):
        root = pose_body(rig, crowd[who].character, ground, work[0])
        world_bones(rig, work[0].body, root, poses[who].joints)
        furthest = max(furthest, abs(root.x), abs(root.z))
    return furthest

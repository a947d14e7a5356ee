"""Each stage as a loop over a crowd, which is how Python calls it. A tick passes over those that have none due."""

from typing import Annotated

from locomotion.world.ground import Ground
from mocap.base.kernels import kernel
from mocap.base.kernels.records import Double, Items, Record
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton

from .character import begin_step, begin_tick, decode_tick, encode_tick, ground_root, lock_tick, stand
from .clock import present_root, set_command, take_tick
from .follow.body import carry_body, release_body, set_body
from .model import Actions, ControllerModel, RigModel
from .rig.actions import progress_of, set_action
from .rig.bones import world_bones
from .rig.figure import present_pose, tick_figure
from .rig.looking import set_look
from .state import Character, Command, Figure, Workspace, WorldJoint
from .trajectory import set_styles


class GivenBody(Record):
    position: Annotated[Items[Double], 3]
    heading: Double
    carried: Annotated[Items[Double], 3]
    carried_turn: Double
    grounded: bool
    teleported: bool


class Member(Record):
    """A character, with what C's caller or C's stack would hold for it. What is given is in the rig's metres."""

    character: Character
    command: Command
    body: GivenBody
    ticking: bool
    styles: Annotated[Items[float], "styles"]
    inputs: Annotated[Items[float], "inputs"]
    outputs: Annotated[Items[float], "outputs"]
    work: Workspace


class Posed(Record):
    figure: Figure
    action: int  # as it was given, counted from 1
    look: Annotated[Items[Double], 3]
    progress: float
    room: Annotated[Items[Joint], "body_joints"]
    root: Annotated[Items[Double], 4]  # x, y, z and heading
    bones: Annotated[Items[WorldJoint], "bones"]


@kernel
def stand_all(crowd: Items[Member], model: ControllerModel) -> None:
    """Where their last ticks are."""
    for who in range(len(crowd)):
        character = crowd[who].character
        stand(model, character, character.now.x, character.now.z, character.now.heading, character.idle_seconds)


@kernel
def set_bodies(crowd: Items[Member], model: ControllerModel, follows: bool, scale: Double) -> None:
    for who in range(len(crowd)):
        character, body = crowd[who].character, crowd[who].body
        if follows:
            carry_body(character, body.carried[0], body.carried[1], body.carried[2], body.carried_turn, scale)
            x, y, z = body.position[0], body.position[1], body.position[2]
            set_body(model, character, x, y, z, body.heading, body.grounded, body.teleported, scale)
        else:
            release_body(character)


@kernel
def begin_steps(crowd: Items[Member], seconds: Double, scale: Double, leg_length: float) -> int:
    """Gives the most ticks that are due of any."""
    most = 0
    for who in range(len(crowd)):
        character, command = crowd[who].character, crowd[who].command
        set_command(character, command.x, command.z, command.facing, command.gait, scale)
        begin_step(character, seconds, scale, leg_length)
        most = max(most, character.due)
    return most


@kernel
def take_ticks(crowd: Items[Member]) -> None:
    for who in range(len(crowd)):
        crowd[who].ticking = take_tick(crowd[who].character)


@kernel
def begin_all(crowd: Items[Member], model: ControllerModel, scale: Double) -> None:
    for who in range(len(crowd)):
        if crowd[who].ticking:
            set_styles(model.handling, crowd[who].character.trajectory, crowd[who].styles)
            begin_tick(model, crowd[who].character, scale)


@kernel
def ground_roots(crowd: Items[Member], ground: Ground) -> None:
    """For a controller that places its roots by itself."""
    for who in range(len(crowd)):
        ground_root(crowd[who].character, ground, 1.0)


@kernel
def encode_all(crowd: Items[Member], model: ControllerModel, ground: Ground) -> None:
    for who in range(len(crowd)):
        if crowd[who].ticking:
            encode_tick(model, crowd[who].character, ground, crowd[who].inputs)


@kernel
def decode_all(crowd: Items[Member], model: ControllerModel) -> None:
    for who in range(len(crowd)):
        if crowd[who].ticking:
            decode_tick(model, crowd[who].character, crowd[who].outputs, crowd[who].work.source)


@kernel
def lock_all(crowd: Items[Member], skeleton: LeggedSkeleton, shin_gap: float, ground: Ground) -> None:
    for who in range(len(crowd)):
        if crowd[who].ticking:
            lock_tick(skeleton, shin_gap, crowd[who].character, ground, crowd[who].work)


@kernel
def set_actions(posed: Items[Posed], actions: Actions) -> None:
    for who in range(len(posed)):
        own = posed[who]
        own.figure.action.ended = False
        set_action(actions, own.figure.action, own.action)
        set_look(own.figure.look, own.look[0], own.look[1], own.look[2])


@kernel
def tick_figures(crowd: Items[Member], posed: Items[Posed], rig: RigModel, actions: Actions, ground: Ground) -> None:
    for who in range(len(crowd)):
        if crowd[who].ticking:
            tick_figure(rig, actions, crowd[who].character, posed[who].figure, ground, crowd[who].work)
            posed[who].progress = progress_of(actions, posed[who].figure.action)


@kernel
def pose_all(crowd: Items[Member], posed: Items[Posed], rig: RigModel) -> Double:
    """Gives how far along an axis the furthest root is from the origin."""
    furthest = 0.0
    for who in range(len(crowd)):
        character, own = crowd[who].character, posed[who]
        root = present_root(character, rig.scale)
        world_bones(rig, present_pose(character, own.figure, own.room, rig.scale), root, own.bones)
        own.root[0], own.root[1], own.root[2], own.root[3] = root
        furthest = max(furthest, abs(root.x), abs(root.y), abs(root.z))
    return furthest

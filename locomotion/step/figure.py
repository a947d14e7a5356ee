"""A character on its rig: the tick that puts a controller's pose there, and the pose between two such ticks."""

from math import cos, sin

from locomotion.world.ground import Ground
from mocap.base.kernels import part
from mocap.base.kernels.records import Items
from mocap.base.kernels.vectors import ZERO, about_y, lerp, nlerp, plus_scaled, scaled
from mocap.rig.kinematics.ik import Joint, turn_about

from .character import around
from .clock import share_back
from .model import RigModel
from .retargeting import retarget
from .spine import bend_spine
from .state import Character, Figure, Workspace

TRUNK_TWIST = 0.6  # of a twist, that the spine takes; the neck has the rest
STOOP = 1.3  # radians that the trunk pitches for each leg length of a landing's dip; the head comes back by half
LEAST_BEND = 1e-3  # radians


@part
def _copy_pose(source: Items[Joint], target: Items[Joint], count: int) -> None:
    for index in range(count):
        old, new = source[index], target[index]
        new.position, new.rotation = old.position, old.rotation


@part
def _bend_to_body(rig: RigModel, character: Character, joints: Items[Joint]) -> None:
    twist, heading = character.following.twist, character.now.heading
    stoop: float = STOOP * character.following.dip * rig.scale / rig.retargeting.source.leg_length
    if abs(twist) + stoop > LEAST_BEND:
        pitch, yaw = scaled((cos(heading), 0.0, -sin(heading)), stoop), (0.0, twist, 0.0)
        trunk = TRUNK_TWIST if len(rig.links) > 0 and rig.links[0].trunk_share > 0 else 0.0
        bend_spine(rig, joints, plus_scaled(pitch, yaw, trunk), plus_scaled(scaled(pitch, -0.5), yaw, 1 - trunk))


@part
def tick_figure(rig: RigModel, character: Character, figure: Figure, ground: Ground, work: Workspace) -> None:
    """From the controller's pose in the workspace, which is overwritten."""
    count = len(figure.now)
    _copy_pose(figure.now, figure.before, count)
    if character.carried_turn != 0:
        turn_about(figure.before, 0, count, about_y(character.carried_turn), ZERO, ZERO)
        character.carried_turn = 0.0
    retarget(rig.retargeting, work, figure.now, around(character, ground, rig.scale))
    _bend_to_body(rig, character, figure.now)
    if not figure.begun:
        _copy_pose(figure.now, figure.before, count)
        figure.begun = True


@part
def present_pose(character: Character, figure: Figure, room: Items[Joint]) -> Items[Joint]:
    """The last tick's own, or else one that is made in `room`."""
    back: float = share_back(character)
    if back <= 0:
        return figure.now
    for index in range(len(figure.now)):
        now, before = figure.now[index], figure.before[index]
        room[index].position = lerp(now.position, before.position, back)
        room[index].rotation = nlerp(now.rotation, before.rotation, back)
    return room

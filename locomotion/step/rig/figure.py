"""A character on its rig: the tick that puts a controller's pose there, and the pose between two such ticks."""

from math import sqrt

from locomotion.step.character import around
from locomotion.step.clock import posed_seconds, share_back
from locomotion.step.model import Actions, RigModel
from locomotion.step.state import FOLLOWED, Character, Figure, Workspace
from locomotion.world.ground import Ground
from mocap.base.kernels import part
from mocap.base.kernels.records import Items
from mocap.base.kernels.vectors import ZERO, about_y, approach, clamp, lerp, nlerp, raised, scaled, wrap
from mocap.rig.kinematics.ik import Joint, turn_about

from .actions import play_action
from .hands import clear_hands
from .looking import look_at_point
from .retargeting import retarget, toe_length
from .spine import Bend, bend_spine, has_trunk, head_bend
from .springs import swing_springs

TRUNK_TWIST = 0.6  # of a twist, that the spine takes; the neck has the rest
STOOP = 1.3  # radians that the trunk pitches for each leg length of a landing's dip; the head comes back by half
LEAD, MOST_LEAD = 0.35, 0.6  # seconds of a turn by which an animal's head is ahead, and radians
NECK_HALF_LIFE = 0.06  # of each of two filters
STEADYING = 0.6  # of its back's pitch, that its neck takes back
LEAST_BEND = 1e-3  # radians


@part
def _copy_pose(source: Items[Joint], target: Items[Joint], count: int) -> None:
    for index in range(count):
        old, new = source[index], target[index]
        new.position, new.rotation = old.position, old.rotation


@part
def _bend_to_body(rig: RigModel, character: Character, figure: Figure) -> None:
    """An animal's head also leads a turn, and stays steadier than its back."""
    twist, heading = character.following.twist, character.now.heading
    stoop: float = STOOP * character.following.dip * rig.scale / rig.retargeting.source.leg_length
    if len(rig.links) > 0 and not has_trunk(rig) and figure.begun and character.lock.begun:  # not when raw
        seconds: float = posed_seconds(character)
        lead: float = clamp(LEAD * wrap(heading - character.before.heading) / seconds, -MOST_LEAD, MOST_LEAD)
        own = head_bend(rig, figure.now, wrap(heading))
        lacking: float = lead - own.yaw  # as captured animals do some of it already
        lead = clamp(lacking, min(lead, 0.0), max(lead, 0.0))
        figure.wanted_lead = approach(figure.wanted_lead, lead, NECK_HALF_LIFE, seconds)
        figure.lead = approach(figure.lead, figure.wanted_lead, NECK_HALF_LIFE, seconds)
    nod: float = STEADYING * character.lock.pitch - 0.5 * stoop
    if abs(twist) + stoop + abs(figure.lead) + abs(nod) > LEAST_BEND:
        trunk = TRUNK_TWIST * twist if has_trunk(rig) else 0.0
        bend_spine(rig, figure.now, wrap(heading), Bend(trunk, stoop), Bend(twist - trunk + figure.lead, nod))


@part
def tick_figure(
    rig: RigModel, actions: Actions, character: Character, figure: Figure, ground: Ground, work: Workspace
) -> None:
    """From the controller's pose in the workspace, which is overwritten."""
    count, carried = len(figure.now), character.carried_turn
    _copy_pose(figure.now, figure.before, count)
    if character.carried_turn != 0:
        turn_about(figure.before, 0, count, about_y(character.carried_turn), ZERO, ZERO)
        character.carried_turn = 0.0
    at = around(character, ground, rig.scale)
    retarget(rig.retargeting, work, figure.now, at)
    _bend_to_body(rig, character, figure)
    clear_hands(rig.retargeting, figure, at.seconds)
    play_action(rig.retargeting.body, actions, figure.action, character, at, figure.now)
    look_at_point(rig, character, figure, posed_seconds(character) * sqrt(rig.scale))
    swing_springs(rig.springs, character, figure, carried, at)
    if not figure.begun:
        _copy_pose(figure.now, figure.before, count)
        figure.begun = True
        for leg in range(len(rig.retargeting.legs)):  # so that probes are cast under the rig's own feet
            foot, fit = character.lock.feet[leg], rig.retargeting
            foot.stance = ZERO if fit.own_motion else scaled(fit.legs[leg].stance, 1 / rig.scale)
            foot.toes = toe_length(fit, leg) / rig.scale


@part
def _rise_over_body(character: Character, back: float) -> float:
    """Between ticks that are far apart, a pose keeps its own height while its body jumps up a stair."""
    before, now, body = character.before, character.now, character.body
    if not (character.keeps_height and body.grounded and body.mode == FOLLOWED):
        return 0.0
    return now.y + back * (before.y - now.y) - body.y


@part
def present_pose(character: Character, figure: Figure, room: Items[Joint], scale: float) -> Items[Joint]:
    """The last tick's own, or else one that is made in `room`."""
    back: float = share_back(character)
    rise = scale * _rise_over_body(character, back)
    if back <= 0 and rise == 0:
        return figure.now
    for index in range(len(figure.now)):
        now, before = figure.now[index], figure.before[index]
        room[index].position = raised(lerp(now.position, before.position, back), rise)
        room[index].rotation = nlerp(now.rotation, before.rotation, back)
    return room

"""Whether a model's sizes and indices fit together. Stepping checks none, so a file's must pass here first."""

from mocap.base.kernels import part
from mocap.rig.kinematics.ik import LeggedSkeleton

from .model import Actions, ControllerModel, Handling, Inputs, Outputs, Retargeting, RigModel
from .rig.spring_records import springs_are_sound
from .state import FOOT_VALUES, MOST_LEGS, MOST_MOVES, MOST_SITES, MOST_STAGES

MOST_VALUES = 16384  # in any one group, so that no product of two sizes overflows
MOST_FRAMES = 120_000  # of all actions, likewise
LEAST_SCALE = 1e-3  # and its inverse the greatest, which bounds the ticks in a step


@part
def _in_bounds(value: int, lowest: int, highest: int) -> bool:
    return lowest <= value <= highest


@part
def _fits(start: int, count: int, room: int) -> bool:
    """Whether so many values from `start` on lie within the first `room`."""
    return _in_bounds(count, 0, room) and _in_bounds(start, 0, room - count)


@part
def _is_range(first: int, stop: int, room: int) -> bool:
    """It begins at a joint that is there, even if it is empty."""
    return _in_bounds(first, 0, room - 1) and _in_bounds(stop, 0, room)


@part
def _is_parent(parent: int, joint: int) -> bool:
    return parent == -1 if joint == 0 else _in_bounds(parent, 0, joint - 1)


@part
def _skeleton_is_sound(skeleton: LeggedSkeleton) -> bool:
    joints = len(skeleton.parents)
    sound = _in_bounds(joints, 1, MOST_VALUES) and len(skeleton.offsets) == joints and len(skeleton.legs) <= MOST_LEGS
    for joint in range(joints):
        sound = sound and _is_parent(skeleton.parents[joint], joint)
    for index in range(len(skeleton.legs)):
        leg = skeleton.legs[index]
        sound = sound and _is_range(leg.hip, leg.hip_stop, joints) and _is_range(leg.knee, leg.knee_stop, joints)
        sound = sound and _is_range(leg.ankle, leg.ankle_stop, joints) and _is_range(leg.toe, leg.toe_stop, joints)
        sound = sound and _in_bounds(leg.girdle, 0, joints - 1)
    return sound


@part
def _inputs_are_sound(layout: Inputs, handling: Handling) -> bool:
    moves, room = handling.moves, layout.controls
    sound = (
        _in_bounds(handling.stages, 1, MOST_STAGES)
        and _in_bounds(moves, 1, MOST_MOVES)
        and _in_bounds(room, 0, MOST_VALUES)
    )
    sound = sound and len(handling.forecasts) == 2 * moves * (handling.stages + 1)
    sound = sound and _fits(layout.travel, 2 * moves, room) and _fits(layout.turns, moves, room)
    sound = sound and _fits(layout.speeds, moves, room) and _fits(layout.moving, moves, room)
    sound = sound and _fits(layout.heights, moves - 1 + len(layout.probes), room)
    sound = sound and _fits(layout.gaits, len(handling.gaits), room) and _fits(layout.styles, handling.styles, room)
    sound = sound and _fits(layout.jump, layout.jump_marks, room)
    sound = sound and len(layout.probes) <= MOST_SITES - (moves - 1)
    sound = sound and len(layout.lean_table) == 2 * moves * 2 * (moves - 1)
    return sound and (layout.leans < 0 or _fits(layout.leans, 2 * (moves - 1), room))


@part
def _outputs_are_sound(layout: Outputs, legs: int, pose: int) -> bool:
    room, feet = layout.count, len(layout.standing_feet)
    sound = _in_bounds(room, 1, MOST_VALUES) and _fits(layout.pose, pose, room) and pose >= 3
    sound = sound and _fits(layout.feet, feet, room) and (feet == 0 or feet == FOOT_VALUES * legs)
    sound = sound and len(layout.lowest_feet) == feet and len(layout.highest_feet) == feet
    sound = sound and _fits(layout.contact, FOOT_VALUES * (legs - 1) + 1, room)
    sound = sound and _fits(layout.phase_rate, 1, room) and _fits(layout.standing, 1, room)
    motions = len(layout.idle_motions)
    return sound and motions <= MOST_VALUES and len(layout.idle_poses) == motions * pose


@part
def controller_is_sound(model: ControllerModel) -> bool:
    codec, joints = model.codec, len(model.skeleton.parents)
    sound = _skeleton_is_sound(model.skeleton) and _inputs_are_sound(model.inputs, model.handling)
    sound = sound and _outputs_are_sound(model.outputs, len(model.skeleton.legs), codec.size)
    sound = sound and len(codec.turns) == joints and len(codec.translations) == joints
    for joint in range(joints):
        sound = sound and _fits(codec.turns[joint], 4, codec.size)
        sound = sound and (codec.translations[joint] < 0 or _fits(codec.translations[joint], 3, codec.size))
    return sound


@part
def _retargeting_is_sound(fit: Retargeting, source_joints: int) -> bool:
    joints, legs, points = len(fit.body.parents), len(fit.legs), len(fit.hull)
    sound = _skeleton_is_sound(fit.source) and _skeleton_is_sound(fit.body) and len(fit.source.parents) == source_joints
    sound = sound and len(fit.sources) == joints and len(fit.from_usual) <= source_joints
    if legs > 0 or not fit.own_motion:
        sound = sound and len(fit.source.legs) == legs and len(fit.body.legs) == legs
        sound = sound and len(fit.bends) == joints
    for joint in range(len(fit.sources)):
        sound = sound and _in_bounds(fit.sources[joint], 0, source_joints - 1)
    for leg in range(legs):
        sound = sound and _in_bounds(fit.legs[leg].sole, 0, points) and _in_bounds(fit.legs[leg].sole_stop, 0, points)
    for index in range(len(fit.arms)):
        arm = fit.arms[index]
        sound = sound and _in_bounds(arm.chest, 0, joints - 1) and _is_range(arm.upper, arm.upper_stop, joints)
        sound = sound and _in_bounds(arm.wrist, 0, joints - 1)
    for point in range(points):
        sound = sound and _in_bounds(fit.hull[point].joint, 0, joints - 1)
    return sound and _in_bounds(fit.belly, 0, points)


@part
def rig_is_sound(rig: RigModel, source_joints: int) -> bool:
    joints = len(rig.retargeting.body.parents)
    sound = LEAST_SCALE <= rig.scale <= 1 / LEAST_SCALE and _retargeting_is_sound(rig.retargeting, source_joints)
    for index in range(len(rig.bones)):
        bone = rig.bones[index]
        sound = sound and _is_parent(bone.parent, index) and _in_bounds(bone.leader, -1, joints - 1)
    for index in range(len(rig.links)):
        sound = sound and _is_range(rig.links[index].joint, rig.links[index].stop, joints)
    return sound and len(rig.bones) > 0 and rig.above.leader == -1 and springs_are_sound(rig.springs, joints)


@part
def actions_are_sound(actions: Actions, body: LeggedSkeleton) -> bool:
    frames, joints = len(actions.roots), len(actions.upper)
    sound = (joints == len(body.parents) or len(actions.takes) == 0) and joints <= MOST_VALUES
    sound = sound and frames <= MOST_FRAMES and len(actions.contacts) == frames * len(body.legs)
    sound = sound and len(actions.positions) == frames * joints and len(actions.rotations) == frames * joints
    for index in range(len(actions.takes)):
        sound = sound and actions.takes[index].frames >= 2
        sound = sound and _fits(actions.takes[index].first, actions.takes[index].frames, frames)
    return sound

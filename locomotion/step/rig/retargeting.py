"""Putting a controller's pose on a rig's body, with the body's feet in the controller's footprints.

It remembers nothing from pose to pose, so it serves the frames of a clip as it does a character.
"""

from math import acos, cos, inf, sqrt, tanh

from locomotion.step.feet.ground import Surroundings, height, is_level, level_height
from locomotion.step.model import Retargeting
from locomotion.step.state import Workspace
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import (
    IDENTITY,
    UP,
    ZERO,
    between,
    clamp,
    cross,
    dot,
    inverse,
    length,
    minus,
    multiply,
    normalized,
    plus,
    plus_scaled,
    positive,
    raised,
    rotate,
    scaled,
    smooth_positive,
    unit,
)
from mocap.rig.kinematics.ik import (
    Joint,
    LeggedSkeleton,
    bend_toe,
    forward_kinematics,
    shortfall_of,
    sole_of,
    translate,
    two_bone_ik,
)

SOFT = 0.01  # leg lengths over which sinking and rolling set in, so that no joint jolts
SHORTEST_FOOT, STEEPEST_FOOT = 0.05, 0.9  # in leg lengths; and the sine of a raised toe's pitch


@part
def _reach(body: LeggedSkeleton, work: Workspace, joints: Items[Joint], rise: float) -> None:
    """Takes the ankles to where they are to go, and raises the body."""
    for index in range(len(body.legs)):
        leg = body.legs[index]
        shift = minus(work.ankles[index], joints[leg.ankle].position)
        two_bone_ik(joints, leg, raised(shift, -rise), IDENTITY, body.give)
    if rise != 0:
        translate(joints, len(body.parents), (0.0, rise, 0.0))


@part
def _hull_height(fit: Retargeting, first: int, stop: int, joints: Items[Joint], at: Surroundings) -> float:
    """The height over the ground of the lowest point in a range of the hull."""
    lowest, owner, level = inf, -1, is_level(at.ground)
    origin, across, up, ahead = ZERO, ZERO, ZERO, ZERO
    for index in range(first, stop):
        point = fit.hull[index]
        if point.joint != owner:
            owner = point.joint
            back = inverse(joints[owner].rotation)
            origin, across, up = joints[owner].position, rotate(back, (1.0, 0.0, 0.0)), rotate(back, UP)
            ahead = cross(across, up)
        under = level_height(at)
        if not level:
            under = height(at, origin[0] + dot(across, point.offset), origin[2] + dot(ahead, point.offset))
        above: float = origin[1] + dot(up, point.offset) - under
        lowest = min(lowest, above)
    return lowest


@part
def _sole_depth(fit: Retargeting, leg: int, joints: Items[Joint], at: Surroundings) -> float:
    """How far a foot must rise for its skin to be out of the ground."""
    lowest = _hull_height(fit, fit.legs[leg].sole, fit.legs[leg].sole_stop, joints, at)
    return smooth_positive(-lowest, SOFT * fit.body.leg_length)


@part
def _place_ankle(fit: Retargeting, leg: int, work: Workspace, at: Surroundings) -> None:
    """The body's ball goes where the source's is, but for the stance.

    That is measured along the foot's own axes, which are still while it is planted. A foot whose toe is up rolls on
    its heel, and then both ankles must be as still: the difference between the feet is laid along the ground.
    """
    theirs, ours, leg_length = fit.source.legs[leg], fit.body.legs[leg], fit.source.leg_length
    ankle, foot = work.source[theirs.ankle].position, work.source[theirs.ankle].rotation
    heel, ball = sole_of(theirs, ankle, foot)
    under_ball = height(at, ball[0], ball[2])
    toe_up = ball[1] - under_ball - (heel[1] - height(at, heel[0], heel[2]))
    toe_up *= 0.5 + 0.5 * tanh(toe_up / (SOFT * leg_length))
    sine = clamp(toe_up / max(theirs.ball[2], SHORTEST_FOOT * leg_length), -1.0, STEEPEST_FOOT)
    laid = multiply(foot, normalized((sine, 0.0, 0.0, 1 + sqrt(1 - sine * sine))))
    left, wanted = rotate(foot, (1.0, 0.0, 0.0)), fit.legs[leg].stance
    left = unit((left[0], 0.0, left[2]))
    stance = plus_scaled(scaled(left, wanted[0]), cross(left, UP), wanted[2])
    work.grounds[leg] = height(at, ball[0] + stance[0], ball[2] + stance[2])
    stance = raised(stance, work.grounds[leg] - under_ball + wanted[1])
    work.ankles[leg] = plus(plus(ankle, rotate(laid, minus(theirs.ball, ours.ball))), stance)


@part
def _at_rest(skeleton: LeggedSkeleton, upper: int, lower: int) -> Vec:
    """From one joint to one below it."""
    total, joint = ZERO, lower
    while joint > upper:
        total = plus(total, skeleton.offsets[joint])
        joint = skeleton.parents[joint]
    return total


@part
def toe_length(fit: Retargeting, leg: int) -> float:
    """From the body's ball to the front of its skin."""
    ours, furthest = fit.body.legs[leg], 0.0
    for index in range(fit.legs[leg].sole, fit.legs[leg].sole_stop):
        point = fit.hull[index]
        furthest = max(furthest, _at_rest(fit.body, ours.ankle, point.joint)[2] + point.offset[2] - ours.ball[2])
    return furthest


@part
def _knee_angle(thigh: Vec, shin: Vec) -> float:
    return acos(clamp(dot(unit(thigh), unit(shin)), -1.0, 1.0))


@part
def _matching_span(fit: Retargeting, leg: int, source: Items[Joint]) -> Vec:
    """From the body's hip to its ankle, if its leg swings as far as the source's, and bends as much more."""
    theirs, ours = fit.source.legs[leg], fit.body.legs[leg]
    thigh, shin = _at_rest(fit.body, ours.hip, ours.knee), _at_rest(fit.body, ours.knee, ours.ankle)
    their_thigh = _at_rest(fit.source, theirs.hip, theirs.knee)
    their_shin = _at_rest(fit.source, theirs.knee, theirs.ankle)
    hip, knee, ankle = source[theirs.hip].position, source[theirs.knee].position, source[theirs.ankle].position
    more = _knee_angle(minus(knee, hip), minus(ankle, knee)) - _knee_angle(their_thigh, their_shin)
    angle = positive(_knee_angle(thigh, shin) + more)
    span = sqrt(positive(dot(thigh, thigh) + dot(shin, shin) + 2 * length(thigh) * length(shin) * cos(angle)))
    girdle = source[theirs.girdle].rotation
    swing = between(rotate(girdle, plus(their_thigh, their_shin)), minus(ankle, hip))
    return scaled(rotate(multiply(swing, girdle), unit(plus(thigh, shin))), span)


@part
def _copy_rotations(fit: Retargeting, work: Workspace, joints: Items[Joint]) -> None:
    """Turns the body's joints as the source's are, with the arms spread, and puts the hips at the origin."""
    body, reverses = fit.body, False
    for joint in range(len(body.parents)):
        joints[joint].rotation = multiply(work.source[fit.sources[joint]].rotation, fit.bends[joint])
    for index in range(len(fit.arms)):
        arm = fit.arms[index]
        chest = joints[arm.chest].rotation
        spread = multiply(multiply(chest, arm.spread), inverse(chest))
        for joint in range(arm.upper, arm.upper_stop):
            joints[joint].rotation = multiply(spread, joints[joint].rotation)
    # A knee that bends the other way cannot copy theirs. Its leg keeps its shape, and IK gives it their reach.
    for index in range(len(body.legs)):
        if fit.legs[index].reverses:
            leg, reverses = body.legs[index], True
            for joint in range(leg.hip, leg.hip_stop):
                if joint < leg.ankle or joint >= leg.ankle_stop:
                    joints[joint].rotation = joints[leg.girdle].rotation
    joints[0].position = ZERO
    forward_kinematics(body, joints, 0, len(body.parents))
    if reverses:
        for index in range(len(body.legs)):
            leg, shift = body.legs[index], ZERO
            if fit.legs[index].reverses:
                span = minus(joints[leg.ankle].position, joints[leg.hip].position)
                shift = minus(_matching_span(fit, index, work.source), span)
            two_bone_ik(joints, leg, shift, IDENTITY, body.give)


@part
def _copy_joints(fit: Retargeting, work: Workspace, joints: Items[Joint]) -> None:
    """Of the body's own motion. A joint that the source lacks goes with its parent."""
    for joint in range(len(fit.sources)):
        source = work.source[fit.sources[joint]]
        joints[joint].position, joints[joint].rotation = source.position, source.rotation
        if joint > 0 and fit.sources[joint] == fit.sources[fit.body.parents[joint]]:
            joints[joint].position = plus(source.position, rotate(source.rotation, fit.body.offsets[joint]))


@part
def _pitch_back(body: LeggedSkeleton, work: Workspace, joints: Items[Joint]) -> None:
    """On four legs, puts each end of the back as high as its own pair of legs holds it."""
    back, lift = ZERO, 0.0
    for index in range(len(body.legs)):
        leg, side = body.legs[index], -0.5 if index < 2 else 0.5
        back = plus_scaled(back, joints[leg.hip].position, side)
        lift += side * (work.ankles[index][1] - joints[leg.ankle].position[1])
    turn = between(back, raised(back, lift))
    for joint in range(len(body.parents)):
        joints[joint].rotation = multiply(turn, joints[joint].rotation)
    forward_kinematics(body, joints, 0, len(body.parents))


@part
def _place_hips(fit: Retargeting, work: Workspace, joints: Items[Joint]) -> None:
    """The legs hang over the same place as the source's, and from as high as their own bend puts them."""
    body, shift = fit.body, ZERO
    for index in range(len(body.legs)):
        leg = body.legs[index]
        apart = minus(work.source[fit.source.legs[index].hip].position, joints[leg.hip].position)
        below = work.ankles[index][1] - joints[leg.ankle].position[1]
        shift = plus_scaled(shift, (apart[0], below, apart[2]), 1 / len(body.legs))
    translate(joints, len(body.parents), shift)


@part
def _pelvis_rise(fit: Retargeting, work: Workspace, joints: Items[Joint], at: Surroundings) -> float:
    """The body sinks until its legs reach, short of its belly touching."""
    body = fit.body
    soft, total = SOFT * body.leg_length, 0.0
    for index in range(len(body.legs)):
        leg = body.legs[index]
        hip, knee, ankle = joints[leg.hip].position, joints[leg.knee].position, joints[leg.ankle].position
        shortfall = smooth_positive(shortfall_of(hip, knee, ankle, minus(work.ankles[index], ankle), body.easy), soft)
        total += shortfall * shortfall * shortfall * shortfall
    rise = -sqrt(sqrt(total))
    return rise + smooth_positive(
        fit.belly_clearance - rise - _hull_height(fit, fit.belly, len(fit.hull), joints, at), soft
    )


@part
def _bend_toes(body: LeggedSkeleton, work: Workspace, joints: Items[Joint]) -> None:
    for index in range(len(body.legs)):
        bend_toe(body, joints, body.legs[index], work.grounds[index])


@part
def retarget(fit: Retargeting, work: Workspace, joints: Items[Joint], at: Surroundings) -> None:
    """From the workspace's `source`, which is overwritten, to the body's `joints`. `at` has the rig's scale."""
    body, legs = fit.body, len(fit.legs)
    if at.scale != 1:
        for joint in range(len(work.source)):
            work.source[joint].position = scaled(work.source[joint].position, at.scale)
    if fit.own_motion:
        _copy_joints(fit, work, joints)
        for index in range(legs):
            ankle = joints[body.legs[index].ankle].position
            work.ankles[index] = raised(ankle, _sole_depth(fit, index, joints, at))
        if legs > 0:
            _reach(body, work, joints, 0.0)
        return
    for joint in range(len(fit.from_usual)):
        work.source[joint].rotation = multiply(work.source[joint].rotation, fit.from_usual[joint])
    for index in range(legs):
        _place_ankle(fit, index, work, at)
    _copy_rotations(fit, work, joints)
    if legs == 4:
        _pitch_back(body, work, joints)
    _place_hips(fit, work, joints)
    _reach(body, work, joints, _pelvis_rise(fit, work, joints, at))
    _bend_toes(body, work, joints)
    for index in range(legs):
        depth = _sole_depth(fit, index, joints, at)
        unreached = positive(joints[body.legs[index].ankle].position[1] - work.ankles[index][1])  # by a stretched leg
        work.ankles[index] = raised(work.ankles[index], depth + min(unreached, 4 * depth))
        work.grounds[index] += depth  # so that the toes stay as bent
    _reach(body, work, joints, 0.0)  # soft IK also stops a little short at first
    _bend_toes(body, work, joints)

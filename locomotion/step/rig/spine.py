"""Turning the trunk and the head, spread over the joints of the spine and the neck."""

from math import atan2, cos, hypot, sin
from typing import NamedTuple

from locomotion.step.model import RigModel
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import IDENTITY, ZERO, about_y, minus, multiply, plus, rotate, wrap
from mocap.rig.kinematics.ik import Joint, turn_about


class Bend(NamedTuple):
    yaw: float  # radians to the left
    pitch: float  # and down


@part
def has_trunk(rig: RigModel) -> bool:
    """On four legs the spine carries legs, and only the neck turns."""
    return len(rig.links) > 0 and rig.links[0].trunk_share > 0


@part
def bend_towards(direction: Vec, heading: float) -> Bend:
    x, y, z = direction
    return Bend(wrap(atan2(x, z) - heading), atan2(-y, hypot(x, z)))


@part
def head_bend(rig: RigModel, joints: Items[Joint], heading: float) -> Bend:
    """That which the pose has already."""
    return bend_towards(rotate(joints[rig.links[len(rig.links) - 1].joint].rotation, (0.0, 0.0, 1.0)), heading)


@part
def bend_spine(rig: RigModel, joints: Items[Joint], heading: float, trunk: Bend, neck: Bend) -> None:
    """The head gets both. Each joint is pitched about the left of the `heading`, and then yawed."""
    turn, old, new, yaw, pitch = IDENTITY, ZERO, ZERO, 0.0, 0.0
    left_x, left_z = cos(heading), -sin(heading)
    for index in range(len(rig.links)):
        link = rig.links[index]
        pivot = joints[link.joint].position
        old, new = pivot, plus(new, rotate(turn, minus(pivot, old)))
        yaw += link.trunk_share * trunk.yaw + link.neck_share * neck.yaw
        pitch += link.trunk_share * trunk.pitch + link.neck_share * neck.pitch
        turn = multiply(about_y(yaw), (left_x * sin(pitch / 2), 0.0, left_z * sin(pitch / 2), cos(pitch / 2)))
        skip, resume = link.stop, link.stop
        if index + 1 < len(rig.links):
            skip, resume = rig.links[index + 1].joint, rig.links[index + 1].stop
        turn_about(joints, link.joint, skip, turn, old, new)
        turn_about(joints, resume, link.stop, turn, old, new)

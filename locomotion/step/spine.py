"""Turning the trunk and the head, spread over the joints of the spine and the neck."""

from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import IDENTITY, ZERO, from_vector, minus, multiply, plus, plus_scaled, rotate, scaled
from mocap.rig.kinematics.ik import Joint, turn_about

from .model import RigModel


@part
def bend_spine(rig: RigModel, joints: Items[Joint], trunk: Vec, neck: Vec) -> None:
    """By two rotation vectors in the world. The head gets them both."""
    turn, old, new = IDENTITY, ZERO, ZERO
    for index in range(len(rig.links)):
        link = rig.links[index]
        pivot = joints[link.joint].position
        old, new = pivot, plus(new, rotate(turn, minus(pivot, old)))
        turn = multiply(from_vector(plus_scaled(scaled(trunk, link.trunk_share), neck, link.neck_share)), turn)
        skip, resume = link.stop, link.stop
        if index + 1 < len(rig.links):
            skip, resume = rig.links[index + 1].joint, rig.links[index + 1].stop
        turn_about(joints, link.joint, skip, turn, old, new)
        turn_about(joints, resume, link.stop, turn, old, new)

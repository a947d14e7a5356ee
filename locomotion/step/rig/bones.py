"""From a pose of a rig's body to the bones of the rig's file."""

from typing import NamedTuple

from locomotion.step.clock import Root
from locomotion.step.model import Bone, RigModel
from locomotion.step.state import WorldJoint
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Quat, Vec
from mocap.base.kernels.vectors import from_heading, inverse, minus, multiply, plus, rotate, scaled
from mocap.rig.kinematics.ik import Joint


class Transform(NamedTuple):
    position: Vec
    rotation: Quat


@part
def _placed(bone: Bone, body: Items[Joint], spin: Quat) -> Transform:
    """Measured from the root, which is turned by `spin`."""
    if bone.leader < 0:
        return Transform(rotate(spin, bone.offset), multiply(spin, bone.frame))
    leader = body[bone.leader]
    position = leader.position
    if bone.offset[0] != 0 or bone.offset[1] != 0 or bone.offset[2] != 0:
        position = plus(position, rotate(leader.rotation, bone.offset))
    return Transform(position, multiply(leader.rotation, bone.frame))


@part
def world_bones(rig: RigModel, body: Items[Joint], root: Root, bones: Items[WorldJoint]) -> None:
    spin = from_heading(root.heading)
    for index in range(len(rig.bones)):
        own, bone = _placed(rig.bones[index], body, spin), bones[index]
        bone.position[0] = root.x + own.position[0]
        bone.position[1] = root.y + own.position[1]
        bone.position[2] = root.z + own.position[2]
        bone.rotation = own.rotation


@part
def local_bones(rig: RigModel, body: Items[Joint], root: Root, bones: Items[Joint]) -> None:
    """Each in its parent's frame and unit."""
    spin = from_heading(root.heading)
    own = _placed(rig.above, body, spin)
    for index in range(len(rig.bones)):
        bone, parent = rig.bones[index], own
        above = rig.above if index == 0 else rig.bones[bone.parent]
        if bone.parent != index - 1:
            parent = _placed(above, body, spin)
        own = _placed(bone, body, spin)
        back = inverse(parent.rotation)
        bones[index].position = scaled(rotate(back, minus(own.position, parent.position)), 1 / above.scale)
        bones[index].rotation = multiply(back, own.rotation)

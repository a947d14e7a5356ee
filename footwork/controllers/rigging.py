"""Putting controllers and clips on a user's rig of any size."""

from collections.abc import Callable
from pathlib import Path

from locomotion.controller import Controller
from locomotion.retargeting import Retargeter, stride_scale, usual_turns
from locomotion.rigged_controller import RetargetedController
from locomotion.world.ground import World
from mocap.base.errors import blaming, warn
from mocap.pose import Pose
from mocap.rig.model import Rig
from mocap.rig.reading import read_rig, with_legs_of
from mocap.skeleton import Skeleton


def open_rig(path: Path) -> Rig:
    rig = read_rig(path)
    warn(rig.model.notes)
    return rig


def on_rig(controller: Controller, rig: Rig, load_in: Callable[[World], Controller]) -> RetargetedController:
    """`load_in` gives the same controller in another world, for a rig whose strides need the world scaled."""
    rig = with_legs_of(controller.skeleton, rig)
    assert rig.file
    world, scale = controller.world, stride_scale(controller.skeleton, rig)
    if world.water is not None:
        scale = 1.0
    if scale != 1:
        controller = load_in(world.shrunk(scale))
    animal = len(controller.skeleton.roles.legs) == 4 and controller.skeleton.capsules is None
    usual = usual_turns(load_in(World())) if animal else None
    with blaming(rig.file):
        return RetargetedController(controller, rig, world, scale, usual)


def clip_on_rig(skeleton: Skeleton, poses: Pose, rig: Rig) -> Pose:
    """Poses (frames, joints) on level ground, as poses of the rig's `body`."""
    assert rig.file
    with blaming(rig.file):
        return Retargeter(skeleton, rig, stride_scale(skeleton, rig)).apply(poses, World())

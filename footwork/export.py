"""Writing a recorded run."""

from dataclasses import replace
from pathlib import Path

from character.controller import Controller
from mocap.clip import FPS, Clip
from mocap.formats import write_clip
from mocap.pose import Pose

CENTIMETRES = 100


def export(controller: Controller, poses: Pose, path: Path) -> None:
    """BVH is in centimetres, as engines expect it; NPZ stays in metres."""
    skeleton = controller.skeleton
    if path.suffix.lower() == ".bvh":
        skeleton = replace(skeleton, offsets=skeleton.offsets * CENTIMETRES, tips=skeleton.tips * CENTIMETRES)
        poses = skeleton.pose(poses.positions[:, 0].astype(float) * CENTIMETRES, poses.rotations.astype(float))
    clip = Clip(path.stem, skeleton, poses, FPS)
    if path.suffix.lower() in (".bvh", ".npz"):
        write_clip(clip, path)
    else:
        from viewer.film import write_film

        write_film(clip, controller.world, path)

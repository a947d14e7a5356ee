"""Converting a clip file to another format or rig."""

from pathlib import Path

import numpy as np

from footwork.controllers.rigging import open_rig
from locomotion.retargeting import Retargeter
from locomotion.world.ground import World
from mocap.base.errors import blaming, warn
from mocap.base.files import check_writable
from mocap.clip import Clip
from mocap.dataset.prepare import prepare_clip
from mocap.formats import read_source
from mocap.pose import Pose

from . import recording
from .outputs import CLIPS, check_suffix
from .writing import write

BATCH = 2000  # frames that are retargeted at once


def convert(source: Path, target: Path, rig: Path | None, animation: str | None) -> None:
    check_suffix(target, CLIPS)
    check_writable(target, [source, rig or source])
    clip, armature = read_source(source, animation, meshes=target.suffix.lower() == ".glb" and not rig)
    warn(clip.notes)
    if rig:
        _onto_rig(prepare_clip(clip, source), rig, target)
    else:
        write(clip, target, armature, source)


def _onto_rig(clip: Clip, rig_file: Path, target: Path) -> None:
    rig = open_rig(rig_file)
    world = World()
    with blaming(rig_file):
        retargeter = Retargeter(clip.skeleton, rig, rig.body.leg_length / clip.skeleton.leg_length)
    parts = [retargeter.apply(clip.poses[start : start + BATCH], world) for start in range(0, len(clip), BATCH)]
    poses = Pose(np.concatenate([part.positions for part in parts]), np.concatenate([part.rotations for part in parts]))
    recording.export(rig.body, world, poses, target, rig)

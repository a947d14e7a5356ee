"""Converting a clip file to another format or rig."""

from dataclasses import replace
from pathlib import Path

from footwork.controllers.rigging import open_rig
from locomotion.retargeting import Retargeter
from locomotion.world.ground import World
from mocap.base.errors import blaming, warn
from mocap.base.files import check_writable
from mocap.clip import Clip
from mocap.dataset.prepare import prepare_clip
from mocap.formats import read_source

from . import recording
from .as_read import as_read
from .outputs import CLIPS, check_suffix
from .writing import write


def convert(source: Path, target: Path, rig: Path | None, animation: str | None, physics: str | None = None) -> None:
    check_suffix(target, CLIPS)
    check_writable(target, [source, rig or source])
    clip, armature = read_source(source, animation, meshes=target.suffix.lower() == ".glb" and not rig)
    warn(clip.notes)
    if physics:
        from .performing import performed, read_tracker

        trained, prepared = read_tracker(physics), prepare_clip(clip, source)
        poses, figures = performed(trained, prepared, source)
        if rig:
            _onto_rig(replace(prepared, poses=poses), rig, target)
        else:
            write(as_read(poses, prepared, clip, armature, source), target, armature, source)
        print(figures)
    elif rig:
        _onto_rig(prepare_clip(clip, source), rig, target)
    else:
        write(clip, target, armature, source)


def _onto_rig(clip: Clip, rig_file: Path, target: Path) -> None:
    rig = open_rig(rig_file)
    world = World()
    with blaming(rig_file):
        retargeter = Retargeter(clip.skeleton, rig, rig.body.leg_length / clip.skeleton.leg_length)
    recording.export(rig.body, world, retargeter.apply(clip.poses, world), target, rig)

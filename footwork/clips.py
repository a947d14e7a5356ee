"""Single clip files: describing one, writing one, and converting one to another format or rig."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from locomotion.retargeting import Retargeter
from locomotion.world.ground import World
from mocap.base.errors import FootworkError, blaming, warn
from mocap.base.files import check_writable
from mocap.clip import Clip
from mocap.dataset.prepare import prepare_clip
from mocap.dataset.summary import minutes_by_gait
from mocap.formats import read_clip, read_source, write_clip
from mocap.formats.gltf.armature import Armature
from mocap.pose import Pose
from mocap.rig.glb import CharacterMotion, write_glb
from mocap.rig.model import rebased_poses, stated_model
from mocap.rig.reading import find_rig
from mocap.stored_skeleton import describe_body

from . import export as motion
from .outputs import CLIPS, check_suffix
from .rigging import open_rig
from .shadowing import import_ours

BATCH = 2000  # frames that are retargeted at once


def describe(path: Path) -> dict[str, Any]:
    clip = read_clip(path)
    try:
        prepared = prepare_clip(clip, path)
        changes = list(prepared.notes[len(clip.notes) :])
        found = describe_body(prepared.skeleton) | {"minutes": minutes_by_gait([prepared]), "assumed": changes}
    except FootworkError as error:
        found = {"skipped": str(error)}
    return {
        "frames": len(clip),
        "fps": round(clip.fps, 3),
        "seconds": round(len(clip) / clip.fps, 3),
        "joints": len(clip.skeleton),
        "names": list(clip.skeleton.names),
        "warnings": list(clip.notes),
        "preprocessing": found,
    }


def export(path: Path, out: Path) -> None:
    """The rig's body, as a species."""
    import_ours("physanim.creatures.method").export(path, out)


def convert(source: Path, target: Path, rig: Path | None, animation: str | None) -> None:
    check_suffix(target, CLIPS)
    check_writable(target, [source, rig or source])
    clip, armature = read_source(source, animation, meshes=target.suffix.lower() == ".glb" and not rig)
    warn(clip.notes)
    if rig:
        _onto_rig(prepare_clip(clip, source), rig, target)
    else:
        write(clip, target, armature, source)


def write(clip: Clip, path: Path, armature: Armature | None = None, source: Path | None = None) -> None:
    """With the `armature` of the file that it came from, a GLB keeps that file's meshes."""
    check_suffix(path, CLIPS)
    if path.suffix.lower() == ".glb":
        _to_glb(clip, armature, source or path, path)
    else:
        write_clip(clip, path)


def _onto_rig(clip: Clip, rig_file: Path, target: Path) -> None:
    rig = open_rig(rig_file)
    world = World()
    with blaming(rig_file):
        retargeter = Retargeter(clip.skeleton, rig, rig.body.leg_length / clip.skeleton.leg_length)
    parts = [retargeter.apply(clip.poses[start : start + BATCH], world) for start in range(0, len(clip), BATCH)]
    poses = Pose(np.concatenate([part.positions for part in parts]), np.concatenate([part.rotations for part in parts]))
    motion.export(rig.body, world, poses, target, rig)


def _to_glb(clip: Clip, armature: Armature | None, source: Path, target: Path) -> None:
    """glTF has one unit and one up axis, so this alone of the conversions must know the source's."""
    stated = stated_model(clip, armature)
    try:
        rig, basis = find_rig(clip, stated, source)
        model, hips = rig.model, rig.pelvis
    except FootworkError as error:
        rig, basis, model, hips = None, stated.basis, stated, 0
        warn([f"{error}; so it has no root motion or foot events" + ", and is taken as cm, Y up" * (not armature)])
    warn(model.notes)
    clip = replace(clip, skeleton=model.skeleton, poses=rebased_poses(clip.poses, basis, model.basis))
    made = CharacterMotion(clip)
    if rig and len(clip):
        body = replace(clip, skeleton=rig.body, poses=rig.body_poses(clip.poses))
        made = replace(motion.character_motion(rig, body, World()), clip=clip)
    write_glb(model, [made], 1, target, hips)

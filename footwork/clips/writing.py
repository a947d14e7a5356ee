"""Writing a clip as it was read, on its own skeleton."""

from dataclasses import replace
from pathlib import Path

from locomotion.world.ground import World
from mocap.base.errors import FootworkError, warn
from mocap.clip import Clip
from mocap.formats import write_clip
from mocap.formats.gltf.armature import Armature
from mocap.formats.gltf.reader import beyond_poses
from mocap.rig.glb import CharacterMotion, write_glb
from mocap.rig.model import rebased_poses, stated_model
from mocap.rig.reading import find_rig

from . import recording
from .outputs import CLIPS, check_suffix


def write(clip: Clip, path: Path, armature: Armature | None = None, source: Path | None = None) -> None:
    """With the `armature` of the file that it came from, a GLB keeps that file's meshes."""
    check_suffix(path, CLIPS)
    if path.suffix.lower() == ".glb":
        _to_glb(clip, armature, source or path, path)
    else:
        write_clip(clip, path)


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
        made = replace(recording.character_motion(rig, body, World()), clip=clip)
    if armature and len(clip):
        made = replace(made, curves=beyond_poses(armature, clip))
    write_glb(model, [made], 1, target, hips)

"""Clip files, read and written by their extension."""

from pathlib import Path

from mocap.base.errors import FootworkError, at
from mocap.base.files import atomic
from mocap.base.text import read_bytes
from mocap.clip import Clip

from .amc import read_amc
from .bvh.reader import read_bvh
from .bvh.writer import write_bvh
from .fbx.reader import read_fbx
from .gltf.armature import Armature, find_armature
from .gltf.compression import unpacked
from .gltf.document import parse_gltf
from .gltf.editing.repair import repair
from .gltf.editing.scene import keep_shown_scene
from .gltf.reader import read_animation
from .npz import write_npz

__all__ = ["READABLE", "SCENES", "WRITABLE", "read_armature", "read_clip", "read_source", "write_clip"]

_READERS = {".bvh": read_bvh, ".amc": read_amc}
_WRITERS = {".bvh": write_bvh, ".npz": write_npz}
SCENES = (".fbx", ".glb", ".gltf", ".vrm", ".vrma")
READABLE, WRITABLE = frozenset([*_READERS, *SCENES]), frozenset(_WRITERS)


def read_clip(path: Path) -> Clip:
    """The file as it stands: its own units and axes, and no roles. Whatever was odd is in the clip's notes."""
    return read_source(path)[0]


def read_source(path: Path, animation: str | None = None, meshes: bool = False) -> tuple[Clip, Armature | None]:
    """The clip and, from FBX or glTF, the scene that it moves. FBX is read faster without its `meshes`."""
    suffix = path.suffix.lower()
    if path.is_dir():
        raise FootworkError(at(path, "is a folder, not a clip"))
    if suffix == ".asf":
        raise FootworkError(at(path, "is a skeleton with no motion; name an .amc file beside it"))
    if suffix not in READABLE:
        kinds = ", ".join([*_READERS, *SCENES])
        raise FootworkError(at(path, f"is not a kind of clip that can be read; choose from {kinds}"))
    if suffix in SCENES:
        armature = read_armature(path, meshes)
        return read_animation(armature, animation), armature
    if animation is not None:
        raise FootworkError(at(path, f"has no animations to choose from; only {', '.join(SCENES)} have"))
    return _READERS[suffix](path), None


def read_armature(path: Path, meshes: bool = False) -> Armature:
    """Of a file that is one of the SCENES."""
    fbx = path.suffix.lower() == ".fbx"
    document = read_fbx(path, meshes) if fbx else unpacked(parse_gltf(path, read_bytes(path)))
    keep_shown_scene(document)
    armature = find_armature(document)
    repair(armature)
    return armature


def write_clip(clip: Clip, path: Path) -> None:
    """Write the clip in the units and axes that it has. A failure leaves the previous file whole."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise FootworkError(at(path, f"is not a kind of clip that can be written; choose from {', '.join(_WRITERS)}"))
    with atomic(path) as scratch:
        _WRITERS[suffix](clip, scratch)

"""Clip files, read and written by their extension."""

from pathlib import Path

from ..clip import Clip
from ..errors import FootworkError, at
from ..files import atomic
from .amc import read_amc
from .armature import Armature, find_armature
from .bvh import read_bvh
from .bvh_writer import write_bvh
from .fbx import read_fbx
from .gltf import read_animation
from .gltf_document import parse_gltf
from .npz import write_npz
from .text import read_bytes

__all__ = ["READABLE", "WRITABLE", "read_clip", "read_source", "write_clip"]

_READERS = {".bvh": read_bvh, ".amc": read_amc}
_WRITERS = {".bvh": write_bvh, ".npz": write_npz}
_SCENES = (".fbx", ".glb", ".gltf")
READABLE, WRITABLE = frozenset([*_READERS, *_SCENES]), frozenset(_WRITERS)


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
        kinds = ", ".join([*_READERS, *_SCENES])
        raise FootworkError(at(path, f"is not a kind of clip that can be read; choose from {kinds}"))
    if suffix in _SCENES:
        armature = find_armature(read_fbx(path, meshes) if suffix == ".fbx" else parse_gltf(path, read_bytes(path)))
        return read_animation(armature, animation), armature
    if animation is not None:
        raise FootworkError(at(path, f"has no animations to choose from; only {', '.join(_SCENES)} have"))
    return _READERS[suffix](path), None


def write_clip(clip: Clip, path: Path) -> None:
    """Write the clip in the units and axes that it has. A failure leaves the previous file whole."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise FootworkError(at(path, f"is not a kind of clip that can be written; choose from {', '.join(_WRITERS)}"))
    with atomic(path) as scratch:
        _WRITERS[suffix](clip, scratch)

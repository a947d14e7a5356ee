"""Clip files, read and written by their extension."""

from pathlib import Path

from ..clip import Clip
from ..errors import FootworkError, at
from ..files import atomic
from .amc import read_amc
from .bvh import read_bvh
from .bvh_writer import write_bvh
from .npz import write_npz

__all__ = ["READABLE", "WRITABLE", "read_clip", "write_clip"]

_READERS = {".bvh": read_bvh, ".amc": read_amc}
_WRITERS = {".bvh": write_bvh, ".npz": write_npz}
READABLE, WRITABLE = frozenset(_READERS), frozenset(_WRITERS)


def read_clip(path: Path) -> Clip:
    """The file as it stands: its own units and axes, and no roles. Whatever was odd is in the clip's notes."""
    suffix = path.suffix.lower()
    if path.is_dir():
        raise FootworkError(at(path, "is a folder, not a clip"))
    if suffix == ".asf":
        raise FootworkError(at(path, "is a skeleton with no motion; name an .amc file beside it"))
    if suffix not in _READERS:
        raise FootworkError(at(path, f"is not a kind of clip that can be read; choose from {', '.join(_READERS)}"))
    return _READERS[suffix](path)


def write_clip(clip: Clip, path: Path) -> None:
    """Write the clip in the units and axes that it has. A failure leaves the previous file whole."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise FootworkError(at(path, f"is not a kind of clip that can be written; choose from {', '.join(_WRITERS)}"))
    with atomic(path) as scratch:
        _WRITERS[suffix](clip, scratch)

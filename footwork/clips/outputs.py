"""The kinds of file that motion is written to. Commands need these before they import anything heavy."""

from collections.abc import Sequence
from pathlib import Path

from mocap.base.errors import FootworkError, at

CLIPS, FILMS = (".bvh", ".glb", ".npz"), (".mp4", ".gif", ".png")


def check_suffix(path: Path, choices: Sequence[str] = CLIPS + FILMS) -> None:
    if path.suffix.lower() not in choices:
        raise FootworkError(at(path, f"cannot be written; choose from {', '.join(choices)}"))


def check_keeping(path: Path, rig: Path | None, crowd: int | None) -> None:
    """Refuse to keep a rig's animations where that cannot be done."""
    if path.suffix.lower() != ".glb":
        raise FootworkError(at(path, "cannot keep a rig's animations; only a .glb can"))
    if rig is None or rig.suffix.lower() in (".bvh", ".amc"):
        raise FootworkError(at(path, "has no animations to keep; those come from a glTF or FBX rig"))
    if (crowd or 1) > 1:
        raise FootworkError(at(path, "cannot keep a rig's animations for a crowd, as they move one character"))


def files_of(path: Path, crowd: int | None) -> list[Path]:
    """What `export` writes. A BVH holds one character, so a crowd gets a numbered file each."""
    if crowd is None or path.suffix.lower() != ".bvh":
        return [path]
    return [path.with_stem(f"{path.stem}_{number:0{len(str(crowd - 1))}}") for number in range(crowd)]

"""A clip file, as `footwork.methods` lists it."""

from pathlib import Path
from typing import Any

from footwork.shadowing import import_ours
from mocap.base.errors import FootworkError
from mocap.dataset.prepare import prepare_clip
from mocap.dataset.summary import minutes_by_gait
from mocap.formats import read_clip
from mocap.stored_skeleton import describe_body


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

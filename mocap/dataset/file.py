"""The data set file. It holds each clip once; mirror images are made again on reading."""

import json
import os
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

from mocap.base import store
from mocap.clip import FPS, Clip, DataSet, Gait, Labels, Loop, Origin
from mocap.rig.kinematics.retarget import with_mirrors
from mocap.stored_skeleton import read_skeleton, write_skeleton

KIND, VERSION = "data set", 2


def _entry(clip: Clip) -> dict[str, Any]:
    entry = {"name": clip.name, "frames": len(clip), "notes": clip.notes}
    entry |= {"style": clip.style} if clip.style else {}
    return entry | {"loop": asdict(clip.loop)} if clip.loop else entry


def write_clips(file: store.Group, data: DataSet) -> None:
    """Put the skeleton and the clips into an open file."""
    clips = data.originals
    write_skeleton(file, data.skeleton)
    file["clips"] = json.dumps(list(map(_entry, clips)))
    columns: dict[str, list[np.ndarray]] = {
        "root_position": [clip.poses.positions[:, 0] for clip in clips],
        "rotations": [clip.poses.rotations for clip in clips],
        "contacts": [clip.labels.contacts for clip in clips],
        "phase": [clip.labels.phase for clip in clips],
        "gait": [clip.labels.gait for clip in clips],
    }
    if data.skeleton.roles.translated:
        columns["translations"] = [data.skeleton.translations(clip.poses) for clip in clips]
    for name, parts in columns.items():
        file.create_dataset(name, data=np.concatenate(parts), fletcher32=True)


def _stored_clips(file: store.Group) -> list[Clip]:
    skeleton, clips, start = read_skeleton(file), [], 0
    roots, turns, *labels = (file[name][()] for name in ("root_position", "rotations", "contacts", "phase", "gait"))
    entries, joints, legs = json.loads(file["clips"][()]), len(skeleton), len(skeleton.roles.legs)
    total = sum(entry["frames"] for entry in entries)
    moves = file["translations"][()] if skeleton.roles.translated else np.zeros((total, 0, 3), np.float32)
    shapes = [
        (total, len(skeleton.roles.translated), 3),
        (total, 3),
        (total, joints, 4),
        (total, legs),
        (total,),
        (total,),
    ]
    if not total or [column.shape for column in (moves, roots, turns, *labels)] != shapes:
        raise ValueError("its list of clips does not fit its arrays")
    if not all(np.isfinite(column).all() for column in (moves, roots, turns, *labels)) or labels[2].max() > max(Gait):
        raise ValueError("it holds values that no clip can have")
    for entry in entries:
        frames = slice(start, start := start + entry["frames"])
        poses, known = (
            skeleton.pose(roots[frames], turns[frames], moves[frames]),
            Labels(*(column[frames] for column in labels)),
        )
        loop = Loop(tuple(entry["loop"]["velocity"]), entry["loop"]["frames"]) if "loop" in entry else None
        notes, style = tuple(entry["notes"]), entry.get("style", "")
        clips.append(Clip(entry["name"], skeleton, poses, FPS, known, notes, loop=loop, style=style))
    return clips


def _with_mirrors(clips: list[Clip]) -> DataSet:
    return DataSet(clips[0].skeleton, with_mirrors(clips))


def read_clips(file: store.Group) -> DataSet:
    return _with_mirrors(_stored_clips(file))


def _relative(path: Path, folder: str) -> str:
    """So that a set and its clips can move together. Another drive has no way from here."""
    return Path(os.path.relpath(path, folder) if path.drive == Path(folder).drive else path).as_posix()


def write_set(data: DataSet, path: Path, cache: str = "") -> None:
    """`cache` is what preprocessing wants to know next time."""
    folder, origins = os.path.abspath(path.parent), [clip.origin for clip in data.originals]
    rows = [o and [_relative(o.file, folder), _relative(o.overrides, folder), *astuple(o)[2:]] for o in origins]
    with store.create(path, KIND, VERSION) as file:
        write_clips(file, data)
        file["origins"], file["memo"] = json.dumps(rows), cache


def _traced_clips(file: store.Group, folder: Path) -> list[Clip]:
    def origin(source: str, overrides: str, *clock: Any) -> Origin:
        return Origin(Path(os.path.abspath(folder / source)), Path(os.path.abspath(folder / overrides)), *clock)

    clips = _stored_clips(file)
    rows = json.loads(file["origins"][()]) if "origins" in file else [None] * len(clips)
    return [replace(clip, origin=origin(*row) if row else None) for clip, row in zip(clips, rows, strict=True)]


def read_set(path: Path) -> DataSet:
    with store.read(path, KIND, VERSION) as file:
        return _with_mirrors(_traced_clips(file, path.parent))


def read_cache(path: Path) -> tuple[list[Clip], str]:
    """The clips without their mirror images, and the memo that was stored with them."""
    with store.read(path, KIND, VERSION) as file:
        return _traced_clips(file, path.parent), file["memo"][()].decode()

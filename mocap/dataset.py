"""The data set file. It holds each clip once; mirror images are made again on reading."""

import json
import os
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from . import store
from .clip import FPS, Clip, DataSet, Gait, Labels, Origin
from .retarget import mirror

KIND, VERSION = "data set", 1


def write_clips(file: h5py.File, data: DataSet) -> None:
    """Put the skeleton and the clips into an open file."""
    clips = [clip for clip in data.clips if not clip.mirrored]
    store.write_skeleton(file, data.skeleton)
    file["clips"] = json.dumps([{"name": clip.name, "frames": len(clip), "notes": clip.notes} for clip in clips])
    columns: dict[str, list[np.ndarray]] = {
        "root_position": [clip.poses.positions[:, 0] for clip in clips],
        "rotations": [clip.poses.rotations for clip in clips],
        "contacts": [clip.labels.contacts for clip in clips],
        "phase": [clip.labels.phase for clip in clips],
        "gait": [clip.labels.gait for clip in clips],
    }
    for name, parts in columns.items():
        file.create_dataset(name, data=np.concatenate(parts), fletcher32=True)


def _stored_clips(file: h5py.File) -> list[Clip]:
    skeleton, clips, start = store.read_skeleton(file), [], 0
    roots, turns, *labels = (file[name][()] for name in ("root_position", "rotations", "contacts", "phase", "gait"))
    entries, joints, legs = json.loads(file["clips"][()]), len(skeleton), len(skeleton.roles.legs)
    total = sum(entry["frames"] for entry in entries)
    shapes = [(total, 3), (total, joints, 4), (total, legs), (total,), (total,)]
    if not total or [column.shape for column in (roots, turns, *labels)] != shapes:
        raise ValueError("its list of clips does not fit its arrays")
    if not all(np.isfinite(column).all() for column in (roots, turns, *labels)) or labels[2].max() > max(Gait):
        raise ValueError("it holds values that no clip can have")
    for entry in entries:
        frames = slice(start, start := start + entry["frames"])
        poses, known = skeleton.pose(roots[frames], turns[frames]), Labels(*(column[frames] for column in labels))
        clips.append(Clip(entry["name"], skeleton, poses, FPS, known, tuple(entry["notes"])))
    return clips


def _with_mirrors(clips: list[Clip]) -> DataSet:
    return DataSet(clips[0].skeleton, [each for clip in clips for each in (clip, mirror(clip))])


def read_clips(file: h5py.File) -> DataSet:
    return _with_mirrors(_stored_clips(file))


def _relative(path: Path, folder: str) -> str:
    """So that a set and its clips can move together. Another drive has no way from here."""
    return Path(os.path.relpath(path, folder) if path.drive == Path(folder).drive else path).as_posix()


def write_set(data: DataSet, path: Path, memo: str = "") -> None:
    """`memo` is what preprocessing wants to know next time."""
    folder, origins = os.path.abspath(path.parent), [clip.origin for clip in data.clips if not clip.mirrored]
    rows = [o and [_relative(o.file, folder), _relative(o.overrides, folder), o.fps, o.start, o.pace] for o in origins]
    with store.create(path, KIND, VERSION) as file:
        write_clips(file, data)
        file["origins"], file["memo"] = json.dumps(rows), memo


def _traced_clips(file: h5py.File, folder: Path) -> list[Clip]:
    def origin(source: str, overrides: str, *clock: float) -> Origin:
        return Origin(Path(os.path.abspath(folder / source)), Path(os.path.abspath(folder / overrides)), *clock)

    clips = _stored_clips(file)
    rows = json.loads(file["origins"][()]) if "origins" in file else [None] * len(clips)
    return [replace(clip, origin=origin(*row) if row else None) for clip, row in zip(clips, rows, strict=True)]


def read_set(path: Path) -> DataSet:
    with store.read(path, KIND, VERSION) as file:
        return _with_mirrors(_traced_clips(file, path.parent))


def read_memo(path: Path) -> tuple[list[Clip], str]:
    """The clips without their mirror images, and the memo that was stored with them."""
    with store.read(path, KIND, VERSION) as file:
        return _traced_clips(file, path.parent), file["memo"][()].decode()

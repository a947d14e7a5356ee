"""The data set file. It holds each clip once; mirror images are made again on reading."""

import json
from pathlib import Path

import h5py
import numpy as np

from . import store
from .clip import FPS, Clip, DataSet, Gait, Labels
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


def read_clips(file: h5py.File) -> DataSet:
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
        clip = Clip(entry["name"], skeleton, poses, FPS, known, tuple(entry["notes"]))
        clips += [clip, mirror(clip)]
    return DataSet(skeleton, clips)


def write_set(data: DataSet, path: Path) -> None:
    with store.create(path, KIND, VERSION) as file:
        write_clips(file, data)


def read_set(path: Path) -> DataSet:
    with store.read(path, KIND, VERSION) as file:
        return read_clips(file)

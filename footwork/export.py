"""Writing a recorded run."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from character.controller import Controller
from mocap import rotations as rot
from mocap.clip import FPS, Clip
from mocap.errors import FootworkError, at
from mocap.files import atomic
from mocap.formats import write_clip
from mocap.formats.bvh_writer import write_bvh
from mocap.formats.local import zxy_degrees
from mocap.pose import Pose
from mocap.skeleton import Skeleton

CENTIMETRES = 100


def files_of(path: Path, crowd: int | None) -> list[Path]:
    """What `export` writes. A BVH holds one character, so a crowd gets a numbered file each."""
    if crowd is None or path.suffix.lower() != ".bvh":
        return [path]
    return [path.with_stem(f"{path.stem}_{number:0{len(str(crowd - 1))}}") for number in range(crowd)]


def export(controller: Controller, poses: Pose, path: Path) -> None:
    """Write (frames, joints) or, for a crowd, (frames, count, joints). BVH is in centimetres; NPZ stays in metres."""
    if not np.isfinite(poses.positions.sum(dtype=float)):
        raise FootworkError(at(path, "was not written: the controller gave poses that are not finite"))
    clip, crowd = Clip(path.stem, controller.skeleton, poses, FPS), poses.positions.ndim == 4
    if path.suffix.lower() == ".bvh":
        for index, file in enumerate(files_of(path, controller.count if crowd else None)):
            _write_rigid_bvh(controller.skeleton, poses[:, index] if crowd else poses, file)
    elif path.suffix.lower() == ".npz":
        write_clip(clip, path)
    else:
        from viewer.film import write_film

        write_film(clip, controller.world, path)


def _write_rigid_bvh(skeleton: Skeleton, poses: Pose, path: Path) -> None:
    """A controller's bones keep their lengths, so its angles can be found a joint at a time, in little memory."""
    skeleton = replace(skeleton, offsets=skeleton.offsets * CENTIMETRES, tips=skeleton.tips * CENTIMETRES)
    rows = np.empty((len(poses), 1 + len(skeleton), 3))
    rows[:, 0] = poses.positions[:, 0].astype(float) * CENTIMETRES
    for joint, parent in enumerate(skeleton.parents):
        turns = rot.unit(poses.rotations[:, [joint]].astype(float))
        if joint:
            turns = rot.multiply(rot.inverse(rot.unit(poses.rotations[:, [parent]].astype(float))), turns)
        rows[:, 1 + joint] = zxy_degrees(turns)[:, 0]
    with atomic(path) as scratch:
        write_bvh(Clip(path.stem, skeleton, skeleton.rest[None], FPS), scratch)
        hierarchy = scratch.read_text("utf-8").rpartition("MOTION\n")[0]
        with scratch.open("w", encoding="utf-8", newline="\n") as file:
            file.write(f"{hierarchy}MOTION\nFrames: {len(poses)}\nFrame Time: {1 / FPS:.10f}\n")
            np.savetxt(file, rows.reshape(len(poses), -1), fmt="%.6f")

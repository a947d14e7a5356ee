"""From a BVH file to the world position of every joint in every frame, against bvhio and pybvh."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import bvhio
import numpy as np
import pybvh

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at
from mocap.clip import Clip
from mocap.formats import READABLE, read_clip, write_clip
from mocap.skeleton import Skeleton

from . import Row, seconds

REPEATS = 15
FRAMES = 2752  # 23 s at 120 frames a second
TYPICAL_BYTES = 2_000_000  # such a clip as CMU writes it
CHAINS = ((0, 5), (0, 5), (0, 6), (13, 7), (13, 7))  # parent and length: legs, spine and arms, 31 joints with the root


def measure(clips: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = source = Path(folder, "generated.bvh") if clips is None else _pick(clips)
        if clips is None or source.suffix.lower() != ".bvh":
            path = Path(folder, f"{source.stem}.bvh")
            write_clip(_generated() if clips is None else read_clip(source), path)
        truth = read_clip(path).poses.positions
        if len(truth) == 0:
            raise FootworkError(at(source, "has no frames to time"))
        ours = seconds(lambda: read_clip(path), REPEATS)
        what = f"{path.name}, {truth.shape[0]} frames of {truth.shape[1]} joints"
        for peer, target in (("bvhio", 50), ("pybvh", 2)):
            yield Row(what, "s", ours, peer, _peer_seconds(peer, path, truth), target)


def _peer_seconds(peer: str, path: Path, truth: Floats) -> float:
    """A time counts only if the peer gives the same positions."""
    results: list[Floats] = []
    try:
        if peer == "bvhio":
            taken = seconds(lambda: results.append(_with_bvhio(path, len(truth))), repeats=1)
        else:
            taken = seconds(lambda: results.append(_with_pybvh(path)), REPEATS)
    except Exception as error:
        raise FootworkError(at(path, f"{peer} cannot read it ({type(error).__name__}); name another clip")) from error
    if results[0].shape != truth.shape or np.abs(results[0] - truth).max() > 1e-2 * np.ptp(truth[0]):
        raise FootworkError(at(path, f"{peer} reads other positions from it; name another clip"))
    return taken


def _with_bvhio(path: Path, frames: int) -> Floats:
    root = bvhio.readAsHierarchy(str(path))
    joints = [joint for joint, _, _ in root.layout()]
    positions = []
    for frame in range(frames):
        root.loadPose(frame)
        positions.append([tuple(joint.PositionWorld) for joint in joints])
    return np.array(positions)


def _with_pybvh(path: Path) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        return pybvh.read_bvh_file(path).joint_positions()


def _pick(clips: Path) -> Path:
    """Of a folder, the clip nearest in size to the generated one; a BVH if there is any."""
    if not clips.is_dir():
        return clips
    files = [file for file in sorted(clips.rglob("*")) if file.suffix.lower() in READABLE and file.is_file()]
    if not files:
        raise FootworkError(at(clips, "holds no clips"))
    return min(files, key=lambda file: (file.suffix.lower() != ".bvh", abs(file.stat().st_size - TYPICAL_BYTES)))


def _generated() -> Clip:
    parents = [-1]
    for parent, length in CHAINS:
        parents += [parent, *range(len(parents), len(parents) + length - 1)]
    random = np.random.default_rng(0)
    offsets = random.normal(0, 8, (len(parents), 3)).astype(np.float32)
    skeleton = Skeleton(tuple(f"joint{n}" for n in range(len(parents))), np.array(parents), offsets, offsets / 2)
    time = np.arange(FRAMES)[:, None] / 120
    swings = 0.5 * np.sin(time[:, None] * random.uniform(2, 8, offsets.shape) + random.uniform(0, 6, offsets.shape))
    poses = skeleton.pose(time * np.array([0, 0, 130]) + np.array([0, 95, 0]), rot.from_vector(swings))
    return Clip("generated", skeleton, poses, 120)

"""How large a clip may be. Each limit is far above real use, and is checked before memory is spent on it."""

from pathlib import Path

from mocap.base.errors import FootworkError, at

MAX_JOINTS = 2048
MAX_DEPTH = 256
MAX_FRAMES = 10_000_000
MAX_JOINT_FRAMES = 50_000_000
MAX_NODES = 200_000  # of a scene, joints or not
MAX_VERTICES = 10_000_000


def check_tree(path: Path, joints: int, depth: int, line: int | None = None) -> None:
    if depth > MAX_DEPTH:
        raise FootworkError(at(path, f"joints are nested too deeply: the limit is {MAX_DEPTH} levels", line))
    if joints > MAX_JOINTS:
        raise FootworkError(at(path, f"too many joints: the limit is {MAX_JOINTS}", line))


def check_length(path: Path, frames: int, joints: int) -> None:
    most = min(MAX_FRAMES, MAX_JOINT_FRAMES // joints)
    if frames > most:
        raise FootworkError(at(path, f"has {frames:,} frames; the limit for {joints} joints is {most:,}, so split it"))

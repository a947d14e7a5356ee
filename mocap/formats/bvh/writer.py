"""Writing BVH, in the plainest spelling, which every reader takes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocap.base.arrays import Floats
from mocap.clip import Clip
from mocap.formats.local import LocalMotion, zxy_degrees
from mocap.skeleton import Skeleton

from .names import spelled

POSITIONS, ROTATIONS = ["Xposition", "Yposition", "Zposition"], ["Zrotation", "Xrotation", "Yrotation"]


def write_bvh(clip: Clip, path: Path) -> None:
    motion = LocalMotion(clip)
    ends = 3 * np.cumsum(1 + motion.moves)
    rows = np.empty((len(clip), ends[-1]))
    for joint, end in enumerate(ends):
        rows[:, end - 3 : end] = zxy_degrees(motion.turns(joint)[:, None])[:, 0]
        if motion.moves[joint]:
            rows[:, end - 6 : end - 3] = motion.shifts(joint)
    rows.round(6, out=rows)
    rows += 0.0  # no minus signs on zeros
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _hierarchy(clip.skeleton, motion))
        file.write(f"MOTION\nFrames: {len(clip)}\nFrame Time: {1 / clip.fps:.10f}\n")
        np.savetxt(file, rows, fmt="%.6f")


def _hierarchy(skeleton: Skeleton, motion: LocalMotion) -> Iterator[str]:
    yield "HIERARCHY"
    inside: list[int] = []
    for joint, name in enumerate(skeleton.names):
        indent = "\t" * len(inside)
        channels = POSITIONS + ROTATIONS if motion.moves[joint] else ROTATIONS
        yield f"{indent}{'JOINT' if joint else 'ROOT'} {spelled(name)}\n{indent}{{"
        yield f"{indent}\t{_offset(motion.offsets[joint])}"
        yield f"{indent}\tCHANNELS {len(channels)} {' '.join(channels)}"
        inside.append(joint)
        next_parent = skeleton.parents[joint + 1] if joint + 1 < len(skeleton) else -1
        if next_parent != joint:
            yield f"{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\t{_offset(skeleton.tips[joint])}\n{indent}\t}}"
        while inside and inside[-1] != next_parent:
            inside.pop()
            yield "\t" * len(inside) + "}"


def _offset(vector: Floats) -> str:
    return "OFFSET " + " ".join(f"{value:z.6f}" for value in vector.tolist())

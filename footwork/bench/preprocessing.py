"""The peak memory and the time of `footwork preprocess`, in a process of its own, and how they grow."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from locomotion.metrics.clock import clock
from mocap.base import rotations as rot
from mocap.clip import FPS, Clip
from mocap.dataset.cache import Cache
from mocap.dataset.file import write_set
from mocap.dataset.pipeline import preprocess
from mocap.dataset.sources import find_sources
from mocap.formats import write_clip
from mocap.skeleton import Skeleton

from . import Row
from ._memory import alone

BUDGET_MB, BUDGET_MINUTES = 1000, 20
IN_STEP = 0.8  # ten times the motion may cost a quarter more for each minute
FILES, SECONDS = 240, 5  # 20 minutes of 31 joints at 120 frames a second, like the CMU locomotion clips
LEG = [(3, 0, 0), (6, -6, 0), (0, -43, 0), (0, -42, 0), (0, -5, 14)]  # offsets in centimetres, on the left
BACK = [(0, 10, 0)] * 6
ARM = [(3, 12, 0), (15, 0, 0), (0, -28, 0), (0, -25, 3), (0, -3, 0), (0, -3, 0), (0, -3, 0)]
# Each chain's parent, offsets, side, and the sign of its swing.
CHAINS = [(0, LEG, 1, 1), (0, LEG, -1, -1), (0, BACK, 1, 0), (13, ARM, 1, -1), (13, ARM, -1, 1)]


def measure(clips: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        if clips is None:
            write_clip(_marching(), first := Path(folder, "0.bvh"))
            for number in range(1, FILES):
                shutil.copy(first, Path(folder, f"{number}.bvh"))
        files, output = [source.file for source in find_sources([clips or Path(folder)])], Path(folder, "set.h5")
        (_, few_minutes, few_taken), few_peak = alone(_job, files[: -(-len(files) // 10)], Path(folder, "tenth.h5"))
        (count, minutes, taken), peak = alone(_job, files, output)
        (*_, again), _ = alone(_job, files, output)
    what, tenth = f"{count} clips, {minutes:.1f} minutes", f"the first {few_minutes:.1f} minutes"
    yield Row(what, "MB", peak, "the budget", BUDGET_MB * max(1, minutes / BUDGET_MINUTES), target=1)
    yield Row(what, "s", taken, "the motion lasts", minutes * 60)
    yield Row(f"{what}, for each minute", "MB", peak / minutes, tenth, few_peak / few_minutes, target=IN_STEP)
    yield Row(f"{what}, for each minute", "s", taken / minutes, tenth, few_taken / few_minutes, target=IN_STEP)
    yield Row(f"{what}, again", "s", again, "the first time", taken)


def _job(files: list[Path], output: Path) -> tuple[int, float, float]:
    """The number of clips, their minutes, and the CPU seconds of all threads."""
    start, cache = clock(), Cache.of(output)
    data, _ = preprocess(files, cache=cache)
    write_set(data, output, cache.text())
    lengths = [len(clip) for clip in data.originals]
    return len(lengths), sum(lengths) / FPS / 60, clock() - start


def _marching() -> Clip:
    """A person who swings arms and legs while carried forward."""
    parents, offsets, swings = [-1], [np.zeros(3)], [0.0]
    for parent, chain, side, swing in CHAINS:
        parents += [parent, *range(len(parents), len(parents) + len(chain) - 1)]
        offsets += [np.multiply(offset, (side, 1, 1)) for offset in chain]
        swings += [0, *[0.35 * swing] * (len(chain) - 1)]
    bones = np.array(offsets, np.float32)
    skeleton = Skeleton(tuple(f"joint{n}" for n in range(len(parents))), np.array(parents), bones, bones / 2)
    clock = np.arange(SECONDS * 120)[:, None] / 120
    turns = rot.from_vector((np.sin(5 * clock) * swings)[..., None] * np.array([1, 0, 0]))
    return Clip("marching", skeleton, skeleton.pose(clock * np.array([0, 0, 130]) + np.array([0, 98, 0]), turns), 120)

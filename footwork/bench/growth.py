"""How the time of `footwork graph` grows with ten times the clips, and that of `footwork inspect` on the result."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.errors import naming
from mocap.clip import FPS, Clip, DataSet
from mocap.dataset.pipeline import preprocess
from mocap.rig.kinematics.retarget import with_mirrors
from motiongraph.build import build_graph
from motiongraph.graph import describe_graph, read_graph, read_summary, write_graph

from . import Row, seconds
from ._walks import walks

MORE, MOST_GROWTH = 10, 15  # so many times the clips may take so many times as long
INSPECT_SECONDS = 2
REPEATS = 3  # of what is quick
VARIANTS = 40  # of the generated walks, which makes about an hour
POSTURE = 0.04  # radians by which each joint of a variant is turned about each axis, as a standard deviation
INSPECT = "import sys, time; from footwork.cli import main; sys.exit(main(sys.argv[1:]) or print(time.process_time()))"


def measure(clips: Path | None) -> Iterator[Row]:
    if clips:
        every = preprocess([clips])[0].originals
        few = every[::MORE]
    else:
        every = _variants(walks().originals)
        few = every[: len(every) // MORE]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.h5")
        with naming(clips or Path()):
            few_taken = _building(few, path, REPEATS)
            taken = _building(every, path, repeats=1)
        minutes, few_minutes = _minutes(every), _minutes(few)
        what, peer = f"a graph of {minutes:.1f} minutes, for each minute", f"a graph of {few_minutes:.1f} minutes"
        yield Row(what, "s", taken / minutes, peer, few_taken / few_minutes, target=MORE / MOST_GROWTH)
        inspecting = min(_inspecting(path) for _ in range(REPEATS))
        yield Row("inspect on it, in a new process", "s", inspecting, "the budget", INSPECT_SECONDS, target=1)
        whole = seconds(lambda: describe_graph(read_graph(path)), 1)
        yield Row("reading its summary", "s", seconds(lambda: read_summary(path), REPEATS), "reading it whole", whole)


def _variants(clips: list[Clip]) -> list[Clip]:
    """The same motion in many postures."""
    random, variants = np.random.default_rng(0), []
    for clip in clips * VARIANTS:
        posture = rot.from_vector(random.normal(0, POSTURE, (len(clip.skeleton), 3))).astype(np.float32)
        poses = clip.skeleton.pose(clip.poses.positions[:, 0], rot.multiply(clip.poses.rotations, posture))
        variants.append(replace(clip, poses=poses))
    return variants


def _minutes(clips: list[Clip]) -> float:
    return sum(map(len, clips)) / FPS / 60


def _building(clips: list[Clip], path: Path, repeats: int) -> float:
    data = DataSet(clips[0].skeleton, with_mirrors(clips))
    return seconds(lambda: write_graph(build_graph(data), path), repeats)


def _inspecting(path: Path) -> float:
    """The CPU seconds of the whole command, with Python's start and the imports."""
    command, environment = [sys.executable, "-c", INSPECT, "inspect", str(path)], os.environ | {"OMP_NUM_THREADS": "1"}
    return float(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout.split()[-1])

"""Generated clips that make a motion graph."""

import tempfile
from pathlib import Path

import numpy as np

from footwork.api import load
from footwork.clips.recording import export
from locomotion.command import Command
from locomotion.drivers.scripts import record, script
from mocap.clip import DataSet
from mocap.dataset.pipeline import preprocess


def walks() -> DataSet:
    """The bundled PFNN stands, and walks every way and from each way into each other; it turns, and runs."""
    ways = [1.2 * np.array([np.sin(angle), np.cos(angle)]) for angle in np.arange(5) * np.pi / 4]
    moves = [Command(way * (1 if index == 0 else 0.75), 0) for index, way in enumerate(ways)]
    order = [part for first in range(5) for second in range(first) for part in (moves[first], moves[second], Command())]
    order += [Command(velocity) for velocity in ((0, 1.2), (1.2, 0), (0, 1), (0, -1.2), (0, -2.8), (0, -1.2), (0, 0))]
    controller = load("pfnn")
    poses = record(
        controller, script([(2.5 * number, command) for number, command in enumerate([Command(), *order, Command()])])
    )
    with tempfile.TemporaryDirectory() as folder:
        export(controller.skeleton, controller.world, poses[:, 0], file := Path(folder, "walks.bvh"))
        return preprocess([file])[0]

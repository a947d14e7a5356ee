import json

import numpy as np
import pytest

from footwork.controllers.navigation import read_moves
from locomotion.analysis.frames import FrameTable
from mocap.dataset.pipeline import preprocess
from motiongraph.frames.traits import frame_costs
from motiongraph.frames.usable import locomotion
from motiongraph.navigation.moves import Moves
from motiongraph.steps.graph import build_steps
from tests.folders import FIXTURES

CLIPS = ("accad/female1/Female1_B[02]*", "accad/female1/Female1_C0[45]*", "cmu/127_2[128].amc", "cmu/09_12.bvh")


@pytest.fixture(scope="session")
def small_graph():
    """The file of a graph that can only stand and walk straight."""
    return FIXTURES / "graph-1.h5"


@pytest.fixture(scope="session")
def walking_moves(small_graph):
    return read_moves(small_graph)


@pytest.fixture(scope="session")
def agile_moves(shared):
    """Real steps in every direction, runs and jumps."""
    data = preprocess([file for pattern in CLIPS for file in sorted((shared / "mocap").glob(pattern))])[0]
    table = FrameTable(locomotion(data))
    return Moves(build_steps(data, table, np.cumsum(frame_costs(table), dtype=float)))


@pytest.fixture
def scene_file(tmp_path):
    def write(goal=(0, 6), obstacles=((0, 3, 0.3, 0.25),), start=(0, 0)):
        listed = [{"at": [x, z], "radius": radius, "height": height} for x, z, radius, height in obstacles]
        (path := tmp_path / "scene.json").write_text(json.dumps({"start": start, "goal": goal, "obstacles": listed}))
        return path

    return write

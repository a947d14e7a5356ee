import tracemalloc
from pathlib import Path

import bvhio
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from footwork.cli import main
from footwork.clips.recording import export
from locomotion.world.ground import World
from mocap.formats import read_clip
from mocap.skeleton import Skeleton
from tests.puppets import Puppet, SolidPuppet

OFFSETS = np.array([[0, 0.98, 0], *np.random.default_rng(0).normal(0, 0.1, (19, 3))], "f4")
TREE = Skeleton(tuple(f"j{joint}" for joint in range(20)), np.r_[-1:9, 0, 10:14, 12, 15:19], OFFSETS, 0 * OFFSETS)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    def load_in(world, controller, count=1, **options):
        return (SolidPuppet if len(world.obstacles) else Puppet)(count, world, TREE, stages=4)

    monkeypatch.setattr("footwork.controllers.rigging.load_in", load_in)
    monkeypatch.chdir(tmp_path)
    for name in ("model.h5", "model.npz", "herd_1.bvh"):
        Path(name).write_text("kept")
    Path("go.csv").write_text("time,vx,vz\n0,1,0\n2,0,0\n5,0,0\n")
    Path("blink.csv").write_text("time,vx,vz\n0,1,0\n0.004,0,0\n")
    Path("far.csv").write_text("x,z\n0,0\n0,4000\n")
    Path("through.csv").write_text("x,z\n0,4\n0,9\n")


def run(arguments):
    return main(["run", *arguments.split()])


def test_commands_give_metres_in_npz():
    assert run("model.h5 --commands go.csv -o out.npz") == 0
    positions = np.load("out.npz")["positions"]
    assert positions.shape == (300, len(TREE), 3) and np.allclose(positions[-1, 0], [2, 0.98, 0], atol=1e-3)


def test_a_crowd_in_npz_and_in_a_bvh_each():
    for output in ("out.npz", "out.bvh"):
        assert run(f"model.h5 --crowd 11 --seconds 3 --seed 4 -o {output}") == 0
    positions = np.load("out.npz")["positions"]
    assert positions.shape == (180, 11, len(TREE), 3)
    assert min(pdist(frame).min() for frame in positions[:, :, 0]) > 0.5
    assert np.linalg.norm(positions[-1, :, 0] - positions[0, :, 0], axis=1).mean() > 1.5
    assert sorted(path.name for path in Path().glob("out*.bvh")) == [f"out_{number:02}.bvh" for number in range(11)]
    assert np.allclose(read_clip(Path("out_07.bvh")).poses.positions, 100 * positions[:, 7], atol=0.01)


def twisted(frames):
    turns = Rotation.random(frames * len(TREE), random_state=0).as_quat().reshape(frames, -1, 4)
    return TREE.pose(np.linspace([0, 1, 0], [5, 2, -3], frames, dtype="f4"), turns.astype("f4"))


def test_another_reader_finds_the_same_joints_in_centimetres():
    poses = twisted(5)
    export(TREE, World(), poses, Path("out.bvh"))
    root = bvhio.readAsHierarchy("out.bvh")
    root.loadPose(3)
    found = [list(joint.PositionWorld) for joint, _, _ in root.layout()]
    assert np.allclose(found, 100 * poses.positions[3], atol=0.01)


def test_writing_a_long_bvh_takes_less_than_twice_the_memory_of_its_poses():
    poses = twisted(2500)
    tracemalloc.start()
    export(TREE, World(), poses, Path("out.bvh"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * (poses.positions.nbytes + poses.rotations.nbytes)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("model.h5 --commands go.csv -o out.txt", "choose from"),
        ("model.h5 --commands blink.csv -o out.bvh", "blink.csv: the run would last 0.004 s, which is under one frame"),
        ("model.h5 --crowd 2 --seconds 0.001 -o out.npz", "under one frame"),
        ("model.h5 --crowd 5000 --seconds 600 -o out.npz", "limit for 5000 characters"),
        ("model.h5 --crowd 1000000000000 -o out.bvh", "--crowd must be"),
        ("model.h5 --path far.csv --speed 0.5 -o out.bvh", "far.csv: the run would last 8000 s"),
        ("model.h5 --path through.csv --terrain walls -o out.bvh", "through.csv: the character cannot finish"),
        ("model.h5 --path through.csv --speed 0.01 -o out.bvh", "--speed must be"),
        ("model.h5 --crowd 2 --speed 1 -o out.bvh", "--speed goes with"),
        ("model.h5 --commands go.csv --seconds 1 -o out.bvh", "go with --crowd"),
    ],
)
def test_a_bad_run_gets_one_line_and_changes_no_file(capsys, arguments, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(arguments) == 1
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

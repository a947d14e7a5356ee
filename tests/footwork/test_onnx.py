import json
import subprocess
import sys
from functools import partial
from itertools import islice

import numpy as np
import onnxruntime
import pytest

import footwork
from footwork.cli import main
from locomotion.command import unpack
from locomotion.drivers.stick import random_stick
from locomotion.features.layout import FeatureLayout
from locomotion.step.character import SETTLING_TICKS
from locomotion.trajectory import TrajectoryParameters
from tests.checks import check_steps
from tests.folders import ROOT

COUNT = 3


def exported(name, folder):
    assert main(["export", str(name), "-o", str(folder / "model.onnx")]) == 0
    return folder / "model.onnx"


def check_onnx(name, terrain, tmp_path, frames=900):
    session = onnxruntime.InferenceSession(exported(name, tmp_path))
    ours, rng = footwork.load(name, COUNT, terrain=terrain, raw=True), np.random.default_rng(4)
    inputs = {each.name: np.zeros((COUNT, *each.shape[1:]), "f4") for each in session.get_inputs()}
    inputs["root"][:] = [1, -2, 0.7]
    ours.reset((1, -2), 0.7)
    outputs = [each.name for each in session.get_outputs()]

    def step(command):
        velocity, facing, gait = unpack(command, COUNT)
        inputs["velocity"][:], inputs["gait"][:, 0] = velocity, gait
        inputs["facing"][:] = np.nan_to_num(np.c_[np.sin(facing), np.cos(facing)])
        inputs["ground"] = ours.world.smoothed.height(session.run(["probes"], inputs)[0])
        given = dict(zip(outputs, session.run(None, inputs), strict=True))
        inputs["root"], inputs["state"] = given["next_root"], given["next_state"]
        return given

    for _ in range(SETTLING_TICKS):
        step(footwork.Command())
    for command in islice(random_stick(rng, COUNT, (0.5, 1.4, 3, 9), ("walk", "crouch", "jump"), 0.3), frames):
        theirs, pose = step(command), ours.step(command)
        # The rest of a crowd idle out of step, so only the first is the same to the last detail.
        np.testing.assert_allclose(theirs["positions"][0], pose.positions[0], atol=2e-3)
        np.testing.assert_allclose(theirs["rotations"][0], pose.rotations[0], atol=5e-3)
        np.testing.assert_allclose(theirs["local_rotations"][0], ours.skeleton.local_rotations(pose)[0], atol=5e-3)
        np.testing.assert_allclose(theirs["contacts"], ours.signals()["contacts"], atol=0.01)
        np.testing.assert_allclose(theirs["next_root"], np.c_[ours.position, ours.heading], atol=1e-3)
    notes = session.get_modelmeta().custom_metadata_map
    assert tuple(json.loads(notes["names"])) == ours.skeleton.names


@pytest.mark.parametrize(
    ("name", "terrain"),
    [("pfnn", "hills"), ("mann", None), ("dog", "stairs"), (ROOT / "tests/fixtures/model-1.h5", None)],
)
def test_onnxruntime_reproduces_the_step(name, terrain, tmp_path):
    check_onnx(name, terrain, tmp_path)


@pytest.mark.parametrize("kind", ["pfnn", "mann"])
def test_a_model_with_another_layout_is_run_and_exported_by_that(kind, walker_file, tmp_path, budget, monkeypatch):
    layout = partial(
        FeatureLayout,
        controls=("heights", "jump", "styles", "moving", "gaits", "turns", "travel", "speeds"),
        outputs=("standing", "pose", "feet", "phase_rate"),
        foot=("contact", "velocity", "ball", "heel"),
        ground_probes=((0.0, 0.7), (0.3, 0.1)),
        height_range=0.5,
        moving_gain=3.0,
        turn_radius=0.4,
        settling=0.1,
    )
    trajectory = partial(TrajectoryParameters, ahead=(0.2, 0.4, 0.6, 0.9), stages=3, slowest=0.2, falloff=2.0)
    with monkeypatch.context() as patch:
        patch.setattr("locomotion.augmentation.preparation.FeatureLayout", layout)
        patch.setattr("locomotion.augmentation.preparation.TrajectoryParameters", trajectory)
        model = footwork.train(kind, walker_file, tmp_path / "model.h5", 0.5, hidden=64)
    check_steps(footwork.load(model, raw=True))
    check_onnx(model, "hills", tmp_path, frames=200)


def test_the_example_walks_turns_and_stops_without_footwork(tmp_path):
    example = ROOT / "examples/drive_onnx.py"
    assert "import footwork" not in example.read_text()
    done = subprocess.run([sys.executable, example, exported("mann", tmp_path)], capture_output=True, text=True)
    hips = np.array([line.split()[-3:] for line in done.stdout.splitlines()], float)
    np.testing.assert_allclose(hips[[0, -1]][:, ::2], [[0, 0], [3.9, 3.9]], atol=0.15)
    assert (np.abs(hips[:, 1] - 0.95) < 0.15).all()


@pytest.mark.parametrize(("model", "output"), [("tests/fixtures/graph-1.h5", "a.onnx"), ("mann", "a.bvh")])
def test_what_cannot_be_exported_gets_one_line(model, output, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert main(["export", model, "-o", str(tmp_path / output)]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not list(tmp_path.iterdir())

import json
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import footwork
from character.command import unpack
from character.drivers import random_stick
from character.neural.runtime import SETTLING_STEPS
from footwork.cli import main

ROOT = Path(__file__).parents[2]
COUNT = 3


def exported(name, folder):
    assert main(["export", str(name), "-o", str(folder / "model.onnx")]) == 0
    return folder / "model.onnx"


@pytest.mark.parametrize(
    ("name", "terrain"),
    [("pfnn", "hills"), ("mann", None), ("dog", "stairs"), (ROOT / "tests/fixtures/model-1.h5", None)],
)
def test_onnxruntime_reproduces_the_step(name, terrain, tmp_path):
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

    for _ in range(SETTLING_STEPS):
        step(footwork.Command())
    for command in islice(random_stick(rng, COUNT, (0.5, 1.4, 3, 9), ("walk", "crouch", "jump"), 0.3), 900):
        theirs, pose = step(command), ours.step(command)
        # The rest of a crowd idle out of step, so only the first is the same to the last detail.
        np.testing.assert_allclose(theirs["positions"][0], pose.positions[0], atol=2e-3)
        np.testing.assert_allclose(theirs["rotations"][0], pose.rotations[0], atol=5e-3)
        np.testing.assert_allclose(theirs["local_rotations"][0], ours.skeleton.local_rotations(pose)[0], atol=5e-3)
        np.testing.assert_allclose(theirs["contacts"], ours.signals()["contacts"], atol=0.01)
        np.testing.assert_allclose(theirs["next_root"], np.c_[ours.position, ours.heading], atol=1e-3)
    notes = session.get_modelmeta().custom_metadata_map
    assert tuple(json.loads(notes["names"])) == ours.skeleton.names


def test_the_example_walks_turns_and_stops_without_footwork(tmp_path):
    example = ROOT / "examples/drive_onnx.py"
    assert "import footwork" not in example.read_text()
    done = subprocess.run([sys.executable, example, exported("mann", tmp_path)], capture_output=True, text=True)
    hips = np.array([line.split()[-3:] for line in done.stdout.splitlines()], float)
    np.testing.assert_allclose(hips[[0, -1]][:, ::2], [[0, 0], [3.9, 3.9]], atol=0.15)
    assert (np.abs(hips[:, 1] - 0.95) < 0.15).all()


@pytest.mark.parametrize(("model", "output"), [("tests/fixtures/graph-1.h5", "a.onnx"), ("mann", "a.glb")])
def test_what_cannot_be_exported_gets_one_line(model, output, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert main(["export", model, "-o", str(tmp_path / output)]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not list(tmp_path.iterdir())

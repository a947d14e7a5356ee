import json
import re

import numpy as np
import pytest

import footwork
from footwork.cli import main
from tests.checks import check_steps
from tests.walker import write_walker


def train(kind, data, path, minutes, *more):
    return main(["train", kind, str(data), "-o", str(path), "--minutes", str(minutes), "--hidden", "64", *more])


def facts(path, capsys):
    capsys.readouterr()
    assert main(["inspect", str(path), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("kind", ["pfnn", "mann"])
def test_a_short_training_learns_to_step(kind, walker_file, tmp_path, budget):
    assert train(kind, walker_file, tmp_path / "model.h5", 0.5, "--device", "cpu") == 0
    check_steps(footwork.load(tmp_path / "model.h5", raw=True))
    assert [path.name for path in tmp_path.iterdir()] == ["model.h5"]


def test_the_seed_decides_the_model(walker_file, tmp_path, budget):
    poses = []
    for seed in ("1", "1", "2"):
        budget["updates"] = 0
        assert train("mann", walker_file, tmp_path / "model.h5", 0.01, "--seed", seed, "--experts", "3") == 0
        controller = footwork.load(tmp_path / "model.h5")
        poses.append(controller.step(footwork.Command((0, 1))).positions)
    assert controller.signals()["experts"].shape == (1, 3)
    assert np.abs(poses[0] - poses[1]).max() < 1e-4 < np.abs(poses[0] - poses[2]).max()


def test_ctrl_c_keeps_the_model_and_the_same_command_carries_on(walker_file, tmp_path, budget, capsys):
    path, budget["interrupt"] = tmp_path / "model.h5", 12
    assert train("pfnn", walker_file, path, 0.05) != 0
    stopped = facts(path, capsys)["training"]
    assert stopped["steps"] == 12 and 0.2 < stopped["progress"] < 0.5

    assert train("pfnn", walker_file, path, 0.05, "--seed", "7") == 1
    assert "other seed" in capsys.readouterr().err

    assert train("pfnn", walker_file, path, 0.05) == 0
    assert re.search(r"resuming at [2-4]\d%", capsys.readouterr().out)
    finished = facts(path, capsys)["training"]
    assert finished["progress"] == 1 and finished["steps"] == budget["updates"] < 40
    assert [file.name for file in tmp_path.iterdir()] == ["model.h5"]


def test_what_cannot_be_trained_gets_one_line(walker_file, tmp_path, capsys):
    write_walker(tmp_path / "stand.bvh", [(3, 0, 0)])
    assert main(["preprocess", str(tmp_path / "stand.bvh"), "-o", str(tmp_path / "still.h5")]) == 0
    for data, output, more, cause in (
        (tmp_path / "still.h5", tmp_path / "model.h5", [], "still.h5: holds 0 whole steps"),
        (walker_file, tmp_path / "model.h5", ["--experts", "6"], "a PFNN has 4 experts"),
        (walker_file, walker_file, [], "set.h5"),
    ):
        capsys.readouterr()
        assert train("pfnn", data, output, 0.01, *more) == 1
        error = capsys.readouterr().err
        assert cause in error and error.count("\n") == 1
    assert not (tmp_path / "model.h5").exists()

"""What had too little training says so, and never costs a better file."""

import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import footwork
from footwork.cli import main
from footwork.methods import MODELS
from locomotion.neural.training.effort import Effort, warn_once
from motiongraph.navigation import learning
from motiongraph.navigation.style import load_style
from physanim.creatures.creature import read_creature
from physanim.creatures.foraging.field import Field
from physanim.rl.ppo import PPO
from tests.folders import FIXTURES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(capsys):
    """That `name` says why it is undertrained, when inspected and loaded, and that `original` is its one backup."""

    def checked(name, cause, original):
        assert f"kept as {name}1" in capsys.readouterr().err
        assert [each.read_bytes() for each in Path().glob(f"{name}[0-9]")] == [original.read_bytes()]
        assert main(["inspect", name, "--json"]) == 0
        assert cause in json.loads(capsys.readouterr().out)["undertrained"]
        warn_once.cache_clear()
        for _ in range(2):
            footwork.load(name)
        (line,) = capsys.readouterr().err.splitlines()
        assert f"{name}: is undertrained" in line and cause in line

    return checked


def interrupt(monkeypatch, owner, name):
    method = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: (method(*given), signal.raise_signal(signal.SIGINT))[0])


@pytest.mark.parametrize(
    ("clock", "status", "cause"), [({"interrupt": 1}, 130, "stopped at 3%"), ({"seconds": 99}, 0, "1 of the 500 steps")]
)
def test_a_network_that_is_stopped_or_starved(clock, status, cause, walker_file, budget, check, capsys):
    shutil.copy(MODELS / "mann.h5", "m.h5")
    budget |= clock
    command = ["train", "mann", str(walker_file), "-o", "m.h5", "--minutes", "0.05", "--hidden", "8"]
    assert main(command) == status
    check("m.h5", cause, MODELS / "mann.h5")
    assert main(command) == 0 and "m.h5: is undertrained: it had" in capsys.readouterr().err
    assert sorted(each.name for each in Path().iterdir()) == ["m.h5", "m.h51"]  # no backup of what is no better


@pytest.mark.parametrize(("status", "cause"), [(130, "stopped at 33%"), (0, "288 of the 2,000,000 samples")])
def test_a_policy_that_is_stopped_or_starved(status, cause, walker_file, monkeypatch, check):
    shutil.copy(MODELS / "swimmer.h5", "p.h5")
    monkeypatch.setattr("physanim.rl.training.monotonic", iter(np.arange(100.0)).__next__)
    monkeypatch.setattr("physanim.engine.engine.Engine.environments", 4)
    if status:
        interrupt(monkeypatch, PPO, "learn")
    assert main(["train", "physics", str(walker_file), "--swim", "--minutes", "0.05", "-o", "p.h5"]) == status
    check("p.h5", cause, MODELS / "swimmer.h5")


def test_a_policy_that_is_trained_further_in_place_is_kept(walker_file, monkeypatch, check):
    shutil.copy(MODELS / "swimmer.h5", "p.h5")
    monkeypatch.setattr("physanim.engine.engine.Engine.environments", 4)
    flags = ["--swim", "--init", "p.h5", "--minutes", "1e-6", "-o", "p.h5"]
    assert main(["train", "physics", str(walker_file), *flags]) == 0
    check("p.h5", "96 of the 500,000 samples", MODELS / "swimmer.h5")


def test_a_gait_that_still_falls(monkeypatch, check):
    monkeypatch.setattr("physanim.creatures.foraging.practice.ROUNDS", 1)
    monkeypatch.setattr("physanim.creatures.foraging.practice._successive_halving", lambda *given: given[3][0])
    shutil.copy(MODELS / "evolved-dog.json", "c.json")
    assert main(["export", str(FIXTURES / "runs-1.db"), "-o", "c.json"]) == 0
    check("c.json", "it falls after", MODELS / "evolved-dog.json")


def test_a_forager_that_is_stopped_and_then_carries_on_exploring(monkeypatch, check):
    shutil.copy(FIXTURES / "creature-1.json", "c.json")
    with monkeypatch.context() as patch:
        interrupt(patch, Field, "advance")
        assert main(["forage", "evolved-inchworm", "-o", "c.json"]) == 130
    check("c.json", "1 of the 1,800 seconds", FIXTURES / "creature-1.json")
    assert main(["forage", "c.json", "--seconds", "5", "-o", "c.json"]) == 0
    assert read_creature(Path("c.json")).q_network.experience == 6


def test_a_creature_that_has_foraged_is_kept_when_its_gait_is_exported_again():
    shutil.copy(FIXTURES / "creature-1.json", "c.json")
    assert main(["export", "evolved-inchworm", "-o", "c.json"]) == 0
    assert Path("c.json1").read_bytes() == (FIXTURES / "creature-1.json").read_bytes()


def test_a_style_that_has_not_converged(monkeypatch, capsys):
    monkeypatch.setattr(learning, "MAX_POLICIES", 2)
    monkeypatch.setattr("motiongraph.navigation.moves.Moves.check_style", lambda *_: None)
    shutil.copy(FIXTURES / "style-1.json", "s.json")
    Path("path.csv").write_text("x,z\n0,0\n0,3\n")
    Path("scene.json").write_text(json.dumps({"start": [0, 0], "goal": [0, 3], "obstacles": []}))
    assert main(["learn-style", str(FIXTURES / "graph-1.h5"), "--demo", "path.csv", "scene.json", "-o", "s.json"]) == 0
    assert "s.json: is undertrained" in capsys.readouterr().err
    assert Path("s.json1").read_bytes() == (FIXTURES / "style-1.json").read_bytes()
    load_style("s.json")
    assert "s.json: is undertrained" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ((9000, 1), (600, 1), True),
        ((9000, 1), (8000, 0.9), True),
        ((600, 1), (400, 1), True),
        ((9000, 1), (8000, 1), False),
        ((900, 0.3), (1800, 0.6), False),
        ((9, 1), (9000, 1), False),
    ],
)
def test_only_a_better_file_is_kept(old, new, kept, monkeypatch):
    asked = []
    monkeypatch.setattr("locomotion.neural.training.effort.keep_backup", lambda path, why: asked.append(path))
    before, after = (Effort(steps, 500, "steps", progress) for steps, progress in (old, new))
    after.keep_better(Path("m.h5"), lambda path: before)
    assert bool(asked) == kept


@pytest.mark.parametrize("path", sorted(MODELS.iterdir()), ids=lambda path: path.stem)
def test_nothing_bundled_is_undertrained(path, capsys):
    assert main(["inspect", str(path)]) == 0
    assert "undertrained" not in "".join(capsys.readouterr())

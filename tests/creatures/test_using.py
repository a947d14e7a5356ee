"""Steering, exporting and storing a creature."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import footwork
from character.drivers import record
from creatures import practice, trials
from creatures.controller import Beast
from creatures.creature import read_creature, table_of, write_creature
from creatures.herd import Herd
from creatures.tokens import LEFT, RIGHT
from footwork import Command
from footwork.cli import main
from mocap.clip import STEPPING
from mocap.dataset import read_set
from mocap.formats import read_clip
from tests.walker import WALK, write_walker

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_it_goes_where_it_is_told_and_stops(creature):
    beast, ways = footwork.load(f"evolved-{creature.name}", 2), np.array([(1.0, 0), (-1, 0)])
    record(beast, [Command(ways)] * 540)
    before = beast.position
    record(beast, [Command(ways)] * 120)
    moved = (beast.position - before) / creature.anatomy.length / 2
    assert (moved[:, 0] * ways[:, 0] > 0.3).all() and (np.abs(moved[:, 1]) < 0.15).all()
    last = record(beast, [Command()] * 420).positions[-30:]
    assert np.ptp(last, axis=0).max() < 0.01 * creature.anatomy.length and not beast.signals()["fallen"].any()


def test_practice_finds_turns_that_the_gait_lacks(bundled, monkeypatch):
    monkeypatch.setattr(practice, "ROUNDS", 20)
    learned = practice.practised(replace(bundled["monster"], motions=None))
    (herd := Herd(learned, 2)).play(learned.motions[[LEFT, RIGHT]], 360)
    assert herd.heading[0] > 0.3 and herd.heading[1] < -0.3


def test_one_that_falls_is_put_back_on_its_feet(bundled):
    beast = Beast(bundled["raptor"], 1)
    beast._herd.troop.jolt(np.array([[4, 0, 0, 0, 0, -6]]))
    heights = record(beast, [Command()] * 240).positions[:, 0, 0, 1]
    assert heights.min() < 0.3 and heights[-1] > 0.5


def test_a_creature_is_steered_without_torch():
    code = "import footwork, sys; footwork.load('evolved-dog').step(footwork.Command()); print(*sys.modules)"
    assert (
        "torch"
        not in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )


@pytest.mark.parametrize("suffix", [".bvh", ".glb"])
def test_a_loop_closes_and_goes_through_preprocess(creature, suffix, tmp_path, refusal):
    path = tmp_path / f"loop{suffix}"
    assert main(["export", f"evolved-{creature.name}", "-o", str(path)]) == 0
    places = read_clip(path).poses.positions / (100 if suffix == ".bvh" else 1)
    travel, jerks = (
        places[-1] - places[0],
        np.abs(np.diff(np.r_[places[:-1], places + places[-1] - places[0]], 2, axis=0)),
    )
    np.testing.assert_allclose(travel, np.broadcast_to([0, 0, travel[0, 2]], travel.shape), atol=1e-3)
    assert travel[0, 2] * 60 / len(places) > 0.3 * creature.anatomy.length
    assert jerks[len(places) - 2].max() <= 1.2 * np.percentile(jerks.max(axis=(1, 2)), 95)
    if creature.name == "inchworm":
        assert "no pair of legs" in refusal("preprocess", path, "-o", tmp_path / "set.h5")
        return
    assert main(["preprocess", str(path), "-o", str(tmp_path / "set.h5")]) == 0
    clip = read_set(tmp_path / "set.h5").clips[0]
    assert (
        len(clip.skeleton.roles.legs) == len(creature.anatomy.legs) and np.isin(clip.labels.gait, STEPPING).mean() > 0.9
    )
    own, read = (each - each[:, :1] for each in (places, clip.poses.positions))
    assert np.linalg.norm(own - read, axis=-1).mean() < 0.03


def test_a_rig_is_evolved_and_takes_its_gait_back_and_that_of_a_body_with_no_arms(tmp_path):
    write_walker(rig := tmp_path / "rig.bvh", WALK)
    assert main(["evolve", str(rig), "--population", "24", "--generations", "1", "-o", str(tmp_path / "runs.db")]) == 0
    for source in (tmp_path / "runs.db", "evolved-raptor"):
        assert main(["export", str(source), "--rig", str(rig), "-o", str(tmp_path / "loop.bvh")]) == 0
        loop = read_clip(tmp_path / "loop.bvh")
        assert loop.skeleton.names == read_clip(rig).skeleton.names and np.isfinite(loop.poses.positions).all()


def test_the_first_format_still_walks_as_it_did_and_is_written_back_whole(tmp_path, monkeypatch, capsys):
    write_creature(creature := read_creature(FIXTURES / "creature-1.json"), tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads((FIXTURES / "creature-1.json").read_text())
    assert creature.decisions and creature.motions is not None
    monkeypatch.setattr(trials, "EPISODES", 2), monkeypatch.setattr(trials, "GIVING_UP", 1)
    assert main(["evaluate", str(FIXTURES / "creature-1.json"), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)[0]["figures"]
    assert figures["20 s of its gait"]["speed_m_s"] == pytest.approx(1.1, rel=0.05)
    assert figures["targets 5 lengths away"]["success_percent"] == 0


@pytest.mark.parametrize(
    ("keys", "value", "cause"),
    [
        (["format_version"], 2, "from a newer Footwork"),
        (["footwork_kind"], "style", "is not a creature"),
        (["genome", "tempo"], 50, "genome.tempo must be a number from"),
        (["genome", "muscles", "chest.yaw", "frequency"], 1.5, "chest.yaw.frequency must be 1 or 2"),
        (["genome", "muscles", "chest.yaw", "sync"], 1, "chest.yaw.sync must be true or false"),
        (["genome", "muscles"], {}, "genome.muscles has no 'chest.yaw'"),
        (["motions", "left", "chest.yaw"], [0, 0, 0, 0, float("nan")], "motions.left.chest.yaw must be a number"),
        (["decisions"], {"weight0": []}, "decisions has no 'bias0'"),
        (["species", "limbs", "tail"], [], "limbs.tail must be an object"),
    ],
)
def test_a_fault_in_a_creature_gets_one_line_that_names_its_key(keys, value, cause, bundled, tmp_path, refusal):
    inner = table = table_of(bundled["dog"])
    for key in keys[:-1]:
        inner = inner[key]
    inner[keys[-1]] = value
    (path := tmp_path / "mine.json").write_text(json.dumps(table))
    line = refusal("inspect", path)
    assert str(path) in line and cause in line

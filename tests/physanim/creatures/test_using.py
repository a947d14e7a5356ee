"""Steering, exporting and storing a creature."""

import json
import subprocess
import sys
from dataclasses import replace
from unittest.mock import ANY

import numpy as np
import pytest

import footwork
from footwork import Command
from footwork.cli import main
from locomotion.drivers.scripts import record
from mocap.clip import STEPPING
from mocap.dataset.file import read_set
from mocap.formats import read_clip
from physanim import version_1
from physanim.creatures import trials
from physanim.creatures.body.respawning import RespawningBodies
from physanim.creatures.controller import CreatureController
from physanim.creatures.creature import read_creature, table_of, write_creature
from physanim.creatures.foraging import practice
from physanim.creatures.foraging.tokens import LEFT, RIGHT
from tests.folders import FIXTURES
from tests.physanim.flexing import flexing
from tests.walker import WALK, write_walker


def test_it_goes_where_it_is_told_and_stops(creature):
    controller, ways = footwork.load(f"evolved-{creature.name}", 2), np.array([(1.0, 0), (-1, 0)])
    record(controller, [Command(ways)] * 540)
    before = controller.position
    assert flexing(record(controller, [Command(ways)] * 120).positions).min() > 0.05 * creature.anatomy.length
    moved = (controller.position - before) / creature.anatomy.length / 2
    assert (moved[:, 0] * ways[:, 0] > 0.3).all() and (np.abs(moved[:, 1]) < 0.15).all()
    last = record(controller, [Command()] * 420).positions[-30:]
    assert np.ptp(last, axis=0).max() < 0.01 * creature.anatomy.length and not controller.signals()["fallen"].any()


def test_practice_finds_turns_that_the_gait_lacks(bundled, monkeypatch):
    monkeypatch.setattr(practice, "ROUNDS", 20)
    learned = practice.practised(replace(bundled["monster"], motions=None))
    (bodies := RespawningBodies(learned.anatomy, learned.tempo, 2)).play(learned.motions[[LEFT, RIGHT]], 360)
    assert bodies.heading[0] > 0.3 and bodies.heading[1] < -0.3


def test_one_that_falls_is_put_back_on_its_feet(bundled):
    controller = CreatureController(bundled["raptor"], 1)
    controller._bodies.batch.perturb(np.array([[4, 0, 0, 0, 0, -6]]))
    heights = record(controller, [Command()] * 240).positions[:, 0, 0, 1]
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
    assert flexing(places) > 0.05 * creature.anatomy.length
    assert jerks[len(places) - 2].max() <= 1.2 * np.percentile(jerks.max(axis=(1, 2)), 95)
    if creature.name == "inchworm":
        assert "no pair of legs" in refusal("preprocess", path, "-o", tmp_path / "set.h5")
        return
    assert main(["preprocess", str(path), "-o", str(tmp_path / "set.h5")]) == 0
    clip = read_set(tmp_path / "set.h5").clips[0]
    assert (
        len(clip.skeleton.roles.legs) == len(creature.anatomy.limbs.legs)
        and np.isin(clip.labels.gait, STEPPING).mean() > 0.9
    )
    joints = [clip.skeleton.names.index(name) for name in read_clip(path).skeleton.names]
    own, read = (each - each[:, :1] for each in (places[:-1], clip.poses.positions[: len(places) - 1, joints]))
    assert np.linalg.norm(own - read, axis=-1).mean() < 0.03


def test_a_rig_is_evolved_and_takes_its_gait_back_and_that_of_a_body_with_no_arms(tmp_path):
    write_walker(rig := tmp_path / "rig.bvh", WALK)
    assert main(["evolve", str(rig), "--population", "24", "--generations", "1", "-o", str(tmp_path / "runs.db")]) == 0
    for source in (tmp_path / "runs.db", "evolved-raptor"):
        assert main(["export", str(source), "--rig", str(rig), "-o", str(tmp_path / "loop.bvh")]) == 0
        loop = read_clip(tmp_path / "loop.bvh")
        assert loop.skeleton.names == read_clip(rig).skeleton.names and np.isfinite(loop.poses.positions).all()
        assert flexing(loop.poses.positions / 100) > 0.05


def test_the_first_format_still_walks_as_it_did_and_is_written_back_whole(tmp_path, monkeypatch, capsys):
    write_creature(creature := read_creature(FIXTURES / "creature-1.json"), tmp_path / "again.json")
    added = {"format_version": 3, "parameters": version_1.CREATURE, "q_network": version_1.Q_NETWORK}
    added |= {"experience": 1800, "motions_for": ANY}
    original = json.loads((FIXTURES / "creature-1.json").read_text())
    assert json.loads((tmp_path / "again.json").read_text()) == original | added
    assert creature.q_network and creature.motions is not None
    monkeypatch.setattr(trials, "EPISODES", 2), monkeypatch.setattr(trials, "TIME_LIMIT", 1)
    assert main(["evaluate", str(FIXTURES / "creature-1.json"), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)[0]["figures"]
    assert figures["20 s of its gait"]["speed_m_s"] == pytest.approx(1.1, rel=0.05)
    assert figures["targets 5 lengths away"]["success_percent"] == 0


@pytest.mark.parametrize(
    ("keys", "value", "cause"),
    [
        (["format_version"], 4, "from a newer Footwork"),
        (["footwork_kind"], "style", "is not a creature"),
        (["genome", "tempo"], 50, "genome.tempo must be a number from"),
        (["genome", "muscles", "chest.yaw", "frequency"], 1.5, "chest.yaw.frequency must be 1 or 2"),
        (["genome", "muscles", "chest.yaw", "sync"], 1, "chest.yaw.sync must be true or false"),
        (["genome", "muscles"], {}, "genome.muscles has no 'chest.yaw'"),
        (["motions", "left", "chest.yaw"], [0, 0, 0, 0, float("nan")], "motions.left.chest.yaw must be a number"),
        (["decisions"], {"weight0": []}, "decisions has no 'bias0'"),
        (["parameters", "muscles", "strength"], 99, "parameters.muscles.strength must be a number from 0.01 to 5"),
        (["parameters", "steps_per_time_unit"], 26.5, "parameters.steps_per_time_unit must be a whole number"),
        (["parameters", "tempos"], [0.3], "parameters.tempos must be a list of 2"),
        (["parameters", "falls"], 1, "parameters.falls must be an object with tilt"),
        (["parameters", "mass"], 1, "parameters has an unknown key 'mass'"),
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

"""Policies and creatures move by what their files hold, whatever the defaults are."""

import json
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from dataclasses import MISSING, fields, is_dataclass, replace
from pathlib import Path

import h5py
import numpy as np
import pytest

import footwork
from footwork import Command
from footwork.cli import main
from footwork.methods import controller_file, gates
from locomotion.drivers.scripts import record
from mocap.base import store
from physanim import policy_file, version_1
from physanim.creatures import trials
from physanim.creatures.body.batch import BodyBatch
from physanim.creatures.body.parameters import CreatureParameters
from physanim.creatures.creature import read_creature, write_creature
from physanim.creatures.evolution.genome import motions_of
from physanim.creatures.evolution.runs import open_runs
from physanim.creatures.files import anatomy_in, creature_in
from physanim.creatures.foraging.field import alone
from physanim.creatures.foraging.observations import QNetworkParameters
from physanim.creatures.habitat.world import Habitat
from physanim.parameters import parameter_table, parameters_from
from physanim.policy_file import read_policy, write_policy
from physanim.rl import ppo
from physanim.swimming.water import Water
from physanim.tracking.planners.steering import SteeringPlanner
from physanim.tracking.tracker import Tracker
from physanim.trained_policy import PolicyParameters
from tests.folders import FIXTURES
from tests.physanim.flexing import flexing

RELEASED = parameters_from(PolicyParameters, {}, version_1.POLICY)


def changed(value):
    if is_dataclass(value):
        return replace(value, **{each.name: changed(getattr(value, each.name)) for each in fields(value)})
    if isinstance(value, tuple):
        return value[::-1] if isinstance(value[0], str) else tuple(each and changed(each) for each in value)
    return value + 1 if isinstance(value, int) and value > 0 else value * 0.9


def change_defaults(patch, groups=(PolicyParameters, CreatureParameters, QNetworkParameters)):
    """As an edit to every default in the source would."""
    for group in groups:
        defaults = list(group.__init__.__defaults__)
        for index, each in enumerate(fields(group)):
            if each.default is MISSING:
                change_defaults(patch, [each.default_factory])
            else:
                defaults[index] = changed(each.default)
                patch.setattr(group, each.name, defaults[index])
        patch.setattr(group.__init__, "__defaults__", tuple(defaults))


def steered(source):
    """A stand, a shove that fells the second, a walk and a turn."""
    controller = footwork.load(source, 2)
    if hasattr(controller, "shove"):
        controller.shove([(200, 0), (1500, 0)])
    return record(controller, [Command()] * 40 + [Command((0, 1.3))] * 80 + [Command((1, 0))] * 100).positions


def played(source):
    creature = creature_in(source)
    batch = BodyBatch(creature.anatomy)
    batch.reset(creature.genes[:1])
    return creature.anatomy.pose(batch.play(motions_of(creature.anatomy, creature.genes[None]), 60)[0][0]).positions


def foraged(source):
    creature = Habitat.read(source).field.foragers[1].creature if source.suffix == ".h5" else read_creature(source)
    field = alone(creature, "both", 0)
    return creature.anatomy.pose(np.concatenate([field.advance(60)[0] for _ in range(8)])).positions


@pytest.mark.parametrize(
    ("motion", "source"),
    [
        *((steered, name) for name in ("physics", "swimmer", "evolved-dog")),
        *((steered, FIXTURES / name) for name in ("policy-1.h5", "policy-2.h5", "policy-3.h5", "policy-4.h5")),
        *((steered, FIXTURES / name) for name in ("creature-1.json", "creature-2.json")),
        *((played, FIXTURES / name) for name in ("runs-1.db", "runs-2.db")),
        *((foraged, FIXTURES / name) for name in ("creature-1.json", "creature-2.json", "habitat-1.h5")),
    ],
    ids=lambda each: each.name if isinstance(each, Path) else None,
)
def test_changing_every_default_leaves_a_stored_file_moving_as_before(motion, source, monkeypatch):
    before = motion(source)
    change_defaults(monkeypatch)
    np.testing.assert_array_equal(motion(source), before)
    assert flexing(before).min() > 0.01


def test_older_policies_are_migrated_and_their_probes_do_not_refuse_them(monkeypatch):
    assert parameter_table(RELEASED) == version_1.POLICY
    original = Tracker.observe
    monkeypatch.setattr(Tracker, "observe", lambda *given: np.roll(original(*given), 1, axis=1))
    assert read_policy(FIXTURES / "bundled-1/physics.h5", gates()).parameters == RELEASED
    assert read_policy(FIXTURES / "policy-3.h5", gates()).parameters.tracking.catch_up == 0


def test_the_second_format_s_switch_for_solid_legs_is_migrated():
    stored = {"parameters": {"body": {"solid": 1, "warm_start": 0}, "recovery": {"side_step": 1}}}
    assert policy_file._parameters_in(stored).body.self_collisions == ("thigh", "shin", "foot")


def test_a_change_to_a_planner_s_poses_does_not_refuse_a_policy(monkeypatch):
    step = SteeringPlanner.step
    monkeypatch.setattr(SteeringPlanner, "step", lambda *given: tuple(1.2 * each for each in step(*given)))
    with h5py.File(controller_file("physics")) as file:
        assert store.version_of(file) == policy_file.VERSION  # or its probe would not be played
    assert read_policy(controller_file("physics"), gates()).planner


@pytest.mark.parametrize("version", [3, 4])
def test_the_later_formats_of_a_policy_walk(version):
    hips = record(footwork.load(FIXTURES / f"policy-{version}.h5"), [Command((0, 1))] * 240).positions[:, 0]
    assert hips[-1, 0, 2] > 2.5 and hips[:, 0, 1].min() > 0.7 and flexing(hips[-60:]) > 0.3


def test_an_edit_to_a_genome_is_not_hidden_by_the_motions_that_were_learned_before(tmp_path, capsys):
    write_creature(read_creature(FIXTURES / "creature-3.json"), path := tmp_path / "mine.json")
    assert path.read_text() == (FIXTURES / "creature-3.json").read_text()
    assert read_creature(path).motions is not None and not capsys.readouterr().err
    table = json.loads(path.read_text())
    next(iter(table["genome"]["muscles"].values()))["amplitude"] = 1
    path.write_text(json.dumps(table))
    assert read_creature(path).motions is None and "its genome was edited" in capsys.readouterr().err


def test_the_second_format_of_a_policy_walks_by_its_own_parameters():
    first, second = (
        record(footwork.load(FIXTURES / name), [Command((0, 1))] * 240).positions[:, 0]
        for name in ("policy-1.h5", "policy-2.h5")
    )
    assert second[-1, 0, 2] > 2.5 and second[:, 0, 1].min() > 0.7 and flexing(second[-60:]) > 0.3
    assert np.linalg.norm(first - second, axis=-1).mean() > 0.01  # they have the same weights


def test_the_second_format_of_a_creature_crawls_by_its_own_parameters_and_is_written_back_whole(tmp_path):
    write_creature(creature := read_creature(FIXTURES / "creature-2.json"), tmp_path / "again.json")
    again, original = (json.loads(path.read_text()) for path in (tmp_path / "again.json", FIXTURES / "creature-2.json"))
    assert again.items() >= (original | {"format_version": 3}).items()
    usual = creature_in(controller_file("evolved-inchworm")).anatomy
    np.testing.assert_allclose(creature.anatomy.muscles.max_torques, usual.muscles.max_torques * 800 / 985 / 0.8)
    assert creature.q_network.weights["weight0"].shape == (12, 3)
    assert trials.gait(creature, False)["lengths_s"] > 0.3


@pytest.mark.parametrize(
    ("name", "owner", "method", "edit"),
    [
        *(
            (name, Tracker, "observe", lambda observations: np.roll(observations, 1, axis=1))
            for name in (FIXTURES / "policy-4.h5", "physics", "tracker")
        ),
        ("swimmer", Water, "wrenches", lambda wrenches: 0.95 * wrenches),
    ],
)
def test_the_probe_catches_a_change_to_the_code_and_bears_rounding(name, owner, method, edit, monkeypatch, refusal):
    original = getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *given: original(*given) * (1 + 1e-5))
    assert main(["inspect", str(name)]) == 0
    monkeypatch.setattr(owner, method, lambda *given: edit(original(*given)))
    line = refusal("inspect", name)
    assert f"{controller_file(name)}: moves" in line and "away from the poses that were stored" in line


def test_an_observation_that_is_no_longer_made_gets_one_line(tmp_path, monkeypatch, refusal):
    trained = read_policy(FIXTURES / "policy-2.h5", gates())
    table = parameter_table(trained.parameters)
    table["tracking"]["observations"][0] = "smell"
    monkeypatch.setattr("physanim.policy_file.parameter_table", lambda _: table)
    write_policy(trained, None, tmp_path / "p.h5")
    assert "p.h5: needs the unknown observation 'smell'; there are root error" in refusal("inspect", tmp_path / "p.h5")


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Three batches, by the command that `job-1-swim.checkpoint` was interrupted in after one."""
    monkeypatch.setattr("physanim.rl.training.monotonic", iter(np.arange(100.0)).__next__)
    monkeypatch.setattr("physanim.engine.engine.Engine.environments", 4)
    flags = ["--swim", "--hidden", "4", "--minutes", "0.05", "-o", str(tmp_path / "p.h5")]
    return lambda: main(["train", "physics", str(FIXTURES / "data-set-1.h5"), *flags])


def test_a_version_1_checkpoint_resumes_with_the_released_parameters(train, tmp_path, monkeypatch, capsys):
    shutil.copy(FIXTURES / "job-1-swim.checkpoint", tmp_path / "p.h5.checkpoint")
    change_defaults(monkeypatch)
    assert train() == 0 and "resuming at 33%" in capsys.readouterr().out
    assert read_policy(tmp_path / "p.h5", gates()).parameters == RELEASED


def test_a_new_training_takes_the_defaults_and_keeps_them_when_it_resumes(train, tmp_path, monkeypatch):
    learn = ppo.PPO.learn
    with monkeypatch.context() as first:
        change_defaults(first)
        begun_with = PolicyParameters()
        first.setattr(ppo.PPO, "learn", lambda *given: (learn(*given), os.kill(os.getpid(), signal.SIGINT)))
        assert train() == 130
    assert train() == 0
    assert read_policy(tmp_path / "p.h5", gates()).parameters == begun_with != PolicyParameters()


def evolved(path, *flags, source=FIXTURES / "species-1.toml"):
    """The file's version and genomes, after a third generation."""
    assert main(["evolve", str(source), "--population", "4", "--generations", "3", "-o", str(path), *flags]) == 0
    with closing(sqlite3.connect(path)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        return version, connection.execute("SELECT * FROM genomes").fetchall()


@pytest.mark.parametrize("version", [1, 2])
def test_a_run_resumes_with_its_own_parameters_and_a_new_one_takes_the_defaults(version, tmp_path, monkeypatch):
    one, other = (Path(shutil.copy(FIXTURES / f"runs-{version}.db", tmp_path / name)) for name in ("a.db", "b.db"))
    expected = evolved(one)
    change_defaults(monkeypatch)
    assert evolved(other) == expected and expected[0] == version and {row[1] for row in expected[1]} == {1}
    assert evolved(other, "--seed", "5")[0] == 2
    with open_runs(other) as runs:
        old, new = (run.anatomy.parameters for run in runs.runs())
    assert old != new == CreatureParameters() == anatomy_in(FIXTURES / "species-1.toml").parameters


def test_a_branch_and_a_cross_keep_their_parent_s_parameters(tmp_path):
    parents = FIXTURES / "creature-2.json", controller_file("evolved-inchworm")  # they have the same genes
    for parent in parents:
        evolved(tmp_path / "runs.db", "--generations", "1", source=parent)
    assert main(["cross", *map(str, parents), "-o", str(tmp_path / "child.json")]) == 0
    expected = [read_creature(parent).anatomy.parameters for parent in parents]
    with open_runs(tmp_path / "runs.db") as runs:
        assert [run.anatomy.parameters for run in runs.runs()] == expected
    assert read_creature(tmp_path / "child.json").anatomy.parameters == expected[0]

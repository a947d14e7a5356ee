"""The GPU's path, on Warp's and torch's processor devices. An array that left its device would raise an error."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import torch

from footwork.cli import main
from footwork.methods import controller_file, gates
from locomotion.world.terrain import load_terrain
from physanim import tasks
from physanim.engine.device_array import DeviceArray
from physanim.engine.engine import PROCESSOR
from physanim.engine.warp import WarpEngine
from physanim.policy_file import read_policy
from physanim.rl import training
from physanim.rl.policy import Sampler
from tests.folders import FIXTURES

BODIES, STEPS = 16, 6
pytestmark = pytest.mark.usefixtures("short_takes")


@pytest.fixture(scope="module")
def warp():
    return WarpEngine("cpu")


def task_and_policy(name):
    trained = read_policy(controller_file("swimmer" if name == "swimming" else "physics"), gates())
    if name == "swimming":
        return tasks.swimming(trained.body, trained.parameters), trained.policy
    if name == "steering":
        return tasks.steering(trained.body, trained.parameters, [], trained.planner, 0, 2), trained.policy
    return tasks.getting_up(trained, trained.get_up.rise, 0, 2), trained.get_up.policy


@pytest.mark.parametrize("name", ["steering", "getting up", "swimming"])
def test_roll_outs_agree_with_the_processor_s(name, warp):
    """The two find different points of contact with a height field, so the bodies on one drift apart sooner."""
    make_task, policy = task_and_policy(name)
    noise = np.full(25, 0.2, "f4")
    ours, theirs = (
        Sampler(make_task(BODIES, each), [0], each).collect(policy, noise, STEPS) for each in (PROCESSOR, warp)
    )
    assert all(isinstance(each, DeviceArray) for each in theirs[:-1])
    errors = np.abs(policy.normalized(ours.observations) - policy.normalized(theirs.observations).tensor.numpy())
    assert errors[0].max() < 0.01 and np.quantile(errors[-1].mean(axis=1), 0.25) < 0.005 and errors.mean() < 0.1
    assert np.abs(policy.normalized(ours.observations[-1]) - policy.normalized(ours.observations[0])).mean() > 0.2
    np.testing.assert_allclose(theirs.rewards.tensor.mean(1), ours.rewards.mean(axis=1), atol=0.02)


def test_falls_retries_and_recovery_steps_stay_on_the_device_too(warp, monkeypatch):
    monkeypatch.setattr("physanim.tracking.task.FALLS_NEEDED", 1)
    make_task, policy = task_and_policy("steering")
    limp = replace(policy, weights={name: 0 * values for name, values in policy.weights.items()})
    batch = Sampler(make_task(6, warp), [0], warp).collect(limp, np.zeros(25, "f4"), 70)
    assert int(batch.failed.sum()) >= 6 and batch.observations.tensor.isfinite().all()


def test_the_ground_on_the_device_is_the_world_s(warp):
    world = replace(load_terrain("rocks"), heights=load_terrain("rocks").heights[:200])
    points = np.random.default_rng(0).uniform(-35, 35, (40, 5, 3))
    np.testing.assert_allclose(warp.ground(world).height(warp.array(points)).tensor, world.height(points), atol=1e-5)


def test_an_array_does_not_leave_its_device_unasked(warp):
    values = warp.array(np.ones(3))
    for leak in (np.asarray, np.ones(3).__iadd__, np.sort):
        with pytest.raises(TypeError):
            leak(values)


def test_a_tiny_training_improves_its_reward(warp, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "engine_for", lambda device: warp)
    monkeypatch.setattr(training, "monotonic", iter(np.arange(1000.0)).__next__)
    monkeypatch.setattr(training, "REPORT_SECONDS", 3.5)
    monkeypatch.setattr(WarpEngine, "environments", 32)
    flags = ["--swim", "--hidden", "32", "--minutes", "0.4", "--device", "cpu", "-o", str(tmp_path / "p.h5")]
    assert main(["train", "physics", str(FIXTURES / "data-set-1.h5"), *flags]) == 0
    with (tmp_path / "p.curve.csv").open() as stream:
        print([(row["reward"], row["smoothness"]) for row in csv.DictReader(stream)])
    assert 0


def test_a_card_gets_warp_or_else_a_note(monkeypatch, capsys):
    monkeypatch.setattr(torch, "empty", lambda size, device: torch.zeros(size))
    assert isinstance(training.engine_for("cuda:0"), WarpEngine)
    assert not isinstance(training.engine_for("cpu"), WarpEngine) and not capsys.readouterr().err
    monkeypatch.setattr(training, "find_spec", lambda name: None)
    assert not isinstance(training.engine_for("cuda"), WarpEngine) and "`gpu` extra" in capsys.readouterr().err

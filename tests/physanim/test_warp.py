"""The GPU's path, on Warp's and torch's processor devices. An array that left its device would raise an error."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from footwork.cli import main
from footwork.methods import controller_file, gates
from locomotion.neural.training.effort import Effort
from locomotion.world.terrain import load_terrain
from physanim import tasks
from physanim.engine import warp as engine
from physanim.engine.device_array import DeviceArray
from physanim.engine.warp import WarpEngine
from physanim.policy_file import read_policy
from physanim.rl import ppo, training
from physanim.rl.policy import Sampler

BODIES, STEPS = 64, 6  # enough to average over the few whose foot lands a time step apart in the two engines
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


def roll_outs(make_task, policy, warp):
    """Of each engine: the normalised observations, and the rewards."""
    noise = np.full(25, 0.2, "f4")
    ours = Sampler(make_task(BODIES), [0]).collect(policy, noise, STEPS)
    theirs = Sampler(make_task(BODIES, warp), [0], warp).collect(policy, noise, STEPS)
    assert all(isinstance(each, DeviceArray) for each in theirs[:-1])
    seen = policy.normalized(ours.observations), policy.normalized(theirs.observations).tensor.numpy()
    assert np.abs(seen[0][-1] - seen[0][0]).mean() > 0.2
    return seen, (ours.rewards, theirs.rewards.tensor.numpy())


def in_zone(make_task, zone):
    *others, conditions = make_task.args
    return partial(make_task.func, *others, replace(conditions, zones=[conditions.zones[zone]]))


@pytest.mark.parametrize("name", ["steering", "getting up", "swimming"])
def test_roll_outs_on_the_flat_and_in_water_agree_with_the_processor_s(name, warp):
    make_task, policy = task_and_policy(name)
    seen, rewards = roll_outs(make_task if name == "swimming" else in_zone(make_task, 0), policy, warp)
    assert np.abs(seen[0] - seen[1]).mean() < 0.005 and np.abs(rewards[0] - rewards[1]).mean() < 0.002


def test_roll_outs_on_rough_ground_start_alike_and_stay_near(warp):
    """The two find different points of contact with a height field."""
    make_task, policy = task_and_policy("steering")
    seen, rewards = roll_outs(in_zone(make_task, -1), policy, warp)
    np.testing.assert_allclose(seen[0][0], seen[1][0], atol=0.02)
    assert np.abs(seen[0] - seen[1]).mean() < 0.3 and abs(rewards[0].mean() - rewards[1].mean()) < 0.08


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
    """It starts from a policy that holds every joint askew, and is scored on the other engine."""
    monkeypatch.setattr(training, "monotonic", iter(np.arange(1000.0)).__next__)
    hurried = {"CRITIC_UPDATES": 1, "FIRST_ACTOR_SHARE": 1, "LEARNING_RATE": 0.03, "DIVERGENCE": 2, "MINIBATCH": 128}
    for name, value in hurried.items():
        monkeypatch.setattr(ppo, name, value)
    monkeypatch.setattr("physanim.swimming.task.SwimmingTask.discount", 0.5)
    monkeypatch.setattr(WarpEngine, "environments", 32)
    make_task = task_and_policy("swimming")[0]
    size = make_task(1).reset(np.arange(1)).shape[1]
    askew = ppo.PPO((size, 4, 4, 25), 0.9, 6, 0, "cpu").policy
    askew.weights["bias2"][:] = 3
    trained = []
    settings = training.Settings(0.15, 0, (4, 4), 6, "cpu", warp, None, askew)
    learner = partial(training.ppo_learner, make_task, settings)
    training.train(learner, settings, {}, {}, tmp_path / "p.h5", lambda got, _: trained.append(got) or Effort(1, 1, ""))
    before, after = (Sampler(make_task(16), [1]).collect(each, np.zeros(25, "f4"), 24) for each in (askew, *trained))
    assert after.rewards.mean() > before.rewards.mean() + 0.015


@pytest.fixture
def card(monkeypatch):
    """One that torch can use, and what Warp says of it, which a test may change."""
    found = {"toolkit_version": (13, 4), "driver_version": (13, 0), "device_count": 1, "capability": (7, 5)}
    found["supported_archs"] = [75, 80, 90]
    for name in found.keys() - {"capability"}:
        monkeypatch.setattr(engine.warp, f"get_cuda_{name}", partial(found.get, name))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: found["capability"])
    monkeypatch.setattr(torch, "empty", lambda size, device: torch.zeros(size))
    monkeypatch.setattr(training, "check_device", lambda device: None)
    return found


def test_a_card_gets_warp_or_else_a_note(card, monkeypatch, capsys):
    assert isinstance(training.engine_for("cuda:0"), WarpEngine)
    assert not isinstance(training.engine_for("cpu"), WarpEngine) and "footwork" not in capsys.readouterr().err
    monkeypatch.setattr(training, "find_spec", lambda name: None)
    assert not isinstance(training.engine_for("cuda"), WarpEngine) and "`gpu` extra" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ({"driver_version": (12, 8), "device_count": 0}, "driver for CUDA 13.0 or newer, and this one is for 12.8"),
        ({"driver_version": (12, 2), "toolkit_version": (12, 9)}, "driver for CUDA 12.4 or newer"),
        ({"driver_version": None}, "it finds none"),
        ({"capability": (6, 1)}, "compute capability 7.5 or more, and this one has 6.1"),
        ({"toolkit_version": None}, "has no CUDA"),
        ({"device_count": 0}, "does not find the card cuda"),
    ],
)
def test_a_card_that_warp_cannot_use_is_told_before_any_work(change, need, card, walker_file, monkeypatch, capsys):
    card |= change
    notes, engines = [], []
    monkeypatch.setattr(tasks, "swimming", lambda *_: notes.append(capsys.readouterr().err))
    monkeypatch.setattr(training, "train", lambda make_task, settings, *_: engines.append(settings.engine))
    out = walker_file.with_name("never.h5")
    assert main(["train", "physics", str(walker_file), "--swim", "--device", "cuda", "-o", str(out)]) == 0
    assert "simulated on the processor" in notes[0] and need in notes[0] and not isinstance(engines[0], WarpEngine)

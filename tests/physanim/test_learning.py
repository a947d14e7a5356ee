import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

import footwork
from footwork.cli import main
from footwork.methods import controller_file, gates
from locomotion.world.ground import World
from physanim import tasks
from physanim.engine.engine import PROCESSOR
from physanim.humanoid.state import WIDTH
from physanim.policy_file import read_policy
from physanim.rl import ppo
from physanim.rl.policy import Sampler
from physanim.rl.task import StepResult
from physanim.tracking.parameters import TrackingParameters
from physanim.tracking.tracker import Tracker
from tests.folders import FIXTURES
from tests.system import require


def test_a_time_out_is_worth_what_would_have_followed_and_a_fall_nothing():
    values, rewards = torch.full((3, 2), 0.5, dtype=float), torch.ones((3, 2), dtype=float)
    failed, timed_out = torch.zeros((2, 3, 2), dtype=bool)
    failed[1, 0] = timed_out[1, 1] = True
    after = ppo.values_after(values, torch.tensor([0.9, 0.6, 0.7], dtype=float), failed, timed_out)
    np.testing.assert_array_equal(after, [[0.5, 0.5], [0, 0.9], [0.6, 0.7]])
    advantages = ppo.gae(rewards, values, after, failed | timed_out, discount=0.8)
    np.testing.assert_allclose(advantages[1], [0.2 - 0.5, 0.2 + 0.8 * 0.9 - 0.5])  # with nothing of the next episode
    np.testing.assert_allclose(advantages[0], 0.1 + 0.8 * ppo.GAE_LAMBDA * advantages[1])


class Homing:
    """A point that is rewarded for being at the origin, and sees its place in odd units."""

    count, actions, discount = 64, 1, 0.9

    def __init__(self):
        self.places, self.ages = np.zeros((self.count, 1)), np.zeros(self.count)

    def reset(self, who):
        self.places[who], self.ages[who] = self.rng.uniform(-2, 2, (len(who), 1)), 0
        return 1000 + 50 * self.places

    def step(self, actions):
        self.places, self.ages = self.places + 0.2 * actions, self.ages + 1
        failed = np.abs(self.places[:, 0]) > 3
        return StepResult(
            1000 + 50 * self.places, {"near": np.exp(-(self.places[:, 0] ** 2))}, failed, (self.ages > 20) & ~failed
        )


def test_ppo_solves_a_task_whose_answer_is_known_and_carries_on_from_its_state():
    learner, sampler = ppo.PPO((1, 16, 16, 1), 0.9, 6, 0, "cpu"), Sampler(Homing(), [0])
    for turn in range(40):
        learner.learn([sampler.collect(learner.policy, learner.noise(0), 32)], turn / 80)
    left, right = learner.policy.act(np.array([[950.0], [1050.0]]))[:, 0]
    assert left > 1 and right < -1
    twin, batch = ppo.PPO((1, 16, 16, 1), 0.9, 6, 0, "cpu"), sampler.collect(learner.policy, learner.noise(0), 8)
    twin.restore({name: values.copy() for name, values in learner.state().items()})
    for each in (learner, twin):
        each.learn([batch], 0.5)
    np.testing.assert_allclose(twin.policy.weights["weight1"], learner.policy.weights["weight1"], atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*not having a spec")
@pytest.mark.parametrize("policy", [FIXTURES / "policy-3.h5", "physics", "swimmer"], ids=["imitation", "steer", "swim"])
def test_every_task_passes_gymnasium_s_checker(policy, short_takes, monkeypatch):
    monkeypatch.setattr(tasks, "ENVIRONMENT_TAKES", 1)
    environment = footwork.environment(policy)
    check_env(environment)
    environment.reset(seed=0)
    while not any(ends := environment.step(np.zeros(environment.action_space.shape, "f4"))[2:4]):
        pass
    assert ends == ((False, True) if policy == "swimmer" else (True, False))  # PD control alone cannot balance


def test_a_policy_that_walks_earns_more_in_every_term_than_one_that_flails(short_takes):
    trained = read_policy(FIXTURES / "policy-3.h5", gates())
    make_task, actions = tasks.task_of(trained), trained.parameters.tracking.actions
    walking, flailing = (
        Sampler(make_task(16, PROCESSOR), [0]).collect(trained.policy, np.full(actions, noise, "f4"), 60)
        for noise in (0, 3)
    )
    assert walking.failed.sum() < flailing.failed.sum() and 0.6 < walking.rewards.mean() < 1
    assert [name for name, earned in walking.terms.items() if earned <= flailing.terms[name]] == []


def test_a_training_survives_ctrl_c_and_resumes(walker_file, tmp_path, monkeypatch, capsys):
    command = [
        "train",
        "physics",
        str(walker_file),
        "--clip",
        "stroll",
        "--minutes",
        "0.05",
        "-o",
        str(tmp_path / "p.h5"),
    ]
    learn = ppo.PPO.learn
    monkeypatch.setattr("physanim.rl.training.monotonic", iter(np.arange(100.0)).__next__)
    monkeypatch.setattr("physanim.engine.engine.Engine.environments", 16)
    with monkeypatch.context() as first:
        first.setattr(ppo.PPO, "learn", lambda *given: (learn(*given), os.kill(os.getpid(), signal.SIGINT)))
        assert main(command) == 130
    assert footwork.load(tmp_path / "p.h5").step(footwork.Command()).positions.shape == (1, 21, 3)
    assert main([*command, "--seed", "1"]) == 1 and "other seed" in capsys.readouterr().err
    assert main(command) == 0 and "resuming at 33%" in capsys.readouterr().out
    with (tmp_path / "p.curve.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert [int(row["samples"]) for row in rows] == [16 * 24, 3 * 16 * 24] and "end effectors" in rows[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["p.curve.csv", "p.h5"]
    curve = (tmp_path / "p.curve.csv").read_text()
    assert main([*command, "--seed", "1"]) == 0 and (tmp_path / "p.curve.csv1").read_text() == curve


def test_resuming_keeps_the_learner_and_refuses_a_new_planner(walker_file, tmp_path, short_takes, monkeypatch, refusal):
    shutil.copy(controller_file("pfnn"), planner := tmp_path / "planner.h5")
    command = ["train", "physics", str(walker_file), "--hidden", "4", "--minutes", "0.05", "-o", str(tmp_path / "p.h5")]
    monkeypatch.setattr("physanim.rl.training.monotonic", iter(np.arange(100.0)).__next__)
    monkeypatch.setattr("physanim.engine.engine.Engine.environments", 4)
    monkeypatch.setattr(ppo.PPO, "learn", lambda *_: os.kill(os.getpid(), signal.SIGINT))
    assert main([*command, "--planner", str(planner), "--device", "cpu:0"]) == 130  # as on a GPU, PPO learns
    assert main([*command, "--planner", str(planner)]) == 130
    shutil.copy(controller_file("mann"), planner)
    assert "other planner" in refusal(*command, "--planner", planner)


def test_a_released_policy_acts_alike_as_the_start_of_one_that_sees_and_moves_more():
    released = read_policy(FIXTURES / "bundled-1/physics.h5", gates())
    wider = replace(released.parameters.tracking, observations=TrackingParameters().observations, actions=25)
    reference = np.random.default_rng(0).normal(0, 0.3, (3, 4, WIDTH)).astype("f4")
    actions = []
    for tracking, policy in (
        (released.parameters.tracking, released.policy),
        (wider, released.policy_for(replace(released.parameters, tracking=wider))),
    ):
        learner = ppo.PPO((len(policy.mean), 256, 128, tracking.actions), 0.9, policy.clip, 0, "cpu")
        learner.start_from(policy)
        observations = Tracker(released.body, tracking, 2, World(), 3).observe(reference, np.zeros(3, bool))
        actions.append(learner.policy.act(observations))
    np.testing.assert_allclose(actions[1], np.pad(actions[0], ((0, 0), (0, 8))), atol=1e-3)
    assert np.abs(actions[0]).mean() > 0.3


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["physics", "--clip", "nothing"], "no clip named nothing"),
        (["physics", "--clip", "stroll", "--swim"], "give one of"),
        (["physics", "--planner", "dog"], "cannot plan"),
        (["physics", "--swim", "--device", "abacus"], "cannot use the device"),
        (["physics", "--init", "swimmer"], "is a swimmer"),
        (["physics", "--swim", "--init", "physics"], "does not swim"),
        (["physics", "--get-up", "stroll", "--init", str(FIXTURES / "bundled-1/physics.h5")], "is too old"),
        (["physics", "--init", "physics", "--hidden", "8"], "leave out --hidden"),
        (["physics", "--get-up", "stroll"], "name one with --init"),
        (["physics", "--get-up", "stroll", "--init", "physics"], "has another skeleton"),
        (["pfnn", "--swim"], "is for physics"),
    ],
)
def test_what_cannot_be_trained_gets_one_line(flags, cause, walker_file, tmp_path, capsys):
    assert main(["train", flags[0], str(walker_file), *flags[1:], "-o", str(tmp_path / "p.h5")]) == 1
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_killed_ray_worker_loses_no_more_than_its_batch():
    """The cluster is made inside a network namespace that has only loopback."""
    inside = 'ip link set lo up && exec "$0" "$1"'
    isolate = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"] + ["--map-root-user"] * (
        os.getuid() > 0
    )
    require("iproute2")
    if subprocess.run([*isolate, "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a network namespace")
    script = Path(__file__).with_name("on_a_cluster.py")
    done = subprocess.run(
        [*isolate, "sh", "-c", inside, sys.executable, script], capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0, done.stderr[-2000:]
    found = json.loads(done.stdout.splitlines()[-1])
    assert found["interfaces"] == ["lo"]
    assert found["batches"] == [2, 1, 2] and found["workers differ"] and found["same history"]
    assert found["samples by the command"] == 3 * 2 * 128 * 24  # batches, workers, environments and steps

"""Training a general tracker."""

import os
import signal
from dataclasses import replace

import numpy as np
import pytest
import torch

from footwork.cli import main
from footwork.methods import controller_file, gates
from mocap.clip import DataSet
from mocap.dataset.prepare import prepare_file
from mocap.pose import Pose
from physanim import tasks
from physanim.engine.engine import PROCESSOR, Engine
from physanim.humanoid.body import FOREARMS, PART_OF, Body
from physanim.humanoid.state import WIDTH
from physanim.performing import supertrack, training_set
from physanim.performing.clips import fitted_clips
from physanim.performing.replay import AFTER, RISES, ROW, ROW_SIGNS, ROW_TWINS
from physanim.policy_file import read_policy
from physanim.rl.policy import Sampler
from physanim.trained_policy import GENERAL_TRACKING, STEERING
from tests.walker import write_walker


@pytest.fixture
def small(monkeypatch):
    sizes = {"WORLD_HIDDEN": (64, 64), "WORLD_WINDOWS": 128, "POLICY_WINDOWS": 32, "POLICY_STEPS": 8, "FIRST_STEPS": 12}
    for name, value in sizes.items():
        monkeypatch.setattr(supertrack, name, value)
    monkeypatch.setattr(Engine, "environments", 16)


def steering_task():
    trained = read_policy(controller_file("physics"), gates())
    make_task = tasks.steering(trained.body, STEERING, [], trained.planner, 0, 2)
    return make_task(16, PROCESSOR), trained.policy_for(STEERING)


def test_imagined_steps_replay_the_simulation_s_own_while_the_policy_is_unchanged(small, short_takes, monkeypatch):
    """So the world model sees what `Tracker` observes, mirrored alike, and acts as it does."""
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict, raising=False)
    monkeypatch.setattr(supertrack, "WORLD_SHARE", 1)
    task, policy = steering_task()
    learner = supertrack.SuperTrack(task, supertrack.HIDDEN, 6, policy, [0])
    learner.advance(0)
    windows = learner.replay.windows(64, 8, observed=True)
    imagined = learner.imagined(windows)
    gaps = np.abs(imagined.states.detach().numpy() - windows.steps[..., AFTER][..., :WIDTH])[windows.unbroken]
    assert (windows.mirror[0] != windows.mirror[-1]).mean() > 0.1 and imagined.actions.abs().mean() > 0.1
    assert np.quantile(gaps.max(axis=1), 0.9) < 0.02 and np.abs(windows.steps[..., RISES]).max() > 0.01


def test_the_jacobian_gives_what_a_body_in_another_state_observes(short_takes):
    task, _ = steering_task()
    task.rng = np.random.default_rng(0)
    before = task.reset(np.arange(task.count))
    change = task.rng.normal(0, 0.02, (task.count, ROW)).astype("f4")
    task.tracker.states += change[:, :WIDTH]
    task.tracker.offsets += change[:, WIDTH:]
    mirror = task.reference.mirror[task.frames, None]
    seen = np.where(mirror, change[:, ROW_TWINS] * ROW_SIGNS, change)
    assert 0 < mirror.sum() < task.count
    np.testing.assert_allclose(task._observe() - before, seen @ supertrack._jacobian(task), atol=1e-4)


def test_it_learns_to_undo_a_bias(body, walker_set, small, monkeypatch):
    """A policy that holds its elbows bent can only learn better through the world model."""
    monkeypatch.setattr(supertrack, "POLICY_RATE", 0.75)
    trained = read_policy(controller_file("tracker"), gates())
    elbows = np.isin(PART_OF, FOREARMS)
    bent = replace(
        trained.policy, weights=trained.policy.weights | {"bias2": trained.policy.weights["bias2"] - 2 * elbows}
    )
    task = tasks.general_tracking(body, GENERAL_TRACKING, walker_set.originals)(16, PROCESSOR)
    learner = supertrack.SuperTrack(task, supertrack.HIDDEN, 6, bent, [0])
    for turn in range(100):
        learner.advance(0.25 * (turn > 75))
    before, after = (Sampler(task, [1]).collect(each, np.zeros(25, "f4"), 8) for each in (bent, learner.policy))
    assert before.actions[..., elbows].mean() < -1 and abs(after.actions[..., elbows].mean()) < 0.5


def test_a_training_resumes_holds_clips_out_and_stores_no_frames(walker_file, tmp_path, small, monkeypatch, capsys):
    flags = ["--track", "--hold-out", "TU*", "--init", "physics", "--minutes", "0.05", "-o", str(tmp_path / "p.h5")]
    command = ["train", "physics", str(walker_file), *flags]
    monkeypatch.setattr("physanim.rl.training.monotonic", iter(np.arange(100.0)).__next__)
    advance = supertrack.SuperTrack.advance
    with monkeypatch.context() as first:
        first.setattr(
            supertrack.SuperTrack, "advance", lambda *given: (advance(*given), os.kill(os.getpid(), signal.SIGINT))[0]
        )
        assert main(command) == 130
    stopped = read_policy(tmp_path / "p.h5", gates())
    assert main(command) == 0 and "resuming at 33%" in capsys.readouterr().out
    trained = read_policy(tmp_path / "p.h5", gates())
    assert trained.general and not trained.skills and sorted(trained.about["clips"]) == ["jog", "stroll", "tour"]
    np.testing.assert_array_equal(trained.policy.mean, stopped.policy.mean)
    assert 0 < np.abs(trained.policy.weights["weight1"] - stopped.policy.weights["weight1"]).max() < 0.01
    # Before it has learned, the wider network acts as the one that it started from.
    start = read_policy(controller_file("physics"), gates()).policy_for(GENERAL_TRACKING)
    observations = start.mean + np.random.default_rng(0).normal(0, 0.05, (4, len(start.mean)))
    np.testing.assert_allclose(stopped.policy.act(observations), start.act(observations), atol=1e-3)


def test_a_budget_of_samples_gives_the_same_weights_whatever_the_clock(walker_file, tmp_path, small, monkeypatch):
    found = []
    for pace in (1e-6, 1e3):
        monkeypatch.setattr("physanim.rl.training.monotonic", iter(pace * np.arange(100.0)).__next__)
        out = tmp_path / f"{len(found)}.h5"
        assert main(["train", "physics", str(walker_file), "--track", "--samples", "240", "-o", str(out)]) == 0
        found.append(read_policy(out, gates()))
    assert [each.about["samples"] for each in found] == [240, 240] and found[0].policy.weights["bias2"].any()
    np.testing.assert_array_equal(*(each.policy.weights["weight1"] for each in found))


def test_a_tenth_is_held_out_and_lying_is_left_out(walker_set):
    clip = walker_set.originals[0]
    lying = replace(
        clip, name="lying", poses=Pose(clip.poses.positions * np.float32([1, 0.2, 1]), clip.poses.rotations)
    )
    data = DataSet(walker_set.skeleton, [lying, *(replace(clip, name=f"c{n}") for n in range(1, 21))])
    names = [each.name for each in training_set.training_clips(data, ["c1?"])]
    assert names == [f"c{n}" for n in range(1, 10)]
    assert len(training_set.upright_clips(data)) == 20


def test_a_rare_motion_is_drawn_more_often(body, walker_set):
    stroll, jog = (next(clip for clip in walker_set.originals if clip.name == name) for name in ("stroll", "jog"))
    reference, emphasis = training_set.training_motion(body, GENERAL_TRACKING, [jog, *[stroll] * 12])
    assert emphasis[: len(jog)].mean() > 3 * emphasis[len(jog) + 40 : 12 * len(stroll)].mean()
    assert (reference.remaining == 0).sum() == 15  # with a slower and a faster jog


def test_arms_are_fitted_over_the_head_without_a_jump(body, tmp_path):
    write_walker(tmp_path / "wave.bvh", [(3, 1, 0)], arms="waving")
    clip = prepare_file(tmp_path / "wave.bvh")
    body = Body(clip.skeleton, body.parameters)
    whole, part = fitted_clips(body, [clip.poses, clip.poses[:50]])
    np.testing.assert_allclose(part.coordinates[:, 7:], whole.coordinates[:50, 7:], atol=1e-5)
    wrists = [arm.end for arm in clip.skeleton.roles.arms]
    ours, theirs = (
        each.positions[:, wrists] - each.positions[:, :1] for each in (body.pose(whole.coordinates), clip.poses)
    )
    assert np.ptp(theirs[..., 1]) > 0.9 and np.linalg.norm(ours - theirs, axis=-1).mean() < 0.03
    assert np.abs(np.diff(whole.coordinates[:, 7:], axis=0)).max() < 0.4

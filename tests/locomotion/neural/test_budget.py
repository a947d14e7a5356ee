"""With no minutes, the data decides how long a network trains, and the machine has no say."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_info
from tqdm import tqdm

import footwork
from footwork.cli import main
from footwork.methods import gates
from locomotion.neural.model_file import FEWEST_STEPS, effort_of, read_model
from locomotion.neural.training import loop
from locomotion.neural.training.budget import MOST_STEPS, StepBudget
from locomotion.neural.training.optimiser import Optimiser
from mocap.clip import DataSet, Gait
from mocap.dataset.file import read_set

STEPS = 14


@pytest.fixture
def rates(monkeypatch, budget):
    """Makes a training short, and gives the learning rate of each of its steps."""
    monkeypatch.setattr(StepBudget, "for_data", lambda data: StepBudget(STEPS))
    found, step = [], Optimiser.step
    monkeypatch.setattr(Optimiser, "step", lambda self, shards, rate: found.append(rate) or step(self, shards, rate))
    return found


def train(kind, data, path):
    return main(["train", kind, str(data), "-o", str(path), "--hidden", "16", "--device", "cpu"])


@pytest.mark.parametrize("kind", ["pfnn", "mann"])
def test_a_slow_machine_makes_the_same_network(kind, walker_file, tmp_path, budget, rates):
    budget["seconds"] = 0.001
    assert train(kind, walker_file, tmp_path / "fast.h5") == 0
    budget["seconds"] = 600
    footwork.train(kind, walker_file, tmp_path / "slow.h5", hidden=16, device="cpu")
    fast, slow = (read_model(tmp_path / name, gates()) for name in ("fast.h5", "slow.h5"))
    assert fast.about["steps"] == slow.about["steps"] == STEPS and slow.about["progress"] == 1
    assert rates[:STEPS] == rates[STEPS:] and max(rates) > 0.9 and rates[-1] < 0.1
    for name, weights in fast.weights.items():
        np.testing.assert_array_equal(weights, slow.weights[name])


def test_a_stopped_training_makes_only_the_steps_that_are_left(walker_file, tmp_path, budget, rates, capsys):
    path, budget["interrupt"] = tmp_path / "model.h5", 5
    assert train("mann", walker_file, path) == 130
    assert "carries on from 36%" in "".join(capsys.readouterr())
    assert "stopped at 36%" in effort_of(read_model(path, gates()).about).shortfall
    assert train("mann", walker_file, path) == 0
    assert read_model(path, gates()).about["steps"] == len(rates) == STEPS
    np.testing.assert_allclose(rates[1:], 1 - np.arange(1, STEPS) / STEPS)
    assert [file.name for file in tmp_path.iterdir()] == ["model.h5"]


def test_shards_on_threads_make_the_step_of_the_whole_batch():
    generator = torch.Generator().manual_seed(0)
    inputs, wanted = torch.randn(2, 12, 5, generator=generator)
    first = {"weight": torch.randn(3, 5, 5, generator=generator), "bias": torch.randn(5, generator=generator)}
    threads = set()

    def trained(parts, each):
        weights = {name: values.clone().requires_grad_() for name, values in first.items()}

        def loss(rows):
            threads.add(torch.get_num_threads())
            return ((inputs[rows] @ weights["weight"] + weights["bias"]).tanh() - wanted[rows]).square().mean()

        optimiser = Optimiser(weights, each)
        return weights, [optimiser.step([partial(loss, rows) for rows in parts], 10) for _ in range(5)]

    with StepBudget(1).threads() as each:
        sharded, losses = trained([slice(6), slice(6, 12)], each)
    assert threads == {1}
    whole, whole_losses = trained([slice(12)], map)
    np.testing.assert_allclose(losses, whole_losses, rtol=1e-4)
    for name, values in whole.items():
        assert (values - first[name]).abs().max() > 0.05
        torch.testing.assert_close(sharded[name], values, atol=1e-4, rtol=0)


def test_one_bar_runs_from_preparation_to_the_end_with_no_library_threads(walker_file, tmp_path, monkeypatch, rates):
    shown, threads = [], set()

    class Bar(tqdm):
        def update(self, n):
            super().update(n)
            shown.append((id(self), len(rates), self.n / self.total))
            threads.update([torch.get_num_threads(), *(pool["num_threads"] for pool in threadpool_info())])

    monkeypatch.setattr(loop, "tqdm", Bar)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        assert train("mann", walker_file, tmp_path / "model.h5") == 0
        assert threads == {1} and torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)
    bars, steps, shares = map(np.array, zip(*shown, strict=True))
    assert len(set(bars)) == 1 and (steps == 0).sum() > 1
    assert shares[0] > 0 and (np.diff(shares) > 0).all() and shares[-1] == 1


def test_more_to_learn_gets_more_steps_and_never_too_few(walker_file):
    data = read_set(walker_file)

    def steps(clips):
        return StepBudget.for_data(DataSet(data.skeleton, clips)).steps

    def with_gait(clip, gait):
        return replace(clip, known_labels=replace(clip.labels, gait=np.full_like(clip.labels.gait, gait)))

    unused = [with_gait(clip, Gait.OTHER) for clip in data.clips]
    styled = [replace(clip, style="angry") for clip in data.clips]
    assert 2 * FEWEST_STEPS < steps(unused) < steps(data.clips) == steps(data.clips + unused)
    assert (
        steps(data.clips) < steps(data.clips * 2) < steps(data.clips + styled) < steps(data.clips * 5000) == MOST_STEPS
    )


def test_physics_still_gets_five_minutes(walker_file, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("footwork.controllers.policies.train", lambda data, out, minutes, seed: asked.append(minutes))
    assert main(["train", "physics", str(walker_file), "-o", str(tmp_path / "policy.h5")]) == 0
    footwork.train("physics", walker_file, tmp_path / "policy.h5")
    assert asked == [5, 5]

"""Training a policy within a budget of time or of samples."""

import csv
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from time import monotonic
from typing import Any, Protocol

import numpy as np
import torch
from tqdm import tqdm

from locomotion.neural.device import check_device
from locomotion.neural.training import checkpoint
from locomotion.neural.training.effort import Effort
from mocap.base.errors import warn
from mocap.base.files import atomic, keep_backup
from physanim.engine.engine import PROCESSOR, Engine

from . import workers
from .policy import Batch, Policy
from .ppo import PPO
from .task import MakeTask

REPORT_SECONDS = 20  # between checkpoints, and between the rows of the learning curve


@dataclass(frozen=True)
class Settings:
    minutes: float
    seed: int
    hidden: tuple[int, int]
    observation_clip: float
    device: str
    engine: Engine  # unless the roll-outs are made on a `ray` cluster
    ray: str | None
    initial: Policy | None = None  # to start from, with these `hidden` sizes and the task's observations and actions
    samples: int | None = None  # a budget in place of the `minutes`, which is the same work on any machine


class Learner(Protocol):
    step_seconds: float  # of its task

    @property
    def policy(self) -> Policy: ...

    def advance(self, progress: float) -> list[Batch]:
        """Simulate a little, and learn. `progress` is the share of the training that is done."""

    def state(self) -> dict[str, np.ndarray]: ...

    def restore(self, state: dict[str, np.ndarray]) -> None: ...


class _OnPolicy:
    """PPO, with where its roll-outs come from."""

    def __init__(self, ppo: PPO, collect: workers.Collect, step_seconds: float) -> None:
        self.step_seconds = step_seconds
        self._ppo = ppo
        self._collect = collect

    @property
    def policy(self) -> Policy:
        return self._ppo.policy

    def advance(self, progress: float) -> list[Batch]:
        batches = self._collect(self.policy, self._ppo.noise(progress))
        self._ppo.learn(batches, progress)
        return batches

    def state(self) -> dict[str, np.ndarray]:
        return self._ppo.state()

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._ppo.restore(state)


def curve_path(policy: Path) -> Path:
    return policy.with_name(f"{policy.stem}.curve.csv")


def engine_for(device: str) -> Engine:
    """Warp on a CUDA card that it supports, and else MuJoCo."""
    check_device(device)
    if torch.device(device).type == "cuda":
        cause = "the `gpu` extra would simulate them on the card too"
        if find_spec("mujoco_warp"):
            from physanim.engine.warp import WarpEngine, unmet_need

            if not (need := unmet_need(device)):
                return WarpEngine(device)
            cause = need
        warn([f"the bodies are simulated on the processor; {cause}"])
    return Engine(torch.get_num_threads())


def _row(batches: list[Batch], minutes: float, samples: int, step_seconds: float) -> dict[str, float]:
    """Its rewards are for one step."""
    steps = sum(batch.failed.size for batch in batches)
    failures = sum(int(batch.failed.sum()) for batch in batches)
    terms = {name: float(np.mean([batch.terms[name] for batch in batches])) for name in batches[0].terms}
    row = {"minutes": minutes, "samples": samples, "failures a minute": 60 * failures / (steps * step_seconds)}
    return {name: round(value, 4) for name, value in (row | {"reward": sum(terms.values())} | terms).items()}


def _write_curve(curve: list[dict[str, float]], path: Path) -> None:
    with atomic(path) as scratch, scratch.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(curve[0]))
        writer.writeheader()
        writer.writerows(curve)


@contextmanager
def ppo_learner(make_task: MakeTask, settings: Settings, seed: list[int]) -> Iterator[Learner]:
    example = make_task(1, PROCESSOR)
    sizes = example.reset(np.arange(1)).shape[1], *settings.hidden, example.actions
    if settings.ray:
        pool = workers.cluster(make_task, seed, settings.ray)
    else:
        pool = workers.local(make_task, seed, settings.engine)
    ppo = PPO(sizes, example.discount, settings.observation_clip, settings.seed, settings.device)
    if settings.initial:
        ppo.start_from(settings.initial)
    with pool as collect:
        yield _OnPolicy(ppo, collect, example.step_seconds)


def train(
    open_learner: Callable[[list[int]], AbstractContextManager[Learner]],
    settings: Settings,
    job: dict[str, Any],
    parameters: dict[str, Any],
    path: Path,
    write: Callable[[Policy, dict[str, Any]], Effort],
) -> None:
    """Learn for the budget in `settings`, and `write` the policy with what is known of its training, which it judges.

    `open_learner` takes a seed. A checkpoint beside `path` lets the same `job` carry on after a kill or a Ctrl-C. It
    keeps the `parameters` that the task was made with.
    """
    budget = {"budget": settings.samples} if settings.samples else {"minutes": settings.minutes}
    job = job | budget | {"seed": settings.seed, "hidden": [*settings.hidden]}
    start, samples, curve = 0.0, 0, []
    if earlier := checkpoint.resume(path, job):
        start, samples, curve = (earlier[0][name] for name in ("progress", "samples", "curve"))
        print(f"resuming at {start:.0%}", flush=True)
    elif curve_path(path).exists():
        keep_backup(curve_path(path), "is of an earlier training")
    bar = tqdm(total=100, initial=round(100 * start), bar_format="{l_bar}{bar}| {remaining} left", disable=None)
    with open_learner([settings.seed, samples]) as learner, checkpoint.deferred_interrupt() as stop, bar:
        if earlier:
            learner.restore(earlier[1])
        began = reported = monotonic()
        progress, minutes_before = start, curve[-1]["minutes"] if curve else 0
        recent: list[Batch] = []
        while progress < 1:
            batches = learner.advance(progress)
            samples += sum(batch.failed.size for batch in batches)
            now = monotonic()
            minutes = (now - began) / 60
            progress = min(samples / settings.samples if settings.samples else start + minutes / settings.minutes, 1)
            recent += [batch._replace(observations=batch.last[:0]) for batch in batches]
            bar.update(round(100 * progress) - bar.n)
            ending = progress == 1 or stop.is_set()
            if ending or now - reported > REPORT_SECONDS:
                row = _row(recent, minutes_before + minutes, samples, learner.step_seconds)
                curve.append(row)
                state = {"progress": progress, "samples": samples, "curve": curve, "parameters": parameters}
                checkpoint.save(path, job, state, learner.state())
                _write_curve(curve, curve_path(path))
                shown = f"reward {row['reward']:.3f}  {row['failures a minute']:.2f} failures a minute"
                tqdm.write(f"{progress:4.0%} of the budget  {samples / 1e6:.2f} million samples  {shown}")
                reported = now
                recent = []
            if ending:
                break
        checkpoint.finish(path, write(learner.policy, job | {"progress": progress, "samples": samples}))

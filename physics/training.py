"""Training a policy within a time budget."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from character.controller import DT
from character.neural import checkpoint
from mocap.files import atomic

from . import workers
from .policy import Batch, Policy
from .ppo import Learner
from .tracker import DECIDING

REPORT_SECONDS = 20  # between checkpoints, and between the rows of the learning curve


@dataclass(frozen=True)
class Settings:
    minutes: float
    seed: int
    hidden: tuple[int, int]
    device: str
    ray: str | None


def curve_path(policy: Path) -> Path:
    return policy.with_name(f"{policy.stem}.curve.csv")


def _row(batches: list[Batch], minutes: float, samples: int) -> dict[str, float]:
    """Its rewards are for one step."""
    steps, falls = sum(batch.failed.size for batch in batches), sum(int(batch.failed.sum()) for batch in batches)
    terms = {name: float(np.mean([batch.terms[name] for batch in batches])) for name in batches[0].terms}
    row = {"minutes": minutes, "samples": samples, "failures a minute": 60 * falls / (steps * DECIDING * DT)}
    return {name: round(value, 4) for name, value in (row | {"reward": sum(terms.values())} | terms).items()}


def _write_curve(curve: list[dict[str, float]], path: Path) -> None:
    with atomic(path) as scratch, scratch.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(curve[0]))
        writer.writeheader()
        writer.writerows(curve)


def train(
    make_task: workers.MakeTask,
    settings: Settings,
    job: dict[str, Any],
    path: Path,
    write: Callable[[Policy, dict[str, Any]], None],
) -> None:
    """Learn for `settings.minutes`, and `write` the policy with what is known of its training.

    A checkpoint beside `path` lets the same `job` carry on after a kill or a Ctrl-C.
    """
    example, job = (
        make_task(1, 1),
        job | {"minutes": settings.minutes, "seed": settings.seed, "hidden": [*settings.hidden]},
    )
    sizes = example.restart(np.arange(1)).shape[1], example.actions
    learner = Learner(*sizes, settings.hidden, example.discount, settings.seed, settings.device)
    start, samples, curve = 0.0, 0, []
    if earlier := checkpoint.resume(path, job):
        start, samples, curve = (earlier[0][name] for name in ("progress", "samples", "curve"))
        learner.restore(earlier[1])
        print(f"resuming at {start:.0%}", flush=True)
    seed, progress, recent = [settings.seed, samples], start, list[Batch]()
    threads = torch.get_num_threads()
    pool = workers.cluster(make_task, seed, settings.ray) if settings.ray else workers.local(make_task, seed, threads)
    bar = tqdm(total=100, initial=round(100 * start), bar_format="{l_bar}{bar}| {remaining} left", disable=None)
    with pool as collect, checkpoint.deferred_interrupt() as stop, bar:
        began = reported = monotonic()
        while progress < 1:
            batches = collect(learner.policy, learner.noise(progress))
            learner.learn(batches, progress)
            samples, now = samples + sum(batch.failed.size for batch in batches), monotonic()
            progress = min(start + (now - began) / (60 * settings.minutes), 1)
            recent += [batch._replace(observations=batch.last[:0]) for batch in batches]
            bar.update(round(100 * progress) - bar.n)
            if (ending := progress == 1 or stop.is_set()) or now - reported > REPORT_SECONDS:
                curve.append(row := _row(recent, progress * settings.minutes, samples))
                checkpoint.save(path, job, {"progress": progress, "samples": samples, "curve": curve}, learner.state())
                _write_curve(curve, curve_path(path))
                shown = f"reward {row['reward']:.3f}  {row['failures a minute']:.2f} failures a minute"
                tqdm.write(f"{progress:4.0%}  {samples / 1e6:.2f} million samples  {shown}")
                reported, recent = now, []
            if ending:
                break
        write(learner.policy, job | {"progress": progress, "samples": samples})
        checkpoint.finish(path, progress)

"""A policy, in numpy, and the roll-outs that it makes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from character.neural.experts import NUMPY, Array, Backend, Weights
from mocap.arrays import Bools, Floats

from .task import Task

LAYERS = 3
FURTHEST = 6.0  # standard deviations, at which an observation is cut off


def layers(weights: Weights, prefix: str, values: Array, backend: Backend) -> Array:
    for layer in range(LAYERS):
        values = values @ weights[f"{prefix}weight{layer}"] + weights[f"{prefix}bias{layer}"]
        values = backend.elu(values) if layer < LAYERS - 1 else values
    return values


@dataclass(frozen=True, eq=False)
class Policy:
    """The statistics of the observations are part of it, and are stored with it."""

    weights: dict[str, Floats]
    mean: Floats
    scale: Floats

    def scaled(self, observations: Floats) -> Floats:
        return np.clip((observations - self.mean) / self.scale, -FURTHEST, FURTHEST)

    def act(self, observations: Floats) -> Floats:
        return layers(self.weights, "", self.scaled(observations), NUMPY)


class Batch(NamedTuple):
    """Each array is (steps, environments, ...)."""

    observations: Floats
    actions: Floats
    rewards: Floats
    failed: Bools
    timed_out: Bools
    last: Floats  # the observations after each time-out, in order, and then after the final step
    terms: dict[str, float]  # the mean of each of the reward's


class Sampler:
    """Its episodes carry on from one batch to the next."""

    def __init__(self, task: Task, seed: list[int]) -> None:
        self._task, task.rng = task, np.random.default_rng(seed)
        self._observations = task.restart(np.arange(task.count))

    def collect(self, policy: Policy, noise: Floats, steps: int) -> Batch:
        """`noise` (actions,) is the standard deviation that is added to the policy's actions."""
        task, rows, last, totals = self._task, [], [], dict[str, float]()
        for _ in range(steps):
            actions = policy.act(self._observations)
            actions += noise * task.rng.standard_normal(actions.shape, np.float32)
            observations, terms, failed, timed_out = task.step(actions)
            rows.append((self._observations, actions, np.sum(list(terms.values()), axis=0), failed, timed_out))
            last.append(observations[timed_out])
            totals = {name: totals.get(name, 0) + float(values.mean()) / steps for name, values in terms.items()}
            ended = np.flatnonzero(failed | timed_out)
            self._observations = task.restart(ended) if len(ended) else observations
        seen, done, rewards, failures, time_outs = map(np.stack, zip(*rows, strict=True))
        return Batch(seen, done, rewards, failures, time_outs, np.concatenate([*last, self._observations]), totals)

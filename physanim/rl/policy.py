"""A policy, in numpy, and the roll-outs that it makes."""

import itertools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from locomotion.neural.experts import NUMPY, Array, Backend, Weights
from mocap.base.arrays import Bools, Floats, Ints
from physanim.engine.engine import PROCESSOR, Engine

from .task import Task


def mlp(weights: Weights, prefix: str, values: Array, backend: Backend) -> Array:
    """A multilayer perceptron with ELUs, of as many layers as `weights` has under this `prefix`."""
    for layer in itertools.count():
        values = values @ weights[f"{prefix}weight{layer}"] + weights[f"{prefix}bias{layer}"]
        if f"{prefix}weight{layer + 1}" not in weights:
            break
        values = backend.elu(values)
    return values


@dataclass(frozen=True, eq=False)
class Policy:
    """The statistics of the observations are part of it, and are stored with it."""

    weights: dict[str, Floats]
    mean: Floats
    scale: Floats
    clip: float  # standard deviations, at which an observation is cut off

    def normalized(self, observations: Floats) -> Floats:
        return np.clip((observations - self.mean) / self.scale, -self.clip, self.clip)

    def act(self, observations: Floats) -> Floats:
        return mlp(self.weights, "", self.normalized(observations), NUMPY)


def transferred(policy: Policy, columns: Ints, actions: int) -> Policy:
    """A policy that acts alike, for a task whose observations are these `columns` of its own, or -1 where they are new.

    It ignores the new ones, and leaves any further `actions` at zero. Their scale is infinite, as it is unknown.
    """
    known = columns >= 0
    last = len(policy.weights) // 2 - 1
    weights = policy.weights | {"weight0": policy.weights["weight0"][columns] * known[:, None]}
    for name in (f"weight{last}", f"bias{last}"):
        kept = weights[name][..., :actions]
        weights[name] = np.concatenate([kept, np.zeros_like(kept, shape=(*kept.shape[:-1], actions))], -1)[
            ..., :actions
        ]
    return Policy(weights, policy.mean[columns] * known, np.where(known, policy.scale[columns], np.inf), policy.clip)


class Batch(NamedTuple):
    """Each array is (steps, environments, ...)."""

    observations: Floats
    actions: Floats
    rewards: Floats
    failed: Bools
    timed_out: Bools
    last: Floats  # the observations after each time-out, in order, and then after the final step
    terms: dict[str, float]  # the mean of each term of the reward


class Sampler:
    """Its episodes carry on from one batch to the next."""

    def __init__(self, task: Task, seed: list[int], engine: Engine = PROCESSOR) -> None:
        self._engine = engine
        self._task = task
        task.rng = np.random.default_rng(seed)
        self._observations = task.reset(np.arange(task.count))

    def collect(self, policy: Policy, noise: Floats, steps: int) -> Batch:
        """`noise` (actions,) is the standard deviation that is added to the policy's actions."""
        task = self._task
        policy = replace(policy, weights={name: self._engine.array(each) for name, each in policy.weights.items()})
        rows = []
        last = []
        totals: dict[str, Floats] = {}
        for _ in range(steps):
            actions = policy.act(self._observations)
            actions += self._engine.array(noise * task.rng.standard_normal(actions.shape, np.float32))
            observations, terms, failed, timed_out = task.step(actions)
            rows.append((self._observations, actions, sum(terms.values()), failed, timed_out))
            last.append(observations[timed_out])
            totals = {name: totals.get(name, 0) + values for name, values in terms.items()}
            ended = np.flatnonzero(failed | timed_out)
            self._observations = task.reset(ended) if len(ended) else observations
        observed, taken, rewards, failures, time_outs = map(np.stack, zip(*rows, strict=True))
        means = {name: float(total.mean()) / steps for name, total in totals.items()}
        return Batch(observed, taken, rewards, failures, time_outs, np.concatenate([*last, self._observations]), means)

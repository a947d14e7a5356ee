"""Proximal policy optimisation (Schulman et al. 2017), for every task."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from character.neural.device import check_device
from character.neural.experts import Backend
from mocap.arrays import Bools, Floats

from .policy import Batch, Policy, layers

TRACE, CLIP = 0.9, 0.2
EPOCHS, MINIBATCH = 3, 512
RATE, FIRST_NOISE, LAST_NOISE = 6e-4, 0.55, 0.3
TORCH = Backend(functional.elu, lambda x: x.softmax(-1), torch.as_tensor)


def advantages(rewards: Floats, values: Floats, after: Floats, ended: Bools, discount: float) -> Floats:
    """Generalised advantage estimates. All are (steps, environments), and `after` is the value after each step."""
    found, running = np.empty_like(values), np.zeros_like(values[0])
    for step in reversed(range(len(values))):
        surprise = (1 - discount) * rewards[step] + discount * after[step] - values[step]
        found[step] = running = surprise + discount * TRACE * running * ~ended[step]
    return found


def values_after(values: Floats, last: Floats, failed: Bools, timed_out: Bools) -> Floats:
    """Nothing follows a failure, but an episode that ran out of time would have gone on. `last` is as in a Batch."""
    after = np.r_[values[1:], last[None, len(last) - values.shape[1] :]]
    after[timed_out], after[failed] = last[: len(last) - values.shape[1]], 0
    return after


class Learner:
    """Values are in units of one step's reward. The exploring noise falls with the progress, and is not learned."""

    def __init__(
        self, observations: int, actions: int, hidden: tuple[int, int], discount: float, seed: int, device: str
    ) -> None:
        self._rng, self._device, self._actions = np.random.default_rng(seed), device, actions
        self._discount = discount
        check_device(device)
        self._weights: dict[str, Tensor] = {}
        for prefix, outputs in (("", actions), ("value_", 1)):
            for layer, shape in enumerate(pairwise((observations, *hidden, outputs))):
                matrix = self._rng.normal(size=shape) / np.sqrt(shape[0]) * (0.02 if shape[1] == outputs else 1)
                self._weights[f"{prefix}weight{layer}"] = self._tensor(matrix).requires_grad_()
                self._weights[f"{prefix}bias{layer}"] = self._tensor(np.zeros(shape[1])).requires_grad_()
        self._optimiser = torch.optim.Adam(self._weights.values(), RATE, (0.9, 0.99), fused=True)
        self._sums = np.zeros((3, observations))  # of ones, of the observations, and of their squares

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self._device)

    @property
    def policy(self) -> Policy:
        count = np.maximum(self._sums[0], 1)
        mean, squares = self._sums[1] / count, self._sums[2] / count
        own = {name: w.detach().cpu().numpy().copy() for name, w in self._weights.items() if "value_" not in name}
        scale = np.sqrt(np.maximum(squares - mean**2, 0)) + 0.01 if self._sums[0, 0] else np.ones_like(mean)
        return Policy(own, mean.astype(np.float32), scale.astype(np.float32))

    def noise(self, progress: float) -> Floats:
        return np.full(self._actions, FIRST_NOISE + (LAST_NOISE - FIRST_NOISE) * progress, np.float32)

    def _value(self, inputs: Tensor) -> Tensor:
        return layers(self._weights, "value_", inputs, TORCH)[..., 0]

    def learn(self, batches: list[Batch], progress: float) -> None:
        """From batches that `policy` and `noise(progress)` made."""
        policy, noise = self.policy, self._tensor(self.noise(progress))
        observations = np.concatenate([batch.observations.reshape(-1, len(policy.mean)) for batch in batches])
        inputs = self._tensor(policy.scaled(observations))
        actions = self._tensor(np.concatenate([batch.actions.reshape(-1, self._actions) for batch in batches]))

        def likelihood(rows: Tensor | slice) -> Tensor:
            return -0.5 * ((actions[rows] - layers(self._weights, "", inputs[rows], TORCH)) / noise).square().sum(1)

        with torch.no_grad():
            before, values, gains = likelihood(slice(None)), self._value(inputs), []
            for batch, own in zip(batches, values.split([batch.rewards.size for batch in batches]), strict=True):
                last = self._value(self._tensor(policy.scaled(batch.last))).cpu().numpy()
                now = own.cpu().numpy().reshape(batch.rewards.shape)
                after = values_after(now, last, batch.failed, batch.timed_out)
                gains.append(
                    advantages(batch.rewards, now, after, batch.failed | batch.timed_out, self._discount).ravel()
                )
        gain = self._tensor(np.concatenate(gains))
        returns, spread = values + gain, gain.std() + 1e-6
        gain = ((gain - gain.mean()) / spread).clamp(-5, 5)

        self._optimiser.param_groups[0]["lr"] = RATE * min(1, 1.5 * (1 - progress) + 0.03)
        for _ in range(EPOCHS):
            for rows in torch.as_tensor(self._rng.permutation(len(inputs)), device=self._device).split(MINIBATCH):
                ratio = (likelihood(rows) - before[rows]).clamp(max=2).exp()
                loss = -torch.minimum(ratio * gain[rows], ratio.clamp(1 - CLIP, 1 + CLIP) * gain[rows]).mean()
                loss = loss + ((self._value(inputs[rows]) - returns[rows]) / spread).square().mean()
                self._optimiser.zero_grad()
                loss.backward()
                self._optimiser.step()
        self._sums += [np.full(len(policy.mean), len(observations)), observations.sum(0), (observations**2).sum(0)]

    def state(self) -> dict[str, np.ndarray]:
        found = {"sums": self._sums} | {name: w.detach().cpu().numpy() for name, w in self._weights.items()}
        for name, weight in self._weights.items():
            found |= {f"{name} {key}": value.cpu().numpy() for key, value in self._optimiser.state[weight].items()}
        return found

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._sums = state["sums"]
        for name, weight in self._weights.items():
            weight.data.copy_(self._tensor(state[name]))
            own = {key.split()[1]: values for key, values in state.items() if key.startswith(f"{name} ")}
            self._optimiser.state[weight] = {key: self._tensor(values) for key, values in own.items()}

"""The decision maker: a deep Q-network (Mnih et al. 2015), with double estimates, that learns as it lives."""

import numpy as np
import torch
from torch.nn import functional

from character.neural.experts import NUMPY
from mocap.arrays import Floats
from physics.policy import layers
from physics.ppo import TORCH

from .senses import LAYERS, SENSES

DISCOUNT, RATE = 0.92, 1e-3
MEMORY, BATCH, EVERY, REFRESH = (
    10_000,
    64,
    2,
    200,
)  # choices: kept, learned from at once, between lessons, between targets
LEAST_WHIM, YOUTH = 0.05, 600  # the share of random choices falls to this, by a factor of e in so many choices


class Decisions:
    """It picks among the first `choices` of the network's outputs. With `weights`, it is past its youth."""

    def __init__(self, choices: int, rng: np.random.Generator, weights: dict[str, Floats] | None) -> None:
        self._choices, self._rng, self._age = choices, rng, 0 if weights is None else 10 * YOUTH
        weights = weights or {name: rng.normal(size=s) * (len(s) - 1) / np.sqrt(s[0]) for name, s in LAYERS.items()}
        self._weights = {
            name: torch.tensor(each, dtype=torch.float32).requires_grad_() for name, each in weights.items()
        }
        self._live = {name: each.detach().numpy() for name, each in self._weights.items()}  # these share its memory
        self._optimiser, self._lessons = torch.optim.Adam(self._weights.values(), RATE, fused=True), 0
        self._memory = np.zeros((MEMORY, 2 * SENSES + 2), np.float32)
        self._settled = self.weights()

    def weights(self) -> dict[str, Floats]:
        """A copy, as they are now."""
        return {name: each.copy() for name, each in self._live.items()}

    def choose(self, seen: Floats) -> int:
        self._age += 1
        if self._rng.random() < max(np.exp(-self._age / YOUTH), LEAST_WHIM):
            return int(self._rng.integers(self._choices))
        return int(layers(self._live, "", seen, NUMPY)[: self._choices].argmax())

    def learn(self, seen: Floats, choice: int, reward: float, then: Floats) -> None:
        self._memory[self._lessons % MEMORY] = np.concatenate([seen, then, [choice, reward]])
        self._lessons += 1
        if self._lessons % REFRESH == 0:
            self._settled = self.weights()
        if self._lessons % EVERY:
            return
        rows, each = self._memory[self._rng.integers(min(self._lessons, MEMORY), size=BATCH)], np.arange(BATCH)
        after = rows[:, SENSES:-2]
        best = layers(self._live, "", after, NUMPY)[:, : self._choices].argmax(axis=1)
        wanted = rows[:, -1] + DISCOUNT * layers(self._settled, "", after, NUMPY)[each, best]
        values = layers(self._weights, "", torch.as_tensor(rows[:, :SENSES]), TORCH)[each, rows[:, -2].astype(int)]
        self._optimiser.zero_grad()
        functional.smooth_l1_loss(values, torch.as_tensor(wanted)).backward()
        self._optimiser.step()

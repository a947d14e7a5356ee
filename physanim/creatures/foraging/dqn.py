"""The decision maker: a double DQN (Mnih et al. 2015), which learns online."""

import numpy as np
import torch
from torch.nn import functional

from locomotion.neural.experts import NUMPY
from mocap.base.arrays import Floats
from physanim.rl.policy import mlp
from physanim.rl.ppo import TORCH

from .observations import QNetwork, QNetworkParameters

DISCOUNT = 0.92
LEARNING_RATE = 1e-3
REPLAY_SIZE = 10_000  # transitions in the replay buffer
BATCH = 64
TRAIN_EVERY = 2  # transitions
TARGET_UPDATE_EVERY = 200  # transitions between copies to the target network
MIN_EPSILON = 0.05
EPSILON_DECAY = 600  # actions in which the share of random ones falls by a factor of e


class DQN:
    """It picks among the first `actions` of the network's outputs. A `network` that is given learns on."""

    def __init__(self, actions: int, rng: np.random.Generator, network: QNetwork | None) -> None:
        self._actions = actions
        self._rng = rng
        self.parameters, weights, self._steps = network or _untrained(rng)
        self._weights = {
            name: torch.tensor(each, dtype=torch.float32).requires_grad_() for name, each in weights.items()
        }
        self._online = {name: each.detach().numpy() for name, each in self._weights.items()}  # these share its memory
        self._target = self.network().weights
        self._optimiser = torch.optim.Adam(self._weights.values(), LEARNING_RATE, fused=True)
        self._replay = np.zeros((REPLAY_SIZE, 2 * self.parameters.observations + 2), np.float32)
        self._transitions = 0

    def network(self) -> QNetwork:
        """A copy, as it is now."""
        return QNetwork(self.parameters, {name: each.copy() for name, each in self._online.items()}, self._steps)

    def act(self, observation: Floats) -> int:
        self._steps += 1
        if self._rng.random() < max(np.exp(-self._steps / EPSILON_DECAY), MIN_EPSILON):
            return int(self._rng.integers(self._actions))
        return int(mlp(self._online, "", observation, NUMPY)[: self._actions].argmax())

    def learn(self, observation: Floats, action: int, reward: float, following: Floats) -> None:
        self._replay[self._transitions % REPLAY_SIZE] = np.concatenate([observation, following, [action, reward]])
        self._transitions += 1
        if self._transitions % TARGET_UPDATE_EVERY == 0:
            self._target = self.network().weights
        if self._transitions % TRAIN_EVERY:
            return
        rows = self._replay[self._rng.integers(min(self._transitions, REPLAY_SIZE), size=BATCH)]
        before, after = np.split(rows[:, :-2], 2, axis=1)
        actions, rewards = rows[:, -2:].T
        each = np.arange(BATCH)
        best = mlp(self._online, "", after, NUMPY)[:, : self._actions].argmax(axis=1)
        td_targets = rewards + DISCOUNT * mlp(self._target, "", after, NUMPY)[each, best]
        values = mlp(self._weights, "", torch.as_tensor(before), TORCH)[each, actions.astype(int)]
        self._optimiser.zero_grad()
        functional.smooth_l1_loss(values, torch.as_tensor(td_targets)).backward()
        self._optimiser.step()


def _untrained(rng: np.random.Generator) -> QNetwork:
    """Its biases are zero."""
    parameters = QNetworkParameters()
    shapes = parameters.shapes.items()
    return QNetwork(parameters, {name: rng.normal(size=s) * (len(s) - 1) / np.sqrt(s[0]) for name, s in shapes}, 0)

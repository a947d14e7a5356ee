"""Proximal policy optimisation (Schulman et al. 2017), for every task."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import Optimizer

from locomotion.neural.device import check_device
from locomotion.neural.experts import Backend
from mocap.base.arrays import Floats
from physanim.engine.device_array import DeviceArray

from .policy import Batch, Policy, mlp

GAE_LAMBDA = 0.9
CLIP = 0.2  # of the probability ratio
MAX_LOG_RATIO = 2
ADVANTAGE_CLIP = 5  # standard deviations
EPOCHS = 3
MINIBATCH, MINIBATCHES = 512, 12  # its least size, and the most that a batch is split into
LEARNING_RATE = 6e-4
RATE_DECAY, FINAL_RATE_SHARE = 1.5, 0.03  # the rate falls linearly over about the last 1 / RATE_DECAY of a training
# The actor takes a share of that rate, which adapts so that an update moves the policy by this KL divergence at most.
DIVERGENCE = 0.05
FIRST_ACTOR_SHARE, ACTOR_SHARE_STEPS = 0.2, (0.5, 1.3)
ADAM_BETAS = (0.9, 0.99)
OUTPUT_INIT_SCALE = 0.02
FIRST_NOISE, LAST_NOISE = 0.55, 0.3  # the standard deviation of the exploration noise
# From a trained policy, the critic first catches up alone, and neither the noise nor the statistics undo its work.
CRITIC_UPDATES = 15
WARM_NOISE = 0.75  # as a share of the usual
WARM_SAMPLES = 1e6  # that its statistics count as
LEAST_SCALE = 0.01  # added to each observation's standard deviation
TORCH = Backend(functional.elu, lambda x: x.softmax(-1), torch.as_tensor)


def rate_share(progress: float) -> float:
    """Of the learning rate."""
    return min(1, RATE_DECAY * (1 - progress) + FINAL_RATE_SHARE)


def optimiser_state(weights: dict[str, Tensor], optimiser: Optimizer, prefix: str = "") -> dict[str, np.ndarray]:
    """The weights, and what the optimiser knows of each."""
    found = {prefix + name: weight.detach().cpu().numpy() for name, weight in weights.items()}
    for name, weight in weights.items():
        found |= {f"{prefix}{name} {key}": value.cpu().numpy() for key, value in optimiser.state[weight].items()}
    return found


def restore_optimiser(
    weights: dict[str, Tensor], optimiser: Optimizer, state: dict[str, np.ndarray], prefix: str = ""
) -> None:
    for name, weight in weights.items():
        weight.data.copy_(torch.as_tensor(state[prefix + name]))
        own = {key.split()[1]: values for key, values in state.items() if key.startswith(f"{prefix}{name} ")}
        optimiser.state[weight] = {key: torch.as_tensor(values).to(weight) for key, values in own.items()}


def gae(rewards: Tensor, values: Tensor, after: Tensor, ended: Tensor, discount: float) -> Tensor:
    """Generalised advantage estimates. All are (steps, environments), and `after` is the value after each step."""
    advantages = torch.empty_like(values)
    running = torch.zeros_like(values[0])
    for step in reversed(range(len(values))):
        td_error = (1 - discount) * rewards[step] + discount * after[step] - values[step]
        running = td_error + discount * GAE_LAMBDA * running * ~ended[step]
        advantages[step] = running
    return advantages


def values_after(values: Tensor, last: Tensor, failed: Tensor, timed_out: Tensor) -> Tensor:
    """Nothing follows a failure, but an episode that ran out of time would have gone on. `last` is as in a Batch."""
    after = torch.cat([values[1:], last[None, len(last) - values.shape[1] :]])
    after[timed_out] = last[: len(last) - values.shape[1]]
    after[failed] = 0
    return after


class PPO:
    """Values are in units of one step's reward. The exploration noise falls with the progress, and is not learned."""

    def __init__(
        self, sizes: tuple[int, ...], discount: float, observation_clip: float, seed: int, device: str
    ) -> None:
        """`sizes` are of the observations, of each hidden layer, and of the actions."""
        check_device(device)
        self._rng = np.random.default_rng(seed)
        self._device = device
        self._actions = sizes[-1]
        self._discount = discount
        self._observation_clip = observation_clip
        self._weights: dict[str, Tensor] = {}
        for prefix, outputs in (("", self._actions), ("value_", 1)):
            for layer, shape in enumerate(pairwise((*sizes[:-1], outputs))):
                scale = OUTPUT_INIT_SCALE if layer == len(sizes) - 2 else 1
                matrix = self._rng.normal(size=shape) / np.sqrt(shape[0]) * scale
                self._weights[f"{prefix}weight{layer}"] = self._tensor(matrix).requires_grad_()
                self._weights[f"{prefix}bias{layer}"] = self._tensor(np.zeros(shape[1])).requires_grad_()
        weights = list(self._weights.values())
        groups = [{"params": weights[len(weights) // 2 :]}, {"params": weights[: len(weights) // 2]}]  # critic, actor
        self._optimiser = torch.optim.Adam(groups, LEARNING_RATE, ADAM_BETAS, fused=True)
        self._sums = np.zeros((3, sizes[0]))  # of ones, of the observations, and of their squares
        self._noise_share = 1.0
        self._actor_share = FIRST_ACTOR_SHARE  # of the learning rate
        self._critic_updates = 0  # that are left

    def start_from(self, policy: Policy) -> None:
        """Which has this one's sizes."""
        for name, values in policy.weights.items():
            self._weights[name].data.copy_(self._tensor(values))
        known = np.isfinite(policy.scale)
        deviation = np.where(known, policy.scale - LEAST_SCALE, 0)
        self._sums = WARM_SAMPLES * known * np.array([known, policy.mean, policy.mean**2 + deviation**2], float)
        self._noise_share = WARM_NOISE
        self._critic_updates = CRITIC_UPDATES

    def _tensor(self, values: np.ndarray | DeviceArray) -> Tensor:
        return torch.as_tensor(
            values.tensor if isinstance(values, DeviceArray) else values, dtype=torch.float32, device=self._device
        )

    @property
    def policy(self) -> Policy:
        count = np.maximum(self._sums[0], 1)
        mean = self._sums[1] / count
        variance = np.maximum(self._sums[2] / count - mean**2, 0)
        scale = np.where(self._sums[0] > 0, np.sqrt(variance) + LEAST_SCALE, 1)
        own = {name: w.detach().cpu().numpy().copy() for name, w in self._weights.items() if "value_" not in name}
        return Policy(own, mean.astype(np.float32), scale.astype(np.float32), self._observation_clip)

    def noise(self, progress: float) -> Floats:
        deviation = FIRST_NOISE + (LAST_NOISE - FIRST_NOISE) * progress
        return np.full(self._actions, self._noise_share * deviation, np.float32)

    def _value(self, inputs: Tensor) -> Tensor:
        return mlp(self._weights, "value_", inputs, TORCH)[..., 0]

    def _advantages(self, batch: Batch, values: Tensor, policy: Policy) -> Tensor:
        last = self._value(self._tensor(policy.normalized(batch.last)))
        now = values.reshape(batch.rewards.shape)
        failed, timed_out = self._tensor(batch.failed).bool(), self._tensor(batch.timed_out).bool()
        after = values_after(now, last, failed, timed_out)
        return gae(self._tensor(batch.rewards), now, after, failed | timed_out, self._discount).ravel()

    def learn(self, batches: list[Batch], progress: float) -> None:
        """From batches that `policy` and `noise(progress)` made."""
        policy = self.policy
        noise = self._tensor(self.noise(progress))
        observations = np.concatenate([batch.observations.reshape(-1, len(policy.mean)) for batch in batches])
        inputs = self._tensor(policy.normalized(observations))
        actions = self._tensor(np.concatenate([batch.actions.reshape(-1, self._actions) for batch in batches]))

        def log_probability(rows: Tensor | slice) -> Tensor:
            return -0.5 * ((actions[rows] - mlp(self._weights, "", inputs[rows], TORCH)) / noise).square().sum(1)

        with torch.no_grad():
            old_log_probability = log_probability(slice(None))
            values = self._value(inputs)
            each = zip(batches, values.split([batch.rewards.size for batch in batches]), strict=True)
            advantages = torch.cat([self._advantages(batch, own, policy) for batch, own in each])
        returns = values + advantages
        spread = advantages.std() + 1e-6
        advantages = ((advantages - advantages.mean()) / spread).clamp(-ADVANTAGE_CLIP, ADVANTAGE_CLIP)

        decay = rate_share(progress)
        critic, actor = self._optimiser.param_groups
        critic["lr"], actor["lr"] = LEARNING_RATE * decay, LEARNING_RATE * decay * self._actor_share
        size = max(MINIBATCH, -(-len(inputs) // MINIBATCHES))
        for _ in range(EPOCHS):
            for rows in torch.as_tensor(self._rng.permutation(len(inputs)), device=self._device).split(size):
                ratio = (log_probability(rows) - old_log_probability[rows]).clamp(max=MAX_LOG_RATIO).exp()
                clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
                policy_loss = -torch.minimum(ratio * advantages[rows], clipped * advantages[rows]).mean()
                value_loss = ((self._value(inputs[rows]) - returns[rows]) / spread).square().mean()
                self._optimiser.zero_grad()
                (policy_loss * (self._critic_updates == 0) + value_loss).backward()
                self._optimiser.step()
        if self._critic_updates:
            self._critic_updates -= 1
        else:
            with torch.no_grad():
                divergence = float((log_probability(rows) - old_log_probability[rows]).square().mean()) / 2
            change = np.clip((DIVERGENCE * decay**2 / (divergence + 1e-12)) ** 0.25, *ACTOR_SHARE_STEPS)
            self._actor_share = min(self._actor_share * float(change), 1)
        seen = self._tensor(observations)
        self._sums += torch.stack([torch.ones_like(seen), seen, seen**2]).sum(1).cpu().numpy()

    def state(self) -> dict[str, np.ndarray]:
        found = {"sums": self._sums, "actor_share": np.array([self._actor_share])}
        return found | optimiser_state(self._weights, self._optimiser)

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._sums = state["sums"]
        self._actor_share = float(state.get("actor_share", [FIRST_ACTOR_SHARE])[0])
        self._critic_updates = 0
        restore_optimiser(self._weights, self._optimiser, state)

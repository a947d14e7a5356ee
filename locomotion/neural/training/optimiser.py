"""The optimiser, and its state as plain arrays."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mocap.base.arrays import Floats

ADAM_RATE, ADAM_BETAS = 2e-3, (0.9, 0.99)
MUON_RATE, MOMENTUM, DECAY = 4e-3, 0.9, 0.02
_MOMENTS = {"mean": "exp_avg", "power": "exp_avg_sq"}  # as a checkpoint names Adam's, and as torch does
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]  # `map`, or a thread pool's


def _polynomial(gram: Tensor) -> Tensor:
    result = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
    result.diagonal().add_(3.4445)
    return result


def _orthogonal(matrix: Tensor) -> Tensor:
    """Near the closest matrix with orthonormal columns, by Muon's Newton-Schulz iteration (Jordan et al. 2024).

    Each round multiplies the matrix by a polynomial of its Gram matrix. The matrix is tall, so it takes two at once.
    """
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(2):
        gram = x.T @ x
        first = _polynomial(gram)
        x = x @ (first @ _polynomial(first @ gram @ first))
    return x


class Optimiser:
    """Muon for each layer's expert matrices, stacked, and torch's Adam for the rest.

    `torch.optim.Muon` works in bfloat16, which doubles the time of a training step on a processor that lacks that.
    """

    def __init__(self, weights: dict[str, Tensor], each: Map = map) -> None:
        self._weights, self._each = weights, each
        self._momenta = {name: torch.zeros_like(w) for name, w in weights.items() if w.ndim == 3}
        self._others = {name: w for name, w in weights.items() if w.ndim != 3}
        self._adam = torch.optim.Adam(self._others.values(), ADAM_RATE, ADAM_BETAS, fused=True)

    def step(self, shards: Sequence[Callable[[], Tensor]], rate: float) -> float:
        """Descend the mean of the shards' losses, and return it. `rate` is a share of the full learning rates."""

        def differentiate(shard: Callable[[], Tensor]) -> tuple[Tensor, ...]:
            loss = shard() / len(shards)
            return loss.detach(), *torch.autograd.grad(loss, list(self._weights.values()))

        loss, *sums = (reduce(torch.add, parts) for parts in zip(*self._each(differentiate, shards), strict=True))
        gradients = dict(zip(self._weights, sums, strict=True))
        for name, weight in self._others.items():
            weight.grad = gradients[name].contiguous()
        self._adam.param_groups[0]["lr"] = rate * ADAM_RATE
        self._adam.step()
        list(self._each(partial(self._muon, gradients, rate), reversed(self._momenta)))  # the smallest layer last
        return loss.item()

    def _muon(self, gradients: dict[str, Tensor], rate: float, name: str) -> None:
        weight, momentum = self._weights[name].data, self._momenta[name]
        momentum.lerp_(gradients[name], 1 - MOMENTUM)
        update = _orthogonal(gradients[name].lerp(momentum, MOMENTUM).flatten(0, 1)).view_as(weight)
        size = MUON_RATE * 0.2 * np.sqrt(weight.shape[0] * weight.shape[1])
        weight.mul_(1 - rate * MUON_RATE * DECAY).sub_(update, alpha=rate * size)

    def state(self) -> dict[str, Floats]:
        """The weights and their moments, after at least one step."""
        found = self._weights | {f"mean {name}": momentum for name, momentum in self._momenta.items()}
        for name, weight in self._others.items():
            found |= {f"{ours} {name}": self._adam.state[weight][theirs] for ours, theirs in _MOMENTS.items()}
        return {name: values.detach().cpu().numpy() for name, values in found.items()}

    def restore(self, state: dict[str, Floats], steps: int) -> None:
        for name, weight in self._weights.items():
            weight.data.copy_(torch.from_numpy(state[name]))
        for name, momentum in self._momenta.items():
            momentum.copy_(torch.from_numpy(state[f"mean {name}"]))
        for name, weight in self._others.items():
            moments = {theirs: weight.new_tensor(state[f"{ours} {name}"]) for ours, theirs in _MOMENTS.items()}
            self._adam.state[weight] = moments | {"step": weight.new_tensor(steps)}

"""The optimiser, and its state as plain arrays."""

import numpy as np
import torch
from torch import Tensor

ADAM_RATE, MUON_RATE, DECAY = 2e-3, 4e-3, 0.02


def _orthogonal(matrix: Tensor) -> Tensor:
    """Near the closest matrix with orthonormal columns, by Muon's Newton-Schulz iteration (Jordan et al. 2024)."""
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = x.T @ x
        x = torch.addmm(x, x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), beta=3.4445)
    return x


class Optimiser:
    """Adam, with each expert matrix's momentum orthogonalised in place of Adam's scaling."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        self._weights = weights
        self.state = {
            f"{kind} {name}": torch.zeros_like(w) for name, w in weights.items() for kind in ("mean", "power")
        }

    def step(self, loss: Tensor, rate: float) -> None:
        gradients = torch.autograd.grad(loss, list(self._weights.values()))
        with torch.no_grad():
            for (name, weight), gradient in zip(self._weights.items(), gradients, strict=True):
                mean = self.state[f"mean {name}"].lerp_(gradient, 0.1)
                if weight.ndim == 3:
                    update = _orthogonal(gradient.lerp(mean, 0.9).flatten(0, 1)).view_as(weight)
                    size = MUON_RATE * 0.2 * np.sqrt(weight.shape[0] * weight.shape[1])
                    weight.mul_(1 - rate * MUON_RATE * DECAY).sub_(update, alpha=rate * size)
                else:
                    power = self.state[f"power {name}"].lerp_(gradient * gradient, 0.01)
                    weight.addcdiv_(mean, power.sqrt() + 1e-8, value=-rate * ADAM_RATE)

"""The network that PFNN and MANN share: layers of experts, blended by a gate.

It is written once, in what numpy, torch and the ONNX writer have in common.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any  # a numpy array, a torch tensor or an ONNX symbol
Weights = Mapping[str, Array]
LAYERS = 3


@dataclass(frozen=True)
class Backend:
    """The few functions that the libraries spell differently."""

    elu: Callable[[Array], Array]
    softmax: Callable[[Array], Array]  # along the last axis, of small values
    convert: Callable[[np.ndarray], Array]


Forward = Callable[[Weights, Array, Array, Backend], Array]


def _softmax(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x)
    return powers / np.add.reduce(powers, -1, keepdims=True)


_ZERO, _ONE = np.zeros((), np.float32), np.ones((), np.float32)  # numpy takes these faster than plain numbers
NUMPY = Backend(lambda x: np.maximum(x, np.exp(np.minimum(x, _ZERO)) - _ONE), _softmax, np.asarray)


def expert_shapes(inputs: int, hidden: int, outputs: int, experts: int) -> dict[str, tuple[int, ...]]:
    sizes, shapes = [inputs, *[hidden] * (LAYERS - 1), outputs], dict[str, tuple[int, ...]]()
    for layer in range(LAYERS):
        shapes[f"weight{layer}"] = (experts, sizes[layer], sizes[layer + 1])
        shapes[f"bias{layer}"] = (experts, sizes[layer + 1])
    return shapes


def forward(weights: Weights, inputs: Array, blend: Array, backend: Backend, layers: int = LAYERS) -> Array:
    """(batch, outputs). A layer is one product with all its experts stacked, so no sample needs weights of its own.

    With fewer `layers`, it gives the hidden values after those.
    """
    values, column = inputs, blend[:, :, None]
    for layer in range(layers):
        experts = weights[f"weight{layer}"]
        stacked = experts.reshape(-1, experts.shape[-1])
        values = (column * values[:, None]).reshape(-1, len(stacked)) @ stacked + blend @ weights[f"bias{layer}"]
        if layer < LAYERS - 1:
            values = backend.elu(values)
    return values

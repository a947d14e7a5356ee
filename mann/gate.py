"""MANN (Zhang, Starke, Komura and Saito 2018): a small network picks the experts, and there is no phase."""

import numpy as np

from character.neural.experts import Array, Backend, Weights

HIDDEN = 48
SUREST = 2.0  # the bound on a logit; unbounded, one expert soon takes all, or the gate flips and the pose pops


class ModeGate:
    """It reads the feet's motion and the controls. The feet's places and contacts are given beside their velocities,
    because on two legs velocities alone look the same in a stand and with both feet down in a walk.
    """

    name, uses_phase, default_experts, default_hidden = "mann", False, 4, 160

    def shapes(self, inputs: int, experts: int) -> dict[str, tuple[int, ...]]:
        sizes, shapes = (inputs, HIDDEN, HIDDEN, experts), dict[str, tuple[int, ...]]()
        for layer in range(3):
            shapes[f"gate_weight{layer}"], shapes[f"gate_bias{layer}"] = sizes[layer : layer + 2], (sizes[layer + 1],)
        return shapes

    def blend(self, weights: Weights, inputs: Array, phase: np.ndarray, backend: Backend) -> Array:
        values = inputs
        for layer in range(3):
            values = values @ weights[f"gate_weight{layer}"] + weights[f"gate_bias{layer}"]
            values = backend.elu(values) if layer < 2 else values * (1 + values * values * SUREST**-2) ** -0.5
        return backend.softmax(values)

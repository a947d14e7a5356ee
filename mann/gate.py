"""The MANN's gating network."""

from dataclasses import dataclass
from typing import Any

from locomotion.neural.experts import Array, Backend, Weights
from locomotion.neural.gate import Recipe
from mocap.base.arrays import Floats

from .losses import gate_loss

HIDDEN, LAYERS = 48, 3
VERSION_1 = {"logit_bound": 2.0}  # never change this


@dataclass(frozen=True)
class ModeGate:
    """It reads the feet's motion and the controls. The feet's places and contacts are given beside their velocities,
    because on two legs velocities alone look the same in a stand and with both feet down in a walk.
    """

    logit_bound: float = 2.0  # unbounded, one expert soon takes all, or the gate flips and the pose pops

    name = "mann"
    stand_pull = None
    recipe = Recipe(
        experts=4,
        hidden=160,
        lead_by_side=True,
        phase_rate_weight=0.0,
        dagger_feet_weight=0.5,
        dagger_phase_weight=0.0,
    )

    def restored(self, stored: dict[str, Any] | None) -> "ModeGate":
        return ModeGate(**stored or VERSION_1)

    def shapes(self, inputs: int, experts: int) -> dict[str, tuple[int, ...]]:
        sizes = (inputs, *[HIDDEN] * (LAYERS - 1), experts)
        shapes: dict[str, tuple[int, ...]] = {}
        for layer in range(LAYERS):
            shapes[f"gate_weight{layer}"] = sizes[layer : layer + 2]
            shapes[f"gate_bias{layer}"] = (sizes[layer + 1],)
        return shapes

    def blend(self, weights: Weights, inputs: Array, phase: Floats, backend: Backend) -> Array:
        values = inputs
        for layer in range(LAYERS):
            values = backend.elu(values) if layer else values
            values = values @ weights[f"gate_weight{layer}"] + weights[f"gate_bias{layer}"]
        return backend.softmax(values * (1 + values * values * self.logit_bound**-2) ** -0.5)

    def signals(self, phase: Floats) -> dict[str, Floats]:
        return {}

    def loss(self, blends: Array, phase: Floats, standing: Array, backend: Backend) -> Array:
        return gate_loss(blends, phase, standing, backend)

    onnx_blend = blend

    def onnx_next_phase(self, phase: Array, rate: Array, standing: Array) -> Array:
        return phase

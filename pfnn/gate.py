"""The PFNN's gate, which blends four experts by the phase alone."""

from dataclasses import dataclass
from math import pi
from typing import Any

import numpy as np

from locomotion.controller import DT
from locomotion.neural.experts import Array, Backend, Weights
from locomotion.neural.gate import Recipe
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError

from .phase import EXPERTS, phase_function

VERSION_1 = {"stand_pull": 0.5}  # never change this
ONNX_ENTRIES = 4096  # of the table that stands for the phase function there


@dataclass(frozen=True)
class PhaseGate:
    stand_pull: float = 0.5  # cycles a second, at most

    name = "pfnn"
    recipe = Recipe(
        experts=EXPERTS,
        hidden=160,
        lead_by_side=False,
        phase_rate_weight=0.5,
        dagger_feet_weight=0.25,
        dagger_phase_weight=6.0,
    )

    def restored(self, stored: dict[str, Any] | None) -> "PhaseGate":
        return PhaseGate(**stored or VERSION_1)

    def shapes(self, inputs: int, experts: int) -> dict[str, tuple[int, ...]]:
        if experts != EXPERTS:
            raise FootworkError(f"a PFNN has {EXPERTS} experts, not {experts}; only a MANN's can be chosen")
        return {}

    def blend(self, weights: Weights, inputs: Array, phase: Floats, backend: Backend) -> Array:
        return backend.convert(phase_function(phase))

    def signals(self, phase: Floats) -> dict[str, Floats]:
        return {"phase": phase[:, None]}

    def loss(self, blends: Array, phase: Floats, standing: Array, backend: Backend) -> Array:
        """The blend is fixed, so there is nothing to teach it."""
        return 0.0

    def onnx_blend(self, weights: Weights, inputs: Array, phase: Array, backend: Backend) -> Array:
        table = phase_function(np.arange(ONNX_ENTRIES + 2) / ONNX_ENTRIES)
        entry = (phase * ONNX_ENTRIES).op("Floor")
        return entry.rows_of(table) + (phase * ONNX_ENTRIES - entry) * entry.rows_of(np.diff(table, axis=0))

    def onnx_next_phase(self, phase: Array, rate: Array, standing: Array) -> Array:
        pull = self.stand_pull * standing * standing * (4 * pi * phase).op("Sin")
        phase = phase + (rate.op("Relu") - pull) * DT
        return phase - phase.op("Floor")

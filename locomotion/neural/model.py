"""A trained network."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from locomotion.features.encoder import Encoder
from mocap.base.arrays import BLOCK, Floats, blocks
from mocap.base.kernels import Table, kernel
from mocap.base.scalars import positive

from .experts import NUMPY, Array, forward
from .gate import Gate

AT_REST = 0.1  # the fed-back feet settle while every "moving" control is under this
FEET_RANGE = 12  # standard deviations


@dataclass(frozen=True, eq=False)
class Normalizer:
    input_mean: Floats
    input_scale: Floats
    output_mean: Floats
    output_scale: Floats

    def normalize(self, inputs: Array) -> Array:
        return (inputs - self.input_mean) / self.input_scale

    def denormalize(self, outputs: Array) -> Array:
        return outputs * self.output_scale + self.output_mean


@dataclass(frozen=True, eq=False)
class Model:
    gate: Gate
    encoder: Encoder
    normalizer: Normalizer
    weights: dict[str, Floats]
    standing_feet: Floats  # what is fed back into the first frame
    idle: Floats  # as `idling` takes it
    about: dict[str, Any]  # how it was trained, and on what

    def predict(self, inputs: Floats, phase: Floats) -> Floats:
        """(batch, outputs) from (batch, inputs) and (batch,)."""
        if len(inputs) > BLOCK:
            return np.concatenate([self.predict(inputs[rows], phase[rows]) for rows in blocks(len(inputs))])
        normalized = self.normalizer.normalize(inputs)
        blend = self.gate.blend(self.weights, normalized, phase, NUMPY)
        return self.normalizer.denormalize(forward(self.weights, normalized, blend, NUMPY))

    def feedback(self, controls: Floats, outputs: Floats, phase: Floats) -> tuple[Floats, Floats]:
        """The feet and the phase for the next frame. At rest the feet are drawn to the stand, so they cannot creep."""
        encoder = self.encoder
        moving = encoder.control_columns["moving"]
        settling = np.empty((len(phase), 1), np.float32)
        _settling(controls, moving.start, moving.stop, encoder.layout.settling, settling)
        feet = outputs[:, encoder.feet]
        lowest, highest = self.feet_range
        feet = np.minimum(np.maximum(feet + settling * (self.standing_feet - feet), lowest), highest)
        return feet, self.gate.next_phase(phase, outputs, encoder.phase_rate, encoder.standing)

    @cached_property
    def feet_range(self) -> tuple[Floats, Floats]:
        """Wider than any true motion, and there so that no command can make the feedback run away."""
        mean = self.normalizer.output_mean[self.encoder.feet]
        reach = FEET_RANGE * self.normalizer.output_scale[self.encoder.feet]
        return mean - reach, mean + reach


@kernel
def _settling(controls: Table, start: int, stop: int, most: float, settling: Table) -> None:
    for row in range(len(controls)):
        moving = 0.0
        for column in range(start, stop):
            moving = max(moving, controls[row, column])
        settling[row, 0] = most * positive(1 - moving / AT_REST)

"""A trained network."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from locomotion.controller import DT
from locomotion.features.encoder import Encoder
from locomotion.step.features import encode_feedback, feed_back
from locomotion.step.model import ControllerModel
from locomotion.step.state import Feedback
from mocap.base.arrays import BLOCK, Floats, blocks
from mocap.base.kernels import kernel
from mocap.base.kernels.records import Items, Record, RecordArray
from mocap.base.snapshots import Immutable

from .experts import NUMPY, Array, forward
from .gate import Gate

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
class Model(Immutable):
    gate: Gate
    encoder: Encoder
    normalizer: Normalizer
    weights: dict[str, Floats]
    standing_feet: Floats  # what is fed back into the first frame
    idle: Floats  # (motions, pose): what keeps a stand alive
    about: dict[str, Any]  # how it was trained, and on what

    def predict(self, inputs: Floats, phase: Floats) -> Floats:
        """(batch, outputs) from (batch, inputs) and (batch,)."""
        if len(inputs) > BLOCK:
            return np.concatenate([self.predict(inputs[rows], phase[rows]) for rows in blocks(len(inputs))])
        normalized = self.normalizer.normalize(inputs)
        blend = self.gate.blend(self.weights, normalized, phase, NUMPY)
        return self.normalizer.denormalize(forward(self.weights, normalized, blend, NUMPY))

    def feedback(self, controls: Floats, outputs: Floats, phase: Floats) -> tuple[Floats, Floats]:
        """The feet and the phase for the next frame, as the step would have them."""
        feet = len(self.standing_feet)
        frames = RecordArray(_Frame, len(phase), inputs=controls.shape[1] + feet, outputs=outputs.shape[1])
        frames["inputs"][:, :-feet], frames["outputs"], frames["feedback.phase"] = controls, outputs, phase
        _feed_back(frames, self.record)
        return frames["feedback.feet"][:, :feet], frames["feedback.phase"]

    @cached_property
    def record(self) -> ControllerModel:
        return self.encoder.record(self.idle, np.stack([self.standing_feet, *self.feet_range]), self.gate.stand_pull)

    @cached_property
    def feet_range(self) -> tuple[Floats, Floats]:
        """Wider than any true motion, and there so that no command can make the feedback run away."""
        mean = self.normalizer.output_mean[self.encoder.feet]
        reach = FEET_RANGE * self.normalizer.output_scale[self.encoder.feet]
        return mean - reach, mean + reach


class _Frame(Record):
    feedback: Feedback
    inputs: Annotated[Items[float], "inputs"]
    outputs: Annotated[Items[float], "outputs"]


@kernel
def _feed_back(frames: Items[_Frame], model: ControllerModel) -> None:
    for row in range(len(frames)):
        encode_feedback(model, frames[row].feedback, frames[row].inputs)
        feed_back(model.outputs, frames[row].feedback, frames[row].outputs, 1.0, DT)

"""Running a trained network, in numpy, for any number of characters at once."""

from typing import Protocol

import numpy as np

from locomotion.command import Command
from locomotion.features.controller import FeatureController
from locomotion.world.ground import World
from mocap.base.arrays import Floats, Ints

from .experts import NUMPY
from .model import Model

SETTLING_STEPS = 20  # taken unseen at a reset, so that the first frame is already the network's own stand


class Predictor(Protocol):
    """What evaluates the network: the model itself, a table of its weights, or torch."""

    def predict(self, inputs: Floats, phase: Floats) -> Floats: ...


class NeuralController(FeatureController):
    def __init__(self, model: Model, world: World, count: int, raw: bool, predictor: Predictor) -> None:
        self._model = model
        self._predict = predictor.predict
        super().__init__(model.encoder, model.idle, world, count, raw)

    def _begin(self) -> None:
        self._feet: Floats = np.tile(self._model.standing_feet, (self.count, 1))
        self._phase: Floats = np.zeros(self.count)
        self._outputs = np.tile(self._model.normalizer.output_mean, (self.count, 1))
        for _ in range(SETTLING_STEPS):
            self.step(Command())

    def _next_outputs(self, controls: Floats, gait: Ints, jump_seconds: Floats) -> Floats:
        self._last_inputs = np.concatenate([controls, self._feet], axis=1), self._phase
        outputs = self._predict(*self._last_inputs)
        self._feet, self._phase = self._model.feedback(controls, outputs, self._phase)
        return outputs

    def signals(self) -> dict[str, Floats]:
        model = self._model
        inputs, phase = self._last_inputs
        blend = model.gate.blend(model.weights, model.normalizer.normalize(inputs), phase, NUMPY)
        return {"experts": blend} | super().signals() | model.gate.signals(phase)

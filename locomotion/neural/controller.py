"""Running a trained network, in numpy, for any number of characters at once."""

from typing import Protocol

from locomotion.command import Command
from locomotion.features.controller import FeatureController
from locomotion.step.character import SETTLING_TICKS
from locomotion.world.ground import World
from mocap.base.arrays import Floats

from .experts import NUMPY
from .model import Model


class Predictor(Protocol):
    """What evaluates the network: the model itself, a table of its weights, or torch."""

    def predict(self, inputs: Floats, phase: Floats) -> Floats: ...


class NeuralController(FeatureController):
    can_follow = True

    def __init__(self, model: Model, world: World, count: int, raw: bool, predictor: Predictor) -> None:
        self.model, self._predictor = model, predictor
        super().__init__(model.encoder, model.record, world, count, raw)

    def _begin(self) -> None:
        for _ in range(SETTLING_TICKS):
            self.tick(Command())

    def _next_outputs(self, inputs: Floats) -> Floats:
        return self._predictor.predict(inputs, self.batch["character.feedback.phase"])

    def signals(self) -> dict[str, Floats]:
        model, phase = self.model, self.batch["character.feedback.phase"].copy()
        blend = model.gate.blend(model.weights, model.normalizer.normalize(self.batch["inputs"]), phase, NUMPY)
        return {"experts": blend} | super().signals() | model.gate.signals(phase)

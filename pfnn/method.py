"""PFNN, as `footwork.methods` lists it."""

from functools import partial
from pathlib import Path

from locomotion.neural import method as network
from locomotion.neural.controller import NeuralController
from locomotion.world.ground import World
from mocap.base.errors import FootworkError

from .gate import PhaseGate
from .table import PhaseTable

GATE = PhaseGate()
describe = partial(network.describe, GATE)
train = partial(network.train, GATE)
export = partial(network.export, GATE)


def load(
    path: Path, world: World, count: int, raw: bool, precomputed: bool = False, device: str | None = None
) -> NeuralController:
    if not precomputed:
        return network.load(GATE, path, world, count, raw, device)
    if device:
        raise FootworkError("precomputed weights are for numpy; leave out the device or the precomputing")
    model = network.read(GATE, path)
    return NeuralController(model, world, count, raw, PhaseTable(model))

"""What a network's method does with its model file, given its gate. `footwork.methods` lists the functions."""

from pathlib import Path
from typing import Any

from locomotion.features.stored import abilities
from locomotion.world.ground import World
from mocap.clip import DataSet

from .controller import NeuralController
from .gate import Gate
from .model import Model
from .model_file import effort_of, read_model


def read(gate: Gate, path: Path) -> Model:
    return read_model(path, {gate.name: gate})


def load(gate: Gate, path: Path, world: World, count: int, raw: bool, device: str | None = None) -> NeuralController:
    model = read(gate, path)
    if device is None:
        return NeuralController(model, world, count, raw, model)
    from .device import OnDevice

    return NeuralController(model, world, count, raw, OnDevice(model, device))


def describe(gate: Gate, path: Path) -> dict[str, Any]:
    model = read(gate, path)
    return {
        "network": gate.name,
        "parameters": sum(weights.size for weights in model.weights.values()),
        **abilities(model.encoder),
        "training": model.about,
        **effort_of(model.about).facts(),
    }


def train(
    gate: Gate,
    data: DataSet,
    out: Path,
    minutes: float | None,
    seed: int,
    experts: int | None = None,
    hidden: int | None = None,
    response: float | None = None,
    device: str | None = None,
) -> None:
    from .device import training_device
    from .training import loop

    settings = loop.Settings(minutes, seed, experts or gate.recipe.experts, hidden or gate.recipe.hidden, response)
    loop.train(data, gate, settings, out, training_device(device))


def export(gate: Gate, path: Path, out: Path) -> None:
    from .onnx.step import write_onnx

    write_onnx(read(gate, path), out)

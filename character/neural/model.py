"""A trained network, and its file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from math import pi, sin
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from mocap import store
from mocap.arrays import BLOCK, Floats, blocks
from mocap.clip import FPS
from mocap.kernels import Table, kernel
from mocap.scalars import positive

from ..trajectory import Handling
from .experts import NUMPY, Gate, forward
from .features import Encoder, stirring_of
from .idle import idling

KIND, VERSION = "model", 1
# At rest, the fed-back feet go this share of the way to the stand each frame, so that they cannot creep.
SETTLING = 0.04


@dataclass(frozen=True, eq=False)
class Scaling:
    """The network sees (inputs - input_mean) / input_scale, and its result is scaled and shifted back likewise."""

    input_mean: Floats
    input_scale: Floats
    output_mean: Floats
    output_scale: Floats


@dataclass(frozen=True, eq=False)
class Model:
    gate: Gate
    encoder: Encoder
    handling: Handling
    scaling: Scaling
    weights: dict[str, Floats]
    standing_feet: Floats  # what is fed back into the first frame
    idle: Floats  # as `idling` takes it
    about: dict[str, Any]  # how it was trained, and on what

    def scaled(self, inputs: Floats) -> Floats:
        return (inputs - self.scaling.input_mean) / self.scaling.input_scale

    def predict(self, inputs: Floats, phase: Floats) -> Floats:
        """(batch, outputs) from (batch, inputs) and (batch,)."""
        if len(inputs) > BLOCK:
            return np.concatenate([self.predict(inputs[rows], phase[rows]) for rows in blocks(len(inputs))])
        scaled = self.scaled(inputs)
        outputs = forward(self.weights, scaled, self.gate.blend(self.weights, scaled, phase, NUMPY), NUMPY)
        return outputs * self.scaling.output_scale + self.scaling.output_mean

    def shapes(self, outputs: Floats, seconds: Floats) -> Floats:
        """(batch, shape): the network's, swaying by any steady clock (batch,) as far as it stands."""
        return outputs[:, self.encoder.shape] + idling(self.idle, outputs[:, self.encoder.standing], seconds)

    def carried(self, controls: Floats, outputs: Floats, phase: Floats) -> tuple[Floats, Floats]:
        """The feet and the phase for the next frame."""
        encoder, (lowest, highest) = self.encoder, self.feet_range
        phase, settling = phase.astype(float), np.empty((len(phase), 1), np.float32)
        _carry(controls, outputs, encoder.phase_rate, encoder.standing, self.gate.uses_phase, phase, settling)
        feet = outputs[:, encoder.feet]
        return np.minimum(np.maximum(feet + settling * (self.standing_feet - feet), lowest), highest), phase

    @cached_property
    def feet_range(self) -> tuple[Floats, Floats]:
        """Wider than any true motion, and there so that no command can make the feedback run away."""
        mean, scale = self.scaling.output_mean[self.encoder.feet], self.scaling.output_scale[self.encoder.feet]
        return mean - 12 * scale, mean + 12 * scale


@kernel
def _carry(controls: Table, outputs: Table, rate: int, stand: int, timed: bool, phase: Table, settling: Table) -> None:
    for row in range(len(controls)):
        settling[row, 0] = SETTLING * positive(1 - 10 * stirring_of(controls, row))
        if timed:  # a stand draws the phase to the nearer footfall, which is where stands were learned
            pull = 0.5 * outputs[row, stand] ** 2 * sin(4 * pi * phase[row])
            phase[row] = (phase[row] + (max(outputs[row, rate], 0.0) - pull) / FPS) % 1


@dataclass(frozen=True, eq=False)
class Probes:
    """A few inputs, and what the network gave for them in training. Any runtime must give the same."""

    inputs: Floats
    phase: Floats
    outputs: Floats


def write_arrays(file: h5py.File, name: str, arrays: Mapping[str, np.ndarray]) -> None:
    group = file.create_group(name)
    for key, values in arrays.items():
        group.create_dataset(key, data=values, fletcher32=np.ndim(values) > 0)


def read_arrays(file: h5py.File, name: str) -> dict[str, np.ndarray]:
    return {key: values[()] for key, values in file[name].items()}


def write_spec(file: h5py.File, encoder: Encoder, handling: Handling, **more: str) -> None:
    store.write_skeleton(file, encoder.skeleton)
    abilities = {"gaits": encoder.gaits, "jumps": encoder.jumps}
    file["spec"] = json.dumps({**more, "encoder": abilities, "handling": asdict(handling)})


def read_spec(file: h5py.File) -> tuple[Encoder, Handling, dict[str, Any]]:
    spec = json.loads(file["spec"][()])
    encoder = Encoder(store.read_skeleton(file), tuple(spec["encoder"]["gaits"]), spec["encoder"]["jumps"])
    return encoder, Handling(**spec["handling"]), spec


def write_model(model: Model, probes: Probes, path: Path) -> None:
    with store.create(path, KIND, VERSION) as file:
        write_spec(file, model.encoder, model.handling, gate=model.gate.name)
        file["about"], file["standing_feet"], file["idle"] = json.dumps(model.about), model.standing_feet, model.idle
        for name, arrays in (
            ("scaling", asdict(model.scaling)),
            ("weights", model.weights),
            ("probes", asdict(probes)),
        ):
            write_arrays(file, name, arrays)


def read_model(path: Path, gates: Mapping[str, Gate]) -> Model:
    with store.read(path, KIND, VERSION) as file:
        return model_in(file, gates)


def model_in(file: h5py.Group, gates: Mapping[str, Gate]) -> Model:
    """From an open model file, or from a copy of one inside another file."""
    (encoder, handling, spec), scaling = read_spec(file), Scaling(**read_arrays(file, "scaling"))
    rest = read_arrays(file, "weights"), file["standing_feet"][()], file["idle"][()], json.loads(file["about"][()])
    model = Model(gates[spec["gate"]], encoder, handling, scaling, *rest)
    probes = Probes(**read_arrays(file, "probes"))
    if not np.allclose(model.predict(probes.inputs, probes.phase), probes.outputs, atol=5e-3):
        raise ValueError("its weights no longer give the results that were stored with them")
    stand = model.shapes(probes.outputs, probes.phase), probes.outputs[:, encoder.feet] - model.standing_feet
    if not all(np.isfinite(part).all() for part in stand):
        raise ValueError("its stand holds values that are not numbers")
    return model

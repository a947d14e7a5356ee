"""A trained network's file. docs/reference/stored-files.md has its layout."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from locomotion.features.stored import read_spec, write_spec
from mocap.base import store
from mocap.base.arrays import Floats
from mocap.base.store import Group, read_arrays, write_arrays

from .gate import Gate
from .model import Model, Normalizer
from .training.effort import Effort

KIND, VERSION = "model", 3
TOLERANCE = 5e-3  # of an output
FEWEST_STEPS = 500  # of training. After 100 a network stands frozen, and after 300 it has only begun to walk


@dataclass(frozen=True, eq=False)
class NetworkProbes:
    """A few inputs, and what torch gave for them in training. Any runtime must give the same."""

    inputs: Floats
    phase: Floats
    outputs: Floats


def effort_of(about: Mapping[str, Any]) -> Effort:
    return Effort(about.get("steps", FEWEST_STEPS), FEWEST_STEPS, "steps", about.get("progress", 1))


def _effort_in(path: Path) -> Effort:
    with store.read(path, KIND, VERSION) as file:
        return effort_of(json.loads(file["about"][()]))


def write_model(model: Model, probes: NetworkProbes, path: Path) -> None:
    effort_of(model.about).keep_better(path, _effort_in)
    with store.create(path, KIND, VERSION) as file:
        write_spec(file, model.encoder, gate=model.gate.name, gate_fields=vars(model.gate))
        file["about"] = json.dumps(model.about)
        file["standing_feet"] = model.standing_feet
        file["idle"] = model.idle
        write_arrays(file, "scaling", asdict(model.normalizer))
        write_arrays(file, "weights", model.weights)
        write_arrays(file, "probes", asdict(probes))


def gate_name(path: Path) -> str:
    with store.read(path, KIND, VERSION) as file:
        return str(json.loads(file["spec"][()])["gate"])


def read_model(path: Path, gates: Mapping[str, Gate]) -> Model:
    with store.read(path, KIND, VERSION) as file:
        model = model_in(file, gates)
    effort_of(model.about).warn(path)
    return model


def model_in(file: Group, gates: Mapping[str, Gate]) -> Model:
    """From an open model file, or from a copy of one inside another file."""
    encoder, spec = read_spec(file)
    first_version = store.version_of(file) == 1
    model = Model(
        gate=gates[spec["gate"]].restored(None if first_version else spec["gate_fields"]),
        encoder=encoder,
        normalizer=Normalizer(**read_arrays(file, "scaling")),
        weights=read_arrays(file, "weights"),
        standing_feet=file["standing_feet"][()],
        idle=file["idle"][()],
        about=json.loads(file["about"][()]),
    )
    probes = NetworkProbes(**read_arrays(file, "probes"))
    if not np.allclose(model.predict(probes.inputs, probes.phase), probes.outputs, atol=TOLERANCE):
        raise ValueError("its weights no longer give the results that were stored with them")
    _ = model.record  # which checks that its parts fit together
    return model

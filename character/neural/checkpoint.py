"""The state of an unfinished training, kept beside its model."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mocap import store
from mocap.clip import DataSet
from mocap.errors import FootworkError, at

from .model import read_arrays, write_arrays
from .network import Network
from .optimiser import Optimiser

KIND, VERSION = "checkpoint", 1


def path_for(model: Path) -> Path:
    return model.with_name(f"{model.name}.checkpoint")


def fingerprint(data: DataSet) -> str:
    digest = hashlib.sha256()
    for clip in data.clips:
        for values in (clip.poses.rotations, clip.labels.contacts, clip.labels.gait):
            digest.update(values.tobytes())
    return digest.hexdigest()


def save(
    model: Path,
    job: dict[str, Any],
    steps: int,
    progress: float,
    network: Network,
    optimiser: Optimiser,
    rng: np.random.Generator,
) -> None:
    with store.create(path_for(model), KIND, VERSION) as file:
        file["state"] = json.dumps({"job": job, "steps": steps, "progress": progress, "rng": rng.bit_generator.state})
        write_arrays(file, "weights", network.arrays())
        write_arrays(file, "optimiser", {name: values.cpu().numpy() for name, values in optimiser.state.items()})


def resume(
    model: Path, job: dict[str, Any], network: Network, optimiser: Optimiser, rng: np.random.Generator
) -> tuple[int, float]:
    """Restore an earlier go at the same job, if there was one, and give its steps and its share of the budget."""
    path = path_for(model)
    if not path.exists():
        return 0, 0.0
    with store.read(path, KIND, VERSION) as file, torch.no_grad():
        state = json.loads(file["state"][()])
        if changed := [name for name in job if state["job"][name] != job[name]]:
            cause = f"is from a training with other {' and '.join(changed)}; repeat that one, or delete this file"
            raise FootworkError(at(path, cause))
        for group, tensors in (("weights", network.weights), ("optimiser", optimiser.state)):
            for name, values in read_arrays(file, group).items():
                tensors[name].copy_(torch.from_numpy(values))
        rng.bit_generator.state = state["rng"]
        return state["steps"], state["progress"]

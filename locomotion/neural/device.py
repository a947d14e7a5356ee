"""Running a trained network through torch, so that a large crowd's can go to a GPU."""

import numpy as np
import torch

from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, warn
from mocap.base.snapshots import Immutable

from .model import Model
from .training.network import Network


def check_device(device: str) -> None:
    try:
        (
            torch.ones(2, device=device) @ torch.ones(2, device=device)
        ).item()  # an old card allocates, and cannot compute
    except (RuntimeError, AssertionError) as error:
        raise FootworkError(f"torch cannot use the device {device!r}: {str(error).splitlines()[0]}") from None


def training_device(asked: str | None) -> str:
    """By default a CUDA card, if there is one that this torch can use."""
    device = asked or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        check_device(device)
    except FootworkError as error:
        if asked:
            raise
        warn([f"{error}; training on the processor"])
        return "cpu"
    return device


class OnDevice(Immutable):
    def __init__(self, model: Model, device: str) -> None:
        check_device(device)
        self._network = Network(model.gate, model.encoder, model.normalizer, model.weights, device)

    def predict(self, inputs: Floats, phase: Floats) -> Floats:
        controls, feet = np.split(inputs, [self._network.encoder.control_count], axis=1)
        with torch.no_grad():
            return self._network.roll_out(controls[None], phase[None], feet).outputs[0].cpu().numpy()

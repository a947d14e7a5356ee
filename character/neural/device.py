"""Running a trained network through torch, so that a large crowd's can go to a GPU."""

import numpy as np
import torch

from mocap.arrays import Floats
from mocap.errors import FootworkError

from .model import Model
from .network import Network


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise FootworkError(f"torch cannot use the device {device!r}: {str(error).splitlines()[0]}") from None


class OnDevice:
    def __init__(self, model: Model, device: str) -> None:
        check_device(device)
        self._network = Network(model.gate, model.encoder, model.scaling, model.weights, device)

    def predict(self, inputs: Floats, phase: Floats) -> Floats:
        controls, feet = np.split(inputs, [-self._network.encoder.feet.stop], axis=1)
        with torch.no_grad():
            return self._network.roll_out(controls[None], phase[None], feet).outputs[0].cpu().numpy()

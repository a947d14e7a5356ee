"""A network's weights, in the order that the runtime's vector loops read them."""

import numpy as np

from locomotion.neural.experts import LAYERS, Weights
from locomotion.neural.model import Model
from mann.gate import ModeGate
from mocap.base.errors import FootworkError
from pfnn.gate import PhaseGate

from .runtime_model import MOST_EXPERTS, MOST_WIDTH, PANEL, Layers, Network

NO_LAYERS = Layers(inputs=0, hidden=0, outputs=0, experts=0, first=[], second=[], third=[])


def check_fits(what: str, count: int, most: int) -> None:
    if count > most:
        raise FootworkError(f"has {count} {what}, and the runtime takes {most} at most")


def _layers(weights: Weights, prefix: str) -> Layers:
    panels, shapes = [], []
    for layer in range(LAYERS):
        matrices, biases = weights[f"{prefix}weight{layer}"], weights[f"{prefix}bias{layer}"]
        check_fits("units in a layer", max(matrices.shape[-2:]), MOST_WIDTH)
        both = np.concatenate([matrices, biases[..., None, :]], axis=-2).reshape(-1, matrices.shape[-1])
        padded = np.pad(both, [(0, 0), (0, -both.shape[1] % PANEL)])
        panels.append(padded.reshape(len(both), -1, PANEL).swapaxes(0, 1).reshape(-1))
        shapes.append((1, *matrices.shape)[-3:])
    (experts, inputs, hidden), outputs, (first, second, third) = shapes[0], shapes[-1][-1], panels
    check_fits("experts", experts, MOST_EXPERTS)
    return Layers(
        inputs=inputs, hidden=hidden, outputs=outputs, experts=experts, first=first, second=second, third=third
    )


def weights_of(layers: Layers, prefix: str) -> Weights:
    """The inverse: by name, with an axis for the experts unless they are a gate's."""
    weights, sizes = dict[str, np.ndarray](), (layers.inputs, layers.hidden, layers.hidden, layers.outputs)
    for layer, panels in enumerate((layers.first, layers.second, layers.third)):
        rows = np.asarray(panels).reshape(-1, layers.experts, sizes[layer] + 1, PANEL)
        both = np.concatenate(list(rows), axis=-1)[0 if prefix else slice(None), :, : sizes[layer + 1]]
        weights |= {f"{prefix}weight{layer}": both[..., :-1, :], f"{prefix}bias{layer}": both[..., -1, :]}
    return weights


def network_record(model: Model) -> Network:
    gate = model.gate
    if type(gate) not in (PhaseGate, ModeGate):  # even a subclass may blend otherwise
        raise FootworkError(f"has the gate {gate.name!r}, and the runtime has only those of a PFNN and a MANN")
    return Network(
        **vars(model.normalizer),
        layers=_layers(model.weights, ""),
        gate=_layers(model.weights, "gate_") if isinstance(gate, ModeGate) else NO_LAYERS,
        logit_bound=gate.logit_bound if isinstance(gate, ModeGate) else 0.0,
    )

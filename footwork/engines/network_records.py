"""A network's weights, in the order that the runtime's vector loops read them."""

from dataclasses import replace

import numpy as np

from locomotion.neural.experts import LAYERS, NUMPY, Weights, forward
from locomotion.neural.gate import Gate
from locomotion.neural.model import Model, Normalizer
from mann.gate import ModeGate
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from pfnn.gate import PhaseGate

from .runtime_model import MOST_EXPERTS, MOST_WIDTH, PANEL, Layers, Network

LARGEST_SHIFT = 4  # standard deviations; folding a mean past that into a bias would cost precision
NO_LAYERS = Layers(inputs=0, hidden=0, outputs=0, experts=0, first=[], second=[], third=[])


def check_fits(what: str, count: int, most: int) -> None:
    if count > most:
        raise FootworkError(f"has {count} {what}, and the runtime takes {most} at most")


def panels_of(rows: Floats) -> Floats:
    """From a layer's (experts * (inputs + 1), outputs)."""
    padded = np.pad(rows, [(0, 0), (0, -rows.shape[1] % PANEL)])
    return padded.reshape(len(rows), -1, PANEL).swapaxes(0, 1).reshape(-1)


def _layers(weights: Weights, prefix: str) -> Layers:
    panels, shapes = [], []
    for layer in range(LAYERS):
        matrices, biases = weights[f"{prefix}weight{layer}"], weights[f"{prefix}bias{layer}"]
        check_fits("units in a layer", max(matrices.shape[-2:]), MOST_WIDTH)
        both = np.concatenate([matrices, biases[..., None, :]], axis=-2).reshape(-1, matrices.shape[-1])
        panels.append(panels_of(both))
        shapes.append((1, *matrices.shape)[-3:])
    (experts, inputs, hidden), outputs, (first, second, third) = shapes[0], shapes[-1][-1], panels
    check_fits("experts", experts, MOST_EXPERTS)
    return Layers(
        inputs=inputs, hidden=hidden, outputs=outputs, experts=experts, first=first, second=second, third=third
    )


def _weights_of(layers: Layers, prefix: str) -> Weights:
    """The inverse: by name, with an axis for the experts unless they are a gate's."""
    weights, sizes = dict[str, np.ndarray](), (layers.inputs, layers.hidden, layers.hidden, layers.outputs)
    for layer, panels in enumerate((layers.first, layers.second, layers.third)):
        rows = np.asarray(panels).reshape(-1, layers.experts, sizes[layer] + 1, PANEL)
        both = np.concatenate(list(rows), axis=-1)[0 if prefix else slice(None), :, : sizes[layer + 1]]
        weights |= {f"{prefix}weight{layer}": both[..., :-1, :], f"{prefix}bias{layer}": both[..., -1, :]}
    return weights


class StoredNetwork:
    """Evaluates a network from its record, which is all that an old file has."""

    def __init__(self, network: Network, has_phase: bool) -> None:
        self._gate: Gate = PhaseGate() if has_phase else ModeGate(network.logit_bound)
        self._weights = {**_weights_of(network.layers, ""), **({} if has_phase else _weights_of(network.gate, "gate_"))}
        scaling = (network.input_mean, network.input_scale, network.output_mean, network.output_scale)
        self.normalizer = Normalizer(*map(np.asarray, scaling))
        last = np.concatenate([self._weights[f"weight{LAYERS - 1}"], self._weights[f"bias{LAYERS - 1}"][:, None]], 1)
        self.last_layer: Floats = last.reshape(-1, network.layers.outputs)

    def features(self, inputs: Floats, phase: Floats) -> Floats:
        """What `last_layer` multiplies: for each expert, its share of the hidden values and of a one."""
        normalized = self.normalizer.normalize(inputs)
        blend = self._gate.blend(self._weights, normalized, phase, NUMPY)
        hidden = forward(self._weights, normalized, blend, NUMPY, LAYERS - 1)
        return (blend[:, :, None] * np.insert(hidden, hidden.shape[1], 1, axis=1)[:, None]).reshape(len(inputs), -1)

    def predict(self, inputs: Floats, phase: Floats) -> Floats:
        return self.normalizer.denormalize(self.features(inputs, phase) @ self.last_layer)


def _keeping_zeros(normalizer: Normalizer, weights: Weights) -> tuple[Normalizer, Weights]:
    """The same network, with its inputs' means in the first biases. The runtime skips an input that stays zero."""
    shift = normalizer.input_mean / normalizer.input_scale
    shift = np.where(np.abs(shift) < LARGEST_SHIFT, shift, 0)
    prefixes = [prefix for prefix in ("", "gate_") if f"{prefix}bias0" in weights]
    biases = {f"{each}bias0": weights[f"{each}bias0"] - shift @ weights[f"{each}weight0"] for each in prefixes}
    return replace(normalizer, input_mean=np.where(shift, 0, normalizer.input_mean)), {**weights, **biases}


def network_record(model: Model) -> Network:
    gate = model.gate
    if type(gate) not in (PhaseGate, ModeGate):  # even a subclass may blend otherwise
        raise FootworkError(f"has the gate {gate.name!r}, and the runtime has only those of a PFNN and a MANN")
    normalizer, weights = _keeping_zeros(model.normalizer, model.weights)
    return Network(
        **vars(normalizer),
        layers=_layers(weights, ""),
        gate=_layers(weights, "gate_") if isinstance(gate, ModeGate) else NO_LAYERS,
        logit_bound=gate.logit_bound if isinstance(gate, ModeGate) else 0.0,
    )

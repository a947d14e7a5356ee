"""Samples a second in training, against blending a set of weights for each sample as the published code does."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from footwork.methods import controller_file, gates
from locomotion.augmentation.samples import Samples
from locomotion.neural.experts import LAYERS, Backend, Forward, Weights, expert_shapes, forward
from locomotion.neural.model_file import read_model
from locomotion.neural.training.loop import BATCH, ROLL_OUT
from locomotion.neural.training.losses import Loss
from locomotion.neural.training.network import Network
from locomotion.neural.training.optimiser import Optimiser

from . import Row, seconds

PEER, PEER_BATCH, TARGET = "weights per sample", 32, 6
PAPER = (342, 512, 311, 4)  # inputs, hidden units, outputs and experts of the published PFNN


def per_sample(weights: Weights, inputs: Tensor, blend: Tensor, backend: Backend) -> Tensor:
    values = inputs
    for layer in range(LAYERS):
        own = torch.tensordot(blend, weights[f"weight{layer}"], 1)
        values = torch.bmm(values[:, None], own)[:, 0] + blend @ weights[f"bias{layer}"]
        values = backend.elu(values) if layer < LAYERS - 1 else values
    return values


def measure(clips: Path | None) -> Iterator[Row]:
    """The time of a step does not depend on the values, so these are random whatever the clips."""
    torch.set_num_threads(1)
    ours, theirs = _regression(forward, BATCH * ROLL_OUT), _regression(per_sample, PEER_BATCH)
    yield Row("the PFNN paper's network, squared error and Adam", "samples/s", ours, PEER, theirs, TARGET, True)
    ours, theirs = _whole_step(forward, BATCH), _whole_step(per_sample, PEER_BATCH)
    yield Row("the bundled PFNN, with roll-outs and every loss", "samples/s", ours, PEER, theirs, None, True)


def _regression(layers: Forward, batch: int) -> float:
    weights = {name: (0.02 * torch.randn(shape)).requires_grad_() for name, shape in expert_shapes(*PAPER).items()}
    inputs, outputs, blend = torch.randn(batch, PAPER[0]), torch.randn(batch, PAPER[2]), torch.rand(batch, PAPER[3])
    adam, backend = torch.optim.Adam(weights.values()), Backend(torch.nn.functional.elu, np.asarray, np.asarray)

    def step() -> None:
        adam.zero_grad()
        (layers(weights, inputs, blend, backend) - outputs).square().mean().backward()
        adam.step()

    return batch / seconds(step)


def _whole_step(layers: Forward, batch: int) -> float:
    model = read_model(controller_file("pfnn"), gates())
    encoder, normalizer = model.encoder, model.normalizer
    network = Network(model.gate, encoder, normalizer, model.weights, "cpu")
    network.layers = layers
    optimiser, loss_of = Optimiser(network.weights), Loss(network)
    rng, frames = np.random.default_rng(0), 1000
    inputs = normalizer.input_mean + normalizer.input_scale * rng.standard_normal(
        (frames, len(normalizer.input_mean)), "f4"
    )
    outputs = normalizer.denormalize(rng.standard_normal((frames, encoder.output_count), "f4"))
    controls = inputs[:, : encoder.control_count]
    samples = Samples(controls, outputs, rng.random(frames), np.zeros(frames, int), np.arange(frames)[::-1])
    windows = samples.starts(batch, ROLL_OUT, rng) + np.arange(ROLL_OUT)[:, None]
    feet = outputs[windows[0], encoder.feet]
    return windows.size / seconds(lambda: optimiser.step([lambda: loss_of(samples, windows, feet, rng)], 0))

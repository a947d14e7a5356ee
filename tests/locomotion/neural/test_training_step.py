"""The arithmetic that a training step shortens, against the plain way."""

import numpy as np
import pytest
import torch

from footwork.methods import controller_file, gates
from locomotion.neural.model_file import read_model
from locomotion.neural.training.network import Network
from locomotion.neural.training.optimiser import _orthogonal


@pytest.mark.parametrize("name", ["mann", "horse"])
def test_the_losses_see_the_joints_where_the_skeleton_has_them(name):
    model = read_model(controller_file(name), gates())
    encoder, zeros = model.encoder, np.zeros(12)
    outputs = model.normalizer.denormalize(np.random.default_rng(0).standard_normal((12, encoder.output_count), "f4"))
    network = Network(model.gate, encoder, model.normalizer, model.weights, "cpu")
    points = network.points(network.tensor(outputs.reshape(3, 4, -1))).flatten(0, 1).numpy()
    poses = encoder.codec.decode(outputs[:, encoder.pose], np.zeros((12, 2)), zeros, zeros)
    np.testing.assert_allclose(points, poses.positions[:, network.point_joints], atol=1e-4)


@pytest.mark.parametrize("shape", [(640, 160), (64, 120)])
def test_muon_bends_each_singular_value_by_four_rounds_of_its_polynomial(shape):
    matrix = np.random.default_rng(0).standard_normal(shape) * np.logspace(0, -4, shape[1])
    left, values, right = np.linalg.svd(matrix / np.linalg.norm(matrix), full_matrices=False)
    for _ in range(4):
        values = 3.4445 * values - 4.775 * values**3 + 2.0315 * values**5
    np.testing.assert_allclose(_orthogonal(torch.tensor(matrix).float()), left * values @ right, atol=1e-4)

import numpy as np
import pytest
import torch
from torch import nn

import footwork
from locomotion.neural.experts import NUMPY, Backend
from mann.gate import ModeGate
from mann.losses import gate_loss

PHASE = np.linspace(0, 1, 61)[:, None] + np.array([0, 0.3])  # (frames, batch)


def weights_for(gate, scale):
    rng = np.random.default_rng(0)
    return {name: scale * rng.normal(size=shape) for name, shape in gate.shapes(9, 5).items()}


def test_the_gate_is_an_elu_network_with_a_softmax():
    gate, inputs = ModeGate(logit_bound=1e6), np.random.default_rng(1).normal(size=(7, 9))
    weights, layers = weights_for(gate, 0.2), []
    for layer in range(3):
        linear = nn.Linear(*weights[f"gate_weight{layer}"].shape)
        linear.weight.data, linear.bias.data = (torch.tensor(weights[f"gate_{n}{layer}"].T) for n in ("weight", "bias"))
        layers += [linear, nn.ELU() if layer < 2 else nn.Softmax(-1)]
    wanted = nn.Sequential(*layers)(torch.tensor(inputs)).detach().numpy()
    np.testing.assert_allclose(gate.blend(weights, inputs, np.zeros(7), NUMPY), wanted, atol=1e-6)


def test_no_expert_takes_all_however_large_the_weights():
    gate = ModeGate()
    blends = gate.blend(weights_for(gate, 30), np.random.default_rng(1).normal(size=(200, 9)), np.zeros(200), NUMPY)
    np.testing.assert_allclose(blends.sum(axis=1), 1, atol=1e-6)
    assert np.exp(3.9) < (blends.max(axis=1) / blends.min(axis=1)).max() <= np.exp(2 * gate.logit_bound) + 1e-6


@pytest.mark.parametrize("standing", [0, 1])
def test_its_loss_teaches_a_cycle_in_travel_and_an_even_blend_in_a_stand(standing):
    logits = torch.randn(*PHASE.shape, 4, generator=torch.manual_seed(0), requires_grad=True)
    optimiser, backend = torch.optim.Adam([logits], 0.1), Backend(nn.functional.elu, None, torch.tensor)
    for _ in range(300):
        optimiser.zero_grad()
        gate_loss(logits.softmax(-1), PHASE, standing, backend).backward()
        optimiser.step()
    blends = logits.softmax(-1).detach().numpy()[:, 0]
    if standing:
        np.testing.assert_allclose(blends, 0.25, atol=0.01)
    else:
        assert blends[[0, 15, 30, 45]].argmax(axis=1).tolist() == [0, 3, 2, 1] and np.ptp(blends, axis=0).min() > 0.4


@pytest.mark.parametrize("name", ["mann", "dog"])
def test_a_bundled_gate_passes_through_its_experts_once_a_stride_with_no_phase(name):
    hero, blends, reach = footwork.load(name), [], []
    ankle = hero.skeleton.roles.legs[0].end
    for _ in range(720):
        positions = hero.step(footwork.Command((0, 1.0))).positions[0]
        blends.append(hero.signals()["experts"][0])
        reach.append(positions[ankle, 2] - positions[0, 2])

    def hertz(series):
        steady = np.array(series[120:])
        return np.abs(np.fft.rfft(steady - steady.mean(axis=0), 6000, axis=0)).argmax(axis=0) / 100

    assert "phase" not in hero.signals() and np.ptp(blends[120:], axis=0).min() > 0.2
    assert hertz(reach) > 0.6
    np.testing.assert_allclose(hertz(blends), hertz(reach), atol=0.03)

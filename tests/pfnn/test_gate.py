import numpy as np
from scipy.interpolate import CubicHermiteSpline

from locomotion.neural.experts import NUMPY, expert_shapes, forward
from pfnn.gate import PhaseGate


def test_the_blend_is_a_cyclic_catmull_rom_spline():
    points, phase = np.random.default_rng(0).normal(size=4), np.linspace(0, 1, 101)
    slopes = (np.roll(points, -1) - np.roll(points, 1)) * 2
    spline = CubicHermiteSpline(np.arange(5) / 4, np.r_[points, points[0]], np.r_[slopes, slopes[0]])
    np.testing.assert_allclose(PhaseGate().blend({}, None, phase, NUMPY) @ points, spline(phase), atol=1e-6)


def test_stacked_experts_equal_a_network_of_blended_weights():
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(size=shape) for name, shape in expert_shapes(5, 7, 3, 4).items()}
    inputs, blends = rng.normal(size=(6, 5)), PhaseGate().blend({}, None, rng.random(6), NUMPY)
    for values, blend, found in zip(inputs, blends, forward(weights, inputs, blends, NUMPY), strict=True):
        for layer in range(3):
            values = values @ np.tensordot(blend, weights[f"weight{layer}"], 1) + blend @ weights[f"bias{layer}"]
            values = np.where(values > 0, values, np.expm1(values)) if layer < 2 else values
        np.testing.assert_allclose(found, values, atol=1e-9)

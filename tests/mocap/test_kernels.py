import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from character.drivers import random_stick
from mocap import kernels, scalars


def test_single_rotations_agree_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(50):
        (a, b), (u, v) = Rotation.random(2, rng), rng.normal(size=(2, 3))
        assert Rotation.from_quat(scalars.multiply(a.as_quat(), b.as_quat())).approx_equal(a * b, 1e-9)
        assert Rotation.from_quat(scalars.from_vector(u)).approx_equal(Rotation.from_rotvec(u), 1e-9)
        assert np.allclose(scalars.rotate(a.as_quat(), u), a.apply(u))
        for target in (v, -2 * u, u):
            turned = Rotation.from_quat(scalars.between(u, target)).apply(u)
            assert np.allclose(turned / np.linalg.norm(u), target / np.linalg.norm(target))


@pytest.mark.parametrize(("name", "terrain"), [("pfnn", None), ("mann", "rocks"), ("dog", "stairs")])
def test_a_character_moves_alike_interpreted_and_compiled(name, terrain):
    alone, crowd = (footwork.load(name, count, terrain=terrain) for count in (1, kernels.FEW + 1))
    for command in islice(random_stick(np.random.default_rng(3), 1, (0.5, 1.4, 3), ["jump"]), 240):
        assert np.abs(alone.step(command).positions[0] - crowd.step(command).positions[0]).max() < 2e-3


def test_one_character_never_loads_numba():
    code = "import sys, footwork; footwork.load('dog', terrain='hills').step(footwork.Command()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "mocap.kernels" in loaded
    assert "numba" not in loaded

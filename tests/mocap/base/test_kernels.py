import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from locomotion.drivers.stick import random_stick
from mocap.base import kernels, scalars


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
    assert "mocap.base.kernels" in loaded
    assert "numba" not in loaded


SOURCES = {
    "constants.py": "GAIN = 2.0",
    "inner.py": "from mocap.base.kernels import part\n@part\ndef inner(x):\n    return x + 1.0",
    "outer.py": "from mocap.base.kernels import part\nfrom inner import inner\nfrom constants import GAIN\n"
    "@part\ndef outer(x):\n    return GAIN * inner(x)",
    "loop.py": "from mocap.base.kernels import kernel\nfrom outer import outer\n"
    "@kernel\ndef fill(rows):\n    for row in range(len(rows)):\n        rows[row] = outer(3.0)",
}


def test_the_cache_is_used_and_notices_an_edit_to_any_source(tmp_path):
    def compiled():
        code = "import numpy, loop; loop.fill(rows := numpy.zeros(100)); print(rows[0])"
        return float(subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path))

    def cached():
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("__pycache__/*.nb?")}

    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    assert compiled() == 8
    first = cached()
    assert first and compiled() == 8 and cached() == first
    (tmp_path / "inner.py").write_text(SOURCES["inner.py"].replace("1.0", "2.0"))
    assert compiled() == 10
    (tmp_path / "constants.py").write_text("GAIN = 3.0")
    assert compiled() == 15

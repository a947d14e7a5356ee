import os
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from locomotion.drivers.scripts import record
from locomotion.drivers.stick import random_stick
from locomotion.step import crowd
from mocap.base import kernels
from mocap.base.kernels import vectors
from tests.folders import ROOT


def test_single_rotations_agree_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(50):
        (a, b), (u, v) = Rotation.random(2, rng), rng.normal(size=(2, 3))
        assert Rotation.from_quat(vectors.multiply(a.as_quat(), b.as_quat())).approx_equal(a * b, 1e-9)
        assert Rotation.from_quat(vectors.from_vector(u)).approx_equal(Rotation.from_rotvec(u), 1e-9)
        assert np.allclose(vectors.rotate(a.as_quat(), u), a.apply(u))
        for target in (v, -2 * u, u):
            turned = Rotation.from_quat(vectors.between(u, target)).apply(u)
            assert np.allclose(turned / np.linalg.norm(u), target / np.linalg.norm(target))


@pytest.mark.parametrize(("name", "terrain"), [("pfnn", None), ("mann", "rocks"), ("dog", "stairs")])
def test_a_character_moves_alike_interpreted_and_compiled(name, terrain, monkeypatch):
    commands = list(islice(random_stick(np.random.default_rng(3), 1, (0.5, 1.4, 3), ["jump"]), 240))
    compiled, interpreted = (footwork.load(name, terrain=terrain) for _ in range(2))
    wanted = record(compiled, commands).positions
    for each in vars(crowd).values():
        if isinstance(each, kernels.Kernel):
            assert each.compiled
            monkeypatch.setattr(each, "compiled", None)
    assert np.abs(record(interpreted, commands).positions - wanted).max() < 1e-4 and np.ptp(wanted[:, 0, 0, ::2]) > 1


def test_on_a_fresh_machine_one_character_is_interpreted_while_another_process_compiles(tmp_path):
    code = """
import subprocess, footwork
from locomotion.step import crowd
from mocap.base.kernels.compiler import event
subprocess.Popen = lambda command, **options: print(*command[1:])
with event.install_recorder("numba:run_pass") as passes:
    footwork.load("dog", terrain="hills").step(footwork.Command())
print(len(passes.buffer), crowd.pose_all.compiled)
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment)
    assert printed.splitlines() == ["-m mocap.base.kernels.compiler locomotion.step.crowd", "0 None"]


def test_that_process_fills_the_cache_for_the_next(tmp_path):
    kernel = "@kernel\ndef count(rows: Items[Joint]) -> int:\n    return len(rows)"
    imports = "from mocap.base.kernels import kernel\nfrom mocap.rig.kinematics.ik import Items, Joint\n"
    (tmp_path / "loop.py").write_text(imports + kernel)
    code = "import loop; from mocap.base.kernels import compiler as c; c.compile_without_waiting(loop)\n"
    code += "print(bool(loop.count.compiled) or c._start_compiling('loop').wait())"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    runs = [subprocess.check_output([sys.executable, "-c", code], text=True, env=environment) for _ in range(2)]
    assert runs == ["0\n", "True\n"]


SOURCES = {
    "constants.py": "GAIN = 2.0",
    "inner.py": "from mocap.base.kernels import part\n@part\ndef inner(x):\n    return x + 1.0",
    "outer.py": "from mocap.base.kernels import part\nfrom inner import inner\nfrom constants import GAIN\n"
    "@part\ndef outer(x):\n    return GAIN * inner(x)",
    "loop.py": "from mocap.base.kernels import Table, kernel\nfrom outer import outer\n"
    "@kernel\ndef fill(rows: Table):\n    for row in range(len(rows)):\n        rows[row] = outer(3.0)",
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

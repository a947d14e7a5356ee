"""The generator: its C against the interpreter, what it refuses, and that what is committed is what it makes."""

import ctypes
import importlib
import subprocess
from itertools import product

import numpy as np
import pytest

from runtime.generator.declarations import Declarations
from runtime.generator.expressions import Unsupported
from runtime.generator.headers import generated, header
from tests.runtime.script import RUNTIME, WARNINGS
from tests.system import require

IMPORTS = """from math import floor, hypot, pi, tanh
from mocap.base.kernels.records import Constants, Double, Items, Record, Vec
GAIN = 2.5  # of nothing
"""
SAMPLE = '''
def _swapped(a: float, b: float) -> Vec:
    a, b = b, a - b
    return a, b, -a % 3.0


def mixed(x: Double, y: Double) -> Double:
    """Says what it is."""
    total: Double = 0.0
    stop = 4
    for index in range(1, stop):  # the end is read once
        stop += 1
        if index == 2:
            continue
        elif not -1 < x <= index or y > 5 and x > 0:
            total += index / 2
        else:
            total -= x - (y - index)
    first, second, third = _swapped(x, y)
    while total > 1:
        total /= GAIN * 2
    choice = (1.5 if x > y else -0.25) * -first
    return total + choice + second * third + min(x, y, 0.5) + abs(y) ** 1.5 + floor(x) + int(y) + tanh(hypot(x, pi) / 4)
'''


@pytest.fixture
def module(tmp_path, monkeypatch, request):
    monkeypatch.syspath_prepend(tmp_path)

    def make(text):
        name = f"kernel_{abs(hash(request.node.name))}"
        (tmp_path / f"{name}.py").write_text(IMPORTS + text)
        return importlib.import_module(name)

    return make


def test_the_c_gives_what_python_gives_and_keeps_the_comments(module, tmp_path):
    require("gcc")
    mixed, program = module(SAMPLE).mixed, Declarations()
    program.function(mixed)
    text = header("sample.h", "a test", [program.constants, *program.functions])
    assert all(f"/* {words} */" in text for words in ("Says what it is.", "the end is read once", "of nothing"))
    entry = "double entry(double x, double y) { return mixed(x, y); }"
    (source := tmp_path / "sample.c").write_text(f'#include "builtins.h"\n{text}{entry}\n')
    subprocess.run(["cc", *WARNINGS, "-shared", "-fPIC", "-I", RUNTIME, source, "-o", tmp_path / "s.so"], check=True)
    entry = ctypes.CDLL(str(tmp_path / "s.so")).entry
    entry.restype, entry.argtypes = ctypes.c_double, [ctypes.c_double] * 2
    for x, y in product([-2.7, -0.4, 0.3, 1.0, 6.2], repeat=2):
        assert entry(x, y) == pytest.approx(mixed(x, y), abs=1e-5)


def test_the_quick_functions_are_right_to_a_millionth(tmp_path):
    require("gcc")
    calls = "sin_float(x), cos_float(x), tanh_float(x), exp_float(x), atan2_float(y, x)"
    body = f"float x = v[0], y = v[1], got[] = {{{calls}}}; for (int at = 0; at < 5; at++) v[at] = got[at];"
    entry = f"void entry(float *v, int rows) {{ for (; rows--; v += 5) {{ {body} }} }}"
    (source := tmp_path / "quick.c").write_text(f'#include "builtins.h"\n{entry}\n')
    subprocess.run(["cc", *WARNINGS, "-shared", "-fPIC", "-I", RUNTIME, source, "-o", tmp_path / "q.so"], check=True)
    rng = np.random.default_rng(0)
    table = (rng.uniform(-1, 1, (50_000, 5)) * 10 ** rng.uniform(-6, 3, (50_000, 5))).astype("f4")
    table[:25, :2] = list(product([-1, -0.0, 0.0, 1, np.nan], repeat=2))
    x, y = table.T[:2].astype(float)
    ctypes.CDLL(str(tmp_path / "q.so")).entry(ctypes.c_void_p(table.ctypes.data), len(table))
    expected = np.c_[np.sin(x), np.cos(x), np.tanh(x), np.arctan2(y, x)]
    np.testing.assert_allclose(table[:, [0, 1, 2, 4]], expected, rtol=0, atol=1e-6)
    np.testing.assert_allclose(table[:, 3], np.exp(x.clip(-87, 88)), rtol=1e-6)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("y = [x]", "cannot translate this List"),
        ("y = 7 // 2", "cannot translate FloorDiv"),
        ("y = -7 % 2", "cannot translate Mod of int"),
        ("y = 1 if x else 2", "needs bool, and not float"),
        ("y = 1; y = x", "needs int, and not float"),
        ("x = far", "x would lose precision"),
        ("y = values[-1]", "Items has no parts"),
        ("y = len(values)", "cannot translate this call of len"),
        ("print(x)", "cannot translate this call of print"),
        ("short = x", "short is a keyword of C"),
        ("for each in values: x = each", "a loop must be over a range"),
        ("for y in range(3): y = 1", "a loop's counter cannot be changed"),
        ("if x > 0: y = x\n    x = y", "y has no value here"),
        ("assert x > 0", "cannot translate this Assert"),
    ],
)
def test_the_rest_of_python_is_refused_by_file_and_line(module, body, cause):
    found = module(f"def run(x: float, far: Double, values: Items[float]) -> None:\n    {body}\n")
    with pytest.raises(Unsupported) as caught:
        Declarations().function(found.run)
    assert str(caught.value).startswith(f"{found.__file__}:{5 + body.count(chr(10))}: {cause}")


def test_the_committed_headers_are_what_the_kernels_give():
    for path, text in generated().items():
        assert path.read_text("utf-8") == text, "run python -m runtime.generator"


def test_at_most_900_lines_of_the_runtime_are_by_hand():
    files = [file.read_text("utf-8").splitlines() for file in RUNTIME.glob("*.[ch]") if file.name != "footwork.h"]
    assert sum(len(lines) for lines in files if "Generated" not in lines[0]) <= 900

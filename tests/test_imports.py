"""Imports run one way, and each heavy dependency has its home."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [{"mocap"}, {"character"}, {"motiongraph", "pfnn", "mann", "physics", "viewer"}, {"creatures"}, {"footwork"}]
RANKS = {package: rank for rank, layer in enumerate(LAYERS) for package in layer}
TRAINING = ("device", "network", "optimiser", "training", "validation")
HOMES = {
    "torch": (
        *(f"character/neural/{name}.py" for name in TRAINING),
        "creatures/decisions.py",
        "physics/ppo.py",
        "physics/training.py",
        "footwork/bench/",
    ),
    "numba": ("mocap/kernels.py",),
    "onnx": ("footwork/portable/",),
    "pyglet": ("viewer/",),
    "mujoco": ("physics/", "creatures/", "footwork/bench/"),
    "gymnasium": ("physics/environment.py",),
    "ray": ("physics/cluster.py",),
    "networkx": ("motiongraph/",),
    "h5py": ("mocap/store.py", "mocap/dataset.py", "character/neural/model.py", "motiongraph/graph.py"),
    "bvhio": ("mocap/formats/bvhio_objects.py", "footwork/bench/"),
    "pybvh": ("footwork/bench/",),
    "pickle": (),
    "tests": (),
}


@pytest.fixture(scope="module")
def imports():
    """(file, top-level package) for every absolute import in the source, those inside functions too."""
    found = set()
    for file in (file for package in RANKS for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            found |= {(file.relative_to(ROOT).as_posix(), module.split(".")[0]) for module in modules}
    assert ("mocap/store.py", "h5py") in found
    return sorted(found)


def test_imports_run_one_way(imports):
    between = [(file, file.split("/")[0], other) for file, other in imports if other in RANKS]
    assert not [(file, other) for file, own, other in between if other != own and RANKS[other] >= RANKS[own]]


def test_each_heavy_dependency_stays_at_home(imports):
    assert not [(file, name) for file, name in imports if name in HOMES and not file.startswith(HOMES[name])]


def loaded_by(code):
    done = subprocess.run([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return set(done.stdout.decode().split())


def test_the_command_line_starts_light():
    assert not loaded_by("import footwork.cli; footwork.cli.parser()") & {"torch", "pyglet", "networkx", "bvhio"}


@pytest.mark.parametrize("name", ["pfnn", "mann"])
def test_a_bundled_controller_steps_without_torch(name):
    code = f"import footwork, numpy; footwork.load({name!r}).step(footwork.Command(velocity=numpy.ones((1, 2))))"
    assert not loaded_by(code) & {"torch", "pyglet", "networkx"}

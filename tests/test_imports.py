"""Imports run one way, and each heavy dependency has its home."""

import ast
import subprocess
import sys

import pytest

from tests.folders import ROOT

METHODS = {"pfnn", "mann", "motiongraph", "motionmatching", "physanim"}
LAYERS = [{"mocap"}, {"locomotion"}, METHODS | {"viewer"}, {"footwork"}]
RANKS = {package: rank for rank, layer in enumerate(LAYERS) for package in layer}
HOMES = {
    "torch": (
        "locomotion/neural/training/",
        "locomotion/neural/device.py",
        "physanim/rl/",
        "physanim/performing/supertrack.py",
        "physanim/engine/device_array.py",
        "physanim/engine/warp.py",
        "physanim/creatures/foraging/dqn.py",
        "footwork/bench/",
    ),
    "numba": ("mocap/base/kernels/compiler.py", "mocap/base/kernels/numba_types.py"),
    "onnx": ("locomotion/neural/onnx/",),
    "pyglet": ("viewer/",),
    "mujoco": ("physanim/", "footwork/bench/"),
    "mujoco_warp": ("physanim/engine/warp.py",),
    "warp": ("physanim/engine/warp.py",),
    "gymnasium": ("physanim/rl/environment.py",),
    "ray": ("physanim/engine/cluster.py",),
    "networkx": ("motiongraph/",),
    "h5py": ("mocap/base/store.py",),
    "bvhio": ("mocap/formats/bvhio_objects.py", "footwork/bench/"),
    "DracoPy": ("mocap/formats/gltf/compression.py",),
    "meshopt": ("mocap/formats/gltf/compression.py",),
    "onnxruntime": ("footwork/bench/",),
    "pybvh": ("footwork/bench/",),
    "pickle": (),
    "tests": (),
}


@pytest.fixture(scope="module")
def modules():
    """(file, module) for every import in the source, those inside functions too."""
    found = set()
    for file in (file.relative_to(ROOT) for package in RANKS for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse((ROOT / file).read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
            if isinstance(node, ast.ImportFrom):
                base = [*file.parts[: -node.level or 0], *filter(None, [node.module])]
                names = [".".join([*base, name]) for name in names]
            found |= {(file.as_posix(), name) for name in names}
    return sorted(found)


@pytest.fixture(scope="module")
def imports(modules):
    """(file, top-level package)."""
    found = {(file, module.split(".")[0]) for file, module in modules}
    assert ("mocap/base/store.py", "h5py") in found
    return sorted(found)


def test_no_library_code_imports_a_command(modules):
    importers = {file for file, module in modules if module.startswith("footwork.cli.")}
    assert {file for file in importers if not file.startswith("footwork/cli/")} == {"footwork/__main__.py"}


def test_the_plumbing_knows_nothing_of_motion(modules):
    ours = {module for file, module in modules if file.startswith("mocap/base/") and module.startswith("mocap.")}
    assert ours and all(module.startswith("mocap.base.") for module in ours)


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
    assert not loaded_by("import footwork.cli; footwork.cli.parser()") & {
        "torch",
        "pyglet",
        "networkx",
        "bvhio",
        "mujoco",
        "scipy.signal",
    }


@pytest.mark.parametrize("name", ["pfnn", "mann"])
def test_a_bundled_controller_steps_without_torch(name):
    code = f"import footwork, numpy; footwork.load({name!r}).step(footwork.Command(velocity=numpy.ones((1, 2))))"
    assert not loaded_by(code) & {"torch", "pyglet", "networkx"}

import shutil
import subprocess
import tarfile

import pytest

from footwork.cli import main
from footwork.engines.page import THREE_VERSION
from tests.runtime.script import RUNTIME, compile_c
from tests.system import require

HERE = RUNTIME.parent / "tests/runtime"


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """For each way to run it, the start of a command line."""
    require("gcc", "nodejs", "mono-mcs")
    folder = tmp_path_factory.mktemp("programs")
    compile_c(folder / "libfootwork.so", "-O2", "-shared", "-fPIC")
    sources = [RUNTIME / "csharp/Footwork.cs", HERE / "Drive.cs"]
    subprocess.run(["mcs", "-warnaserror", f"-out:{folder / 'Drive.exe'}", *sources], check=True)
    return {
        "C": [compile_c(folder / "drive", "-O2", HERE / "drive.c")],
        "portable C": [compile_c(folder / "portable", "-O2", "-DFOOTWORK_PORTABLE", HERE / "drive.c")],
        "WebAssembly": [shutil.which("node"), HERE / "drive.mjs"],
        "Godot": ["mono", folder / "Drive.exe", "Godot"],
        "Unity": ["mono", folder / "Drive.exe", "Unity"],
    }


@pytest.fixture(scope="session")
def three(tmp_path_factory):
    """The folder of npm's copy of three.js."""
    require("nodejs", "npm")
    folder = tmp_path_factory.mktemp("three")
    subprocess.run(["npm", "pack", "--silent", f"three@{THREE_VERSION}"], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        archive.extractall(folder, filter="data")
    return folder / "package"


@pytest.fixture
def export(tmp_path):
    def write(controller, rig=None, name="hero.footwork", actions=()):
        options = ["--rig", str(rig)] * bool(rig) + ["--actions", *actions] * bool(actions)
        assert main(["export", str(controller), "-o", str(tmp_path / name), *options]) == 0
        return tmp_path / name

    return write

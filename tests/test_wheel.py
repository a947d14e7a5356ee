"""A wheel, built from a copy of the source and installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.folders import ROOT
from tests.walker import WALK, write_walker

PACKAGES = sorted(file.parent.name for file in ROOT.glob("*/__init__.py"))


def run(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """It borrows our dependencies through a .pth file, which does not bring the editable install along."""
    folder = tmp_path_factory.mktemp("wheel")
    source, venv, pip = folder / "source", folder / "venv", (sys.executable, "-m", "pip")
    for name in (*PACKAGES, "tests"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run(*pip, "wheel", "--no-deps", "--no-index", "--no-build-isolation", source, folder=folder)
    shutil.rmtree(source)
    run(sys.executable, "-m", "venv", "--without-pip", venv, folder=folder)
    (wheel,) = folder.glob("*.whl")
    run(*pip, "--python", venv / "bin/python", "install", "--no-deps", "--no-index", wheel, folder=folder)
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return venv


def test_it_holds_every_source_and_data_file_and_nothing_else(venv):
    def files(root):
        found = (file for package in PACKAGES for file in (root / package).rglob("*") if file.is_file())
        return {file.relative_to(root) for file in found if "__pycache__" not in file.parts}

    site = next(venv.glob("lib/*/site-packages"))
    assert files(site) == files(ROOT) and (site / "footwork/clips/manifests/cmu.csv").is_file()
    assert sorted(path.name for path in site.iterdir() if not path.suffix) == PACKAGES


def test_its_command_runs(venv, tmp_path):
    assert run(venv / "bin/python", "-c", "import mocap; print(mocap.__file__)", folder=tmp_path).startswith(str(venv))
    write_walker(tmp_path / "walk.bvh", WALK)
    assert "walk" in run(venv / "bin/footwork", "preprocess", "walk.bvh", "-o", "set.h5", folder=tmp_path)


def test_it_brings_the_bundled_controllers(venv, tmp_path):
    for name in ("pfnn", "mann"):
        facts = json.loads(run(venv / "bin/footwork", "inspect", name, "--json", folder=tmp_path))
        assert facts["network"] == name and Path(facts["file"]).is_relative_to(venv)

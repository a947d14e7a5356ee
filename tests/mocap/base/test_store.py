"""Data sets, graphs and models survive a kill and a full disk, and damage to any of them is noticed."""

import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from footwork.cli import main
from footwork.methods import controller_file, gates
from locomotion.neural.model_file import NetworkProbes, read_model, write_model
from locomotion.neural.training import checkpoint
from mocap.base import store
from mocap.base.errors import FootworkError
from mocap.dataset.file import read_set, write_set
from motiongraph.graph import read_graph, write_graph
from tests.folders import FIXTURES

resource = pytest.importorskip("resource")


def write_with_probes(model, path):
    with h5py.File(controller_file("pfnn")) as file:
        write_model(model, NetworkProbes(**{name: values[()] for name, values in file["probes"].items()}), path)


KINDS = {
    "data set": (FIXTURES / "data-set-1.h5", read_set, write_set),
    "graph": (FIXTURES / "graph-1.h5", read_graph, write_graph),
    "model": (controller_file("pfnn"), lambda path: read_model(path, gates()), write_with_probes),
}


@pytest.fixture(params=KINDS)
def stored(request, tmp_path):
    """A file as it is written today, its kind, its reader, and a function that writes it again."""
    source, read, write = KINDS[request.param]
    write(content := read(source), path := tmp_path / "file.h5")
    return path, request.param, read, lambda: write(content, path)


def test_damage_anywhere_is_noticed(stored):
    path, _, read, _ = stored
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for place in [*random.integers(512, 9000, 25), *random.integers(512, len(whole), 25)]:
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(FootworkError, match=r"^\S*file\.h5: is damaged[^\n]*$"):
                read(path)


def test_a_newer_file_says_so(stored, capsys):
    path, kind, _, _ = stored
    with store.create(path, kind, 99):
        pass
    assert main(["inspect", str(path)]) == 1
    assert capsys.readouterr().err.endswith(
        "file.h5: has format version 99, from a newer Footwork; upgrade to open it\n"
    )


@pytest.mark.parametrize("room", [0, 3000, -1])
def test_a_full_disk_leaves_the_previous_file(stored, room):
    path, _, _, write = stored
    whole, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room % len(whole), limits[1]))
    try:
        with pytest.raises(FootworkError, match=r"file\.h5: cannot be written: File too large$"):
            write()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == whole and list(path.parent.iterdir()) == [path]


def test_a_killed_run_leaves_the_previous_file(tmp_path):
    path = Path(shutil.copy(FIXTURES / "data-set-1.h5", tmp_path / "set.h5"))
    code = (
        "import os, sys, pathlib; from mocap.dataset.file import read_set, write_set; "
        "path = pathlib.Path(sys.argv[1]); "
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_set(read_set(path), path)"
    )
    assert subprocess.run([sys.executable, "-c", code, path]).returncode == -9
    assert path.read_bytes() == (FIXTURES / "data-set-1.h5").read_bytes()


def test_the_first_format_of_checkpoint_still_opens():
    state, arrays = checkpoint.resume(FIXTURES / "job-1", {"seed": 3})
    assert state["progress"] == 0.5 and arrays["weight0"].tolist() == [0, 1, 2, 3]

"""An output never destroys an input, or a file of another kind."""

import shutil
from pathlib import Path

import pytest

from footwork.cli import main
from mocap.base import files
from tests.folders import FIXTURES
from tests.walker import WALK, write_walker


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.bvh", "b.bvh"):
        write_walker(Path(name), WALK, fps=30)
    Path("wide.bvh").write_text(Path("a.bvh").read_text(), "utf-16")
    Path("go.csv").write_text("time,vx,vz\n0,0,1\n0.5,0,0\n")
    Path("footwork.toml").write_text("format_version = 1\n")
    for name in ("model", "graph", "data-set"):
        shutil.copy(FIXTURES / f"{name}-1.h5", f"{name}.h5")


@pytest.mark.parametrize(
    ("command", "lost"),
    [
        ("preprocess -o a.bvh b.bvh", "a.bvh"),
        ("preprocess a.bvh -o a.bvh", "a.bvh"),
        ("preprocess a.bvh -o model.h5", "model.h5"),
        ("label a.bvh -o b.bvh", "b.bvh"),
        ("label a.bvh -o wide.bvh", "wide.bvh"),
        ("label a.bvh -o footwork.toml", "footwork.toml"),
        ("label a.bvh -o graph.h5", "graph.h5"),
        ("evaluate --report graph.h5 model.h5", "graph.h5"),
        ("convert a.bvh a.bvh", "a.bvh"),
        ("run mann --commands go.csv --rig a.bvh -o a.bvh", "a.bvh"),
    ],
)
def test_it_is_moved_aside_and_one_line_says_so(capsys, command, lost):
    before = Path(lost).read_bytes()
    Path(f"{lost}1").write_text("an earlier backup")
    assert main(command.split()) == 0
    assert Path(f"{lost}2").read_bytes() == before and Path(lost).exists()
    assert Path(f"{lost}1").read_text() == "an earlier backup"
    assert sum(f"is kept as {lost}2" in line for line in capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize(
    "command",
    ["preprocess a.bvh -o data-set.h5", "convert a.bvh wide.bvh", "label a.bvh -o go.csv", "export mann -o m.onnx"],
)
def test_a_file_of_the_same_kind_is_replaced(command):
    assert main(command.split()) == main(command.split()) == 0
    assert not list(Path().glob("*1"))


@pytest.mark.parametrize("refusals", [2, 99])
def test_a_file_that_is_open_on_windows_loses_no_work(monkeypatch, capsys, refusals):
    replace, tries = Path.replace, []

    def in_use(scratch, target):
        tries.append(target)
        if len(tries) <= refusals:
            raise PermissionError(13, "Access is denied")
        return replace(scratch, target)

    monkeypatch.setattr(Path, "replace", in_use)
    monkeypatch.setattr(files, "RETRY_PAUSES", (0, 0, 0))
    assert main(["label", "a.bvh", "-o", "go.csv"]) == (refusals > 3)
    written = "go.new1.csv" if refusals > 3 else "go.csv"
    assert Path(written).read_text().startswith("frame") and not list(Path().glob(".*part*"))
    assert refusals < 3 or (written in capsys.readouterr().err and Path("go.csv").read_text().startswith("time"))


def test_a_graph_does_not_replace_a_model(walker_file):
    before = Path("model.h5").read_bytes()
    assert main(["graph", str(walker_file), "-o", "model.h5"]) == 0
    assert Path("model.h51").read_bytes() == before != Path("model.h5").read_bytes()

"""An output never destroys an input, a file of another kind, or one that Footwork did not write."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import footwork
from footwork.cli import main
from mocap.base import files
from tests.folders import FIXTURES
from tests.scenes import character
from tests.system import OPENGL, require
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
        ("convert a.bvh wide.bvh", "wide.bvh"),
        ("convert a.bvh b.bvh", "b.bvh"),
        ("label a.bvh -o go.csv", "go.csv"),
    ],
)
def test_it_is_moved_aside_and_one_line_says_so(capsys, command, lost):
    before = Path(lost).read_bytes()
    Path(f"{lost}1").write_text("an earlier backup")
    assert main(command.split()) == 0
    assert Path(f"{lost}2").read_bytes() == before and Path(lost).exists()
    assert Path(f"{lost}1").read_text() == "an earlier backup"
    assert sum(f"is kept as {lost}2" in line for line in capsys.readouterr().err.splitlines()) == 1


def test_a_data_set_replaces_a_data_set():
    assert main(["preprocess", "a.bvh", "-o", "data-set.h5"]) == 0 and not list(Path().glob("*1"))


def picture(path):
    Image.new("RGB", (4, 4), "blue").save(path)


def text(content):
    return lambda path: path.write_text(content)


RUN = "run {} --commands short.csv -o", "mann", "pfnn"
OUTPUTS = {  # two commands that write different files, and how someone else makes one of that format
    ".glb": (*RUN, lambda path: character(footwork.read_clip("a.bvh"), frames=2).save(path)),
    ".bvh": (*RUN, lambda path: shutil.copy("b.bvh", path)),
    ".npz": (*RUN, lambda path: np.savez(path, positions=np.zeros(3))),
    ".png": (*RUN, picture),
    ".gif": (*RUN, picture),
    ".mp4": (*RUN, lambda path: path.write_bytes(b"\0\0\0\x10ftypisom\0\0\2\0")),
    ".html": ("export {} -o", "mann", "pfnn", text("<!doctype html><title>mine</title>")),
    ".onnx": ("export {} -o", "mann", "dog", lambda path: path.write_bytes(b"\x08\x08\x12\x07pytorch")),
    ".footwork": ("export {} -o", "mann", "pfnn", text("notes")),
    ".toml": ("export {} -o", "dog", "tiger", text('format_version = 1\nname = "mine"\n')),
}


@pytest.mark.parametrize("suffix", OUTPUTS)
def test_only_what_footwork_wrote_is_replaced_without_a_backup(suffix):
    if suffix in (".png", ".gif", ".mp4"):
        require(*OPENGL, *["ffmpeg"] * (suffix == ".mp4"))
    command, first, second, make = OUTPUTS[suffix]
    Path("short.csv").write_text("time,vx,vz\n0,0,1\n0.05,0,0\n")
    make(out := Path(f"out{suffix}"))
    contents = [out.read_bytes()]
    for source in (first, second):
        assert main([*command.format(source).split(), str(out)]) == 0
        contents.append(out.read_bytes())
    assert len(set(contents)) == 3
    assert [backup.read_bytes() for backup in Path().glob("*[12]")] == contents[:1]
    if suffix in (".png", ".gif"):
        with Image.open(out) as image:
            image.load()


@pytest.mark.parametrize(
    ("command", "old", "new"),
    [
        ("export dog -o out.toml", b"radius = 0.", b"radius = 0.0"),
        ("export mann -o out.html", b"<title>", b"<title>My "),
        ("export evolved-dog -o out.json", b"0.1", b"0.2"),
        ("label a.bvh -o out.csv", b"walk", b"run"),
    ],
)
def test_an_output_that_was_edited_since_is_kept(command, old, new):
    assert main(command.split()) == main(command.split()) == 0 and not list(Path().glob("*1"))
    out = Path(command.split()[-1])
    out.write_bytes(edited := out.read_bytes().replace(old, new, 1))
    assert main(command.split()) == 0
    assert Path(f"{out}1").read_bytes() == edited != out.read_bytes()


def test_a_picture_that_was_painted_over_is_kept_though_its_notes_were_too():
    for colour in ("red", "green"):
        with files.atomic(out := Path("out.png")) as scratch:
            Image.new("RGB", (4, 4), colour).save(scratch)
        with Image.open(out) as image:
            (notes := PngImagePlugin.PngInfo()).add_text("Software", image.text["Software"])
            image.point(lambda value: value // 2).save(out, pnginfo=notes)
    assert Image.open("out.png1").getpixel((0, 0)) == (127, 0, 0)


def test_a_rigs_linked_files_are_inputs(capsys):
    with files.atomic(skin := Path("skin.png")) as scratch:  # so that it is ours, and would be replaced
        picture(scratch)
    before, file = skin.read_bytes(), character(footwork.read_clip("a.bvh"))
    file.json["images"] = [{"uri": "skin.png"}]
    footwork.load("mann", rig=file.save(Path("rig.gltf")))
    with files.atomic(skin) as scratch:
        Image.new("RGB", (1, 1)).save(scratch)
    assert Path("skin.png1").read_bytes() == before and "was also an input" in capsys.readouterr().err


@pytest.mark.parametrize("refusals", [2, 99])
def test_a_file_that_is_open_on_windows_loses_no_work(monkeypatch, capsys, refusals):
    replace, tries = Path.replace, []

    def in_use(scratch, target):
        tries.append(target)
        if len(tries) <= refusals:
            raise PermissionError(13, "Access is denied")
        return replace(scratch, target)

    assert main(["convert", "a.bvh", "out.bvh"]) == 0
    before = Path("out.bvh").read_text()
    monkeypatch.setattr(Path, "replace", in_use)
    monkeypatch.setattr(files, "RETRY_PAUSES", (0, 0, 0))
    assert main(["run", "mann", "--commands", "go.csv", "-o", "out.bvh"]) == (refusals > 3)
    written = "out.new1.bvh" if refusals > 3 else "out.bvh"
    assert "Frames: 30\n" in Path(written).read_text() and not list(Path().glob(".*part*"))
    assert refusals < 3 or (written in capsys.readouterr().err and Path("out.bvh").read_text() == before)


def test_a_graph_does_not_replace_a_model(walker_file):
    before = Path("model.h5").read_bytes()
    assert main(["graph", str(walker_file), "-o", "model.h5"]) == 0
    assert Path("model.h51").read_bytes() == before != Path("model.h5").read_bytes()

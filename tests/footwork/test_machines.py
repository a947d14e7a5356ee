"""What goes wrong on other people's machines, simulated."""

import os
import runpy
import shutil
import subprocess
import sys
import time
import unicodedata
from pathlib import Path

import pytest
import torch

import footwork
from footwork.cli import main
from locomotion.drivers.tables import read_commands
from locomotion.metrics import clock
from locomotion.neural.device import training_device
from mocap.dataset.pipeline import preprocess
from physanim.creatures.habitat.server import Server
from tests.folders import FIXTURES
from tests.walker import WALK, write_walker


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_walker(Path("a.bvh"), WALK, fps=30)


def compile_a_kernel(cache, first=""):
    code = f"{first}\nimport numpy, locomotion.world.ground as ground\n"
    code += "print(ground.World(numpy.ones((2, 2))).height(numpy.zeros((99, 2))).sum())"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    return float(subprocess.check_output([sys.executable, "-c", code], env=environment))


def test_a_full_numba_cache_is_done_without(tmp_path):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert compile_a_kernel(tmp_path / "cache", no_room) == 99
    assert not list(tmp_path.glob("cache/**/*.nbc"))


def test_a_damaged_numba_cache_is_done_without(tmp_path):
    for _ in range(2):
        assert compile_a_kernel(tmp_path / "cache") == 99
        cached = list(tmp_path.glob("cache/**/*.nb?"))
        assert cached
        for file in cached:
            file.write_bytes(file.read_bytes()[:40])


def test_a_locked_file_is_not_called_damaged():
    shutil.copy(FIXTURES / "model-1.h5", "model.h5")
    code = "import fcntl, sys; fcntl.flock(file := open('model.h5'), fcntl.LOCK_EX); print(flush=1); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(footwork.FootworkError, match="is locked by another program"):
            footwork.load("model.h5")


def test_a_second_habitat_on_one_world_is_refused():
    with Server(Path("world.h5"), "127.0.0.1", 0), pytest.raises(footwork.FootworkError, match="another habitat"):
        Server(Path("world.h5"), "127.0.0.1", 0)


def test_a_card_that_torch_cannot_use_falls_back_with_a_note(monkeypatch, capsys):
    ones = torch.ones

    def on_an_old_card(size, device):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device")
        return ones(size)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", on_an_old_card)
    assert training_device("cpu") == training_device(None) == "cpu"
    assert capsys.readouterr().err.count("no kernel image") == 1
    with pytest.raises(footwork.FootworkError, match="cannot use the device 'cuda'"):
        training_device("cuda")


@pytest.mark.parametrize(("platform", "wanted"), [("win32", time.perf_counter), ("linux", time.process_time)])
def test_work_is_not_timed_by_windows_coarse_processor_clock(monkeypatch, platform, wanted):
    monkeypatch.setattr(sys, "platform", platform)
    assert runpy.run_path(clock.__file__)["clock"] is wanted


def test_a_windows_shells_wildcards_are_expanded(monkeypatch):
    from footwork.cli.dispatch import _expanded

    shutil.copy("a.bvh", "b [1].bvh")
    monkeypatch.setattr(sys, "platform", "win32")
    assert _expanded(["*.bvh", "b [1].bvh", "*.fbx", "-o"]) == ["a.bvh", "b [1].bvh", "b [1].bvh", "*.fbx", "-o"]


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
@pytest.mark.parametrize("key", ["gå", "gå*"])
def test_an_override_matches_a_name_however_its_accents_are_composed(on_disk, typed, key):
    Path("a.bvh").rename(unicodedata.normalize(on_disk, "gå.bvh"))
    Path("footwork.toml").write_text(unicodedata.normalize(typed, f'[clips."{key}"]\nstyle = "old"\n'), "utf-8")
    assert preprocess([Path()])[0].styles == ("old",)


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_commands_file_names_a_style_however_its_accents_are_composed(stored, typed):
    style = unicodedata.normalize(stored, "âgé")
    Path("go.csv").write_text(unicodedata.normalize(typed, "time,vx,vz,style\n0,0,1,Âgé\n1,,,\n"), "utf-8")
    assert read_commands(Path("go.csv"), [style])[0][1].style == style


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-8", "utf-16"])
def test_japanese_joint_names_are_read(encoding):
    names = {
        "Hips": "センター",
        "Head": "頭",
        "Neck": "首",
        "LeftFoot": "左足首",
        "RightFoot": "右足首",
        "LeftHand": "左手首",
    }
    text = Path("a.bvh").read_text()
    for english, japanese in names.items():
        text = text.replace(f" {english}\n", f" {japanese}\n")
    Path("a.bvh").write_text(text, encoding)
    assert set(names.values()) <= set(footwork.read_clip("a.bvh").skeleton.names)


@pytest.mark.parametrize("title", ["yaw", "Direction", "section", "reaction"])
def test_a_column_that_nothing_reads_gets_a_warning(capsys, title):
    Path("go.csv").write_text(f"time,vx,vz,{title}\n0,0,1,90\n0.5,0,0,\n")
    assert main(["run", "mann", "--commands", "go.csv", "-o", "out.npz"]) == 0
    assert f"go.csv, line 1: '{title}' is not read" in capsys.readouterr().err

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from footwork.bench import viewing
from footwork.cli import main
from mocap.clip import DataSet
from mocap.dataset.file import write_set
from mocap.dataset.prepare import prepare_file
from tests.puppets import Guide
from viewer import screenshot

CLIP = "mocap/cmu/02_01.bvh"


def view(*arguments, env):
    command = [sys.executable, "-m", "footwork", "view", *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


@pytest.fixture
def playlists(monkeypatch):
    """Collects what would be shown."""
    shown = []
    monkeypatch.setattr(screenshot, "write_screenshot", lambda mode, path: shown.append(mode.session.playlist))
    return shown


def test_a_screenshot_of_a_clip_needs_no_display(shared, tmp_path, orange, without_display):
    result = view(shared / CLIP, "--screenshot", tmp_path / "shot.png", env=without_display)
    assert (result.returncode, result.stderr) == (0, "")
    body = orange(Image.open(tmp_path / "shot.png"))
    assert body.shape == (720, 1280) and body[:, 400:880].sum() > 10_000


def test_without_egl_a_screenshot_comes_from_a_hidden_window(shared, tmp_path, orange, xvfb, without_display):
    env = without_display | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    failed = view(shared / CLIP, "--screenshot", tmp_path / "shot.png", env=env)
    assert failed.returncode == 1 and failed.stderr.count("\n") == 1 and "EGL" in failed.stderr
    view(shared / CLIP, "--screenshot", tmp_path / "shot.png", env=env | {"DISPLAY": xvfb}).check_returncode()
    assert orange(Image.open(tmp_path / "shot.png")).sum() > 10_000


def test_no_display_gets_one_line(shared, without_display):
    result = view(shared / CLIP, env=without_display)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "no display" in result.stderr


def test_an_old_opengl_gets_one_line(shared, xvfb, without_display):
    result = view(shared / CLIP, env=without_display | {"DISPLAY": xvfb, "MESA_GL_VERSION_OVERRIDE": "2.1"})
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "OpenGL 3.3" in result.stderr


def test_a_data_set_gives_its_clips_without_their_mirror_images(shared, tmp_path, playlists):
    clip = prepare_file(shared / CLIP)
    clips = [replace(clip, name=name, mirrored=mirrored) for name in "ab" for mirrored in (False, True)]
    write_set(DataSet(clip.skeleton, clips), tmp_path / "set.h5")
    assert main(["view", str(tmp_path / "set.h5"), str(shared / CLIP), "--screenshot", "unused.png"]) == 0
    assert [entry.title for entry in playlists[0]] == ["a", "b", "02_01"]


def test_the_demo_is_three_controllers_on_one_playground(playlists):
    assert main(["demo", "--screenshot", "unused.png"]) == 0
    assert main(["view", "mann", "--crowd", "7", "--screenshot", "unused.png"]) == 0
    shown = [[(entry.title, entry.controller.count) for entry in playlist] for playlist in playlists]
    assert shown == [[("pfnn", 1), ("mann", 1), ("dog", 1)], [("mann", 7)]]
    (world,) = {entry.controller.world for entry in playlists[0]}
    rises = np.abs(np.diff(world.heights, axis=0))
    assert len(world.obstacles) and all(np.isclose(rises, rise, atol=1e-4).sum() > 300 for rise in (0, 0.03, 0.15))


def test_a_scene_opens_a_navigator_in_the_style_that_is_asked_for(monkeypatch, playlists):
    asked, guide = [], Guide()
    monkeypatch.setattr(
        "footwork.controllers.navigation.open_navigator", lambda *arguments: asked.append(arguments) or guide
    )
    for style in ([], ["--style", "watchful"]):
        assert main(["view", "g.h5", "--scene", "s.json", *style, "--screenshot", "unused.png"]) == 0
    assert asked == [(Path("g.h5"), Path("s.json"), style) for style in ("normal", "watchful")]
    assert [(entry.title, entry.controller) for entry in playlists[1]] == [("g.h5, watchful", guide)]


def test_the_demo_draws_with_no_torch_and_compiles_nothing(tmp_path, orange, without_display):
    code = """
import sys; from footwork.cli import main; from mocap.base.kernels import compiler
compiler._start_compiling = print
with compiler.event.install_recorder("numba:run_pass") as passes:
    assert not main(sys.argv[1:]) and not passes.buffer
print(*sys.modules)"""
    fresh = without_display | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-c", code, "demo", "--screenshot", tmp_path / "demo.png"]
    loaded = subprocess.run(command, env=fresh, capture_output=True, text=True, check=True).stdout.split()
    assert "pyglet" in loaded and not {"torch", "networkx"} & set(loaded)
    assert orange(Image.open(tmp_path / "demo.png"))[:650, 400:880].sum() > 10_000


def test_the_bench_sets_the_viewer_beside_the_controller(monkeypatch, capsys):
    monkeypatch.setattr(viewing, "FRAMES", 3)
    monkeypatch.setattr(viewing, "CROWD", 3)
    assert main(["bench", "viewing", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [row["peer"] for row in rows] == ["the controller", "the budget"] * 4
    assert all(row["ours"] > 0 and row["theirs"] > 0 for row in rows)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--crowd", "0"], "--crowd must be from 1"),
        (["--crowd", "5"], "a crowd needs a controller"),
        (["--terrain", "nowhere"], "preset terrains"),
        (["--style", "playful"], "only a controller has styles"),
        (["--scene", "s.json"], "a scene needs a graph"),
        (["--scene", "s.json", "--terrain", "hills"], "--scene takes one graph"),
        (["--controls", "none.toml"], "none.toml: no such file"),
        (["--rig", "none.glb"], "none.glb: no such file"),
        (["missing.bvh"], "missing.bvh"),
        (["--screenshot", "shot.jpg"], "must end in .png"),
        (["--screenshot", "nowhere/shot.png"], "no folder"),
    ],
)
def test_bad_arguments_get_one_line(shared, capsys, arguments, cause):
    assert main(["view", str(shared / CLIP), *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line

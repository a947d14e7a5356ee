"""Saving what was played, playing it again, and the user's own character."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation
from scipy.spatial.transform import Rotation

from footwork.casting import Casting
from footwork.cli import main
from mocap.formats import read_clip
from tests.scenes import Played, character
from tests.walker import write_walker
from viewer import take
from viewer.play import Play

GRAPH = Path(__file__).parents[1] / "fixtures" / "graph-1.h5"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def replay(commands):
    """Runs the command on the file's first line."""
    program, *arguments = shlex.split(Path(commands).read_text().splitlines()[0].removeprefix("# "))
    assert program == "footwork" and main(arguments) == 0
    return Path(arguments[-1])


def red(picture):
    picture = np.asarray(picture, int)
    return (picture[..., 0] > 110) & (picture[..., 1:3].max(axis=-1) < 0.45 * picture[..., 0] - 10)


@pytest.mark.parametrize("second", ["dog", GRAPH], ids=["dog", "graph"])
def test_a_take_after_a_switch_on_the_playground_replays_to_the_same_motion(open_desk, second):
    casting = Casting("playground")
    desk = open_desk([*casting.members("pfnn"), *casting.members(second)])
    desk.click(*desk.where((-2.5, 0.15, 5.7)))
    desk.wait(6)
    desk.send("key", "Tab", "keydown", "w", "keydown", "Right")
    desk.wait(0.5)
    desk.send("keyup", "Right", "key", "space", "keydown", "Control_L", "keydown", "a")
    desk.wait(0.5)
    desk.send("keyup", "a", "keyup", "Control_L", "key", "o")
    desk.wait(6)
    desk.send("keyup", "w", "key", "p", "key", "b")
    played = np.array([moment.pose.positions[0] for moment in desk.play.actors[0].history.moments])
    assert np.hypot(*played[0, 0, ::2]) > 3 and desk.play.controller.world.height(played[-1, 0]) > 0.1
    assert "take-001.bvh and take-001.csv" in " ".join(desk.words())
    np.testing.assert_allclose(read_clip(Path("take-001.bvh")).poses.positions / 100, played, atol=1e-3)
    assert replay("take-001.csv").read_bytes() == Path("take-001.bvh").read_bytes()


def test_each_view_is_saved_as_glb_under_a_name_that_is_free(open_desk):
    Path("take-001.csv").write_text("mine")
    desk = open_desk([member for name in ("mann", "dog") for member in Casting().members(name)])
    desk.send("key", "v", "keydown", "w")
    desk.wait(0.5)
    desk.send("keyup", "w", "key", "n")
    assert Path("take-001.csv").read_text() == "mine"
    for name, actor in zip(("take-002", "take-003"), desk.play.actors, strict=True):
        saved, again = Played(Path(f"{name}.glb")), Played(replay(f"{name}.csv"))
        assert set(actor.controller.skeleton.names) <= set(saved.named) and saved.data == again.data


def test_a_take_that_cannot_be_written_is_kept(monkeypatch):
    play = Play(Casting().members("mann"))
    with monkeypatch.context() as patch:
        patch.setattr("os.access", lambda *_: False)
        play.controls.key("B", True)
        play.advance(0.1)
    assert play.notice.failure and "no permission" in play.notice.text and not list(Path().iterdir())
    assert "Saved 0.1 s" in play.actors[0].take.save(".bvh")


def test_a_take_ends_at_the_longest_that_can_be_replayed(monkeypatch):
    monkeypatch.setattr(take, "MAX_SECONDS", 0.5)
    play = Play(Casting().members("mann"))
    for frame in range(60):
        play.controls.key("W", frame % 20 < 10)
        play.advance(1 / 60)
    assert "the first 0.5 s" in play.actors[0].take.save(".bvh")
    assert replay("take-001.csv").read_bytes() == Path("take-001.bvh").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--crowd 2 --start 0 0 0", "goes with --commands"),
        *((f"--commands c.csv --start {start}", "--start needs") for start in ("nan 0 0", "0 1e9 0", "0 0 inf")),
    ],
)
def test_a_start_that_cannot_be_is_one_line(capsys, arguments, cause):
    assert main(["run", "pfnn", *arguments.split(), "-o", "out.bvh"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.fixture
def rig():
    """In an A-pose, with a small red triangle at each joint."""
    write_walker(Path("walker.bvh"), [(2, 1.2, 0)], rest="A")
    file = character(read_clip(Path("walker.bvh")))
    return file.save(Path("my rig.glb"))


def test_a_rig_is_drawn_in_its_own_skin_as_its_bind_matrices_place_it(open_desk, rig):
    (member,) = Casting(rig=rig).members("pfnn")
    own = member.rig.mesh
    corners = own.points.reshape(-1, 3, 3)
    wide = (corners[:, :1] + 15 * (corners - corners[:, :1])).reshape(-1, 3)
    member.rig.__dict__["mesh"] = replace(own, points=wide)
    desk = open_desk([member])
    desk.send("key", "t", "keydown", "d")
    desk.wait(1)
    desk.send("keyup", "d", "key", "p", "key", "b")
    picture, pose = desk.pixels(), desk.play.actors[0].history.at(0).pose[0]
    joints = own.joints[:, 0]
    local = np.einsum("vab,vb->va", member.rig.inverse_binds[joints], np.c_[wide, np.ones(len(wide))])[:, :3]
    triangles = (pose.positions[joints] + Rotation.from_quat(pose.rotations[joints]).apply(local)).reshape(-1, 3, 3)
    truth = Image.new("1", picture.shape[1::-1])
    for triangle in triangles:
        ImageDraw.Draw(truth).polygon([desk.where(corner) for corner in triangle], 1)
    drawn, truth = red(picture)[:300], np.asarray(truth)[:300]
    assert drawn.sum() > 300 and (drawn & binary_dilation(truth)).sum() > 0.99 * drawn.sum()
    assert (binary_dilation(drawn) & truth).sum() > 0.85 * truth.sum()
    assert replay("take-001.csv").read_bytes() == Path("take-001.bvh").read_bytes()


def test_a_clip_keeps_its_timeline_on_a_rig(open_desk, rig):
    desk = open_desk(Casting(rig=rig).members("walker.bvh"))
    desk.send("key", "b")
    assert {"gait", "walk"} < set(desk.words()) and "recording already" in desk.play.notice.text
    assert desk.play.controller.skeleton is desk.play.cast[0].rig.body


def test_a_film_shows_the_rig_and_not_the_mannequin(rig):
    Path("c.csv").write_text("time,vx,vz\n0,0,1\n0.02,0,0\n")
    pictures = []
    for more in ([], ["--rig", str(rig)]):
        assert main(["run", "pfnn", "--commands", "c.csv", "-o", "strip.png", *more]) == 0
        pictures.append(np.asarray(Image.open("strip.png"), int))
    mannequin, skin = ((picture[..., 0] > picture[..., 2] + 25).sum() for picture in pictures)
    assert mannequin > 3000 and 0 < skin < 200

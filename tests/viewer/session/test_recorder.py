"""Saving what was played, and playing it again."""

from pathlib import Path

import numpy as np
import pytest

from footwork.cli import main
from footwork.controllers.viewing import ViewOptions
from mocap.formats import read_clip
from tests.folders import FIXTURES
from tests.scenes import Played
from tests.viewer.harness import replay
from viewer.session import recorder
from viewer.session.session import Session

GRAPH = FIXTURES / "graph-1.h5"

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize("second", ["dog", GRAPH], ids=["dog", "graph"])
def test_a_take_after_a_switch_on_the_playground_replays_to_the_same_motion(open_app, second):
    options = ViewOptions("playground")
    app = open_app([*options.entries("pfnn"), *options.entries(second)])
    app.click(*app.where((-2.5, 0.15, 5.7)))
    app.wait(6)
    app.send("key", "Tab", "keydown", "w", "keydown", "Right")
    app.wait(0.5)
    app.send("keyup", "Right", "key", "space", "keydown", "Control_L", "keydown", "a")
    app.wait(0.5)
    app.send("keyup", "a", "keyup", "Control_L", "key", "o")
    app.wait(6)
    app.send("keyup", "w", "key", "p", "key", "b")
    played = np.array([snapshot.pose.positions[0] for snapshot in app.session.viewports[0].history.snapshots])
    assert np.hypot(*played[0, 0, ::2]) > 3 and app.session.controller.world.height(played[-1, 0]) > 0.1
    assert "take-001.bvh and take-001.csv" in " ".join(app.words())
    np.testing.assert_allclose(read_clip(Path("take-001.bvh")).poses.positions / 100, played, atol=1e-3)
    assert replay("take-001.csv").read_bytes() == Path("take-001.bvh").read_bytes()


def test_each_view_is_saved_as_glb_under_a_name_that_is_free(open_app):
    Path("take-001.csv").write_text("mine")
    app = open_app([entry for name in ("mann", "dog") for entry in ViewOptions().entries(name)])
    app.send("key", "v", "keydown", "w")
    app.wait(0.5)
    app.send("keyup", "w", "key", "n")
    assert Path("take-001.csv").read_text() == "mine"
    for name, viewport in zip(("take-002", "take-003"), app.session.viewports, strict=True):
        saved, again = Played(Path(f"{name}.glb")), Played(replay(f"{name}.csv"))
        assert set(viewport.controller.skeleton.names) <= set(saved.named) and saved.data == again.data


def test_a_take_that_cannot_be_written_is_kept(monkeypatch):
    session = Session(ViewOptions().entries("mann"))
    with monkeypatch.context() as patch:
        patch.setattr("os.access", lambda *_: False)
        session.controls.key("B", True)
        session.advance(0.1)
    assert session.notice.failure and "no permission" in session.notice.text and not list(Path().iterdir())
    assert "Saved 0.1 s" in session.viewports[0].recorder.save(".bvh")


def test_a_take_ends_at_the_longest_that_can_be_replayed(monkeypatch):
    monkeypatch.setattr(recorder, "MAX_SECONDS", 0.5)
    session = Session(ViewOptions().entries("mann"))
    for frame in range(60):
        session.controls.key("W", frame % 20 < 10)
        session.advance(1 / 60)
    assert "the first 0.5 s" in session.viewports[0].recorder.save(".bvh")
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


@pytest.mark.parametrize("key", ["F", "E"])
def test_a_take_with_a_shove_or_a_ball_says_that_its_commands_leave_them_out(key):
    session = Session(ViewOptions().entries("physics"))
    for each in ("B", key, "B"):
        session.controls.key(each, True)
        session.advance(0.1)
        session.controls.key(each, False)
    assert "leaves out the shoves" in session.notice.text
    assert ["leaves out" in Path(f"take-00{number}.csv").read_text() for number in (1, 2)] == [False, True]

"""Browsing a data set, and correcting its labels."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from footwork.cli import main
from footwork.controllers.viewing import ViewOptions
from locomotion.playback import Playback
from mocap.clip import Gait
from mocap.dataset.file import read_set
from tests.puppets import Puppet
from tests.viewer.harness import near, playlist_of
from tests.walker import write_walker
from viewer.input.bindings import DEFAULT
from viewer.ui.draw_list import GREY, SERIES
from viewer.ui.hud import bar_of
from viewer.ui.timeline import GAIT_COLOURS


def preprocess(folder):
    assert main(["preprocess", str(folder / "clips"), "-o", str(folder / "set.h5")]) == 0
    return read_set(folder / "set.h5").clips[::2]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The first file's frames are not the set's: it has an added pose, and 25 of them a second."""
    folder = tmp_path_factory.mktemp("set")
    (folder / "clips").mkdir()
    write_walker(folder / "clips/a.bvh", [(1.5, 0, 0), (3.5, 1.3, 0)], fps=25, t_pose=True)
    write_walker(folder / "clips/b.bvh", [(2, 1.2, 0.3)], fps=30)
    preprocess(folder)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


@pytest.fixture
def app(open_app, folder):
    return open_app(ViewOptions().entries(folder / "set.h5"), size=(640, 400))


def spot(app, track, frame):
    left, top, right, bottom = bar_of(app.session, app.viewer.draw_list).tracks[track]
    return round(left + (right - left) * (frame + 0.5) / len(app.session.controller.clip)), round((top + bottom) / 2)


def colour_at(app, picture, track, frame):
    x, y = spot(app, track, frame)
    return picture[y + 7 * (track == 0), x]  # under the gait's name


def select(app, track, first, last):
    app.drag(1, spot(app, track, first), spot(app, track, last))
    assert app.session.editor.selection == (min(first, last), max(first, last))


def test_the_tracks_show_the_labels(app, folder):
    labels, picture = read_set(folder / "set.h5").clips[0].labels, app.pixels()
    frames = range(20, len(labels.gait) - 5, 7)
    for leg in (0, 1):
        shown = [near(colour_at(app, picture, 1 + leg, frame), SERIES[leg]) for frame in frames]
        assert (shown == labels.contacts[frames, leg]).mean() > 0.95
    assert near(colour_at(app, picture, 0, 30), GAIT_COLOURS["stand"])
    assert near(colour_at(app, picture, 0, 250), GAIT_COLOURS["walk"])
    _, top, _, bottom = map(round, bar_of(app.session, app.viewer.draw_list).tracks[3])
    for frame in np.flatnonzero(np.abs(labels.phase - 0.5) < 0.3)[-100::20]:
        column = np.abs(picture[top:bottom, spot(app, 3, frame)[0]] - 255 * np.array(GREY[:3])).sum(axis=1)
        assert 1 - (column.argmin() + 0.5) / (bottom - top) == pytest.approx(labels.phase[frame], abs=0.1)
    assert {"a", "1 / 2", "stand", "walk", "phase", "2 s"} < set(app.words())


def test_a_click_seeks_keys_step_and_the_wheel_zooms(app, orange):
    app.click(*spot(app, 1, 30))
    app.wait(2)
    standing = np.ptp(np.nonzero(orange(app.pixels())[50:240, 200:440])[1])
    app.click(*spot(app, 3, 200))
    app.send("key", "comma", "key", "comma", "key", "period")
    app.wait(2)
    clip, shown = app.session.controller.clip, app.session.viewports[0].history.at(0).pose.positions[0]
    assert f"frame 199 of {len(clip)}" in app.words() and app.session.editor.selection is None
    np.testing.assert_allclose(shown[:, 1], clip.poses.positions[199, :, 1], atol=1e-4)
    assert np.ptp(np.nonzero(orange(app.pixels())[50:240, 200:440])[1]) > standing + 10
    x, y = spot(app, 1, 200)
    app.send(*app.to(x, y), "click", "--repeat", 5, "--delay", 1, 4)
    app.click(x + 40, y)
    assert app.session.controller.frame == pytest.approx(200 + 40 / 4 * len(clip) / 575, abs=1.5)
    app.send("key", "Tab")
    assert "b" in app.words() and app.session.controller.frame == 0


def test_corrections_come_out_of_the_next_preprocess(app, folder):
    before = app.session.controller.clip.labels
    select(app, 0, 150, 180)
    app.click(*app.place_of("crouch"))
    select(app, 0, 260, 220)
    app.send("key", "x")
    select(app, 2, 20, 40)
    app.click(*app.place_of("up"))
    picture, shown = app.pixels(), app.session.controller.clip.labels
    assert near(colour_at(app, picture, 0, 165), GAIT_COLOURS["crouch"])
    assert near(colour_at(app, picture, 0, 240), GAIT_COLOURS["other"])
    assert not near(colour_at(app, picture, 2, 30), SERIES[1]) and near(colour_at(app, picture, 1, 30), SERIES[0])
    assert 'Saved "right foot up" for frames 20 to 40 of a in footwork.toml' in app.words()

    gait, contacts = before.gait.copy(), before.contacts.copy()
    gait[150:181], gait[220:261], contacts[20:41, 1] = Gait.CROUCH, Gait.OTHER, False
    after, other = preprocess(folder)
    for labels in (shown, after.labels):
        np.testing.assert_array_equal(labels.contacts, contacts)
        np.testing.assert_array_equal(labels.gait[90:], gait[90:])
    np.testing.assert_allclose(after.labels.phase, shown.phase, atol=1e-5)
    assert Gait.OTHER not in other.labels.gait


def test_undo_and_redo_go_through_the_file_and_keep_what_else_it_says(app, folder, open_app):
    file, own = folder / "clips/footwork.toml", "# mine\nformat_version = 1\nflat = true\n"
    file.write_text(own)
    select(app, 0, 200, 250)
    app.send("key", "x")
    corrected = file.read_text()
    assert corrected.startswith(own) and "other" in corrected
    app.send("key", "z")
    assert file.read_text() == own and near(colour_at(app, app.pixels(), 0, 220), GAIT_COLOURS["walk"])
    app.send("key", "z")
    assert "Nothing to undo" in app.words()
    app.send("key", "y")
    assert file.read_text() == corrected and app.session.controller.clip.labels.gait[220] == Gait.OTHER

    file.write_text(corrected + "# typed meanwhile\n")
    app.send("key", "z")
    assert "has changed since" in " ".join(app.words()) and file.read_text().endswith("meanwhile\n")
    assert open_app(ViewOptions().entries(folder / "set.h5")).session.controller.clip.labels.gait[220] == Gait.OTHER


def test_a_new_correction_leaves_nothing_to_redo(app):
    select(app, 0, 200, 250)
    app.send("key", "x", "key", "z")
    select(app, 0, 100, 150)
    app.send("key", "x", "key", "y")
    assert "Nothing to redo" in app.words()


def test_a_correction_that_cannot_be_saved_says_why_and_changes_nothing(app, folder):
    def complaint():
        app.send("key", "x")
        assert app.session.notice.failure and Gait.OTHER not in app.session.controller.clip.labels.gait[200:250]
        return " ".join(app.words())

    assert "select a range" in complaint()
    select(app, 0, 200, 250)
    (folder / "clips/footwork.toml").write_text("flat = = true")
    assert "line 1: is not valid TOML" in complaint()
    shutil.rmtree(folder / "clips")
    assert "there is no folder" in complaint()
    app.session.controller.clip = replace(app.session.controller.clip, origin=None)
    assert "preprocess it again" in complaint()


def test_a_dropped_file_opens_and_a_bad_one_is_explained(open_app, folder):
    app = open_app(playlist_of(Puppet()), DEFAULT, ViewOptions().entries)
    (folder / "notes.txt").write_text("not motion")
    for bad in ("notes.txt", "clips", "gone.bvh"):
        app.drop(folder / bad)
        assert app.session.controller is app.controller and bad in " ".join(app.words()) and app.session.notice.failure
    app.drop(folder / "clips/b.bvh", folder / "set.h5")
    assert isinstance(app.session.controller, Playback) and {"b", "2 / 4", "gait"} < set(app.words())

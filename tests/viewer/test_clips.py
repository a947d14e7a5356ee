"""Browsing a data set, and correcting its labels."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from character.playback import Playback
from footwork.casting import Casting
from footwork.cli import main
from mocap.clip import Gait
from mocap.dataset import read_set
from tests.puppets import Puppet
from tests.viewer.desk import cast_of, near
from tests.walker import write_walker
from viewer.bindings import DEFAULT
from viewer.screen import bar_of
from viewer.sheet import GREY, SERIES
from viewer.timeline import GAIT_COLOURS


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
def desk(open_desk, folder):
    return open_desk(Casting().members(folder / "set.h5"), size=(640, 400))


def spot(desk, track, frame):
    left, top, right, bottom = bar_of(desk.play, desk.viewer.sheet).tracks[track]
    return round(left + (right - left) * (frame + 0.5) / len(desk.play.controller.clip)), round((top + bottom) / 2)


def colour_at(desk, picture, track, frame):
    x, y = spot(desk, track, frame)
    return picture[y + 7 * (track == 0), x]  # under the gait's name


def select(desk, track, first, last):
    desk.drag(1, spot(desk, track, first), spot(desk, track, last))
    assert desk.play.labelling.selection == (min(first, last), max(first, last))


def test_the_tracks_show_the_labels(desk, folder):
    labels, picture = read_set(folder / "set.h5").clips[0].labels, desk.pixels()
    frames = range(20, len(labels.gait) - 5, 7)
    for leg in (0, 1):
        shown = [near(colour_at(desk, picture, 1 + leg, frame), SERIES[leg]) for frame in frames]
        assert (shown == labels.contacts[frames, leg]).mean() > 0.95
    assert near(colour_at(desk, picture, 0, 30), GAIT_COLOURS["stand"])
    assert near(colour_at(desk, picture, 0, 250), GAIT_COLOURS["walk"])
    _, top, _, bottom = map(round, bar_of(desk.play, desk.viewer.sheet).tracks[3])
    for frame in np.flatnonzero(np.abs(labels.phase - 0.5) < 0.3)[-100::20]:
        column = np.abs(picture[top:bottom, spot(desk, 3, frame)[0]] - 255 * np.array(GREY[:3])).sum(axis=1)
        assert 1 - (column.argmin() + 0.5) / (bottom - top) == pytest.approx(labels.phase[frame], abs=0.1)
    assert {"a", "1 / 2", "stand", "walk", "phase", "2 s"} < set(desk.words())


def test_a_click_seeks_keys_step_and_the_wheel_zooms(desk, orange):
    desk.click(*spot(desk, 1, 30))
    desk.wait(2)
    standing = np.ptp(np.nonzero(orange(desk.pixels())[50:240, 200:440])[1])
    desk.click(*spot(desk, 3, 200))
    desk.send("key", "comma", "key", "comma", "key", "period")
    desk.wait(2)
    clip, shown = desk.play.controller.clip, desk.play.actors[0].history.at(0).pose.positions[0]
    assert f"frame 199 of {len(clip)}" in desk.words() and desk.play.labelling.selection is None
    np.testing.assert_allclose(shown[:, 1], clip.poses.positions[199, :, 1], atol=1e-4)
    assert np.ptp(np.nonzero(orange(desk.pixels())[50:240, 200:440])[1]) > standing + 10
    x, y = spot(desk, 1, 200)
    desk.send(*desk.to(x, y), "click", "--repeat", 5, "--delay", 1, 4)
    desk.click(x + 40, y)
    assert desk.play.controller.frame == pytest.approx(200 + 40 / 4 * len(clip) / 575, abs=1.5)
    desk.send("key", "Tab")
    assert "b" in desk.words() and desk.play.controller.frame == 0


def test_corrections_come_out_of_the_next_preprocess(desk, folder):
    before = desk.play.controller.clip.labels
    select(desk, 0, 150, 180)
    desk.click(*desk.place_of("crouch"))
    select(desk, 0, 260, 220)
    desk.send("key", "x")
    select(desk, 2, 20, 40)
    desk.click(*desk.place_of("up"))
    picture, shown = desk.pixels(), desk.play.controller.clip.labels
    assert near(colour_at(desk, picture, 0, 165), GAIT_COLOURS["crouch"])
    assert near(colour_at(desk, picture, 0, 240), GAIT_COLOURS["other"])
    assert not near(colour_at(desk, picture, 2, 30), SERIES[1]) and near(colour_at(desk, picture, 1, 30), SERIES[0])
    assert 'Saved "right foot up" for frames 20 to 40 of a in footwork.toml' in desk.words()

    gait, contacts = before.gait.copy(), before.contacts.copy()
    gait[150:181], gait[220:261], contacts[20:41, 1] = Gait.CROUCH, Gait.OTHER, False
    after, other = preprocess(folder)
    for labels in (shown, after.labels):
        np.testing.assert_array_equal(labels.contacts, contacts)
        np.testing.assert_array_equal(labels.gait[90:], gait[90:])
    np.testing.assert_allclose(after.labels.phase, shown.phase, atol=1e-5)
    assert Gait.OTHER not in other.labels.gait


def test_undo_and_redo_go_through_the_file_and_keep_what_else_it_says(desk, folder, open_desk):
    file, own = folder / "clips/footwork.toml", "# mine\nformat_version = 1\nflat = true\n"
    file.write_text(own)
    select(desk, 0, 200, 250)
    desk.send("key", "x")
    corrected = file.read_text()
    assert corrected.startswith(own) and "other" in corrected
    desk.send("key", "z")
    assert file.read_text() == own and near(colour_at(desk, desk.pixels(), 0, 220), GAIT_COLOURS["walk"])
    desk.send("key", "z")
    assert "Nothing to undo" in desk.words()
    desk.send("key", "y")
    assert file.read_text() == corrected and desk.play.controller.clip.labels.gait[220] == Gait.OTHER

    file.write_text(corrected + "# typed meanwhile\n")
    desk.send("key", "z")
    assert "has changed since" in " ".join(desk.words()) and file.read_text().endswith("meanwhile\n")
    assert open_desk(Casting().members(folder / "set.h5")).play.controller.clip.labels.gait[220] == Gait.OTHER


def test_a_correction_that_cannot_be_saved_says_why_and_changes_nothing(desk, folder):
    def complaint():
        desk.send("key", "x")
        assert desk.play.notice.failure and Gait.OTHER not in desk.play.controller.clip.labels.gait[200:250]
        return " ".join(desk.words())

    assert "select a range" in complaint()
    select(desk, 0, 200, 250)
    (folder / "clips/footwork.toml").write_text("flat = = true")
    assert "line 1: is not valid TOML" in complaint()
    shutil.rmtree(folder / "clips")
    assert "there is no folder" in complaint()
    desk.play.controller.clip = replace(desk.play.controller.clip, origin=None)
    assert "preprocess it again" in complaint()


def test_a_dropped_file_opens_and_a_bad_one_is_explained(open_desk, folder):
    desk = open_desk(cast_of(Puppet()), DEFAULT, Casting().members)
    (folder / "notes.txt").write_text("not motion")
    for bad in ("notes.txt", "clips", "gone.bvh"):
        desk.drop(folder / bad)
        assert desk.play.controller is desk.puppet and bad in " ".join(desk.words()) and desk.play.notice.failure
    desk.drop(folder / "clips/b.bvh", folder / "set.h5")
    assert isinstance(desk.play.controller, Playback) and {"b", "2 / 4", "gait"} < set(desk.words())

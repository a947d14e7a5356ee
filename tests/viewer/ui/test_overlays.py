"""The debug lines, the debug panel and the ghost."""

import numpy as np
import pytest

import footwork
from locomotion.command import Command
from tests.folders import FIXTURES
from tests.puppets import Puppet, Teller
from tests.viewer.harness import near, playlist_of
from viewer.ui.debug_draw import PREDICTED, WANTED
from viewer.ui.draw_list import SERIES, WHITE

GRAPH = FIXTURES / "graph-1.h5"


@pytest.fixture
def app(open_app):
    return open_app(playlist_of(Teller()), size=(640, 480))


def test_the_wanted_way_and_the_predicted_one_part_in_a_turn(app):
    app.session.look(0, -0.7, 0)
    app.send("keydown", "d")
    app.wait(2)
    app.send("keyup", "d", "keydown", "s")
    place, picture = app.session.viewports[0].history.at(0).place, app.pixels()
    app.send("keyup", "s")
    onward, back = (app.around(picture, place + np.array(way), 4) for way in ((-0.9, 0, -0.04), (0, 0, -0.6)))
    assert near(onward, PREDICTED).any() and near(back, WANTED).any()
    assert not near(onward, WANTED).any() and not near(back, PREDICTED).any()


def test_footprints_stay_where_each_foot_landed(app):
    app.session.look(0, -0.9, -0.3)
    app.send("keydown", "w")
    landed = {}
    while app.controller.steps < 140:
        app.wait(1 / 60)
        landed[app.controller.steps] = app.controller.position[0, 1]
    app.send("keyup", "w")
    picture = app.pixels()
    left, right, between = (
        app.around(picture, (x, 0, landed[step] + 0.07), 0)[0, 0] for x, step in ((0.09, 96), (-0.09, 66), (0.09, 66))
    )
    assert left[2] > left[0] + 50 and right[0] > right[2] + 30 and np.ptp(between) < 15


def test_the_panel_charts_the_signals_and_names_the_clips(app):
    app.wait((195 - app.controller.steps) / 60)
    words, picture, em = app.words(), app.pixels(), app.viewer.draw_list.em
    assert [word for word in words if word.startswith("clip ")] == ["clip 6", "clip 5", "clip 4"]
    assert {"clips, after 6 transitions", "0-15", "0-29"} < set(words)
    left, right = round(1.6 * em), round(15 * em)

    def chart(name, ems):
        top = app.place_of(name)[1] + round(0.75 * em)
        return picture[top : top + round(ems * em), left:right]

    seconds = np.linspace(15, 195, right - left) / 60
    for leg, down in enumerate([seconds % 1 >= 0.5, seconds % 1 < 0.5]):
        assert (near(chart("contacts", 1.1), SERIES[leg]).any(axis=0) == down).mean() > 0.9
    rising, columns = near(chart("experts", 3), SERIES[2], 70), np.flatnonzero(np.abs(seconds % 1 - 0.5) < 0.4)
    columns = columns[rising[:, columns].any(axis=0)]
    assert len(columns) > 60 and np.corrcoef(rising[:, columns].argmax(axis=0), seconds[columns] % 1)[0, 1] < -0.95

    def hand():
        dial = app.pixels()[round(3.1 * em) : round(6 * em), round(12.1 * em) : right]
        return np.argwhere(near(dial, WHITE, 60)).mean(axis=0) / len(dial)

    assert hand() == pytest.approx((0.5, 0.75), abs=0.08)  # a quarter past
    app.wait(0.25)
    assert hand() == pytest.approx((0.75, 0.5), abs=0.08)
    app.send("key", "t")
    assert "experts" not in app.words()


def test_the_ghost_is_the_raw_pose_and_stays_behind_the_body(app, orange):
    before = app.pixels()
    app.send("key", "g")
    after = app.pixels()
    red, green, blue = app.around(after, (0.6, 1.1, 0), 0)[0, 0]
    assert min(green, blue) > red + 60 and np.ptp(app.around(before, (0.6, 1.1, 0), 0)) < 40
    assert (orange(after) == orange(before))[:400, 250:].mean() > 0.998


def test_a_controller_with_no_debug_info_gets_no_charts_and_no_ghost(open_app):
    app = open_app(playlist_of(Puppet()))
    before = app.pixels()
    app.send("key", "g")
    assert (app.pixels() == before)[:280].all() and not {"experts", "contacts"} & set(app.words())
    assert "This one has no pose before IK to show" in app.words()


@pytest.mark.parametrize("name", ["pfnn", "dog", GRAPH], ids=["pfnn", "dog", "graph"])
def test_the_raw_pose_is_what_the_controller_gives_without_its_foot_lock(name):
    locked, raw = (footwork.load(name, 2, terrain="rocks", raw=raw) for raw in (False, True))
    moved, clips = 0, []
    for _ in range(150):
        command = Command([(0.3, 1.2), (-1, 0)])
        pose, truth, workings = locked.step(command)[0], raw.step(command)[0], locked.workings()
        np.testing.assert_allclose(workings.raw.positions, truth.positions, atol=1e-4)
        moved = max(moved, np.abs(pose.positions - truth.positions).max())
        clips.append((workings.clip, workings.frame, workings.transitions))
    assert moved > 0.02
    if name == GRAPH:
        names, frames, transitions = map(np.array, zip(*clips, strict=True))
        jumps = (names[1:] != names[:-1]) | (np.abs(np.diff(frames) - 1) > 1)
        assert all(names) and jumps.any() and np.diff(transitions)[jumps].all()
        assert np.diff(transitions).sum() < 20

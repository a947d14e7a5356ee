"""The overlays, and moving through time."""

from pathlib import Path

import numpy as np
import pytest

import footwork
from character.command import Command
from tests.puppets import Puppet, Teller
from tests.viewer.desk import cast_of, near
from viewer.marks import PREDICTED, WANTED
from viewer.screen import bar_of
from viewer.sheet import SERIES, WHITE

GRAPH = Path(__file__).parents[1] / "fixtures" / "graph-1.h5"


@pytest.fixture
def desk(open_desk):
    return open_desk(cast_of(Teller()), size=(640, 480))


def test_the_wanted_way_and_the_predicted_one_part_in_a_turn(desk):
    desk.play.look(0, -0.7, 0)
    desk.send("keydown", "d")
    desk.wait(2)
    desk.send("keyup", "d", "keydown", "s")
    place, picture = desk.play.actors[0].history.at(0).place, desk.pixels()
    desk.send("keyup", "s")
    onward, back = (desk.around(picture, place + np.array(way), 4) for way in ((-0.9, 0, -0.04), (0, 0, -0.6)))
    assert near(onward, PREDICTED).any() and near(back, WANTED).any()
    assert not near(onward, WANTED).any() and not near(back, PREDICTED).any()


def test_footprints_stay_where_each_foot_landed(desk):
    desk.play.look(0, -0.9, -0.3)
    desk.send("keydown", "w")
    landed = {}
    while desk.puppet.steps < 140:
        desk.wait(1 / 60)
        landed[desk.puppet.steps] = desk.puppet.position[0, 1]
    desk.send("keyup", "w")
    picture = desk.pixels()
    left, right, between = (
        desk.around(picture, (x, 0, landed[step] + 0.07), 0)[0, 0] for x, step in ((0.09, 96), (-0.09, 66), (0.09, 66))
    )
    assert left[2] > left[0] + 50 and right[0] > right[2] + 30 and np.ptp(between) < 15


def test_the_card_charts_the_signals_and_names_the_clips(desk):
    desk.wait((195 - desk.puppet.steps) / 60)
    words, picture, em = desk.words(), desk.pixels(), desk.viewer.sheet.em
    assert [word for word in words if word.startswith("clip ")] == ["clip 6", "clip 5", "clip 4"]
    assert {"clips, after 6 transitions", "0-15", "0-29"} < set(words)
    left, right = round(1.6 * em), round(15 * em)

    def chart(name, ems):
        top = desk.place_of(name)[1] + round(0.75 * em)
        return picture[top : top + round(ems * em), left:right]

    seconds = np.linspace(15, 195, right - left) / 60
    for leg, down in enumerate([seconds % 1 >= 0.5, seconds % 1 < 0.5]):
        assert (near(chart("contacts", 1.1), SERIES[leg]).any(axis=0) == down).mean() > 0.9
    rising, columns = near(chart("experts", 3), SERIES[2], 70), np.flatnonzero(np.abs(seconds % 1 - 0.5) < 0.4)
    columns = columns[rising[:, columns].any(axis=0)]
    assert len(columns) > 60 and np.corrcoef(rising[:, columns].argmax(axis=0), seconds[columns] % 1)[0, 1] < -0.95

    def hand():
        dial = desk.pixels()[round(3.1 * em) : round(6 * em), round(12.1 * em) : right]
        return np.argwhere(near(dial, WHITE, 60)).mean(axis=0) / len(dial)

    assert hand() == pytest.approx((0.5, 0.75), abs=0.08)  # a quarter past
    desk.wait(0.25)
    assert hand() == pytest.approx((0.75, 0.5), abs=0.08)
    desk.send("key", "t")
    assert "experts" not in desk.words()


def test_the_ghost_is_the_raw_pose_and_stays_behind_the_body(desk, orange):
    before = desk.pixels()
    desk.send("key", "g")
    after = desk.pixels()
    red, green, blue = desk.around(after, (0.6, 1.1, 0), 0)[0, 0]
    assert min(green, blue) > red + 60 and np.ptp(desk.around(before, (0.6, 1.1, 0), 0)) < 40
    assert (orange(after) == orange(before))[:400, 250:].mean() > 0.998


def test_pause_step_and_slow_motion(desk):
    def steps_in(seconds, *keys):
        desk.send(*(word for key in keys for word in ("key", key)))
        before = desk.puppet.steps
        desk.wait(seconds)
        return desk.puppet.steps - before

    assert [steps_in(2), steps_in(2, "o"), steps_in(2, "o"), steps_in(2, "p")] == [120, 30, 12, 0]
    assert {"Paused", "now"} < set(desk.words())
    before = desk.puppet.steps
    desk.send("key", "period", "key", "period", "key", "period", "key", "comma")
    assert (desk.puppet.steps - before, desk.play.behind) == (3, 1) and "-0.02 s" in desk.words()
    assert steps_in(1, "o", "p") >= 59 and "now" not in desk.words()


def test_rewinding_shows_the_same_picture_as_then_for_thirty_seconds(open_desk):
    desk = open_desk(cast_of(Teller()))
    desk.send("keydown", "w")
    desk.wait(3)
    desk.send("keyup", "w", "key", "p")
    desk.wait(4)
    then, step = desk.pixels()[:290], desk.puppet.steps
    desk.send("key", "p", "keydown", "a")
    desk.wait((1800 + step - desk.puppet.steps) / 60)
    desk.send("key", "p", "keyup", "a", "keydown", "comma")
    assert np.abs(desk.pixels()[:290] - then).mean() > 2
    desk.wait(10)
    desk.send("keyup", "comma")
    desk.wait(4)
    assert desk.puppet.steps == step + 1800 and "-30.00 s" in desk.words()
    assert np.abs(desk.pixels()[:290] - then).mean() < 0.1

    left, top, right, _ = bar_of(desk.play, desk.viewer.sheet).box
    desk.click((left + right) / 2, top + 8)
    assert 850 < (behind := desk.play.behind) < 1000
    desk.send("key", "p")
    desk.wait(1)
    assert 60 <= behind - desk.play.behind <= 62 and desk.puppet.steps == step + 1800 and "Replaying" in desk.words()
    desk.send("keydown", "w")
    assert desk.play.behind == 0 and desk.wanted == (0, 1.3)
    desk.send("keyup", "w")


def test_a_controller_with_nothing_to_reveal_gets_no_charts_and_no_ghost(open_desk):
    desk = open_desk(cast_of(Puppet()))
    before = desk.pixels()
    desk.send("key", "g")
    assert (desk.pixels() == before)[:280].all() and not {"experts", "contacts"} & set(desk.words())
    assert "This one has no pose before IK to show" in desk.words()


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

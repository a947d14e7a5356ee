"""When a take begins, repeats and ends, and what the game is told of that."""

import numpy as np
import pytest

import footwork
from footwork import Command
from tests.locomotion.actions.playing import RATE, degrees_between, keys_at, miss, play
from tests.locomotion.actions.takes import ARM, SECONDS, TAKES, THERE, about, keyed, write_pack

STAND, TAP = Command(), 1 / RATE


def ends(run):
    return np.flatnonzero(run.signals["action_ended"]) / RATE


@pytest.mark.parametrize("name", ["Chop", "Point"])
def test_a_tap_plays_to_the_end_once(hero, name):
    run = play(hero, (TAP, Command(action=name)), (3, STAND))
    during, after = run[: round(SECONDS * RATE) - 1], run[round(SECONDS * RATE) + 3 :]
    assert miss(during, TAKES[name], ARM) < 0.03
    assert (during.signals["action"][2:] == hero.actions.index(name)).all() and (after.signals["action"] == -1).all()
    np.testing.assert_allclose(
        during.signals["action_progress"], np.arange(len(during.root)) / RATE / SECONDS, atol=0.03
    )
    assert ends(run) == pytest.approx([SECONDS], abs=0.04) and not after.signals["action_progress"].any()
    assert after.at(["hand.R"])[RATE:, 0, 1].max() < 1.05


def test_a_loop_repeats_while_its_name_stays_and_then_finishes_its_round(hero):
    run = play(hero, (2.5 * SECONDS, Command(action="Chop")), (2, STAND))
    assert miss(run[: round(3 * SECONDS * RATE) - 1], TAKES["Chop"], ARM, loops=True) < 0.03
    assert ends(run) == pytest.approx(SECONDS * np.arange(1, 4), abs=0.04) and run.signals["action"][-1] == -1


def test_a_take_that_ends_with_only_its_head_turned_is_no_loop(tmp_path):
    takes = {"Glance": keyed({"head": about("y", 60 * THERE)}), "Chop": TAKES["Chop"]}
    run = play(footwork.load("mann", rig=write_pack(tmp_path / "hero.glb", takes)), (2, Command(action="Glance")))
    assert degrees_between(run.ahead("head")[round(SECONDS * RATE) :], np.array([0, 0, 1])) == pytest.approx(60, abs=2)


def test_any_other_take_holds_its_last_pose_until_its_name_goes(hero):
    run = play(hero, (3 * SECONDS, Command(action="Point")))
    assert miss(run, TAKES["Point"], ARM) < 0.03 and run.signals["action_progress"][-1] == 1
    assert ends(run) == pytest.approx([SECONDS], abs=0.04)
    run = play(hero, (1, STAND))
    assert not ends(run).size and (run.signals["action"][2:] == -1).all() and run.at(["hand.R"])[-1, 0, 1] < 1.05


@pytest.mark.parametrize(("first", "second"), [("Point", "Chop"), ("Out", "Point"), ("Chop", "Boot"), ("Chop", "Chop")])
def test_a_name_that_appears_interrupts_what_is_playing(hero, first, second):
    before = play(hero, (0.5, Command(action=first)), (TAP, STAND))
    run = play(hero, (TAP, Command(action=second)), (SECONDS + 0.1, STAND))
    assert miss(run[: round(SECONDS * RATE)], TAKES[second], ARM, "hips") < 0.06
    assert not ends(before).size and ends(run) == pytest.approx([SECONDS], abs=0.04)


@pytest.mark.parametrize("rate", [20, 47.5, 240, 1000])
def test_at_any_frame_rate_a_tap_is_played_and_its_end_is_told_once(hero, rate):
    hand, told, heights = hero.skeleton.names.index("hand.R"), [], []
    hero.step(STAND, 0.021)
    for frame in range(round(1.4 * rate)):
        heights.append(hero.step(Command(action=None if frame else "Chop"), 1 / rate).positions[0, hand, 1])
        told += [frame / rate] * int(hero.signals()["action_ended"][0, 0])
    assert told == pytest.approx([SECONDS], abs=0.06)
    assert max(heights) == pytest.approx(keys_at(TAKES["Chop"], ["hand.R"], [SECONDS / 2])[0, 0, 1], abs=0.02)

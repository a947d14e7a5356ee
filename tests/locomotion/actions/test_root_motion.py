"""Where a take that has the whole body puts the character, on each kind of controller."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from footwork import Body, Command
from tests.folders import FIXTURES
from tests.locomotion.actions.playing import ENTERED, RATE, is_stepping, miss, play, speeds
from tests.locomotion.actions.takes import ARM, DASH, PERSON, SECONDS, TAKES

STAND, WALK, HEADING = Command(), Command((0, 1.2)), 2.0
DASHED = Rotation.from_euler("y", HEADING).apply(DASH)[::2]
CONTROLLERS = {
    "mann": "mann",
    "pfnn": "pfnn",
    "graph": FIXTURES / "graph-2.h5",
    "matching": FIXTURES / "matching-database-3.h5",
}


@pytest.fixture(scope="module", params=CONTROLLERS)
def _loaded_any(request, pack):
    return footwork.load(CONTROLLERS[request.param], rig=pack)


@pytest.fixture
def anyone(_loaded_any):
    _loaded_any.reset()
    return _loaded_any


def test_any_controller_walks_on_under_a_swing(anyone):
    play(anyone, (2, WALK))
    run = play(anyone, (2 * SECONDS, replace(WALK, action="Chop")))
    assert miss(run, TAKES["Chop"], ARM, "chest", loops=True) < 0.05
    assert is_stepping(run, (run.root[-1, 1] - run.root[0, 1]) / (2 * SECONDS)) and np.ptp(run.root[:, 1]) > 2


def test_root_motion_moves_the_character_and_it_stays_there(anyone):
    anyone.reset((3, -2), HEADING)
    play(anyone, (0.5, STAND))
    run = play(anyone, (0.1, Command(action="Dash")), (2.5, STAND))
    during = run[: round(SECONDS * RATE)]
    assert miss(during, TAKES["Dash"], PERSON) < 0.07
    np.testing.assert_allclose(during.root[-1] - run.root[0], DASHED, atol=0.04)
    np.testing.assert_allclose(run.at(["hips"])[-1, 0, ::2] - run.root[0], DASHED, atol=0.1)


def test_the_dead_do_not_slide_or_turn_whatever_the_stick_does(anyone):
    play(anyone, (2, WALK))
    run = play(anyone, (1.6, replace(WALK, action="Out")), (1.5, Command((3, 0), 2.0, "jump", action="Out")))
    assert np.ptp(run.places[round(1.5 * RATE) :], axis=0).max() < 0.005 and run.at(["head"])[-1, 0, 1] < 0.3
    assert np.abs(run.root[-1] - run.root[0] - [0, -0.85]).max() < 0.15
    after = play(anyone, (4, WALK))[2 * RATE :]
    assert np.ptp(after.root[:, 1]) > 1.5 and after.at(["head"])[..., 1].min() > 1.3


def test_a_loop_with_root_motion_goes_on_at_each_round(hero):
    run = play(hero, (3 * SECONDS, Command(action="Tumble")))
    np.testing.assert_allclose(run.root[-1], (0, 3 * 1.5), atol=0.06)
    assert speeds(run.at(["hips"])).max() < 2.6


def test_a_game_that_owns_the_body_is_only_told_of_root_motion(hero):
    def body(_):
        return Body((3, 0, -2), HEADING)

    play(hero, (0.5, STAND), body=body)
    run = play(hero, (0.1, Command(action="Dash")), (1.5, STAND), body=body)
    assert np.abs(run.root - (3, -2)).max() < 1e-5 and np.abs(run.at(["hips"])[..., ::2] - (3, -2)).max() < 0.1
    np.testing.assert_allclose(run.signals["root_motion"].sum(axis=0) / RATE, DASHED, atol=0.03)
    assert not run.signals["root_motion"][-10:].any() and not run.signals["whole_body"][-10:].any()


def test_a_game_that_applies_root_motion_sees_the_take_as_it_was_keyed(hero):
    place = np.zeros(3)

    def body(_):
        place[::2] += hero.signals()["root_motion"][0] / RATE
        return Body(place, HEADING)

    play(hero, (0.5, STAND), body=body)
    run = play(hero, (2, Command(action="Out")), body=body)
    assert miss(run, TAKES["Out"], PERSON) < 0.07 and np.linalg.norm(place) == pytest.approx(0.85, abs=0.04)


def test_on_a_moving_body_the_legs_keep_stepping(hero):
    run = play(hero, (2, STAND), (2 * SECONDS, Command(action="Lunge")), body=lambda time: Body((1.1 * time, 0, 0), 0))
    run = run[2 * RATE :]
    assert miss(run, TAKES["Lunge"], ARM, "chest", loops=True) < 0.03 and is_stepping(run[ENTERED:], 1.1)
    assert not run.signals["root_motion"].any()

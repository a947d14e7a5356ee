"""Actions in crowds, across resets and copies, and when they are asked for wrongly."""

from copy import deepcopy

import numpy as np
import pytest

import footwork
from footwork import Command, FootworkError
from tests.folders import FIXTURES
from tests.locomotion.actions.playing import miss, play, play_all
from tests.locomotion.actions.takes import ARM, SECONDS, TAKES

STAND = Command()
CONTROLLERS = ["mann", FIXTURES / "graph-2.h5", FIXTURES / "matching-database-3.h5"]


@pytest.fixture(scope="module", params=CONTROLLERS, ids=["mann", "graph", "matching"])
def _loaded_crowd(request, pack):
    return footwork.load(request.param, 3, rig=pack)


@pytest.fixture
def crowd(_loaded_crowd):
    _loaded_crowd.reset()
    return _loaded_crowd


def test_each_of_a_crowd_plays_its_own(crowd):
    play_all(crowd, (1, Command((0, 1.2))))
    chops, walks, dies = play_all(crowd, (SECONDS, Command((0, 1.2), action=["Chop", None, "Out"])))
    assert miss(chops, TAKES["Chop"], ARM, "chest") < 0.05 and miss(dies, TAKES["Out"], ["head", *ARM], "hips") < 0.1
    assert walks.at(["hand.R"])[..., 1].max() < 1.25
    np.testing.assert_allclose(chops.root, walks.root, atol=0.1)
    assert dies.root[-1, 1] < dies.root[0, 1] - 0.6 and walks.root[-1, 1] > walks.root[0, 1] + 0.8
    assert [run.signals["action"][9] for run in (chops, walks, dies)] == [0, -1, list(TAKES).index("Out")]


def test_one_that_respawns_is_alive_and_the_rest_stay_dead(crowd):
    play_all(crowd, (1.5, Command(action="Out")))
    crowd.reset((5, 5), only=[1])
    assert crowd.signals()["whole_body"][:, 0].tolist() == [1, 0, 1]
    first, second, third = play_all(crowd, (2, Command((0, 1.2), action=["Out", "", "Out"])))
    assert second.at(["head"])[..., 1].min() > 1.3 and second.root[-1, 1] > 6 and (second.signals["action"] == -1).all()
    for run in (first, third):
        assert run.at(["head"])[..., 1].max() < 0.3 and np.ptp(run.places, axis=0).max() < 0.005


def test_a_copy_made_in_the_middle_of_an_action_goes_on_alike(crowd):
    play_all(crowd, (0.5, Command((0, 1), action=["Chop", "Dash", "Out"], look_at=(4, 2, 1))))
    twin, spells = deepcopy(crowd), [(0.3, Command(action=["Chop", None, "Point"])), (0.6, STAND)]
    for ours, theirs in zip(play_all(crowd, *spells), play_all(twin, *spells), strict=True):
        assert (ours.places == theirs.places).all() and np.ptp(ours.places, axis=0).max() > 0.4


def test_a_reset_leaves_no_trace(hero):
    spells = (0.3, Command((0, 1))), (0.5, Command((0, 1), action="Out"))
    fresh = play(hero, *spells)
    play(hero, (0.3, Command(action="Tumble", look_at=(4, 2, 1))), (1 / 60, Command(action="Out")))
    hero.reset()
    assert hero.signals()["action"] == -1 and hero.signals()["whole_body"] == 0
    assert (play(hero, *spells).places == fresh.places).all() and fresh.signals["action_progress"][-1] > 0.3


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ("Chap", f"unknown action 'Chap'; choose from {', '.join(TAKES)}$"),
        (3, "unknown action 3; choose from Chop"),
        ([["Chop"]], "unknown action"),
        (["Chop", "Out"], "needs one action or 1, not 2"),
    ],
)
def test_a_wrong_action_is_refused_and_changes_nothing(hero, action, words):
    play(hero, (0.3, Command(action="Chop")))
    twin = deepcopy(hero)
    with pytest.raises(FootworkError, match=words):
        hero.step(Command((3, 0), gait="jump", action=action))
    assert (play(hero, (0.3, STAND)).places == play(twin, (0.3, STAND)).places).all()


def test_with_no_rig_there_are_none():
    hero = footwork.load("mann")
    assert hero.actions == ()
    with pytest.raises(FootworkError, match="unknown action 'Chop'; it has none; they are the takes of a rig"):
        hero.step(Command(action="Chop"))

"""Which part of the body a take gets, and how it comes and goes."""

from dataclasses import replace

import numpy as np
import pytest

import footwork
from footwork import Command
from tests.locomotion.actions.playing import ENTERED, RATE, is_stepping, jolts, keys_at, miss, play, slope, speeds
from tests.locomotion.actions.takes import ANIMAL, ANIMAL_TAKES, ARM, FEET, NEED_LEGS, PERSON, SECONDS, TAKES

STAND, WALK = Command(), Command((0, 1.3))
ABOVE_KNEES = [name for name in PERSON if not name.startswith(("shin", "foot", "toe"))]
WAYS = {"ahead": WALK, "strafing": Command((1.1, 0), facing=0), "turned": Command((0.9, -0.9), facing=-1.0)}


@pytest.mark.parametrize("name", TAKES)
def test_in_a_stand_every_joint_follows_its_keys(hero, name):
    hero.reset((3, -2), 2.0)
    play(hero, (0.5, STAND))
    run = play(hero, (SECONDS, Command(action=name)))
    assert miss(run, TAKES[name], ABOVE_KNEES) < 0.06
    assert miss(run, TAKES[name], PERSON) < 0.17  # a planted foot stays where it stood


@pytest.mark.parametrize("way", WAYS)
def test_under_way_a_swing_points_ahead_and_the_legs_go_on_as_they_would(hero, way):
    plain = play(hero, (2, WAYS[way]), (2 * SECONDS, WAYS[way]))[2 * RATE :]
    hero.reset()
    run = play(hero, (2, WAYS[way]), (2 * SECONDS, replace(WAYS[way], action="Chop")))[2 * RATE :]
    assert miss(run, TAKES["Chop"], [*ARM, "head"], "chest", loops=True) < 0.03
    assert miss(plain, TAKES["Chop"], ARM, "chest", loops=True) > 0.5
    assert is_stepping(run, 1.1) and np.abs(run.at([*FEET, "hips"]) - plain.at([*FEET, "hips"])).max() < 0.002


@pytest.mark.parametrize("name", TAKES)
def test_only_a_take_that_needs_its_legs_has_them_under_way(hero, name):
    play(hero, (1.5, WALK))
    run = play(hero, (SECONDS, replace(WALK, action=name)))
    assert (run.signals["whole_body"][3:] == (name in NEED_LEGS)).all()
    if name in NEED_LEGS:
        assert miss(run, TAKES[name], ABOVE_KNEES, "hips") < 0.06
        assert miss(run, TAKES[name], FEET, "hips") < 0.33  # a planted foot stays where the stride had it
    else:
        assert is_stepping(run, 1.3) and run.root[-1, 1] - run.root[0, 1] == pytest.approx(1.3 * SECONDS, rel=0.1)


def test_the_legs_change_hands_as_it_starts_and_stops(hero):
    held, going = Command(action="Lunge"), replace(WALK, action="Lunge")
    run = play(hero, (2 * SECONDS, held), (2 * SECONDS, going), (3 * SECONDS, held))
    cycle = round(SECONDS * RATE)
    assert miss(run, TAKES["Lunge"], ARM, "chest", loops=True) < 0.06
    assert miss(run[cycle : 2 * cycle], TAKES["Lunge"], FEET, "hips") < 0.06
    assert is_stepping(run[3 * cycle : 4 * cycle], 1.3)
    assert miss(run[6 * cycle :], TAKES["Lunge"], FEET, "hips") < 0.06
    hero.reset()
    plain = play(hero, (2 * SECONDS, STAND), (2 * SECONDS, WALK), (SECONDS, STAND))
    assert speeds(run.at(FEET)).max() < speeds(plain.at(FEET)).max() + 0.1


@pytest.mark.parametrize("moving", [STAND, WALK], ids=["standing", "walking"])
@pytest.mark.parametrize("names", [["Chop"], ["Point"], ["Out"], ["Boot", "Point"], ["Chop", "Out", "Chop"]], ids=str)
def test_nothing_pops_as_takes_begin_interrupt_each_other_and_end(hero, moving, names):
    """The left hand is most of a metre from where a take has it, so a cut would move it at 50 m/s."""
    play(hero, (1.5, moving))
    spells = [(0.6, replace(moving, action=name)) for name in names]
    run = play(hero, (0.1, moving), *spells, (1.6, moving))
    own = max(speeds(keys_at(TAKES[name], PERSON, np.arange(0, SECONDS, 1 / RATE))).max() for name in names)
    assert speeds(run.places).max() < own + 12 and jolts(run.places).max() < 7
    assert np.ptp(run.own(["hand.L"], "hips"), axis=0).max() > 0.3


@pytest.mark.parametrize("seconds", [0.45, 0.6, 0.75])
def test_a_foot_that_an_interruption_leaves_in_the_air_comes_down_smoothly_to_its_place(hero, seconds):
    run = play(hero, (seconds, Command(action="Boot")), (1, Command(action="Point")))[ENTERED:]
    foot = run.at(["foot.R"])
    assert foot[..., 1].max() > 0.5 and jolts(foot).max() < 7 and np.diff(speeds(foot), axis=0).min() > -2.5
    np.testing.assert_allclose(foot[-1], keys_at(TAKES["Point"], ["foot.R"], [1])[0], atol=0.04)


@pytest.mark.parametrize(("speed", "seconds"), [(1.3, 1.5), (1.3, 2), (3.5, 1.65), (3.5, 2.1)])
def test_the_dead_lie_as_they_were_keyed_wherever_their_feet_were(hero, speed, seconds):
    run = play(hero, (seconds, Command((0, speed))), (2, Command(action="Out")))
    assert np.abs(run.own(PERSON, "hips")[-1] - keys_at(TAKES["Out"], PERSON, [9], "hips")).max() < 0.06


def test_afterwards_it_is_the_controllers_own_pose(hero):
    plain = play(hero, (3.5, WALK))
    hero.reset()
    run = play(hero, (1, WALK), (0.1, replace(WALK, action="Point")), (2.4, WALK))
    apart = np.abs(run.places - plain.places).max(axis=(1, 2))
    assert apart[:RATE].max() == 0 and apart[2 * RATE] > 0.3 and apart[-20:].max() < 1e-3


@pytest.mark.parametrize("rise", [(0, 0), (0.3, 0), (0.15, -0.25)], ids=str)
def test_planted_feet_stay_still_and_on_the_ground(pack, rise):
    hero = footwork.load("mann", rig=pack, terrain=slope(rise))
    hero.reset((2, 1))
    run = play(hero, (1, STAND), (2 * SECONDS, Command(action="Chop")))[RATE + 2 * ENTERED :]
    for joint in ("foot.L", "toe.L", "foot.R", "toe.R"):
        place = run.at([joint])[:, 0]
        assert np.ptp(place, axis=0).max() < 0.005
        assert place[:, 1] - place[:, ::2] @ rise == pytest.approx(PERSON[joint].start[1], abs=0.015)
    assert np.ptp(run.at(["hand.R"])[..., 1]) > 0.7


@pytest.mark.parametrize("rise", [(0, 0.3), (0.2, -0.25)], ids=str)
def test_the_dead_lie_along_a_slope(pack, rise):
    hero = footwork.load("mann", rig=pack, terrain=slope(rise))
    joints = ["head", "chest", "hips", *FEET]
    places = play(hero, (0.5, STAND), (2, Command(action="Out"))).at(joints)[-1]
    assert places[:, 1] - places[:, ::2] @ rise == pytest.approx(keys_at(TAKES["Out"], joints, [9])[0, :, 1], abs=0.06)


def test_an_animal_grazes_as_it_walks_and_stops_to_rear(animal):
    play(animal, (2, WALK))
    run = play(animal, (2 * SECONDS, replace(WALK, action="Graze")))
    assert miss(run, ANIMAL_TAKES["Graze"], ["head"], "neck", loops=True) < 0.03
    assert is_stepping(run, 1.3, [name for name in ANIMAL if "hoof" in name])
    run = play(animal, (SECONDS, replace(WALK, action="Up")))
    assert miss(run, ANIMAL_TAKES["Up"], ["head", "front_hoof.L", "front_hoof.R"], "hips") < 0.08
    assert np.ptp(run.root[ENTERED:], axis=0).max() < 0.01

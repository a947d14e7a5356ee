"""Turning to a point."""

from dataclasses import replace

import numpy as np
import pytest

import footwork
from footwork import Command
from tests.locomotion.actions.playing import RATE, degrees_between, play, play_all, slope
from tests.locomotion.actions.takes import FEET, PERSON

STAND = Command()


def way(yaw, pitch=0):
    """So many degrees to the left of +Z, and up."""
    yaw, pitch = np.radians([yaw, pitch])
    return np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])


def looking(yaw, pitch=0, **more):
    return Command(look_at=way(yaw, pitch) * 6 + [0, 1.5, 0], **more)


def off_target(run, point):
    return degrees_between(run.ahead("head"), np.subtract(point, run.at(["head"])[:, 0]))


def yaws(run, joint):
    return np.degrees(np.arctan2(*run.ahead(joint)[:, ::2].T))


@pytest.mark.parametrize(("yaw", "pitch"), [(60, 0), (-85, 10), (0, 40), (-30, -35)])
@pytest.mark.parametrize("heading", [0, -200])
def test_the_head_faces_the_point_and_the_legs_stay_as_they_were(hero, yaw, pitch, heading):
    command, runs = looking(heading + yaw, pitch), []
    for each in (STAND, command):
        hero.reset(heading=np.radians(heading))
        runs.append(play(hero, (1, each)))
    plain, run = runs
    assert off_target(run, command.look_at)[-10:].max() < 6 and off_target(plain, command.look_at).min() > 25
    assert 0.1 < degrees_between(run.ahead("chest"), plain.ahead("chest"))[-1] / np.hypot(yaw, pitch) < 0.5
    np.testing.assert_allclose(run.at([*FEET, "hips"]), plain.at([*FEET, "hips"]), atol=1e-5)
    for name, bone in list(PERSON.items())[1:]:
        length = np.linalg.norm(np.subtract(bone.start, PERSON[bone.parent].start))
        assert np.linalg.norm(run.own([name], bone.parent), axis=-1) == pytest.approx(length, abs=0.003)


def test_it_keeps_its_eyes_on_what_it_walks_past_on_a_slope(pack):
    hero, point = footwork.load("mann", rig=pack, terrain=slope((0, 0.2))), (6, 2, 9)
    hero.reset((2, 4))
    run = play(hero, (4, Command((0, 1.2), look_at=point)))[RATE:]
    assert off_target(run, point).max() < 8 and np.ptp(yaws(run, "head")) > 30


@pytest.mark.parametrize(("yaw", "pitch"), [(140, 0), (-140, 0), (0, 88), (0, -88)])
def test_the_neck_has_limits(hero, yaw, pitch):
    run = play(hero, (1, looking(yaw, pitch)))
    reached = way(np.sign(yaw) * 95, np.sign(pitch) * 58)
    assert degrees_between(run.ahead("head")[-1], reached) < 10


def test_a_point_that_wavers_behind_it_does_not_throw_the_head_from_side_to_side(hero):
    run = play(hero, (1, looking(140)), *[(0.3, looking(yaw)) for yaw in (175, 185, 170, 195)], (1, looking(230)))
    assert yaws(run, "head")[RATE:-RATE].min() > 80 and yaws(run, "head")[-1] < -80


def test_it_turns_smoothly_to_a_point_that_jumps_and_back(hero):
    plain = play(hero, (3.6, STAND))
    hero.reset()
    run = play(hero, (0.2, STAND), (0.7, looking(80)), (0.7, looking(-80)), (2, Command(look_at=[np.nan] * 3)))
    turns = np.diff(yaws(run, "head"))
    assert np.ptp(yaws(run, "head")) > 150 and np.abs(turns).max() < 14 and np.abs(np.diff(turns)).max() < 6
    np.testing.assert_allclose(run.places[-1], plain.places[-1], atol=1e-5)


def test_a_point_inside_the_head_does_no_harm(hero):
    head = play(hero, (0.5, STAND)).at(["head"])[-1, 0]
    run = play(hero, (1, Command(look_at=head)))
    assert np.abs(run.at(["head"]) - head).max() < 0.3 and np.abs(np.diff(run.places, axis=0)).max() < 0.05


@pytest.mark.parametrize(("yaw", "pitch"), [(50, 0), (-40, 20)])
def test_on_four_legs_only_the_neck_turns(animal, yaw, pitch):
    plain, command = play(animal, (1, STAND)), looking(yaw, pitch)
    animal.reset()
    run = play(animal, (1, command))
    assert off_target(run, command.look_at)[-1] < 8 and off_target(plain, command.look_at).min() > 30
    rest = [name for name in run.names if name not in ("neck", "head", "tail")]
    np.testing.assert_allclose(run.at(rest), plain.at(rest), atol=1e-5)


@pytest.mark.parametrize(("yaw", "pitch"), [(45, 0), (-55, 25), (20, -30)])
@pytest.mark.parametrize("velocity", [(0, 0), (1, 0)], ids=["standing", "strafing"])
def test_a_held_pose_aims(hero, yaw, pitch, velocity):
    """The take holds an arm out ahead, a little to its own side."""
    held = Command(velocity, 0, action="Point")
    before = play(hero, (1.5, held)).own(["hand.R"], "upper_arm.R")[-1, 0]
    after = play(hero, (1, replace(held, look_at=1000 * way(yaw, pitch)))).own(["hand.R"], "upper_arm.R")[-1, 0]
    beside = degrees_between(before, way(0))
    assert beside < 16 and degrees_between(after, way(yaw, pitch)) == pytest.approx(beside, abs=3)


def test_the_dead_do_not_look(hero):
    plain = play(hero, (2.5, Command(action="Out")))
    hero.reset()
    run = play(hero, (2.5, looking(70, action="Out")))
    np.testing.assert_allclose(run.places[-1], plain.places[-1], atol=1e-4)


def test_each_of_a_crowd_has_its_own_point_even_with_no_rig():
    points = [looking(60).look_at, [np.nan] * 3, looking(-45).look_at]
    crowd = footwork.load("mann", 3)
    head = crowd.skeleton.names[crowd.skeleton.roles.neck[-1]]
    plain = yaws(play_all(crowd, (1, STAND))[1], head)[-1]
    crowd.reset()
    found = [yaws(run, head)[-1] for run in play_all(crowd, (1, Command(look_at=points)))]
    assert found[::2] == pytest.approx([60, -45], abs=5) and found[1] == pytest.approx(plain, abs=0.1)


@pytest.mark.parametrize("point", [(1, 2), "north", (0, np.inf, 0), (1e12, 0, 0), np.zeros((2, 3))], ids=str)
def test_what_is_no_point_is_refused(hero, point):
    with pytest.raises(footwork.FootworkError, match="look_at needs a finite point"):
        hero.step(Command(look_at=point))

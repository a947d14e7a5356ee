"""A navigator in the window."""

from concurrent.futures import wait

import numpy as np
import pytest

from tests.puppets import Guide
from tests.viewer.desk import cast_of, near
from viewer.marks import WANTED


@pytest.fixture
def desk(open_desk):
    return open_desk(cast_of(Guide()))


def planned(desk):
    desk.puppet.allowed.set()
    wait([desk.play.guiding.plan] if desk.play.planning else [])
    desk.wait(1 / 60)


def ground(desk, x, z):
    return desk.around(desk.pixels(), (x, 0, z), 1).mean(axis=(0, 1))


def test_the_ground_shows_the_values_and_follows_the_goal(desk):
    np.testing.assert_allclose(desk.puppet.position[0], (1, -1), atol=0.05)
    best, poor, out_of_reach, outside = (ground(desk, *place) for place in ((0.3, 3.8), (-3, -2), (4, 2), (-6, 4)))
    assert best[1] > best[2] + 80 and poor[2] > poor[1] and out_of_reach.max() < 90 and np.ptp(outside) < 15
    desk.click(*desk.where((-3, 0, -1.7)))
    planned(desk)
    np.testing.assert_allclose(desk.puppet.goal, (-3, -1.7), atol=0.08)
    assert ground(desk, -3.2, -2)[1] > poor[1] + 80 and ground(desk, 0.3, 3.8)[1] < best[1] - 50
    desk.send("key", "t")
    assert np.ptp(ground(desk, 2, 2)) < 15
    desk.wait(8)
    np.testing.assert_allclose(desk.puppet.position[0], (-3, -1.7), atol=0.2)
    desk.send("key", "r")
    planned(desk)
    np.testing.assert_allclose(desk.puppet.position[0], (1, -1), atol=0.05)


def test_a_click_picks_an_obstacle_and_the_next_puts_it_down(desk):
    desk.click(*desk.where((-2, 1.2, 2)))
    assert desk.play.guiding.chosen == 0 and near(desk.around(desk.pixels(), (-2, 0, 1.35)), WANTED, 80).any()
    desk.click(*desk.where((2, 0, 5)))
    planned(desk)
    np.testing.assert_allclose(desk.puppet.world.obstacles, [(2, 5, 0.5, 1.5)], atol=0.1)
    picture = desk.pixels()
    assert tuple(desk.puppet.goal) == (0, 4)
    assert np.ptp(desk.around(picture, (2, 1, 5), 0)) < 25 < np.ptp(desk.around(picture, (-2, 1, 2), 0))


def test_the_window_lives_while_it_plans_and_leaves_the_controller_alone(desk):
    desk.puppet.allowed.clear()
    desk.click(*desk.where((2, 0, 2)))
    steps, place, yaw = desk.puppet.steps, desk.puppet.position, desk.play.camera.yaw
    desk.click(*desk.where((-1, 0, -1)))
    desk.send("key", "r", "key", "period", "key", "p")
    desk.drag(1, (200, 100), (240, 100))
    desk.wait(1)
    assert "Planning..." in desk.words() and desk.play.camera.yaw < yaw
    assert desk.puppet.steps == steps and desk.puppet.position is place
    planned(desk)
    desk.wait(1)
    assert "Planning..." not in desk.words() and desk.puppet.steps > steps
    np.testing.assert_allclose(desk.puppet.goal, (2, 2), atol=0.08)


def test_a_goal_out_of_reach_is_said_in_red_and_the_walk_goes_on(desk):
    desk.click(*desk.where((4, 0, 2)))
    planned(desk)
    x, y = desk.place_of("that is out of reach")
    red, green, blue = desk.pixels()[y, x - 9]
    assert red > 2 * max(green, blue)
    desk.wait(10)
    np.testing.assert_allclose(desk.puppet.position[0], (0, 4), atol=0.2)
    assert "that is out of reach" not in desk.words()

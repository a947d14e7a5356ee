"""A navigator in the window."""

from concurrent.futures import wait

import numpy as np
import pytest

from tests.puppets import Guide
from tests.viewer.harness import near, playlist_of
from viewer.ui.debug_draw import WANTED


@pytest.fixture
def app(open_app):
    return open_app(playlist_of(Guide()))


def planned(app):
    app.controller.allowed.set()
    wait([app.session.replanner.plan] if app.session.planning else [])
    app.wait(1 / 60)


def ground(app, x, z):
    return app.around(app.pixels(), (x, 0, z), 1).mean(axis=(0, 1))


def test_the_ground_shows_the_values_and_follows_the_goal(app):
    np.testing.assert_allclose(app.controller.position[0], (1, -1), atol=0.05)
    best, poor, out_of_reach, outside = (ground(app, *place) for place in ((0.3, 3.8), (-3, -2), (4, 2), (-6, 4)))
    assert best[1] > best[2] + 80 and poor[2] > poor[1] and out_of_reach.max() < 90 and np.ptp(outside) < 15
    app.click(*app.where((-3, 0, -1.7)))
    planned(app)
    np.testing.assert_allclose(app.controller.goal, (-3, -1.7), atol=0.08)
    assert ground(app, -3.2, -2)[1] > poor[1] + 80 and ground(app, 0.3, 3.8)[1] < best[1] - 50
    app.send("key", "t")
    assert np.ptp(ground(app, 2, 2)) < 15
    app.wait(8)
    np.testing.assert_allclose(app.controller.position[0], (-3, -1.7), atol=0.2)
    app.send("key", "r")
    planned(app)
    np.testing.assert_allclose(app.controller.position[0], (1, -1), atol=0.05)


def test_a_click_picks_an_obstacle_and_the_next_puts_it_down(app):
    app.click(*app.where((-2, 1.2, 2)))
    assert app.session.replanner.selected == 0 and near(app.around(app.pixels(), (-2, 0, 1.35)), WANTED, 80).any()
    app.click(*app.where((2, 0, 5)))
    planned(app)
    np.testing.assert_allclose(app.controller.world.obstacles, [(2, 5, 0.5, 1.5)], atol=0.1)
    picture = app.pixels()
    assert tuple(app.controller.goal) == (0, 4)
    assert np.ptp(app.around(picture, (2, 1, 5), 0)) < 25 < np.ptp(app.around(picture, (-2, 1, 2), 0))


def test_the_window_lives_while_it_plans_and_leaves_the_controller_alone(app):
    app.controller.allowed.clear()
    app.click(*app.where((2, 0, 2)))
    steps, place, yaw = app.controller.steps, app.controller.position, app.session.camera.yaw
    app.click(*app.where((-1, 0, -1)))
    app.send("key", "r", "key", "period", "key", "p")
    app.drag(1, (200, 100), (240, 100))
    app.wait(1)
    assert "Planning..." in app.words() and app.session.camera.yaw < yaw
    assert app.controller.steps == steps and app.controller.position is place
    planned(app)
    app.wait(1)
    assert "Planning..." not in app.words() and app.controller.steps > steps
    np.testing.assert_allclose(app.controller.goal, (2, 2), atol=0.08)


def test_a_goal_out_of_reach_is_said_in_red_and_the_walk_goes_on(app):
    app.click(*app.where((4, 0, 2)))
    planned(app)
    x, y = app.place_of("that is out of reach")
    red, green, blue = app.pixels()[y, x - 9]
    assert red > 2 * max(green, blue)
    app.wait(10)
    np.testing.assert_allclose(app.controller.position[0], (0, 4), atol=0.2)
    assert "that is out of reach" not in app.words()

"""Steering characters with the mouse, alone and side by side."""

import numpy as np
import pytest

from locomotion.world.ground import World
from tests.puppets import Puppet, quadruped
from tests.viewer.harness import near, playlist_of, positions
from viewer.modes.session_mode import SessionMode
from viewer.session.session import Session
from viewer.ui.debug_draw import PATH


def test_a_click_walks_to_that_place_on_a_slope(open_app):
    slope = World(np.tile(np.arange(-100, 101)[:, None] * 0.02, 201))
    app = open_app(playlist_of(Puppet(world=slope)))
    app.click(*app.where((-1.5, 0.6, 3)))
    assert near(app.around(app.pixels(), (-1.25, 0.62, 3), 3), PATH).any()
    app.wait(6)
    np.testing.assert_allclose(app.controller.position[0], (-1.5, 3), atol=0.3)
    assert app.wanted == (0, 0) and not near(app.pixels(), PATH).any()


def test_the_sky_and_a_drag_send_nobody_and_a_key_takes_over(open_app):
    app = open_app(playlist_of(Puppet()))
    app.click(300, 5)
    app.drag(1, (300, 250), (320, 250), (300, 250))
    app.wait(0.2)
    assert app.wanted == (0, 0)
    app.click(*app.where((0, 0, 6)))
    app.wait(0.5)
    assert app.controller.wanted[0, 1] == pytest.approx(1.3, abs=0.02)
    app.send("keydown", "s")
    app.send("keyup", "s")
    assert app.wanted == (0, 0)


def test_a_path_drawn_with_the_right_button_is_followed(open_app):
    app, corners = open_app(playlist_of(Puppet())), [(0, 1), (1.5, 2), (1.5, 5), (-2, 5)]
    first, *rest = [app.where((x, 0, z)) for x, z in corners]
    app.send(*app.to(*first), "mousedown", 3, *(word for place in rest for word in app.to(*place)))
    assert app.wanted == (0, 0) and near(app.around(app.pixels(), (1.5, 0, 3.5), 5), PATH, 70).any()
    app.send("mouseup", 3)
    walked = positions(app.session, 12)
    passes = np.linalg.norm(walked - np.array(corners)[:, None], axis=-1)
    assert passes.min(axis=1).max() < 0.35 and (np.diff(passes.argmin(axis=1)) > 0).all()


def test_side_by_side_gives_each_the_same_input_in_a_view_of_its_own(open_app, orange):
    quick, slow, dog = Puppet(lag=0.05), Puppet(lag=1), Puppet(skeleton=quadruped())
    app = open_app(playlist_of(quick, slow, dog))
    app.send("key", "v", "keydown", "w")
    app.wait(1)
    app.send("keyup", "w")
    assert quick.position[0, 1] > 2 * slow.position[0, 1] > 0.5 and dog.position[0, 1] > 0.4
    assert {"puppet 1", "puppet 2", "puppet 3"} < set(app.words())
    views = np.split(orange(app.pixels())[100:320], 3, axis=1)
    assert [np.median(np.nonzero(view)[1]) for view in views] == pytest.approx([80] * 3, abs=3)
    app.click(*app.where((0.5, 0, 4), view=1))
    app.wait(10)
    np.testing.assert_allclose([each.position[0] for each in (quick, slow, dog)], [(0.5, 4)] * 3, atol=0.35)
    app.send("key", "v")
    assert "puppet 2" not in app.words() and app.session.controller is quick


def test_a_click_on_an_obstacle_walks_up_to_it_and_not_to_the_ground_behind(open_app):
    app = open_app(playlist_of(Puppet(world=World(obstacles=np.array([(2, 4, 0.4, 2.0)])))))
    app.click(*app.where((2, 1, 4)))
    assert 0.4 < np.linalg.norm(positions(app.session, 6)[-1] - (2, 4)) < 1.3


def test_a_screenshot_is_taken_in_mid_stride_from_the_side():
    session = Session(playlist_of(Puppet()))
    SessionMode(session).prepare_screenshot()
    assert session.controller.position[0, 1] > 1.5 and session.controller.wanted[0, 1] > 1
    assert session.camera.yaw == pytest.approx(-0.8)

"""Sending characters about with the mouse, alone and side by side."""

import numpy as np
import pytest

from character.world import World
from tests.puppets import Puppet, SolidPuppet, quadruped
from tests.viewer.desk import cast_of, near
from viewer.marks import ROUTE
from viewer.play import Play
from viewer.routes import route_through

WALL = np.array([(x, 3, 0.25, 1) for x in np.arange(-2, 2.1, 0.2)])
PEN = np.array([(2 * np.sin(angle), 6 + 2 * np.cos(angle), 0.25, 1) for angle in np.arange(0, 6.3, 0.1)])


def track(play, seconds):
    return np.array([play.advance(1 / 60) or play.controller.position[0] for _ in range(seconds * 60)])


def test_a_click_walks_to_that_place_on_a_slope(open_desk):
    slope = World(np.tile(np.arange(-100, 101)[:, None] * 0.02, 201))
    desk = open_desk(cast_of(Puppet(world=slope)))
    desk.click(*desk.where((-1.5, 0.6, 3)))
    assert near(desk.around(desk.pixels(), (-1.25, 0.62, 3), 3), ROUTE).any()
    desk.wait(6)
    np.testing.assert_allclose(desk.puppet.position[0], (-1.5, 3), atol=0.3)
    assert desk.wanted == (0, 0) and not near(desk.pixels(), ROUTE).any()


def test_the_sky_and_a_drag_send_nobody_and_a_key_takes_over(open_desk):
    desk = open_desk(cast_of(Puppet()))
    desk.click(300, 5)
    desk.drag(1, (300, 250), (320, 250), (300, 250))
    desk.wait(0.2)
    assert desk.wanted == (0, 0)
    desk.click(*desk.where((0, 0, 6)))
    desk.wait(0.5)
    assert desk.puppet.wanted[0, 1] == pytest.approx(1.3, abs=0.02)
    desk.send("keydown", "s")
    desk.send("keyup", "s")
    assert desk.wanted == (0, 0)


def test_a_path_drawn_with_the_right_button_is_followed(open_desk):
    desk, corners = open_desk(cast_of(Puppet())), [(0, 1), (1.5, 2), (1.5, 5), (-2, 5)]
    first, *rest = [desk.where((x, 0, z)) for x, z in corners]
    desk.send(*desk.to(*first), "mousedown", 3, *(word for place in rest for word in desk.to(*place)))
    assert desk.wanted == (0, 0) and near(desk.around(desk.pixels(), (1.5, 0, 3.5), 5), ROUTE, 70).any()
    desk.send("mouseup", 3)
    walked = track(desk.play, 12)
    passes = np.linalg.norm(walked - np.array(corners)[:, None], axis=-1)
    assert passes.min(axis=1).max() < 0.35 and (np.diff(passes.argmin(axis=1)) > 0).all()


def test_side_by_side_gives_each_the_same_input_in_a_view_of_its_own(open_desk, orange):
    quick, slow, dog = Puppet(lag=0.05), Puppet(lag=1), Puppet(skeleton=quadruped())
    desk = open_desk(cast_of(quick, slow, dog))
    desk.send("key", "v", "keydown", "w")
    desk.wait(1)
    desk.send("keyup", "w")
    assert quick.position[0, 1] > 2 * slow.position[0, 1] > 0.5 and dog.position[0, 1] > 0.4
    assert {"puppet 1", "puppet 2", "puppet 3"} < set(desk.words())
    views = np.split(orange(desk.pixels())[100:320], 3, axis=1)
    assert [np.median(np.nonzero(view)[1]) for view in views] == pytest.approx([80] * 3, abs=3)
    desk.click(*desk.where((0.5, 0, 4), view=1))
    desk.wait(10)
    np.testing.assert_allclose([each.position[0] for each in (quick, slow, dog)], [(0.5, 4)] * 3, atol=0.35)
    desk.send("key", "v")
    assert "puppet 2" not in desk.words() and desk.play.controller is quick


@pytest.mark.parametrize("obstacles", [WALL, np.array([(0, 3, 0.5, 2)])], ids=["wall", "pillar"])
def test_the_way_to_a_click_goes_round_what_stands_before_it(obstacles):
    play = Play(cast_of(SolidPuppet(world=World(obstacles=obstacles))))
    play.send(np.array([(0, 6.0)]))
    walked = track(play, 12)
    np.testing.assert_allclose(walked[-1], (0, 6), atol=0.35)
    assert (np.linalg.norm(walked[:, None] - obstacles[:, :2], axis=-1) - obstacles[:, 2]).min() > 0.3


@pytest.mark.parametrize(("obstacles", "gap"), [(PEN, 2.25), (np.array([(0, 6, 1, 2)]), 1)], ids=["pen", "pillar"])
def test_the_way_stops_short_of_a_place_that_is_shut_off(obstacles, gap):
    route = route_through(World(obstacles=obstacles), np.array([(0, 0), (0, 6.0)]))
    assert gap + 0.3 < np.linalg.norm(route[-1] - (0, 6)) < gap + 0.8


def test_a_path_drawn_through_a_wall_is_given_up_in_words():
    play = Play(cast_of(SolidPuppet(world=World(obstacles=WALL))))
    play.send(np.array([(0, 1.0), (0, 6)]))
    track(play, 16)
    assert "cannot finish the path" in play.notice.text and play.actors[0].player.route is None


def test_a_click_at_its_own_feet_leaves_it_standing():
    play = Play(cast_of(Puppet()))
    play.send(np.zeros((1, 2)))
    assert not track(play, 1).any()

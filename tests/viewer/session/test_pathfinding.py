"""Walking to a place, among obstacles."""

import numpy as np
import pytest

from locomotion.world.ground import World
from tests.puppets import Puppet, SolidPuppet
from tests.viewer.harness import playlist_of, positions
from viewer.session.pathfinding import find_path
from viewer.session.session import Session

WALL = np.array([(x, 3, 0.25, 1) for x in np.arange(-2, 2.1, 0.2)])
PEN = np.array([(2 * np.sin(angle), 6 + 2 * np.cos(angle), 0.25, 1) for angle in np.arange(0, 6.3, 0.1)])


@pytest.mark.parametrize("obstacles", [WALL, np.array([(0, 3, 0.5, 2)])], ids=["wall", "pillar"])
def test_the_path_to_a_click_goes_round_what_stands_before_it(obstacles):
    session = Session(playlist_of(SolidPuppet(world=World(obstacles=obstacles))))
    session.walk_through(np.array([(0, 6.0)]))
    walked = positions(session, 12)
    np.testing.assert_allclose(walked[-1], (0, 6), atol=0.35)
    assert (np.linalg.norm(walked[:, None] - obstacles[:, :2], axis=-1) - obstacles[:, 2]).min() > 0.3


@pytest.mark.parametrize(("obstacles", "gap"), [(PEN, 2.25), (np.array([(0, 6, 1, 2)]), 1)], ids=["pen", "pillar"])
def test_the_path_stops_short_of_a_place_that_is_shut_off(obstacles, gap):
    path = find_path(World(obstacles=obstacles), np.array([(0, 0), (0, 6.0)]))
    assert gap + 0.3 < np.linalg.norm(path[-1] - (0, 6)) < gap + 0.8


def test_a_path_drawn_through_a_wall_is_given_up_in_words():
    session = Session(playlist_of(SolidPuppet(world=World(obstacles=WALL))))
    session.walk_through(np.array([(0, 1.0), (0, 6)]))
    positions(session, 16)
    assert "cannot finish the path" in session.notice.text and session.viewports[0].player.path is None


def test_a_click_at_its_own_feet_leaves_it_standing():
    session = Session(playlist_of(Puppet()))
    session.walk_through(np.zeros((1, 2)))
    assert not positions(session, 1).any()

import numpy as np
import pytest

from locomotion.command import Command
from locomotion.playback import Playback
from locomotion.world.ground import World
from mocap.base.errors import FootworkError
from tests.puppets import glide


def roots(playback, steps):
    return np.array([playback.step(Command(velocity=(3, 3))).positions[0, 0] for _ in range(steps)])


@pytest.mark.parametrize("fps", [24.0, 60.0, 120.0])
def test_plays_in_real_time_at_any_frame_rate(fps):
    path = roots(Playback(glide(int(fps) + 1, fps)), 60)
    np.testing.assert_allclose(path, [(0, 0.98, 1.2 * step / 60) for step in range(60)], atol=2e-3)


def test_reset_moves_and_turns_the_clip():
    playback = Playback(glide(61, velocity=(0, -1.2), heading=np.pi))
    playback.reset((5, -1), np.pi / 2)
    np.testing.assert_allclose(roots(playback, 31)[-1], (5.6, 0.98, -1), atol=2e-3)
    np.testing.assert_allclose(playback.position, [(5.6, -1)], atol=2e-3)
    np.testing.assert_allclose(playback.heading, [np.pi / 2], atol=1e-3)
    np.testing.assert_allclose(playback.overlays()["trajectory"][0, [0, -1]], [(5.6, 0, -1), (6.2, 0, -1)], atol=2e-3)


def test_each_lap_starts_where_the_last_ended():
    path = roots(Playback(glide(31)), 93)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.022
    assert path[-1, 2] == pytest.approx(3 * 0.6, abs=0.01)


def test_rides_on_the_ground():
    assert roots(Playback(glide(), World(np.full((5, 5), 2.0))), 3)[-1, 1] == pytest.approx(2.98)


def test_one_frame_is_held_and_none_is_refused():
    np.testing.assert_allclose(roots(Playback(glide(1)), 4), [(0, 0.98, 0)] * 4, atol=1e-5)
    with pytest.raises(FootworkError, match="no frames"):
        Playback(glide(0))

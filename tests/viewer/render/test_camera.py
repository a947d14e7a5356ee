import numpy as np
import pytest

from locomotion.world.ground import World
from viewer.render.camera import Camera


def test_the_camera_follows_a_jump_gently_and_the_same_at_any_frame_rate():
    def track(fps):
        camera = Camera(np.zeros(3), 4.0)
        return np.array([camera.follow(np.array([1.0, 0, 0]), 1 / fps) or camera.target[0] for _ in range(2 * fps)])

    assert track(60)[0] < 0.03 and (np.diff(track(60)) >= 0).all() and track(60)[-1] == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(track(60), track(240)[3::4], atol=0.03)


@pytest.mark.parametrize("pitch", [-0.3, 0.2])
def test_the_camera_sees_over_the_walls_of_a_pit(pitch):
    z, x = np.mgrid[-100:101, -100:101] / 10
    pit, target = World(0.9 * np.hypot(x, z)), np.array([0, 0.9, 0])
    for yaw in range(7):
        eye = Camera(target, 5.0, yaw, pitch).eye(pit)
        assert eye[1] > 0.9 * np.hypot(eye[0], eye[2]) + 0.2

import numpy as np
import pytest

from character.playback import Playback
from character.world import World
from tests.puppets import Puppet, glide, quadruped
from tests.viewer.desk import cast_of
from viewer import history
from viewer.camera import Camera
from viewer.play import Play
from viewer.screen import view_of


def run(play, seconds, fps=60):
    for _ in range(round(seconds * fps)):
        play.advance(1 / fps)


def tap(play, key):
    play.controls.key(key, True)
    play.controls.key(key, False)
    play.advance(0)


def walking(*controllers):
    play = Play(cast_of(*controllers))
    play.controls.key("W", True)
    return play


@pytest.mark.parametrize("fps", [7, 30, 60, 144])
def test_steps_sixty_times_a_second_and_moves_evenly_at_any_frame_rate(fps):
    play = walking(Puppet(lag=1 / 60))
    run(play, 1, fps)
    steps, shown = play.controller.steps, []
    for _ in range(2 * fps):
        play.advance(1 / fps)
        shown.append(view_of(play, play.actors[0]).bodies[0].pose.positions[0, 0, 2])
    assert play.controller.steps - steps == 120
    np.testing.assert_allclose(np.diff(shown), 1.3 / fps, rtol=1e-3)


def test_a_long_stall_is_not_caught_up():
    play = walking(Puppet())
    play.advance(600)
    assert play.controller.steps < 20


def test_switching_keeps_the_place_and_heading_and_wraps_around():
    controllers = Puppet(), Puppet(skeleton=quadruped()), Playback(glide())
    play = walking(*controllers)
    play.camera.orbit(1.0, 0)
    run(play, 2)
    place, heading = play.controller.position, play.controller.heading
    for key, index in (("TAB", 1), ("TAB", 2), ("TAB", 0), ("BRACKETLEFT", 2)):
        tap(play, key)
        assert play.controller is controllers[index]
        np.testing.assert_allclose(play.controller.position, place, atol=0.01)
        np.testing.assert_allclose(play.controller.heading, heading, atol=0.01)
    tap(play, "R")
    np.testing.assert_allclose(play.controller.position, 0, atol=0.01)


def test_a_small_animal_is_driven_more_slowly():
    play = walking(Puppet(skeleton=quadruped()))
    run(play, 0.1)
    assert 0.9 < np.hypot(*play.controller.wanted[0]) < 1.2


def test_a_tap_between_two_frames_still_jumps():
    play = walking(Puppet())
    tap(play, "SPACE")
    run(play, 0.1)
    assert play.controller.gait[0] == 4
    run(play, 0.5)
    assert play.controller.gait[0] == -1


def test_the_player_drives_only_the_first_of_a_crowd_and_all_keep_their_places():
    play = Play(cast_of(Puppet(12), Puppet(12)))
    play.controls.key("C", True)
    run(play, 1)
    assert np.hypot(*play.controller.wanted[0]) == 0 and np.median(np.hypot(*play.controller.wanted.T)) > 0.7
    assert list(play.controller.gait) == [3] + [-1] * 11
    places = play.controller.position
    tap(play, "TAB")
    np.testing.assert_allclose(play.controller.position, places, atol=0.01)


def test_a_large_crowd_is_remembered_for_less_long(monkeypatch):
    monkeypatch.setattr(history, "_MOST_BYTES", 20 * 12 * len(Puppet().skeleton) * 28)
    play = walking(Puppet(12))
    run(play, 1)
    play.wind(-100)
    assert play.behind == 20


def test_side_by_side_leaves_out_what_cannot_be_steered():
    play = walking(Puppet(), Playback(glide()), Puppet())
    tap(play, "V")
    assert [actor.member.title for actor in play.actors] == ["puppet 1", "puppet 3"]
    tap(play, "TAB")
    assert len(play.actors) == 1
    tap(play, "V")
    assert play.notice.failure and "two controllers" in play.notice.text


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


def test_a_shove_goes_to_the_right_of_the_picture_and_only_to_those_with_weight():
    class Heavy(Puppet):
        def shove(self, forces):
            shoves.append(forces)

    shoves = []
    tap(Play(cast_of(Puppet())), "F")
    tap(Play(cast_of(Heavy())), "F")
    np.testing.assert_allclose(shoves, [[-240, 0]], atol=1e-6)  # looking along +Z, the right is -X

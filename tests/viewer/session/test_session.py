import numpy as np
import pytest

from locomotion.playback import Playback
from tests.puppets import Puppet, Teller, glide, quadruped
from tests.viewer.harness import playlist_of
from viewer.modes.session_mode import SessionMode
from viewer.session import history
from viewer.session.session import Session


def run(session, seconds, fps=60):
    for _ in range(round(seconds * fps)):
        session.advance(1 / fps)


def tap(session, key):
    session.controls.key(key, True)
    session.controls.key(key, False)
    session.advance(0)


def walking(*controllers):
    session = Session(playlist_of(*controllers))
    session.controls.key("W", True)
    return session


@pytest.mark.parametrize("fps", [7, 30, 60, 144])
def test_steps_sixty_times_a_second_and_moves_evenly_at_any_frame_rate(fps):
    session = walking(Puppet(lag=1 / 60))
    run(session, 1, fps)
    steps, shown = session.controller.steps, []
    for _ in range(2 * fps):
        session.advance(1 / fps)
        shown.append(SessionMode(session).views()[0].characters[0].pose.positions[0, 0, 2])
    assert session.controller.steps - steps == 120
    np.testing.assert_allclose(np.diff(shown), 1.3 / fps, rtol=1e-3)


def test_a_long_stall_is_not_caught_up():
    session = walking(Puppet())
    session.advance(600)
    assert session.controller.steps == 1 + 15  # the first, and a quarter of a second


def test_switching_keeps_the_place_and_heading_and_wraps_around():
    controllers = Puppet(), Puppet(skeleton=quadruped()), Playback(glide())
    session = walking(*controllers)
    session.camera.orbit(1.0, 0)
    run(session, 2)
    place, heading = session.controller.position, session.controller.heading
    for key, index in (("TAB", 1), ("TAB", 2), ("TAB", 0), ("BRACKETLEFT", 2)):
        tap(session, key)
        assert session.controller is controllers[index]
        np.testing.assert_allclose(session.controller.position, place, atol=0.01)
        np.testing.assert_allclose(session.controller.heading, heading, atol=0.01)
    tap(session, "R")
    np.testing.assert_allclose(session.controller.position, 0, atol=0.01)


def test_a_small_animal_is_driven_more_slowly():
    session = walking(Puppet(skeleton=quadruped()))
    run(session, 0.1)
    assert 0.9 < np.hypot(*session.controller.wanted[0]) < 1.2


def test_a_tap_between_two_frames_still_jumps():
    session = walking(Puppet())
    tap(session, "SPACE")
    run(session, 0.1)
    assert session.controller.gait[0] == 4
    run(session, 0.5)
    assert session.controller.gait[0] == -1


def test_the_player_drives_only_the_first_of_a_crowd_and_all_keep_their_places():
    session = Session(playlist_of(Puppet(12), Puppet(12)))
    session.controls.key("C", True)
    run(session, 1)
    assert np.hypot(*session.controller.wanted[0]) == 0 and np.median(np.hypot(*session.controller.wanted.T)) > 0.7
    assert list(session.controller.gait) == [3] + [-1] * 11
    places = session.controller.position
    tap(session, "TAB")
    np.testing.assert_allclose(session.controller.position, places, atol=0.01)


def test_a_large_crowd_is_remembered_for_less_long(monkeypatch):
    monkeypatch.setattr(history, "_MOST_BYTES", 20 * 12 * len(Puppet().skeleton) * 28)
    session = walking(Puppet(12))
    run(session, 1)
    session.scrub(-100)
    assert session.steps_back == 20


def test_side_by_side_leaves_out_what_cannot_be_steered():
    session = walking(Puppet(), Playback(glide()), Puppet())
    tap(session, "V")
    assert [viewport.entry.title for viewport in session.viewports] == ["puppet 1", "puppet 3"]
    tap(session, "TAB")
    assert len(session.viewports) == 1
    tap(session, "V")
    assert session.notice.failure and "two controllers" in session.notice.text


def test_a_shove_goes_to_the_right_of_the_picture_and_only_to_a_pushable_controller():
    class Heavy(Puppet):
        def shove(self, forces):
            shoves.append(forces)

    shoves = []
    tap(Session(playlist_of(Puppet())), "F")
    tap(Session(playlist_of(Heavy())), "F")
    np.testing.assert_allclose(shoves, [[-240, 0]], atol=1e-6)  # looking along +Z, the right is -X


def test_switching_keeps_the_cameras_direction_and_zoom():
    session = walking(Puppet(), Puppet())
    session.look(1, -0.3, 1)
    before = session.camera
    tap(session, "TAB")
    after = session.camera
    assert (after.yaw, after.pitch, after.distance) == pytest.approx((before.yaw, before.pitch, before.distance))


def test_an_earlier_snapshot_has_none_of_the_later_footprints():
    session = walking(Teller())
    run(session, 3)
    snapshots = session.viewports[0].history.snapshots
    latest = np.array([snapshot.footprints[..., history.LANDED].max() for snapshot in snapshots])
    assert (latest <= np.arange(len(snapshots))).all() and latest[-1] > 140

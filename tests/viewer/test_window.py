"""A real window under Xvfb, with real key presses."""

import subprocess
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pyglet
import pytest

from mocap.clip import Gait
from tests.puppets import Puppet, quadruped
from tests.viewer.harness import near, playlist_of
from viewer.render import context
from viewer.screen import SIZE
from viewer.ui.debug_draw import PREDICTED


@pytest.fixture
def app(open_app):
    return open_app(playlist_of(Puppet(), Puppet(skeleton=quadruped())), size=(400, 300))


def test_keys_walk_run_crouch_and_jump(app):
    app.send("keydown", "w")
    assert app.wanted == (0, 1.3)
    app.send("keydown", "Shift_L", "keydown", "d")
    assert app.wanted == (-3.2 / 2**0.5, 3.2 / 2**0.5)
    app.send("keyup", "w", "keyup", "d", "keyup", "Shift_L", "keydown", "c")
    assert app.wanted == (0, 0) and app.controller.gait[0] == Gait.CROUCH
    app.send("keyup", "c", "key", "space")
    assert app.controller.gait[0] == Gait.JUMP


def test_strafing_holds_the_facing(app):
    app.send("keydown", "a")
    app.wait(1)
    app.send("keydown", "Control_L", "keyup", "a", "keydown", "s")
    app.wait(1)
    assert app.wanted == (0, -1.3) and app.controller.facing[0] == pytest.approx(np.pi / 2)
    app.send("keyup", "Control_L", "keyup", "s")
    assert np.isnan(app.controller.facing[0])


def test_right_is_right_on_screen_wherever_the_mouse_puts_the_camera(app, orange):
    distance = app.session.camera.distance
    app.send("mousedown", 1, "mousemove_relative", 150, 0, "mouseup", 1, "click", 4)
    assert (
        app.session.camera.yaw == pytest.approx(-12 / app.viewer.draw_list.em)
        and app.session.camera.distance < distance
    )
    before = np.median(np.nonzero(orange(app.pixels()))[1])
    app.send("keydown", "d")
    app.wait(1.5)
    assert np.median(np.nonzero(orange(app.pixels()))[1]) > before + 15
    app.send("keyup", "d")
    app.wait(3)
    assert np.median(np.nonzero(orange(app.pixels()))[1]) == pytest.approx(200, abs=4)


def test_help_overlays_and_switching_change_the_picture(app, orange):
    def counts():
        picture = app.pixels()
        return near(picture[150:], PREDICTED).sum(), np.ptp(np.nonzero(orange(picture)[:260, 150:250])[0])

    app.send("keydown", "d")
    app.wait(1)
    app.send("keyup", "d")
    line, height = counts()
    assert line > 20 and height > 120 and {"puppet 1", "1 / 2", "W A S D"} < set(app.words())
    app.send("key", "t", "key", "Tab")
    assert (np.array(counts()) < (1, 0.8 * height)).all()
    assert "puppet 2" in app.words() and "Strafe" not in app.words()
    app.send("key", "h")
    assert {"Strafe", "Ctrl", "Draw a path", "Save as GLB"} < set(app.words())
    assert app.pixels()[100:200, 100:300].mean() < 80


def test_a_dense_screen_gets_more_pixels_larger_letters_and_the_same_clicks(open_app, monkeypatch):
    monkeypatch.setattr("pyglet.display.xlib.XlibScreen.get_dpi", lambda _: 192)
    app = open_app(playlist_of(Puppet()), size=(320, 240))
    picture = app.pixels()
    assert picture.shape == (480, 640, 3) and app.viewer.draw_list.em == 14
    x, y = app.place_of("puppet 1")
    assert np.abs(np.diff(picture[y - 6 : y + 6, x : x + 50, 0], axis=1)).max() > 190  # edges one pixel wide
    app.click(*app.where((1, 0, 2)))
    np.testing.assert_allclose(app.session.viewports[0].player.path[-1], (1, 2), atol=0.05)


@pytest.mark.parametrize(
    ("platform", "screen", "dpi", "pixels"),
    [
        ("win32", (1920, 1080), 96, (1280, 720)),
        ("win32", (1920, 1080), 144, (1536, 864)),
        ("darwin", (1728, 1117), 192, (2560, 1440)),  # the screen is in points
    ],
)
def test_a_new_window_fits_on_the_screen(xvfb, monkeypatch, platform, screen, dpi, pixels):
    monkeypatch.setenv("DISPLAY", xvfb)
    monkeypatch.setattr(context, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr("pyglet.display.xlib.XlibScreen.get_dpi", lambda _: dpi)
    monitor = pyglet.display.get_display().get_default_screen()
    monitor.width, monitor.height = screen
    monkeypatch.setattr(pyglet.display.get_display(), "get_default_screen", lambda: monitor)
    with closing(context.open_window(SIZE, visible=False)) as window:
        assert window.get_framebuffer_size() == pixels


def test_a_resized_window_is_filled(app, orange):
    app.send("windowsize", "--sync", app.window._window, 560, 200)
    app.pixels()  # the driver resizes its buffers at the next flip
    body = orange(app.pixels())
    assert body.shape == (200, 560) and np.median(np.nonzero(body)[1]) == pytest.approx(280, abs=4)


def test_losing_the_focus_releases_the_keys(app):
    app.send("keydown", "w")
    app.window.dispatch_event("on_deactivate")
    app.send()
    assert app.wanted == (0, 0)
    app.send("keyup", "w")


def test_the_real_loop_runs_until_escape(app):
    def script(_):
        if app.controller.position[0, 1] > 0.2:
            pyglet.clock.unschedule(script)
            subprocess.run(["xdotool", "keyup", "w", "key", "Escape"], check=True)

    def give_up(_):
        pytest.fail("the viewer did not close")

    app.send("keydown", "w")
    pyglet.clock.schedule_interval(script, 0.05)
    pyglet.clock.schedule_once(give_up, 120)
    try:
        app.viewer.run()
    finally:
        pyglet.clock.unschedule(give_up)
    assert app.window.context is None

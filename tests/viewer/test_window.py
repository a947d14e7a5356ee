"""A real window under Xvfb, with real key presses, and a fake device behind a real pyglet Controller."""

import subprocess

import numpy as np
import pyglet
import pytest

from mocap.clip import Gait
from tests.puppets import Puppet, quadruped
from tests.viewer.desk import cast_of, near
from viewer import pads
from viewer.bindings import read_bindings
from viewer.marks import PREDICTED

BUTTONS = ("a", "b", "x", "y", "start")
AXES = ("leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger")


@pytest.fixture
def desk(open_desk):
    return open_desk(cast_of(Puppet(), Puppet(skeleton=quadruped())), size=(400, 300))


def fake_pad():
    """A pad, and a function that sets its raw controls: axes from -1000 to 1000 with down positive, as hardware has."""
    from pyglet.input.controller import Relation

    controls = {name: pyglet.input.Button(name) for name in BUTTONS}
    controls |= {name: pyglet.input.AbsoluteAxis(name, 0 if "trigger" in name else -1000, 1000) for name in AXES}
    device = pyglet.input.Device(None, "fake")
    device.get_controls = lambda: list(controls.values())
    mapping = {name: Relation("button", index) for index, name in enumerate(BUTTONS)}
    mapping |= {name: Relation("axis", index) for index, name in enumerate(AXES)}

    def touch(**values):
        for name, value in values.items():
            controls[name].value = value

    return pyglet.input.Controller(device, {"name": "fake", "guid": "0", **mapping}), touch


@pytest.fixture
def manager(desk, monkeypatch):
    """pyglet's own event source for plugging in and out, with no hardware behind it."""
    manager = pyglet.input.base.ControllerManager()
    manager.get_controllers = list
    monkeypatch.setattr(pyglet.input, "ControllerManager", lambda: manager)
    monkeypatch.setattr(pads, "_LINUX_DEVICES", ())
    desk.viewer.pads.watch()
    return manager


def test_keys_walk_run_crouch_and_jump(desk):
    desk.send("keydown", "w")
    assert desk.wanted == (0, 1.3)
    desk.send("keydown", "Shift_L", "keydown", "d")
    assert desk.wanted == (-3.2 / 2**0.5, 3.2 / 2**0.5)
    desk.send("keyup", "w", "keyup", "d", "keyup", "Shift_L", "keydown", "c")
    assert desk.wanted == (0, 0) and desk.puppet.gait[0] == Gait.CROUCH
    desk.send("keyup", "c", "key", "space")
    assert desk.puppet.gait[0] == Gait.JUMP


def test_strafing_holds_the_facing(desk):
    desk.send("keydown", "a")
    desk.wait(1)
    desk.send("keydown", "Control_L", "keyup", "a", "keydown", "s")
    desk.wait(1)
    assert desk.wanted == (0, -1.3) and desk.puppet.facing[0] == pytest.approx(np.pi / 2)
    desk.send("keyup", "Control_L", "keyup", "s")
    assert np.isnan(desk.puppet.facing[0])


def test_right_is_right_on_screen_wherever_the_mouse_puts_the_camera(desk, orange):
    distance = desk.play.camera.distance
    desk.send("mousedown", 1, "mousemove_relative", 150, 0, "mouseup", 1, "click", 4)
    assert desk.play.camera.yaw == pytest.approx(-12 / desk.viewer.sheet.em) and desk.play.camera.distance < distance
    before = np.median(np.nonzero(orange(desk.pixels()))[1])
    desk.send("keydown", "d")
    desk.wait(1.5)
    assert np.median(np.nonzero(orange(desk.pixels()))[1]) > before + 15
    desk.send("keyup", "d")
    desk.wait(3)
    assert np.median(np.nonzero(orange(desk.pixels()))[1]) == pytest.approx(200, abs=4)


def test_help_overlays_and_switching_change_the_picture(desk, orange):
    def counts():
        picture = desk.pixels()
        return near(picture[150:], PREDICTED).sum(), np.ptp(np.nonzero(orange(picture)[:260, 150:250])[0])

    desk.send("keydown", "d")
    desk.wait(1)
    desk.send("keyup", "d")
    line, height = counts()
    assert line > 20 and height > 120 and {"puppet 1", "1 / 2", "W A S D"} < set(desk.words())
    desk.send("key", "t", "key", "Tab")
    assert (np.array(counts()) < (1, 0.8 * height)).all()
    assert "puppet 2" in desk.words() and "Strafe" not in desk.words()
    desk.send("key", "h")
    assert {"Strafe", "Ctrl", "Draw a path", "Save as GLB"} < set(desk.words())
    assert desk.pixels()[100:200, 100:300].mean() < 80


def test_a_dense_screen_gets_more_pixels_larger_letters_and_the_same_clicks(open_desk, monkeypatch):
    monkeypatch.setattr("pyglet.display.xlib.XlibScreen.get_dpi", lambda _: 192)
    desk = open_desk(cast_of(Puppet()), size=(320, 240))
    picture = desk.pixels()
    assert picture.shape == (480, 640, 3) and desk.viewer.sheet.em == 14
    x, y = desk.place_of("puppet 1")
    assert np.abs(np.diff(picture[y - 6 : y + 6, x : x + 50, 0], axis=1)).max() > 190  # edges one pixel wide
    desk.click(*desk.where((1, 0, 2)))
    np.testing.assert_allclose(desk.play.actors[0].player.route[-1], (1, 2), atol=0.05)


def test_a_controls_file_rebinds_keys_and_sets_the_dead_zone(open_desk, tmp_path):
    (tmp_path / "c.toml").write_text('dead_zone = 0.5\n[keys]\nforward = ["z", "Up"]\n[pad]\nrun = "A"')
    desk, (pad, touch) = open_desk(cast_of(Puppet()), read_bindings(tmp_path / "c.toml")), fake_pad()
    for key, speed in (("w", 0), ("z", 1.3), ("Up", 1.3)):
        desk.send("keydown", key)
        assert desk.wanted == (0, speed)
        desk.send("keyup", key)
    assert "Z A S D" in desk.words()
    desk.viewer.pads.on_connect(pad)
    for tilt, speed in ((-450, 0), (-750, 1.6)):
        touch(lefty=tilt, a=True)
        desk.wait(0.1)
        assert desk.wanted == (0, speed) and desk.puppet.gait[0] != Gait.JUMP
    assert desk.words()[desk.words().index("Run") - 1] == "A"


def test_a_resized_window_is_filled(desk, orange):
    desk.send("windowsize", "--sync", desk.window._window, 560, 200)
    desk.pixels()  # the driver resizes its buffers at the next flip
    body = orange(desk.pixels())
    assert body.shape == (200, 560) and np.median(np.nonzero(body)[1]) == pytest.approx(280, abs=4)


def test_losing_the_focus_releases_the_keys(desk):
    desk.send("keydown", "w")
    desk.window.dispatch_event("on_deactivate")
    desk.send()
    assert desk.wanted == (0, 0)
    desk.send("keyup", "w")


def test_a_pad_drives_with_a_dead_zone(desk, manager):
    pad, touch = fake_pad()
    manager.dispatch_event("on_connect", pad)
    for raw, wanted in [
        ({"leftx": 120, "lefty": -120}, (0, 0)),
        ({"leftx": 0, "lefty": -600}, (0, 0.65)),
        ({"leftx": 1000, "lefty": -1000}, (-1.3 / 2**0.5, 1.3 / 2**0.5)),
        ({"lefty": 0, "righttrigger": 900, "lefttrigger": 900}, (-3.2, 0)),
    ]:
        touch(**raw)
        desk.wait(0.1)
        assert desk.wanted == wanted
    assert not np.isnan(desk.puppet.facing[0])
    for button, gait in (("b", Gait.CROUCH), ("a", Gait.JUMP)):
        touch(**{button: True})
        desk.wait(0.1)
        assert desk.puppet.gait[0] == gait
    touch(rightx=1000, y=True)
    desk.wait(0.5)
    assert desk.play.camera.yaw == pytest.approx(-1.2) and desk.play.index == 1
    touch(x=True, start=True)
    pad.dispatch_event("on_dpad_motion", pad, pyglet.math.Vec2(0, 1))
    desk.wait(0.1)
    assert len(desk.play.actors) == 2 and desk.play.clock.paused and desk.play.clock.speed < 1


def test_a_pad_pulled_out_mid_run_stops_the_character_and_can_come_back(desk, manager):
    pad, touch = fake_pad()
    for tilt in (-1000, 1000):
        manager.dispatch_event("on_connect", pad)
        assert {"Left stick", "RT"} < set(desk.words())
        touch(lefty=tilt, righttrigger=900 + tilt // 10)
        desk.wait(0.1)
        assert desk.wanted == (0, -3.2 * np.sign(tilt))
        manager.dispatch_event("on_disconnect", pad)
        desk.wait(0.1)
        assert desk.wanted == (0, 0) and not pad.device.is_open and "W A S D" in desk.words()


def test_a_pad_that_will_not_open_is_reported(desk, manager, capsys):
    pad, _ = fake_pad()
    pad.open()
    manager.dispatch_event("on_connect", pad)
    assert "cannot use the gamepad fake" in capsys.readouterr().err


def test_the_real_loop_runs_until_escape(desk):
    def script(_):
        if desk.puppet.position[0, 1] > 0.2:
            pyglet.clock.unschedule(script)
            subprocess.run(["xdotool", "keyup", "w", "key", "Escape"], check=True)

    def give_up(_):
        pytest.fail("the viewer did not close")

    desk.send("keydown", "w")
    pyglet.clock.schedule_interval(script, 0.05)
    pyglet.clock.schedule_once(give_up, 120)
    try:
        desk.viewer.run()
    finally:
        pyglet.clock.unschedule(give_up)
    assert desk.window.context is None

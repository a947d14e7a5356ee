"""A real window under Xvfb, with real key presses, and a fake device behind a real pyglet Controller."""

import subprocess
import time

import numpy as np
import pyglet
import pytest
from pyglet import gl

from mocap.clip import Gait
from tests.puppets import Puppet, quadruped
from viewer import pads
from viewer.window import Viewer

BUTTONS = ("a", "b", "x", "y", "start", "leftshoulder")
AXES = ("leftx", "lefty", "rightx", "righty", "righttrigger")


class Rig:
    """Feeds a viewer input, and moves its time on by hand, so that a busy machine changes nothing."""

    def __init__(self):
        self.viewer = Viewer([("biped", Puppet()), ("dog", Puppet(skeleton=quadruped()))], (400, 300))
        self.window, self.play, self.puppet = self.viewer.window, self.viewer.play, self.viewer.play.controller
        self.window.push_handlers(on_key_release=self._note_marker)
        self.send("windowfocus", "--sync", self.window._window, "mousemove", "--window", self.window._window, 200, 150)

    def _note_marker(self, symbol, modifiers):
        self._marked |= symbol == pyglet.window.key.F9

    def send(self, *words):
        """Events arrive in order, so once a last, unbound key is in, so are the others."""
        self._marked, deadline = False, time.monotonic() + 60
        subprocess.run(["xdotool", *map(str, words), "key", "F9"], check=True)
        while not self._marked:
            assert time.monotonic() < deadline, "the window got no events"
            self.window.dispatch_events()
            time.sleep(0.002)
        self.wait(1 / 60)

    def wait(self, seconds):
        for _ in range(round(seconds * 60)):
            self.play.advance(1 / 60)

    def pixels(self):
        """What is in the window itself."""
        self.window.switch_to()
        self.viewer.on_draw()
        width, height = self.window.get_framebuffer_size()
        pixels = np.empty((height, width, 4), np.uint8)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, 0)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        self.window.flip()
        assert gl.glGetError() == 0
        return pixels[::-1, :, :3].astype(int)

    @property
    def wanted(self):
        return pytest.approx(tuple(self.puppet.wanted[0]), abs=0.01)


@pytest.fixture
def rig(xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    rig = Rig()
    yield rig
    rig.viewer.close()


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
def manager(rig, monkeypatch):
    """pyglet's own event source for plugging in and out, with no hardware behind it."""
    manager = pyglet.input.base.ControllerManager()
    manager.get_controllers = list
    monkeypatch.setattr(pyglet.input, "ControllerManager", lambda: manager)
    monkeypatch.setattr(pads, "_LINUX_DEVICES", ())
    rig.viewer.pads.watch()
    return manager


def test_keys_walk_run_crouch_and_jump(rig):
    rig.send("keydown", "w")
    assert rig.wanted == (0, 1.3)
    rig.send("keydown", "Shift_L", "keydown", "d")
    assert rig.wanted == (-3.2 / 2**0.5, 3.2 / 2**0.5)
    rig.send("keyup", "w", "keyup", "d", "keyup", "Shift_L", "keydown", "c")
    assert rig.wanted == (0, 0) and rig.puppet.gait[0] == Gait.CROUCH
    rig.send("keyup", "c", "key", "space")
    assert rig.puppet.gait[0] == Gait.JUMP


def test_strafing_holds_the_facing(rig):
    rig.send("keydown", "a")
    rig.wait(1)
    rig.send("keydown", "Control_L", "keyup", "a", "keydown", "s")
    rig.wait(1)
    assert rig.wanted == (0, -1.3) and rig.puppet.facing[0] == pytest.approx(np.pi / 2)
    rig.send("keyup", "Control_L", "keyup", "s")
    assert np.isnan(rig.puppet.facing[0])


def test_right_is_right_on_screen_wherever_the_mouse_puts_the_camera(rig, orange):
    distance = rig.play.camera.distance
    rig.send("key", "h", "mousedown", 1, "mousemove_relative", 150, 0, "mouseup", 1, "click", 4)
    assert rig.play.camera.yaw == pytest.approx(-0.9) and rig.play.camera.distance < distance
    before = np.median(np.nonzero(orange(rig.pixels()))[1])
    rig.send("keydown", "d")
    rig.wait(1.5)
    assert np.median(np.nonzero(orange(rig.pixels()))[1]) > before + 15
    rig.send("keyup", "d")
    rig.wait(3)
    assert np.median(np.nonzero(orange(rig.pixels()))[1]) == pytest.approx(200, abs=4)


def test_help_overlays_and_switching_change_the_picture(rig, orange):
    def counts():
        picture = rig.pixels()
        panel, line = (picture[:, :100].sum(axis=-1) < 260).sum(), (picture[..., 2] > picture[..., 0] + 120).sum()
        return panel, line, np.ptp(np.nonzero(orange(picture)[:, 170:230])[0])

    rig.send("keydown", "d")
    rig.wait(1)
    rig.send("keyup", "d")
    panel, line, height = counts()
    assert panel > 10_000 and line > 20 and height > 130
    rig.send("key", "h", "key", "t", "key", "Tab")
    assert rig.play.cast[rig.play.index][0] == "dog"
    assert (np.array(counts()) < (panel / 3, 1, 0.9 * height)).all()


def test_a_resized_window_is_filled(rig, orange):
    rig.send("key", "h", "windowsize", "--sync", rig.window._window, 560, 200)
    rig.pixels()  # the driver resizes its buffers at the next flip
    body = orange(rig.pixels())
    assert body.shape == (200, 560) and np.median(np.nonzero(body)[1]) == pytest.approx(280, abs=4)


def test_losing_the_focus_releases_the_keys(rig):
    rig.send("keydown", "w")
    rig.window.dispatch_event("on_deactivate")
    rig.send()
    assert rig.wanted == (0, 0)
    rig.send("keyup", "w")


def test_a_pad_drives_with_a_dead_zone(rig, manager):
    pad, touch = fake_pad()
    manager.dispatch_event("on_connect", pad)
    for raw, wanted in [
        ({"leftx": 120, "lefty": -120}, (0, 0)),
        ({"leftx": 0, "lefty": -600}, (0, 0.65)),
        ({"leftx": 1000, "lefty": -1000}, (-1.3 / 2**0.5, 1.3 / 2**0.5)),
        ({"lefty": 0, "righttrigger": 900, "leftshoulder": True}, (-3.2, 0)),
    ]:
        touch(**raw)
        rig.wait(0.1)
        assert rig.wanted == wanted
    assert not np.isnan(rig.puppet.facing[0])
    for button, gait in (("b", Gait.CROUCH), ("a", Gait.JUMP)):
        touch(**{button: True})
        rig.wait(0.1)
        assert rig.puppet.gait[0] == gait
    touch(rightx=1000, y=True)
    rig.wait(0.5)
    assert rig.play.camera.yaw == pytest.approx(-1.2) and rig.play.index == 1


def test_a_pad_pulled_out_mid_run_stops_the_character_and_can_come_back(rig, manager):
    (pad, touch), keyboard_help = fake_pad(), rig.pixels()[:200, :150]
    for tilt in (-1000, 1000):
        manager.dispatch_event("on_connect", pad)
        assert (rig.pixels()[:200, :150] != keyboard_help).any(axis=-1).sum() > 500
        touch(lefty=tilt, righttrigger=900 + tilt // 10)
        rig.wait(0.1)
        assert rig.wanted == (0, -3.2 * np.sign(tilt))
        manager.dispatch_event("on_disconnect", pad)
        rig.wait(0.1)
        assert rig.wanted == (0, 0) and not pad.device.is_open


def test_a_pad_that_will_not_open_is_reported(rig, manager, capsys):
    pad, _ = fake_pad()
    pad.open()
    manager.dispatch_event("on_connect", pad)
    assert "cannot use the gamepad fake" in capsys.readouterr().err


def test_the_real_loop_runs_until_escape(rig):
    def script(_):
        if rig.puppet.position[0, 1] > 0.2:
            pyglet.clock.unschedule(script)
            subprocess.run(["xdotool", "keyup", "w", "key", "Escape"], check=True)

    def give_up(_):
        pytest.fail("the viewer did not close")

    rig.send("keydown", "w")
    pyglet.clock.schedule_interval(script, 0.05)
    pyglet.clock.schedule_once(give_up, 120)
    try:
        rig.viewer.run()
    finally:
        pyglet.clock.unschedule(give_up)
    assert rig.window.context is None

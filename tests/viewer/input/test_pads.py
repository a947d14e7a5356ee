"""A fake device behind a real pyglet Controller, in a real window."""

import runpy
import warnings
from types import SimpleNamespace

import numpy as np
import pyglet
import pytest

from mocap.clip import Gait
from tests.puppets import Puppet, quadruped
from tests.viewer.harness import playlist_of
from viewer.input import pads
from viewer.input.bindings import read_bindings
from viewer.input.controls import Controls

BUTTONS = ("a", "b", "x", "y", "start")
AXES = ("leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger")


@pytest.fixture
def app(open_app):
    return open_app(playlist_of(Puppet(), Puppet(skeleton=quadruped())), size=(400, 300))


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
def manager(app, monkeypatch):
    """pyglet's own event source for plugging in and out, with no hardware behind it."""
    manager = pyglet.input.base.ControllerManager()
    manager.get_controllers = list
    monkeypatch.setattr(pyglet.input, "ControllerManager", lambda: manager)
    monkeypatch.setattr(pads, "_LINUX_DEVICES", ())
    app.viewer.pads.watch()
    return manager


def test_a_pad_drives_with_a_dead_zone(app, manager):
    pad, touch = fake_pad()
    manager.dispatch_event("on_connect", pad)
    for raw, wanted in [
        ({"leftx": 120, "lefty": -120}, (0, 0)),
        ({"leftx": 0, "lefty": -600}, (0, 0.65)),
        ({"leftx": 1000, "lefty": -1000}, (-1.3 / 2**0.5, 1.3 / 2**0.5)),
        ({"lefty": 0, "righttrigger": 900, "lefttrigger": 900}, (-3.2, 0)),
    ]:
        touch(**raw)
        app.wait(0.1)
        assert app.wanted == wanted
    assert not np.isnan(app.controller.facing[0])
    for button, gait in (("b", Gait.CROUCH), ("a", Gait.JUMP)):
        touch(**{button: True})
        app.wait(0.1)
        assert app.controller.gait[0] == gait
    touch(rightx=1000, y=True)
    app.wait(0.5)
    assert app.session.camera.yaw == pytest.approx(-1.2) and app.session.index == 1
    touch(x=True, start=True)
    pad.dispatch_event("on_dpad_motion", pad, pyglet.math.Vec2(0, 1))
    app.wait(0.1)
    assert len(app.session.viewports) == 2 and app.session.clock.paused and app.session.clock.speed < 1


def test_a_pad_pulled_out_mid_run_stops_the_character_and_can_come_back(app, manager):
    pad, touch = fake_pad()
    for tilt in (-1000, 1000):
        manager.dispatch_event("on_connect", pad)
        assert {"Left stick", "RT"} < set(app.words())
        touch(lefty=tilt, righttrigger=900 + tilt // 10)
        app.wait(0.1)
        assert app.wanted == (0, -3.2 * np.sign(tilt))
        manager.dispatch_event("on_disconnect", pad)
        app.wait(0.1)
        assert app.wanted == (0, 0) and not pad.device.is_open and "W A S D" in app.words()


def test_a_pad_that_will_not_open_is_reported(app, manager, capsys):
    pad, _ = fake_pad()
    pad.open()
    manager.dispatch_event("on_connect", pad)
    assert "cannot use the gamepad fake" in capsys.readouterr().err
    assert "cannot use the gamepad fake" in " ".join(app.words())


def test_an_unknown_pad_s_remedy_is_shown_in_the_window(app, capsys):
    passed_on = []
    app.viewer.pads._show_other_warning = lambda *details: passed_on.append(details)
    guid = "03000000aaaa0000bbbb000000010000"
    unmapped = f"Warning: Pad (GUID: {guid}) has no controller mappings. Update the mappings in the Controller DB."
    warnings.warn(f"{unmapped}\nAuto-detecting as defined by the 'Linux gamepad specification'", stacklevel=1)
    assert app.session.notice is None and len(passed_on) == 1
    warnings.warn(unmapped, stacklevel=1)
    for shown in (" ".join(app.words()), capsys.readouterr().err):
        assert "SDL_GAMECONTROLLERCONFIG" in shown and guid in shown


@pytest.fixture
def on_a_mac(xvfb, monkeypatch):
    """pyglet's look-up of mappings, with its table for macOS, and a function that starts watching for pads."""
    monkeypatch.setenv("DISPLAY", xvfb)
    lookup = pyglet.input.controller
    with monkeypatch.context() as patch:
        patch.setattr(pyglet, "compat_platform", "darwin")
        table = runpy.run_path(pyglet.input.controller_db.__file__)["mapping_list"]
    monkeypatch.setattr(lookup, "mapping_list", table)
    monkeypatch.setattr(pads, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(pyglet.input.base.ControllerManager, "get_controllers", lambda _: [])
    monkeypatch.setattr(pyglet.input, "ControllerManager", pyglet.input.base.ControllerManager)
    watcher = pads.Pads(Controls(), pytest.fail)
    yield lookup, watcher.watch
    watcher.close()


# The axes in the order of their HID usages, and the usages of the buttons that jump and go to the next controller.
DUALSENSE = ("leftx lefty rightx lefttrigger righttrigger righty hat", 2, 4)
XBOX_SERIES = ("leftx lefty rightx righty hat righttrigger lefttrigger", 1, 5)


@pytest.mark.parametrize(
    ("guid", "layout"),
    [
        ("030000004c050000e60c000000010000", DUALSENSE),
        ("030000005e040000130b000009050000", XBOX_SERIES),
        ("030000005e040000130b000023050000", XBOX_SERIES),
    ],
)
def test_current_pads_work_on_a_mac(on_a_mac, guid, layout):
    (lookup, watch), (names, jump, following) = on_a_mac, layout
    watch()
    axes = {name: pyglet.input.AbsoluteAxis(name, 0, 7 if name == "hat" else 254) for name in names.split()}
    buttons = {usage: pyglet.input.Button(None) for usage in range(1, 16)}
    device, controls = pyglet.input.Device(None, "fake"), Controls()
    device.get_controls = lambda: [*buttons.values(), *axes.values()]
    pyglet.input.Controller(device, lookup.get_mapping(guid)).push_handlers(controls)
    for name, value in {"leftx": 254, "lefty": 127, "rightx": 127, "righty": 0, "righttrigger": 254, "hat": 4}.items():
        axes[name].value = value
    buttons[jump].value = buttons[following].value = True
    assert controls.take_presses() == ["run", "overlays", "jump", "next"]
    np.testing.assert_allclose([*controls.move(), *np.sign(controls.look().round(6))], [1, 0, 0, 1, 0], atol=1e-6)


def test_the_user_s_mapping_goes_before_ours(on_a_mac):
    (lookup, watch), guid = on_a_mac, "030000004c050000e60c000000010000"
    lookup.add_mappings_from_string(f"{guid},Mine,a:b0")
    watch()
    assert lookup.get_mapping(guid)["name"] == "Mine"


def test_a_controls_file_rebinds_keys_and_sets_the_dead_zone(open_app, tmp_path):
    (tmp_path / "c.toml").write_text('dead_zone = 0.5\n[keys]\nforward = ["z", "Up"]\n[pad]\nrun = "A"')
    app, (pad, touch) = open_app(playlist_of(Puppet()), read_bindings(tmp_path / "c.toml")), fake_pad()
    for key, speed in (("w", 0), ("z", 1.3), ("Up", 1.3)):
        app.send("keydown", key)
        assert app.wanted == (0, speed)
        app.send("keyup", key)
    assert "Z A S D" in app.words()
    app.viewer.pads.on_connect(pad)
    for tilt, speed in ((-450, 0), (-750, 1.6)):
        touch(lefty=tilt, a=True)
        app.wait(0.1)
        assert app.wanted == (0, speed) and app.controller.gait[0] != Gait.JUMP
    assert app.words()[app.words().index("Run") - 1] == "A"

"""Finding gamepads as they are plugged in and out."""

import sys
from pathlib import Path
from typing import Any

import pyglet

from .controls import Controls

_LINUX_DEVICES = (Path("/dev/input"), Path("/proc/bus/input/devices"))


class Pads:
    """Sends the events of every connected pad to `controls`."""

    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._open: list[Any] = []
        self._manager: Any = None

    def watch(self) -> None:
        """Start watching, if that is possible yet. Linux has no device folder until it has a device."""
        if self._manager or (sys.platform == "linux" and not all(path.exists() for path in _LINUX_DEVICES)):
            return
        try:
            self._manager = pyglet.input.ControllerManager()
        except OSError:
            return
        self._manager.push_handlers(self)
        for pad in self._manager.get_controllers():
            self.on_connect(pad)

    def on_connect(self, pad: Any) -> None:
        if pad in self._open:
            return
        try:
            pad.open()
        except (pyglet.input.DeviceException, OSError) as error:
            print(f"footwork: cannot use the gamepad {pad.name}: {error}", file=sys.stderr)
            return
        pad.push_handlers(self._controls)
        self._open.append(pad)
        self._controls.on_pad = True

    def on_disconnect(self, pad: Any) -> None:
        if pad in self._open:
            self._open.remove(pad)
            pad.remove_handlers(self._controls)
            self._controls.release_all(pad)
            if pad.device.is_open:
                pad.close()

    def close(self) -> None:
        for pad in list(self._open):
            self.on_disconnect(pad)
        if self._manager:
            self._manager.remove_handlers(self)

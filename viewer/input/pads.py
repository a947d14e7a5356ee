"""Finding gamepads as they are plugged in and out."""

import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyglet

from mocap.base.errors import warn

from .controls import Controls
from .mac_mappings import add_mac_mappings

_LINUX_DEVICES = (Path("/dev/input"), Path("/proc/bus/input/devices"))
# pyglet's only sign of a pad that it passes over. On Linux the warning has a second line, as the pad is used anyway.
_UNMAPPED = re.compile(r".*\(GUID: (\w+)\) has no controller mappings.*")


class Pads:
    """Sends the events of every connected pad to `controls`, and tells `show` of any that cannot be used."""

    def __init__(self, controls: Controls, show: Callable[[str], None]) -> None:
        self._controls = controls
        self._show = show
        self._open: list[Any] = []
        self._manager: Any = None
        self._show_other_warning = warnings.showwarning
        warnings.showwarning = self._on_warning

    def watch(self) -> None:
        """Start watching, if that is possible yet. Linux has no device folder until it has a device."""
        if self._manager or (sys.platform == "linux" and not all(path.exists() for path in _LINUX_DEVICES)):
            return
        if sys.platform == "darwin":
            add_mac_mappings()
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
            self._report(f"cannot use the gamepad {pad.name}: {error}")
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
        warnings.showwarning = self._show_other_warning

    def _on_warning(self, message: Warning | str, *details: Any, **named: Any) -> None:
        if unmapped := _UNMAPPED.fullmatch(str(message)):
            self._report(
                "the gamepad's layout is unknown; set SDL_GAMECONTROLLERCONFIG to an SDL mapping that begins with "
                f"{unmapped[1]}, and start again"
            )
        else:
            self._show_other_warning(message, *details, **named)

    def _report(self, text: str) -> None:
        warn([text])  # to be copied from
        self._show(text)

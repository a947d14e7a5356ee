"""The state of the keys and the gamepads, as named actions that do not depend on the device."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mocap.base.arrays import Floats

from .bindings import DEFAULT, Bindings

_TRIGGER = 0.3  # how far in a trigger counts as held
_ORBIT_SPEEDS = (2.4, 1.4)  # radians a second at full tilt, across and up
_ZOOM_SPEED = 1.5  # doublings a second


class Controls:
    """The event handler of a window and of each pad. A device is a pad, or None for the keyboard."""

    def __init__(self, bindings: Bindings = DEFAULT) -> None:
        self.bindings = bindings
        self._keys, self._buttons = (
            {control: action for action, controls in table.items() for control in controls}
            for table in (bindings.keys, bindings.pad)
        )
        self.on_pad = False  # whether a pad was used last
        self._held: dict[tuple[Any, str], str] = {}
        self._sticks: dict[tuple[Any, str], Floats] = {}
        self._presses: list[str] = []

    def held(self, action: str) -> bool:
        return action in self._held.values()

    def take_presses(self) -> list[str]:
        """The actions begun since the last call, however briefly."""
        presses = self._presses
        self._presses = []
        return presses

    def move(self) -> Floats:
        """(right, forward), at most one long."""
        return self._direction("leftstick", "left", "right", "back", "forward")

    def look(self) -> Floats:
        """How fast to turn the view right and up, in radians a second, and to zoom in, in doublings a second."""
        turn = self._direction("rightstick", "look_left", "look_right", "look_down", "look_up") * _ORBIT_SPEEDS
        return np.append(turn, _ZOOM_SPEED * (self.held("closer") - self.held("further")))

    def release_all(self, device: Any) -> None:
        """Release everything on a device that is gone, and so will send no releases."""
        self._held = {source: action for source, action in self._held.items() if source[0] is not device}
        self._sticks = {source: tilt for source, tilt in self._sticks.items() if source[0] is not device}
        self.on_pad &= device is None

    def key(self, name: str, down: bool) -> None:
        self._set(None, name, self._keys.get(name), down)

    def on_deactivate(self) -> None:
        self.release_all(None)

    def on_button_press(self, pad: Any, button: str) -> None:
        self._set(pad, button, self._buttons.get(button), True)

    def on_button_release(self, pad: Any, button: str) -> None:
        self._set(pad, button, self._buttons.get(button), False)

    def on_trigger_motion(self, pad: Any, trigger: str, value: float) -> None:
        self._set(pad, trigger, self._buttons.get(trigger), value > _TRIGGER)

    def on_dpad_motion(self, pad: Any, vector: Sequence[float]) -> None:
        right, up = vector
        for button, down in (("dpup", up > 0), ("dpdown", up < 0), ("dpright", right > 0), ("dpleft", right < 0)):
            self._set(pad, button, self._buttons.get(button), down)

    def on_stick_motion(self, pad: Any, stick: str, vector: Sequence[float]) -> None:
        """The dead zone is round, and the tilt grows from zero at its edge, so that slow speeds stay in reach."""
        size = float(np.hypot(vector[0], vector[1]))
        dead = self.bindings.dead_zone
        tilt = min(max(size - dead, 0) / (1 - dead), 1)
        self._sticks[pad, stick] = np.array(vector) * tilt / max(size, 1e-9)
        self.on_pad |= tilt > 0

    def _set(self, device: Any, control: str, action: str | None, down: bool) -> None:
        if not down:
            self._held.pop((device, control), None)
        elif action and (device, control) not in self._held:
            self._held[device, control] = action
            self.on_pad = device is not None
            self._presses.append(action)

    def _direction(self, stick: str, left: str, right: str, down: str, up: str) -> Floats:
        keys = np.array([self.held(right) - self.held(left), self.held(up) - self.held(down)], float)
        total = sum((tilt for (_, name), tilt in self._sticks.items() if name == stick), keys)
        return total / max(np.hypot(*total), 1)

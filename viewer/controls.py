"""What the keys, the mouse and the gamepads are asking for, under names that do not depend on the device."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mocap.arrays import Floats

DEAD_ZONE = 0.2  # of a stick's travel
_TRIGGER = 0.3  # how far in a trigger counts as held
_RADIANS_PER_PIXEL = 0.006

# fmt: off
KEYS = {
    "W": "forward", "S": "back", "A": "left", "D": "right",
    "UP": "look up", "DOWN": "look down", "LEFT": "look left", "RIGHT": "look right",
    "EQUAL": "closer", "PLUS": "closer", "MINUS": "further",
    "LSHIFT": "run", "RSHIFT": "run", "LCTRL": "strafe", "RCTRL": "strafe", "C": "crouch", "SPACE": "jump",
    "TAB": "next", "BRACKETRIGHT": "next", "BRACKETLEFT": "previous", "R": "reset", "T": "overlays", "H": "help",
}
BUTTONS = {
    "righttrigger": "run", "rightshoulder": "run", "lefttrigger": "strafe", "leftshoulder": "strafe",
    "b": "crouch", "a": "jump", "y": "next", "x": "previous", "back": "reset", "start": "help",
    "dpup": "closer", "dpdown": "further", "dpright": "overlays",
}
HELP = (  # what it does, on the keyboard, on a pad
    ("Move", "W A S D", "Left stick"),
    ("Run", "Shift", "RT or RB"),
    ("Strafe", "Ctrl", "LT or LB"),
    ("Crouch", "C", "B"),
    ("Jump", "Space", "A"),
    ("Orbit", "Drag or arrows", "Right stick"),
    ("Zoom", "Wheel, or + and -", "D-pad up, down"),
    ("Next", "Tab or ]", "Y"),
    ("Previous", "[", "X"),
    ("Overlays", "T", "D-pad right"),
    ("Reset", "R", "Back"),
    ("Help", "H", "Start"),
)
# fmt: on


class Controls:
    """The event handler of a window and of each pad. A device is a pad, or None for the keyboard."""

    def __init__(self) -> None:
        self.on_pad = False  # whether a pad was used last
        self._held: dict[tuple[Any, str], str] = {}
        self._sticks: dict[tuple[Any, str], Floats] = {}
        self._presses: list[str] = []
        self._mouse = np.zeros(3)

    def held(self, action: str) -> bool:
        return action in self._held.values()

    def take_presses(self) -> list[str]:
        """The actions begun since the last call, however briefly."""
        presses, self._presses = self._presses, []
        return presses

    def move(self) -> Floats:
        """(right, forward), at most one long."""
        return self._direction("leftstick", "left", "right", "back", "forward")

    def take_look(self, seconds: float) -> tuple[float, float, float]:
        """How far to turn the view right and up, in radians, and to zoom in, in doublings."""
        turn = self._direction("rightstick", "look left", "look right", "look down", "look up") * [2.4, 1.4]
        right, up, zoom = self._mouse + seconds * np.append(turn, 1.5 * (self.held("closer") - self.held("further")))
        self._mouse = np.zeros(3)
        return right, up, zoom

    def let_go(self, device: Any) -> None:
        """Release everything on a device that is gone, and so will send no releases."""
        self._held = {source: action for source, action in self._held.items() if source[0] is not device}
        self._sticks = {source: tilt for source, tilt in self._sticks.items() if source[0] is not device}
        self.on_pad &= device is None

    def key(self, name: str, down: bool) -> None:
        self._set(None, name, KEYS.get(name), down)

    def on_deactivate(self) -> None:
        self.let_go(None)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self._mouse[:2] += dx * _RADIANS_PER_PIXEL, dy * _RADIANS_PER_PIXEL

    def on_mouse_scroll(self, x: int, y: int, across: float, up: float) -> None:
        self._mouse[2] += 0.2 * up

    def on_button_press(self, pad: Any, button: str) -> None:
        self._set(pad, button, BUTTONS.get(button), True)

    def on_button_release(self, pad: Any, button: str) -> None:
        self._set(pad, button, BUTTONS.get(button), False)

    def on_trigger_motion(self, pad: Any, trigger: str, value: float) -> None:
        self._set(pad, trigger, BUTTONS.get(trigger), value > _TRIGGER)

    def on_dpad_motion(self, pad: Any, vector: Sequence[float]) -> None:
        for button, down in (("dpup", vector[1] > 0), ("dpdown", vector[1] < 0), ("dpright", vector[0] > 0)):
            self._set(pad, button, BUTTONS[button], down)

    def on_stick_motion(self, pad: Any, stick: str, vector: Sequence[float]) -> None:
        """The dead zone is round, and the tilt grows from zero at its edge, so that slow speeds stay in reach."""
        size = float(np.hypot(vector[0], vector[1]))
        tilt = min(max(size - DEAD_ZONE, 0) / (1 - DEAD_ZONE), 1)
        self._sticks[pad, stick] = np.array(vector) * tilt / max(size, DEAD_ZONE)
        self.on_pad |= tilt > 0

    def _set(self, device: Any, control: str, action: str | None, down: bool) -> None:
        if not down:
            self._held.pop((device, control), None)
        elif action and (device, control) not in self._held:
            self._held[device, control], self.on_pad = action, device is not None
            self._presses.append(action)

    def _direction(self, stick: str, left: str, right: str, down: str, up: str) -> Floats:
        keys = np.array([self.held(right) - self.held(left), self.held(up) - self.held(down)], float)
        total = sum((tilt for (_, name), tilt in self._sticks.items() if name == stick), keys)
        return total / max(np.hypot(*total), 1)

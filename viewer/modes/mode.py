"""What the window, the screen and a screenshot know of whatever they show."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from viewer.input.controls import Controls
from viewer.render.camera import Point
from viewer.render.renderer import View
from viewer.ui.draw_list import DrawList


class Pointer(Protocol):
    """A handler of mouse events. `draw_list` is the last frame's."""

    def press(self, draw_list: DrawList, at: Point, right_button: bool) -> None: ...

    def drag(self, draw_list: DrawList, at: Point, right_button: bool) -> None: ...

    def release(self, draw_list: DrawList, at: Point, right_button: bool) -> None: ...

    def scroll(self, draw_list: DrawList, at: Point, up: float) -> None: ...


class Mode(Protocol):
    controls: Controls  # takes the keys and the gamepads
    pointer: Pointer  # takes the mouse

    def advance(self, seconds: float) -> None:
        """One frame's update."""

    def views(self) -> Sequence[View]:
        """What to render, side by side."""

    def draw_ui(self, draw_list: DrawList) -> None:
        """Add what lies over the views."""

    def show_error(self, text: str) -> None:
        """Put it in the window for long enough to be read."""

    def open(self, paths: Sequence[Path]) -> None:
        """Take files that were dropped on the window."""

    def prepare_screenshot(self) -> None:
        """Get from the start to something that is worth a picture."""

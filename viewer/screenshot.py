"""One frame of the viewer as a PNG. It needs no display."""

from pathlib import Path

from mocap.base.errors import FootworkError, at
from mocap.base.files import atomic

from .modes.mode import Mode
from .render.context import offscreen
from .screen import SIZE, Screen
from .ui.draw_list import DrawList


def write_screenshot(mode: Mode, path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise FootworkError(at(path, "a screenshot's name must end in .png"))
    with atomic(path) as scratch, offscreen():
        mode.prepare_screenshot()
        screen = Screen()
        screen.draw(mode, DrawList(SIZE))
        screen.canvas.read().save(scratch)

"""The viewer: a play in a window, or one picture of it in a file."""

from pathlib import Path

import numpy as np
import pyglet

from mocap.errors import FootworkError, at
from mocap.files import atomic

from .context import offscreen, open_window
from .pads import Pads
from .play import Play
from .pointer import Pointer
from .screen import Screen
from .sheet import Point, Sheet
from .watching import Watching

SIZE = (1280, 720)
_FRAME = 1 / 60  # seconds between frames, at best
_SCREENSHOT_STEPS = 110


class Viewer:
    """An open window. pyglet calls the `on_` methods."""

    def __init__(self, play: Play | Watching, size: tuple[int, int] = SIZE) -> None:
        self.play, self.window = play, open_window(size)
        self.pads, self._screen = Pads(play.controls), Screen()
        self._pointer = Pointer(play) if isinstance(play, Play) else play
        self.sheet = self._blank()  # as it was last drawn
        self.window.push_handlers(self, play.controls)

    def run(self) -> None:
        """Play until the window is closed."""

        def watch_pads(_: float) -> None:
            self.pads.watch()

        self.pads.watch()
        pyglet.clock.schedule_interval(watch_pads, 2)
        pyglet.clock.schedule_interval(self._tick, _FRAME)
        try:
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(watch_pads)
            pyglet.clock.unschedule(self._tick)
            self.close()

    def close(self) -> None:
        self.pads.close()
        self.window.close()

    def on_draw(self) -> None:
        if min(self.window.get_framebuffer_size()) > 0:
            self.sheet = self._blank()
            self._screen.draw(self.play, self.sheet)
            self._screen.canvas.show()

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self.play.controls.key(pyglet.window.key.symbol_string(symbol), True)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.play.controls.key(pyglet.window.key.symbol_string(symbol), False)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._pointer.press(self.sheet, self._place(x, y), button == pyglet.window.mouse.RIGHT)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self._pointer.drag(self.sheet, self._place(x, y), bool(buttons & pyglet.window.mouse.RIGHT))

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._pointer.release(self.sheet, self._place(x, y), button == pyglet.window.mouse.RIGHT)

    def on_mouse_scroll(self, x: int, y: int, across: float, up: float) -> None:
        self._pointer.scroll(self.sheet, self._place(x, y), up)

    def on_file_drop(self, x: int, y: int, paths: list[str]) -> None:
        if isinstance(self.play, Play):
            self.play.open([Path(path) for path in paths])

    def on_close(self) -> bool:
        pyglet.app.exit()
        return True  # `run` closes the window, once no frame can be drawn in it any more

    def _blank(self) -> Sheet:
        return Sheet(self.window.get_framebuffer_size(), self.window.scale)

    def _place(self, x: int, y: int) -> Point:
        return x, self.sheet.height - y

    def _tick(self, seconds: float) -> None:
        self.play.advance(seconds)
        self.window.draw(seconds)


def present(play: Play | Watching, screenshot: Path | None) -> None:
    if screenshot:
        write_screenshot(play, screenshot)
    else:
        Viewer(play).run()


def write_screenshot(play: Play | Watching, path: Path, size: tuple[int, int] = SIZE) -> None:
    """Save what the window would show after a few steps forward, seen from the side. Needs no display."""
    if path.suffix.lower() != ".png":
        raise FootworkError(at(path, "a screenshot's name must end in .png"))
    with atomic(path) as scratch, offscreen():
        if isinstance(play, Play):
            play.send(play.controller.position[:1] + play.camera.on_ground(np.array([0, 6])))
            for _ in range(_SCREENSHOT_STEPS):
                play.advance(play.controller.dt)
            play.look(0.8 * play.steerable, 0, 0)
        screen = Screen()
        screen.draw(play, Sheet(size))
        screen.canvas.read().save(scratch)

"""The window, its main loop and its events."""

from pathlib import Path

import pyglet

from .input.pads import Pads
from .modes.mode import Mode
from .render.camera import Point
from .render.context import open_window
from .screen import SIZE, Screen
from .ui.draw_list import DrawList

_FRAME_SECONDS = 1 / 60  # at best
_PAD_POLL_SECONDS = 2


class Viewer:
    """An open window that shows one mode. pyglet calls the `on_` methods."""

    def __init__(self, mode: Mode, size: tuple[int, int] = SIZE) -> None:
        self.mode = mode
        self.window = open_window(size)
        self.pads = Pads(mode.controls, mode.show_error)
        self._screen = Screen()
        self.draw_list = self._new_draw_list()  # as it was last drawn
        self.window.push_handlers(self, mode.controls)

    def run(self) -> None:
        """Run until the window is closed."""

        def watch_pads(_: float) -> None:
            self.pads.watch()

        self.pads.watch()
        pyglet.clock.schedule_interval(watch_pads, _PAD_POLL_SECONDS)
        pyglet.clock.schedule_interval(self._tick, _FRAME_SECONDS)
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
            self.draw_list = self._new_draw_list()
            self._screen.draw(self.mode, self.draw_list)
            self._screen.canvas.show()

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self.mode.controls.key(pyglet.window.key.symbol_string(symbol), True)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.mode.controls.key(pyglet.window.key.symbol_string(symbol), False)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.mode.pointer.press(self.draw_list, self._place(x, y), button == pyglet.window.mouse.RIGHT)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self.mode.pointer.drag(self.draw_list, self._place(x, y), bool(buttons & pyglet.window.mouse.RIGHT))

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.mode.pointer.release(self.draw_list, self._place(x, y), button == pyglet.window.mouse.RIGHT)

    def on_mouse_scroll(self, x: int, y: int, across: float, up: float) -> None:
        self.mode.pointer.scroll(self.draw_list, self._place(x, y), up)

    def on_file_drop(self, x: int, y: int, paths: list[str]) -> None:
        self.mode.open([Path(path) for path in paths])

    def on_close(self) -> bool:
        pyglet.app.exit()
        return True  # `run` closes the window, once no frame can be drawn in it any more

    def _new_draw_list(self) -> DrawList:
        return DrawList(self.window.get_framebuffer_size(), self.window.scale)

    def _place(self, x: int, y: int) -> Point:
        return x, self.draw_list.height - y

    def _tick(self, seconds: float) -> None:
        self.mode.advance(seconds)
        self.window.draw(seconds)

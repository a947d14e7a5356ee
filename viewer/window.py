"""The viewer: a play in a window, or one picture of it in a file."""

from pathlib import Path

import pyglet

from mocap.errors import FootworkError, at
from mocap.files import atomic

from .context import offscreen, open_window
from .controls import HELP
from .pads import Pads
from .panel import Panel
from .play import Cast, Play
from .stage import Stage

SIZE = (1280, 720)
_FRAME = 1 / 60  # seconds between frames, at best
_SCREENSHOT_STEPS = 110


class Viewer:
    """An open window. pyglet calls the `on_` methods."""

    def __init__(self, cast: Cast, size: tuple[int, int] = SIZE) -> None:
        self.play = Play(cast)
        self.window, self.pads = open_window(size), Pads(self.play.controls)
        self._stage, self._panel = Stage(), Panel()
        self.window.push_handlers(self, self.play.controls)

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
        size = self.window.get_framebuffer_size()
        if min(size) > 0:
            _draw(self.play, self._stage, self._panel, size)
            self._stage.canvas.show()

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self.play.controls.key(pyglet.window.key.symbol_string(symbol), True)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.play.controls.key(pyglet.window.key.symbol_string(symbol), False)

    def on_close(self) -> bool:
        pyglet.app.exit()
        return True  # `run` closes the window, once no frame can be drawn in it any more

    def _tick(self, seconds: float) -> None:
        self.play.advance(seconds)
        self.window.draw(seconds)


def write_screenshot(cast: Cast, path: Path, size: tuple[int, int] = SIZE) -> None:
    """Save what the window would show after a few steps forward, seen from the front and side. Needs no display."""
    if path.suffix.lower() != ".png":
        raise FootworkError(at(path, "a screenshot's name must end in .png"))
    with atomic(path) as scratch, offscreen():
        play, stage = Play(cast), Stage()
        play.controls.key("W", True)
        for _ in range(_SCREENSHOT_STEPS):
            play.advance(play.controller.dt)
        play.camera.orbit(1.85, 0.04)
        _draw(play, stage, Panel(), size)
        stage.canvas.read().save(scratch)


def _draw(play: Play, stage: Stage, panel: Panel, size: tuple[int, int]) -> None:
    title, controller = play.cast[play.index]
    overlays = controller.overlays() if play.show_overlays else {}
    stage.draw(size, play.camera, controller.world, controller.skeleton, play.pose, overlays)
    if len(play.cast) > 1:
        title += f"   {play.index + 1} / {len(play.cast)}"
    rows = tuple((action, button if play.controls.on_pad else key) for action, key, button in HELP)
    panel.draw(size, title, rows if play.show_help else rows[-1:])

"""One whole frame: a mode's views, and its UI over them."""

from .modes.mode import Mode
from .render.renderer import Renderer
from .ui.draw_list import DrawList
from .ui.painter import Painter

SIZE = (1280, 720)  # of a new window, and of a screenshot


class Screen:
    """Needs a current context."""

    def __init__(self) -> None:
        self._renderer = Renderer()
        self._painter = Painter()
        self.canvas = self._renderer.canvas

    def draw(self, mode: Mode, draw_list: DrawList) -> None:
        """On the canvas, at the size of a draw list that is still empty."""
        self._renderer.draw(draw_list.size, mode.views())
        if not draw_list.too_small:
            mode.draw_ui(draw_list)
        self._painter.draw(draw_list)

"""What the mouse does: it turns the view, sends characters about, and works the bar at the bottom."""

import math

import numpy as np

from mocap.arrays import Floats

from .picking import RADIANS_PER_EM, SLOP, under_pixel
from .play import Play
from .screen import Bar, bar_of
from .sheet import Point, Sheet, holds
from .stage import columns

_SKETCH_SPACING = 0.15  # metres


class Pointer:
    """Places are pixels on a sheet of the frame's size."""

    def __init__(self, play: Play) -> None:
        self._play, self._travel = play, math.inf
        self._pressed = self._last = (0.0, 0.0)
        self._bar: Bar | None = None

    def press(self, sheet: Sheet, at: Point, drawing: bool) -> None:
        """`drawing` is for the button that draws a path, and the other does the rest."""
        self._pressed, self._last, self._travel = at, at, 0.0
        bar = bar_of(self._play, sheet)
        self._bar = bar if bar and holds(bar.box, at) else None
        if self._bar:
            with self._play.reporting():
                self._bar.press(at)
        elif drawing:
            self._play.sketch = []
            self.drag(sheet, at, drawing)

    def drag(self, sheet: Sheet, at: Point, drawing: bool) -> None:
        play, (right, down) = self._play, np.subtract(at, self._last) / sheet.em
        self._last, self._travel = at, self._travel + math.hypot(right, down)
        if self._bar:
            self._bar.drag(at)
        elif not drawing:
            play.look(right * RADIANS_PER_EM, -down * RADIANS_PER_EM, 0)
        elif play.steerable and (place := self._under(sheet, at)[0]) is not None:
            play.sketch += [place] * (not play.sketch or math.dist(place, play.sketch[-1]) > _SKETCH_SPACING)

    def release(self, sheet: Sheet, at: Point, drawing: bool) -> None:
        play, clicked = self._play, self._travel < SLOP and not self._bar
        self._bar, self._travel = None, math.inf
        if drawing and play.sketch:
            play.send(np.array(play.sketch))
            play.sketch = []
        elif clicked and not drawing:
            place, obstacle = self._under(sheet, at)
            if play.guiding:
                play.behind = 0
                play.guiding.click(place, obstacle)
            elif obstacle is not None:
                play.send(play.controller.world.obstacles[None, obstacle, :2])
            elif place is not None:
                play.send(place[None])

    def scroll(self, sheet: Sheet, at: Point, up: float) -> None:
        if (bar := bar_of(self._play, sheet)) and holds(bar.box, at):
            bar.scroll(at, up)
        else:
            self._play.look(0, 0, 0.2 * up)

    def _under(self, sheet: Sheet, at: Point) -> tuple[Floats | None, int | None]:
        """As seen in the view where the button went down."""
        actors = self._play.actors
        panes = columns(sheet.width, len(actors))
        index = sum(left <= self._pressed[0] for left, _ in panes[1:])
        (left, width), actor = panes[index], actors[index]
        world = actor.history.at(self._play.behind).world
        return under_pixel(world, actor.camera, (at[0] - left, at[1]), (width, sheet.height))

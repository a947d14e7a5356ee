"""What the mouse does in a session: it orbits the camera, gives characters a path, and works the bar at the bottom."""

import math

import numpy as np

from mocap.base.arrays import Floats
from viewer.input.mouse import ZOOM_PER_NOTCH, Gesture
from viewer.input.picking import under_pixel
from viewer.render.camera import Point
from viewer.render.renderer import columns
from viewer.session.session import Session
from viewer.ui.draw_list import DrawList, contains
from viewer.ui.hud import Bar, bar_of

_PATH_SPACING = 0.15  # metres between the points of a drawn path


class SessionPointer:
    """A `Pointer`. The right button draws a path, and the left does the rest."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._gesture = Gesture()
        self._bar: Bar | None = None  # that the button went down on

    def press(self, draw_list: DrawList, at: Point, right_button: bool) -> None:
        self._gesture.press(at)
        self._bar = self._bar_at(draw_list, at)
        if self._bar:
            with self._session.reporting():
                self._bar.press(at)
        elif right_button:
            self._session.drawn_path = []
            self._extend_path(draw_list, at)

    def drag(self, draw_list: DrawList, at: Point, right_button: bool) -> None:
        right, up = self._gesture.drag(at, draw_list.em)
        if self._bar:
            self._bar.drag(at)
        elif right_button:
            self._extend_path(draw_list, at)
        else:
            self._session.look(right, up, 0)

    def release(self, draw_list: DrawList, at: Point, right_button: bool) -> None:
        session = self._session
        clicked = self._gesture.release() and not self._bar
        self._bar = None
        if right_button and session.drawn_path:
            session.walk_through(np.array(session.drawn_path))
            session.drawn_path = []
        elif clicked and not right_button:
            self._click(*self._under(draw_list, at))

    def scroll(self, draw_list: DrawList, at: Point, up: float) -> None:
        if bar := self._bar_at(draw_list, at):
            bar.scroll(at, up)
        else:
            self._session.look(0, 0, ZOOM_PER_NOTCH * up)

    def _click(self, place: Floats | None, obstacle: int | None) -> None:
        session = self._session
        if session.replanner:
            session.steps_back = 0
            session.replanner.click(place, obstacle)
        elif obstacle is not None:
            session.walk_through(session.controller.world.obstacles[None, obstacle, :2])
        elif place is not None:
            session.walk_through(place[None])

    def _extend_path(self, draw_list: DrawList, at: Point) -> None:
        path = self._session.drawn_path
        place = self._under(draw_list, at)[0] if self._session.entry.steerable else None
        if place is not None and (not path or math.dist(place, path[-1]) > _PATH_SPACING):
            path.append(place)

    def _bar_at(self, draw_list: DrawList, at: Point) -> Bar | None:
        bar = bar_of(self._session, draw_list)
        return bar if bar and contains(bar.box, at) else None

    def _under(self, draw_list: DrawList, at: Point) -> tuple[Floats | None, int | None]:
        """The place and the obstacle under the mouse, in the viewport where the button went down."""
        viewports = self._session.viewports
        panes = columns(draw_list.width, len(viewports))
        index = sum(left <= self._gesture.start[0] for left, _ in panes[1:])
        left, width = panes[index]
        viewport = viewports[index]
        world = viewport.history.at(self._session.steps_back).world
        return under_pixel(world, viewport.camera, (at[0] - left, at[1]), (width, draw_list.height))

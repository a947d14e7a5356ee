"""Telling a click from a drag, and how far the mouse moves a camera."""

import math

from viewer.render.camera import Point

ZOOM_PER_NOTCH = 0.2  # doublings, for each notch of the wheel
_ORBIT_PER_EM = 0.08  # radians that a drag turns the view by
_DRAG_THRESHOLD = 0.4  # ems that the mouse may move in a click


class Gesture:
    """The mouse's movement from a press to the release."""

    def __init__(self) -> None:
        self.start = self._last = (0.0, 0.0)
        self._travel = math.inf  # ems; a release that had no press is not a click

    def press(self, at: Point) -> None:
        self.start = self._last = at
        self._travel = 0.0

    def drag(self, at: Point, em: float) -> tuple[float, float]:
        """The radians, right and up, by which this move orbits a camera."""
        right = (at[0] - self._last[0]) / em
        up = (self._last[1] - at[1]) / em
        self._last = at
        self._travel += math.hypot(right, up)
        return right * _ORBIT_PER_EM, up * _ORBIT_PER_EM

    def release(self) -> bool:
        """Whether it was a click."""
        clicked = self._travel < _DRAG_THRESHOLD
        self._travel = math.inf
        return clicked

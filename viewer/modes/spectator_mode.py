"""Watching a live scene, such as a habitat: every creature and its meals, and a click that drops food."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from locomotion.live_scene import LiveScene
from locomotion.world.ground import World
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from viewer.input.bindings import DEFAULT, Bindings
from viewer.input.controls import Controls
from viewer.input.mouse import ZOOM_PER_NOTCH, Gesture
from viewer.input.picking import under_pixel
from viewer.render.camera import Camera, Point
from viewer.render.character import framing
from viewer.render.lines import dots, segments
from viewer.render.renderer import Characters, View
from viewer.ui.debug_draw import ring
from viewer.ui.draw_list import WHITE, Colour, DrawList
from viewer.ui.help import HINTS_HEIGHT, draw_hints, draw_notice, label_of
from viewer.ui.scoreboard import draw_name_tags, draw_scoreboard

from .mode import Pointer

LOW_FOOD: Colour = (0.85, 0.1, 0.15, 1)  # on the ground
HIGH_FOOD: Colour = (0.95, 0.75, 0.1, 1)  # out of reach
_HINTS = (("Drop food", "Click"), ("Orbit", "look"), ("Pan", "move"), ("Follow the next", "next"), ("See all", "reset"))
_NOTICE_SECONDS = 5
_OVERVIEW_DISTANCE = 2.1  # times the scene's radius
_OVERVIEW_PITCH = 0.62
_FOLLOW_DISTANCE = 2.5  # times that of `framing`
_NEAREST_FOLLOW = 2  # metres
_FOLLOW_PITCH = 0.35
_PAN_SPEED = 0.6  # times the camera's distance, a second


class SpectatorMode:
    """A `Mode` that is its own `Pointer`. The camera is free until it is told to follow a creature."""

    camera: Camera
    _focus: Floats  # what the camera eases towards
    _followed: int | None  # a creature's number

    def __init__(self, scene: LiveScene, bindings: Bindings = DEFAULT) -> None:
        self.controls = Controls(bindings)
        self.pointer: Pointer = self
        self.state = scene.sight(0)
        self._scene = scene
        self._world = World()
        self._gesture = Gesture()
        self._notice = ""
        self._notice_seconds = 0.0  # for which it is still to be shown
        self._see_all()

    def advance(self, seconds: float) -> None:
        self.state = self._scene.sight(seconds)
        self._notice_seconds -= seconds
        for action in self.controls.take_presses():
            if action in ("next", "previous"):
                self._follow(1 if action == "next" else -1)
            elif action == "reset":
                self._see_all()
        right, up, closer = self.controls.look() * seconds
        self.camera.orbit(right, up)
        self.camera.zoom(closer)
        if (stick := self.controls.move()).any():
            self._followed = None
            self._focus[::2] += self.camera.on_ground(stick) * _PAN_SPEED * self.camera.distance * seconds
        for each in self.state.residents:
            if each.number == self._followed:
                self._focus = each.pose.positions[0].mean(axis=0).astype(float)
        self.camera.follow(self._focus.copy(), seconds)

    def views(self) -> list[View]:
        food = self.state.food
        high = food[food[:, 1] > 0]
        radius = 0.05 + 0.002 * self.camera.distance
        lines = [
            ring(np.zeros(2), self.state.radius, WHITE),
            segments(high * [1, 0, 1], high, (*HIGH_FOOD[:3], 0.3), 0.006),
            dots(food[food[:, 1] <= 0], LOW_FOOD, radius),
            dots(high, HIGH_FOOD, radius),
        ]
        characters = [Characters(each.skeleton, each.pose, first=each.number) for each in self.state.residents]
        return [View(self.camera, self._world, characters, np.concatenate(lines))]

    def draw_ui(self, draw_list: DrawList) -> None:
        draw_scoreboard(draw_list, self._scene.title, self.state.residents, self._followed)
        eye = self.camera.eye(self._world)
        view_projection = self.camera.view_projection(eye, draw_list.width / draw_list.height)
        draw_name_tags(draw_list, self.state.residents, view_projection)
        draw_hints(draw_list, [(label, what) for what, how in _HINTS if (label := label_of(self.controls, how))])
        if error := self.state.trouble or (self._notice if self._notice_seconds > 0 else ""):
            draw_notice(draw_list, error, True, draw_list.height - HINTS_HEIGHT * draw_list.em)

    def show_error(self, text: str) -> None:
        self._notice = text
        self._notice_seconds = _NOTICE_SECONDS

    def open(self, paths: Sequence[Path]) -> None:
        """A live scene takes no files."""

    def prepare_screenshot(self) -> None:
        """The first view already shows the whole scene."""

    def press(self, draw_list: DrawList, at: Point, right_button: bool) -> None:
        self._gesture.press(at)

    def drag(self, draw_list: DrawList, at: Point, right_button: bool) -> None:
        self.camera.orbit(*self._gesture.drag(at, draw_list.em))

    def release(self, draw_list: DrawList, at: Point, right_button: bool) -> None:
        clicked = self._gesture.release() and not right_button
        if clicked and (place := under_pixel(self._world, self.camera, at, draw_list.size)[0]) is not None:
            try:
                self._scene.drop(*place.tolist())
            except FootworkError as error:
                self.show_error(str(error))

    def scroll(self, draw_list: DrawList, at: Point, up: float) -> None:
        self.camera.zoom(ZOOM_PER_NOTCH * up)

    def _see_all(self) -> None:
        self._followed = None
        self._focus = np.zeros(3)
        self.camera = Camera(np.zeros(3), _OVERVIEW_DISTANCE * self.state.radius, 0, _OVERVIEW_PITCH)

    def _follow(self, step: int) -> None:
        """The creature so many places on from the one that is followed, or else the first."""
        if not (residents := self.state.residents):
            return
        numbers = [each.number for each in residents]
        index = numbers.index(self._followed) + step if self._followed in numbers else 0
        chosen = residents[index % len(residents)]
        self._followed = chosen.number
        self.camera.pitch = _FOLLOW_PITCH
        self.camera.distance = max(_FOLLOW_DISTANCE * framing(chosen.skeleton).distance, _NEAREST_FOLLOW)

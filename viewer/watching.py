"""Watching a habitat: every creature and its meals, and a click that drops food."""

import math

import numpy as np

from character.spectacle import Resident, Spectacle
from character.world import World
from mocap.errors import FootworkError

from .bindings import DEFAULT, Bindings
from .camera import Camera, framing
from .controls import Controls
from .help import HINTS_HEIGHT, draw_hints, draw_notice, label_of
from .lines import beads, segments
from .marks import ring
from .picking import RADIANS_PER_EM, SLOP, under_pixel
from .sheet import ACCENT, CARD, GREY, WHITE, Point, Sheet
from .stage import Bodies, View

LOW, HIGH = (0.85, 0.1, 0.15, 1), (0.95, 0.75, 0.1, 1)  # food
_HINTS = (("Drop food", "Click"), ("Orbit", "look"), ("Pan", "move"), ("Follow the next", "next"), ("See all", "reset"))
_LISTED, _NOTICE_SECONDS = 10, 5


class Watching:
    """It is its own pointer too. The camera roams until it is told to follow a creature."""

    def __init__(self, spectacle: Spectacle, bindings: Bindings = DEFAULT) -> None:
        self._spectacle, self.controls, self._world = spectacle, Controls(bindings), World()
        self._notice, self._noticed, self._travel, self._last = "", 0.0, math.inf, (0.0, 0.0)
        self.sight = spectacle.sight(0)
        self._see_all()

    def _see_all(self) -> None:
        self._followed: int | None = None
        self._focus, self.camera = np.zeros(3), Camera(np.zeros(3), 2.1 * self.sight.radius, 0, 0.62)

    def _follow(self, step: int) -> None:
        if residents := self.sight.residents:
            numbers = [each.number for each in residents]
            chosen = residents[
                (numbers.index(self._followed) + step) % len(numbers) if self._followed in numbers else 0
            ]
            self._followed, self.camera.pitch = chosen.number, 0.35
            self.camera.distance = max(2.5 * framing(chosen.skeleton)[1], 2)

    def advance(self, seconds: float) -> None:
        self.sight, self._noticed, camera = self._spectacle.sight(seconds), self._noticed - seconds, self.camera
        for action in self.controls.take_presses():
            if action in ("next", "previous"):
                self._follow(1 if action == "next" else -1)
            elif action == "reset":
                self._see_all()
        right, up, closer = self.controls.look() * seconds
        camera.orbit(right, up)
        camera.zoom(closer)
        if (stick := self.controls.move()).any():
            self._followed = None
            self._focus[::2] += camera.on_ground(stick) * 0.6 * camera.distance * seconds
        for each in self.sight.residents:
            if each.number == self._followed:
                self._focus = each.pose.positions[0].mean(axis=0).astype(float)
        self.camera.follow(self._focus.copy(), seconds)

    def press(self, sheet: Sheet, at: Point, other_button: bool) -> None:
        self._travel, self._last = 0.0, at

    def drag(self, sheet: Sheet, at: Point, other_button: bool) -> None:
        right, down = np.subtract(at, self._last) / sheet.em
        self._last, self._travel = at, self._travel + math.hypot(right, down)
        self.camera.orbit(right * RADIANS_PER_EM, -down * RADIANS_PER_EM)

    def release(self, sheet: Sheet, at: Point, other_button: bool) -> None:
        clicked, self._travel = self._travel < SLOP and not other_button, math.inf
        if clicked and (place := under_pixel(self._world, self.camera, at, sheet.size)[0]) is not None:
            try:
                self._spectacle.drop(*place.tolist())
            except FootworkError as error:
                self._notice, self._noticed = str(error), _NOTICE_SECONDS

    def scroll(self, sheet: Sheet, at: Point, up: float) -> None:
        self.camera.zoom(0.2 * up)

    def view(self) -> View:
        food, size = self.sight.food, 0.05 + 0.002 * self.camera.distance
        high = food[food[:, 1] > 0]
        lines = [ring(np.zeros(2), self.sight.radius, WHITE), segments(high * [1, 0, 1], high, (*HIGH[:3], 0.3), 0.006)]
        lines += [beads(food[food[:, 1] <= 0], LOW, size), beads(high, HIGH, size)]
        bodies = [Bodies(each.skeleton, each.pose, None, each.number) for each in self.sight.residents]
        return View(self.camera, self._world, bodies, np.concatenate(lines))

    def letter(self, sheet: Sheet) -> None:
        ranked, em = sorted(self.sight.residents, key=lambda each: -each.meals), sheet.em
        shown = ranked[: min(_LISTED, int(0.3 * sheet.height / em))]
        sheet.box((0.8 * em, 0.8 * em, 16 * em, (4.9 + 1.3 * len(shown)) * em), CARD, 0.5)
        sheet.text(sheet.fitted(self._spectacle.title, 13.6 * em, 1.1), 1.6 * em, 2 * em, ACCENT, 1.1)
        rows = [(f"{len(ranked)} in the habitat", "meals", GREY)]
        rows += [(_name(each), str(each.meals), ACCENT if each.number == self._followed else WHITE) for each in shown]
        for row, (name, meals, colour) in enumerate(rows):
            sheet.text(sheet.fitted(name, 10 * em), 1.6 * em, (3.7 + 1.3 * row) * em, colour)
            sheet.text(meals, 15.2 * em, (3.7 + 1.3 * row) * em, colour, anchor=1)
        to_screen = self.camera.to_screen(self.camera.eye(self._world), sheet.width / sheet.height)
        for each in ranked:
            points = each.pose.positions[0]
            x, y, _, depth = to_screen @ [points[:, 0].mean(), 1.3 * points[:, 1].max(), points[:, 2].mean(), 1]
            if depth > max(abs(x), abs(y)):
                place = (1 + x / depth) * sheet.width / 2, (1 - y / depth) * sheet.height / 2 - 0.5 * em
                sheet.text(str(each.number), *place, (*CARD[:3], 1), 0.8, anchor=0.5)
        draw_hints(sheet, [(label, what) for what, how in _HINTS if (label := label_of(self.controls, how))])
        if trouble := self.sight.trouble or self._notice * (self._noticed > 0):
            draw_notice(sheet, trouble, True, sheet.height - HINTS_HEIGHT * em)


def _name(resident: Resident) -> str:
    return f"{resident.number} {resident.name}"

"""The driver that turns the controls, or a path, into commands for one character."""

from collections.abc import Iterator, Sequence

import numpy as np

from locomotion.command import Command, Style
from locomotion.controller import Controller
from locomotion.drivers.paths import walk_along
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from viewer.input.controls import Controls
from viewer.render.camera import Camera

from .pathfinding import find_path

_SPEEDS = {"walk": 1.3, "run": 3.2, "crouch": 0.8}  # m/s at full tilt, where a controller has no loops of its own
_HUMAN_LEGS = (0.65, 1.1)  # metres; for other bodies the speeds go with the square root of the leg
_SHORTEST_JUMP = 0.25  # seconds for which even a tap asks for a jump


class Player:
    """Drives the first of a controller's characters. Any move of the stick ends a path."""

    def __init__(self, controller: Controller, controls: Controls, actions: Sequence[str]) -> None:
        self._controller = controller
        self._controls = controls
        leg = controller.skeleton.leg_length
        self._scale = float(np.sqrt(leg / np.clip(leg, *_HUMAN_LEGS)))
        self._facing: float | None = None
        self.style: Style = None
        self._jump_left = 0.0  # seconds
        self._actions, self._chosen, self._tapped = actions, 0, False
        self._following: Iterator[Command] = iter(())
        self.path: Floats | None = None  # (points, 2), while it is being followed
        self.error = ""  # why the last path was given up, until that has been shown

    def jump(self) -> None:
        self._jump_left = _SHORTEST_JUMP

    def act(self) -> None:
        self._tapped = True

    def choose_action(self, onwards: int) -> None:
        self._chosen += onwards

    @property
    def action(self) -> str | None:
        """The one that the button plays."""
        return self._actions[self._chosen % len(self._actions)] if self._actions else None

    def next_style(self) -> None:
        styles: list[Style] = [None, *self._controller.styles]
        self.style = styles[(styles.index(self.style) + 1) % len(styles) if self.style in styles else 0]

    def walk_through(self, points: Floats) -> None:
        """`points` are (n, 2). It goes at the speed that the controls now ask for."""
        self.path = find_path(self._controller.world, np.vstack([self._controller.position[0], points]))
        self._following = self._follow(self.path, self._speed())

    def command(self, camera: Camera) -> Command:
        """For the next step."""
        held = self._controls.held
        stick = self._controls.move()
        if not held("strafe"):
            self._facing = None
        elif self._facing is None:
            self._facing = float(self._controller.heading[0])
        gait = "jump" if held("jump") or self._jump_left > 0 else "crouch" if held("crouch") else None
        self._jump_left -= self._controller.dt
        action, self._tapped = self.action if held("action") or self._tapped else None, False
        along = next(self._following, None) if self.path is not None and not stick.any() else None
        self.path = self.path if along else None
        velocity = along.velocity if along else camera.on_ground(stick) * self._speed()
        point = camera.eye(self._controller.world) if held("watch") else None
        return Command(velocity, self._facing, gait, self.style, action, point)

    def _speed(self) -> float:
        held = self._controls.held
        gait = "crouch" if held("crouch") else "run" if held("run") else "walk"
        own = self._controller.gait_speeds
        if gait == "run" and own:
            return max(own.values())
        return own.get(gait, min(_SPEEDS[gait] * self._scale, own.get("walk", np.inf)))

    def _follow(self, path: Floats, speed: float) -> Iterator[Command]:
        try:
            yield from walk_along(self._controller, path, speed) if len(path) > 1 else ()
        except FootworkError as error:
            self.error = str(error)

"""The driver that turns the controls, or a route, into commands for one character."""

from collections.abc import Iterator

import numpy as np

from character.command import Command
from character.controller import Controller
from character.drivers import walk_along
from mocap.arrays import Floats
from mocap.errors import FootworkError

from .camera import Camera
from .controls import Controls
from .routes import route_through

WALK, RUN, CROUCH = 1.3, 3.2, 0.8  # m/s at full tilt
_HUMAN_LEGS = (0.65, 1.1)  # metres; for other bodies the speeds go with the square root of the leg
_SHORTEST_JUMP = 0.25  # seconds for which even a tap asks for a jump


class Player:
    """Drives the first of a controller's characters. Any move of the stick ends a route."""

    def __init__(self, controller: Controller, controls: Controls) -> None:
        self._controller, self._controls = controller, controls
        leg = controller.skeleton.leg_length
        self._scale = float(np.sqrt(leg / np.clip(leg, *_HUMAN_LEGS)))
        self._facing: float | None = None
        self._jump_left, self._following = 0.0, iter(list[Command]())
        self.route: Floats | None = None  # (points, 2), while it is being followed
        self.trouble = ""  # why the last route was given up, until someone has said so

    def jump(self) -> None:
        self._jump_left = _SHORTEST_JUMP

    def go(self, points: Floats) -> None:
        """Through these places, (n, 2), at the speed that the controls now ask for."""
        self.route = route_through(self._controller.world, np.vstack([self._controller.position[0], points]))
        self._following = self._follow(self.route, self._speed())

    def command(self, camera: Camera) -> Command:
        """For the next step."""
        held, stick = self._controls.held, self._controls.move()
        if not held("strafe"):
            self._facing = None
        elif self._facing is None:
            self._facing = float(self._controller.heading[0])
        gait = "jump" if held("jump") or self._jump_left > 0 else "crouch" if held("crouch") else None
        self._jump_left -= self._controller.dt
        if self.route is not None and not stick.any() and (led := next(self._following, None)):
            return Command(led.velocity, self._facing, gait)
        self.route = None
        return Command(camera.on_ground(stick) * self._speed(), self._facing, gait)

    def _speed(self) -> float:
        held = self._controls.held
        return (CROUCH if held("crouch") else RUN if held("run") else WALK) * self._scale

    def _follow(self, route: Floats, speed: float) -> Iterator[Command]:
        try:
            yield from walk_along(self._controller, route, speed) if len(route) > 1 else ()
        except FootworkError as error:
            self.trouble = str(error)

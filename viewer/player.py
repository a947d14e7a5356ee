"""The driver that turns the controls into a command for one character."""

import numpy as np

from character.command import Command, unpack
from character.controller import Controller

from .camera import Camera
from .controls import Controls

WALK, RUN, CROUCH = 1.3, 3.2, 0.8  # m/s at full tilt
_HUMAN_LEGS = (0.65, 1.1)  # metres; for other bodies the speeds go with the square root of the leg
_SHORTEST_JUMP = 0.25  # seconds for which even a tap asks for a jump


class Player:
    """Drives the first of a controller's characters."""

    def __init__(self, controller: Controller, controls: Controls) -> None:
        self._controller, self._controls = controller, controls
        leg = controller.skeleton.leg_length
        self._scale = float(np.sqrt(leg / np.clip(leg, *_HUMAN_LEGS)))
        self._facing, self._jump_left = np.nan, 0.0

    def jump(self) -> None:
        self._jump_left = _SHORTEST_JUMP

    def command(self, camera: Camera, others: Command) -> Command:
        """The next step's command: the player's for the first character, and `others` for the rest."""
        held, controller = self._controls.held, self._controller
        if not held("strafe"):
            self._facing = np.nan
        elif np.isnan(self._facing):
            self._facing = float(controller.heading[0])
        gait = "jump" if held("jump") or self._jump_left > 0 else "crouch" if held("crouch") else None
        self._jump_left -= controller.dt
        speed = CROUCH if gait == "crouch" else RUN if held("run") else WALK
        velocity, facing, _ = unpack(others, controller.count)
        velocity[0], facing[0] = camera.on_ground(self._controls.move()) * speed * self._scale, self._facing
        return Command(velocity, facing, [gait] + [None] * (controller.count - 1) if gait else None)

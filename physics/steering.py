"""A kinematic controller as a planner, held to what a body with weight can do (the upper level of DeepLoco)."""

import numpy as np

from character.command import Command, unpack
from character.controller import DT
from character.neural.model import Model
from character.neural.runtime import NeuralController
from character.trajectory import SLOWEST
from character.world import World
from mocap import rotations as rot
from mocap.arrays import Floats

from .body import Body

TOP_SPEED, SIDE_SPEED = 3.3, 0.8  # m/s
ACCELERATION, SWERVE = 1.8, 2.4  # m/s^2, along the travel and across it
TURNING = 2.0  # radians a second


class Pacer:
    """A network's steps, as a body's coordinates. The network may have another skeleton."""

    def __init__(self, body: Body, model: Model, count: int) -> None:
        self.controller, self._source = (
            NeuralController(model, World(), count, False, model),
            Body(model.encoder.skeleton),
        )
        self._size = body.length / self._source.length

    def step(self, velocity: Floats, facing: Floats) -> tuple[Floats, Floats]:
        coordinates = self._source.coordinates(self.controller.step(Command(velocity / self._size, facing)))
        coordinates[:, :3] *= self._size
        return coordinates, self.controller.heading.copy()


class Steering:
    """See `Planner`."""

    lag = 0.9

    def __init__(self, body: Body, model: Model, count: int) -> None:
        self._pacer = Pacer(body, model, count)
        self.reset(np.zeros(count))

    def reset(self, heading: Floats) -> None:
        self._pacer.controller.reset((0, 0), heading)
        self._heading, self._goal = heading.astype(float), heading.astype(float)
        self._velocity: Floats = np.zeros((len(heading), 2))  # as it faces

    def step(self, command: Command) -> tuple[Floats, Floats]:
        velocity, facing, _ = unpack(command, len(self._heading))
        speed, free = np.hypot(*velocity.T), np.isnan(facing)
        self._goal = np.where(free, np.where(speed >= SLOWEST, np.arctan2(*velocity.T), self._goal), facing)
        fastest = DT * np.minimum(SWERVE / (np.hypot(*self._velocity.T) + 1e-6), TURNING)
        self._heading = self._heading + np.clip(away := rot.wrap(self._goal - self._heading), -fastest, fastest)
        # Free to face its way, it steers like a runner, and slows for as long as it faces wide of that way.
        onwards = np.c_[0 * speed, speed * np.maximum(np.cos(away / 2) ** 2, 0.3)]
        wanted = np.where(free[:, None], onwards, rot.turn(velocity, -self._heading))
        limit = SIDE_SPEED + (TOP_SPEED - SIDE_SPEED) * np.maximum(rot.unit(wanted)[:, 1:], 0) ** 8
        change = wanted / np.maximum(rot.length(wanted) / limit, 1) - self._velocity
        self._velocity = self._velocity + change / np.maximum(rot.length(change) / (ACCELERATION * DT), 1)
        return self._pacer.step(rot.turn(self._velocity, self._heading), self._heading)

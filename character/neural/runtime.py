"""Running a trained network, in numpy, for any number of characters at once."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from mocap.arrays import Floats
from mocap.pose import Pose

from ..command import Command, unpack
from ..controller import DT, Workings
from ..footlock import FootLock
from ..trajectory import Trajectory
from ..world import World
from .experts import NUMPY
from .idle import STAGGER
from .jumps import JumpClock
from .model import Model

SETTLING_STEPS = 20  # taken unseen at a reset, so that the first frame is already the network's own stand


class Predictor(Protocol):
    """What evaluates the network: the model itself, a table of its weights, or torch."""

    def predict(self, inputs: Floats, phase: Floats) -> Floats: ...


class NeuralController:
    """The trajectory moves the root, the network gives the pose on it, and the foot lock takes up what is left."""

    dt = DT

    def __init__(self, model: Model, world: World, count: int, raw: bool, predictor: Predictor) -> None:
        self.skeleton, self.world, self.count = model.encoder.skeleton, world, count
        self.lag = model.handling.velocity_lag
        self._model, self._predict = model, predictor.predict
        self._trajectory = Trajectory(model.handling, world, count)
        self._lock = None if raw else FootLock(model.encoder.legs, world, count)
        self.reset()

    @property
    def position(self) -> Floats:
        return self._trajectory.position

    @property
    def heading(self) -> Floats:
        return self._trajectory.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._trajectory.reset(position, heading)
        self._feet = np.tile(self._model.standing_feet, (self.count, 1))
        self._phase: Floats = np.zeros(self.count)
        self._seconds = np.arange(self.count) * STAGGER
        self._jumps = JumpClock(self.count)
        self._outputs: Floats = np.tile(self._model.scaling.output_mean, (self.count, 1))
        if self._lock:
            self._lock.reset()
        for _ in range(SETTLING_STEPS):
            self.step(Command())

    def step(self, command: Command) -> Pose:
        encoder = self._model.encoder
        velocity, facing, gait = unpack(command, self.count)
        self._outlook = outlook = self._trajectory.advance(velocity, facing, gait)
        jump_seconds = self._jumps.advance(gait, self._outputs, encoder.standing)
        self._seconds += DT
        controls, ground = encoder.controls(outlook, self.world, jump_seconds)
        self._last_inputs = np.concatenate([controls, self._feet], axis=1), self._phase
        self._outputs = outputs = self._predict(*self._last_inputs)
        self._feet, self._phase = self._model.carried(controls, outputs, self._phase)
        pose = encoder.pose(self._model.shapes(outputs, self._seconds), outlook.position, outlook.heading, ground)
        return self._lock.apply(pose, outputs[:, encoder.contacts]) if self._lock else pose

    def signals(self) -> dict[str, Floats]:
        model, (inputs, phase) = self._model, self._last_inputs
        blend = model.gate.blend(model.weights, model.scaled(inputs), phase, NUMPY)
        found = {"experts": blend, "contacts": np.clip(self._outputs[:, model.encoder.contacts], 0, 1)}
        return found | ({"phase": phase[:, None]} if model.gate.uses_phase else {})

    def overlays(self) -> dict[str, Floats]:
        return {"trajectory": self._outlook.line(self.world)}

    def workings(self) -> Workings:
        """The foot lock overwrote the network's own pose, so that is made again."""
        place, shapes = self.position[:1], self._model.shapes(self._outputs[:1], self._seconds[:1])
        return Workings(self._model.encoder.pose(shapes, place, self.heading[:1], self.world.smoothed.height(place))[0])

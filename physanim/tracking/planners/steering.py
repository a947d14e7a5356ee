"""A kinematic controller as a planner, held to what a body with weight can do (the upper level of DeepLoco)."""

import numpy as np

from locomotion.command import Command, unpack
from locomotion.controller import DT
from locomotion.neural.controller import NeuralController
from locomotion.neural.model import Model
from locomotion.trajectory import SLOWEST
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from physanim.humanoid.body import Body
from physanim.tracking.parameters import SteeringParameters

_WAY = np.arange(-2, 7, 0.25)  # metres along a course, at which the ground is sampled
_FLIGHT = 8  # of those samples, over which the steepness of steps is taken
_FORESIGHT = 1.5  # seconds
_OUTWARDS = np.array([[1, 0, 0], [-1, 0, 0]])  # for the left foot and the right
_SIDESTEP, _PIVOT = 0.2, 0.25  # m/s to the side, or radians yet to turn on the spot, for the widest stance
_WIDENING = 0.05  # of the way to its width, that the stance goes in a frame


class KinematicSource:
    """A network's motion, as a body's coordinates. The network may have another skeleton."""

    STATE = ("controller",)

    def __init__(self, body: Body, model: Model, count: int) -> None:
        self.controller = NeuralController(model, World(), count, False, model)
        self._source = Body(model.encoder.skeleton, body.parameters)
        self._size = body.length / self._source.length

    def step(self, velocity: Floats, facing: Floats, wider: Floats | None = None) -> tuple[Floats, Floats]:
        """Each foot is put `wider` (count,) out to its side, in leg lengths."""
        pose = self.controller.step(Command(velocity / self._size, facing))
        if wider is not None:
            legs = self._source.legs
            shifts = rot.turn(_OUTWARDS * legs.length * wider[:, None, None], self.controller.heading[:, None])
            unturned = np.tile(rot.IDENTITY, (len(wider), 2, 1))
            pose = legs.reach(pose, shifts, unturned, -legs.shortfall(pose, shifts).max(axis=1))
        coordinates = self._source.coordinates(pose)
        coordinates[:, :3] *= self._size
        return coordinates, self.controller.heading.copy()


def slowed_on_rough_ground(world: World, position: Floats, velocity: Floats, limits: SteeringParameters) -> Floats:
    """Commanded velocities (count, 2), held to a walk where there are steps or stones on the way, or less if steep."""
    speed = rot.length(velocity)
    heights = world.height(position[:, None] + rot.unit(velocity)[:, None] * _WAY[:, None])
    within = _FORESIGHT * speed > _WAY
    uneven = np.abs(np.diff(heights, 2)) > limits.roughness
    rough = (uneven & within[:, 1:-1] & (_WAY[1:-1] > -1)).any(axis=1, keepdims=True)
    gradients = np.abs(heights[:, _FLIGHT:] - heights[:, :-_FLIGHT]) / (_WAY[_FLIGHT] - _WAY[0])
    steepest = (gradients * within[:, :-_FLIGHT]).max(axis=1, keepdims=True)
    return velocity / np.maximum(rough * speed * np.maximum(1 / limits.rough_speed, steepest / limits.climb_rate), 1)


class SteeringPlanner:
    """See `Planner`."""

    STATE = ("_source", "_heading", "_goal", "_velocity", "_sidestepping")

    def __init__(self, body: Body, model: Model, parameters: SteeringParameters, count: int) -> None:
        self._source = KinematicSource(body, model, count)
        self._limits = parameters
        self.lag = parameters.lag
        self.reset(np.zeros(count))

    def reset(self, heading: Floats) -> None:
        self._source.controller.reset((0, 0), heading)
        self._heading = heading.astype(float)
        self._goal = heading.astype(float)
        self._velocity: Floats = np.zeros((len(heading), 2))  # in the frame of its heading
        self._sidestepping = np.zeros(len(heading))

    def step(self, command: Command) -> tuple[Floats, Floats]:
        limits = self._limits
        velocity, facing, _ = unpack(command, len(self._heading))
        speed = np.hypot(*velocity.T)
        free = np.isnan(facing)
        self._goal = np.where(free, np.where(speed >= SLOWEST, np.arctan2(*velocity.T), self._goal), facing)
        away = rot.wrap(self._goal - self._heading)
        fastest = DT * np.minimum(limits.side_acceleration / (np.hypot(*self._velocity.T) + 1e-6), limits.turn_rate)
        self._heading = self._heading + np.clip(away, -fastest, fastest)
        # With no facing given, it steers like a runner, and slows for as long as it faces wide of its course.
        onwards = np.c_[0 * speed, speed * np.maximum(np.cos(away / 2) ** 2, limits.turning_speed_share)]
        wanted = np.where(free[:, None], onwards, rot.turn(velocity, -self._heading))
        forward = np.maximum(rot.unit(wanted)[:, 1:], 0) ** limits.forward_focus
        top_speed = limits.side_speed + (limits.top_speed - limits.side_speed) * forward
        change = wanted / np.maximum(rot.length(wanted) / top_speed, 1) - self._velocity
        self._velocity = self._velocity + change / np.maximum(rot.length(change) / (limits.acceleration * DT), 1)
        # A network's sidestep, or its turn on the spot, brings the feet so close that one would land on the other.
        to_turn = np.abs(rot.wrap(self._goal - self._source.controller.heading)) * (~free & (speed < SLOWEST))
        sideways = np.maximum(np.abs(self._velocity[:, 0]) / _SIDESTEP, to_turn / _PIVOT)
        self._sidestepping += _WIDENING * (np.minimum(sideways, 1) - self._sidestepping)
        wider = limits.side_stance * self._sidestepping
        return self._source.step(rot.turn(self._velocity, self._heading), self._heading, wider)

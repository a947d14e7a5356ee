"""The root that answers the stick: where each character is, and where it is about to go."""

from dataclasses import dataclass
from math import atan2, cos, hypot, isnan

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Floats, Ints
from mocap.base.kernels import Table, kernel
from mocap.base.scalars import clamp, positive, wrap
from mocap.clip import FPS, Gait

from .controller import DT
from .world.ground import World
from .world.obstacles import deflected, kept_out

STAGES = 4
AHEAD = (0.15, 0.35, 0.7)  # seconds
SLOWEST = 0.1  # m/s; a command slower than this is to stand
FALLOFF = 4.0
NO_LIMIT = 1e9
FULL_EFFORT, LEAST_EFFORT = 1.5, 0.75  # people reverse harder than they set off, as a stand has no lean to begin with
TIE = 1e-9  # radians, so that an exact reversal turns the same way whatever the rounding
_STYLES = 3 + len(Gait)  # the first of their channels


@dataclass(frozen=True)
class TrajectoryParameters:
    """How a character answers. Each trained file stores its own, so the defaults matter only to new ones.

    A lag is the average delay, in seconds, from a command to the motion.
    """

    velocity_lag: float
    facing_lag: float
    top_speed: float  # m/s
    side_speed: float  # m/s, sideways or backwards
    ahead: tuple[float, ...] = AHEAD  # the times at which the future trajectory is sampled
    stages: int = STAGES  # of each chain of filters
    slowest: float = SLOWEST
    falloff: float = FALLOFF  # the limit goes from the top speed to the side speed as this power of the cosine
    acceleration: float = NO_LIMIT  # m/s², at which the velocity's goal moves towards the stick
    cornering: float = NO_LIMIT  # m/s²: the heading's goal turns no faster than this over that goal's speed
    pivot_speed: float = SLOWEST  # m/s: the least that that speed counts as, so that a long body does not spin
    full_effort: float = FULL_EFFORT  # m/s; `acceleration` falls as the speed or the stick goes under this
    forecast_stage: int = 1  # of the velocity's chain, which its forecast takes for the goal


@dataclass(frozen=True, eq=False)
class FutureTrajectory:
    """All that a network is told of the root, for many characters or for many frames."""

    position: Floats  # (..., 2)
    heading: Floats  # (...)
    moves: Floats  # (..., 1 + len(ahead), 3) as world x, z and heading: the rate now, then the change by each time
    gaits: Floats  # (..., len(Gait)): how far each is asked for, from 0 to 1
    styles: Floats  # (..., styles - 1): the same, of all but the default style

    def line(self, world: World) -> Floats:
        """(count, 1 + len(ahead), 3): the way ahead, on the ground."""
        places = self.moves[..., :2] * (np.arange(self.moves.shape[-2]) > 0)[:, None] + self.position[:, None]
        return np.insert(places, 1, world.height(places), axis=-1)


def _chain(lag: float, stages: int) -> Floats:
    """One frame of a chain of low-pass filters, as a matrix on (goal, stage 1, ... the last stage)."""
    share = DT / (lag / stages + DT)
    step = np.eye(stages + 1)
    for stage in range(1, stages + 1):
        step[stage] += share * (step[stage - 1] - step[stage])
    return step


def _forecasts(lag: float, stages: int, frames: int, stage: int) -> Floats:
    """Rows that give the last stage for each coming frame, were an earlier `stage` the goal from now on.

    The goal itself jumps or bends with the stick, and a network that is fed with that jolts the joints.
    """
    held = np.eye(stages + 1)[np.maximum(np.arange(stages + 1), stage)]
    return np.array([(np.linalg.matrix_power(_chain(lag, stages), n) @ held)[-1] for n in range(frames + 1)])


def filters(parameters: TrajectoryParameters, styles: int) -> tuple[Floats, Floats]:
    """Matrices on each channel's stages: those that move x, z, heading, each gait and each of `styles` on by a frame,
    and those that give the first three's moves.
    """
    lags = [parameters.velocity_lag] * 2 + [parameters.facing_lag] + [parameters.velocity_lag] * len(Gait)
    lags += [parameters.facing_lag] * styles
    marks = [round(seconds * FPS) for seconds in parameters.ahead]
    speeds = _forecasts(parameters.velocity_lag, parameters.stages, max(marks), parameters.forecast_stage)
    headings = _forecasts(parameters.facing_lag, parameters.stages, max(marks), 2)
    travel = np.r_[speeds[:1], np.cumsum(speeds[1:], axis=0)[np.subtract(marks, 1)] * DT]
    turning = np.r_[(headings[1:2] - headings[:1]) / DT, headings[marks] - headings[0]]
    return np.array([_chain(lag, parameters.stages) for lag in lags]), np.array([travel, travel, turning])


class Trajectory:
    """Velocity, heading and gait each follow their goal through a chain of filters: a critically damped spring
    behind a smoothed stick. The root never overshoots, and even its jerk is continuous. The goals move no faster than
    legs could push a body.
    """

    def __init__(self, parameters: TrajectoryParameters, world: World, count: int, styles: int = 0) -> None:
        """`styles` counts those besides the default."""
        self._parameters, self._world, self._count = parameters, world, count
        self._step, self._moves = filters(parameters, styles)
        limits = parameters.slowest, parameters.side_speed, parameters.top_speed, parameters.falloff
        efforts = (
            parameters.acceleration * DT,
            parameters.cornering * DT,
            parameters.pivot_speed,
            parameters.full_effort,
        )
        self._limits = tuple(map(float, (*limits, *efforts)))
        self.reset((0, 0), 0)

    def reset(self, position: ArrayLike, heading: ArrayLike) -> None:
        self.position = np.broadcast_to(position, (self._count, 2)).astype(float)
        self._state = np.zeros((*self._step.shape[:2], self._count))  # channel, stage, character
        self._state[2] = heading

    @property
    def heading(self) -> Floats:
        return self._state[2, -1]

    def advance(self, velocity: Floats, facing: Floats, gait: Ints, styles: Floats | None = None) -> FutureTrajectory:
        """One frame on, towards a command as `unpack` and `style_shares` give it."""
        parameters, state = self._parameters, self._state
        if len(self._world.obstacles):
            velocity = deflected(self._world.obstacles, self.position, velocity, parameters.velocity_lag)
        _aim(velocity, facing, gait, self._limits, state)
        if styles is not None:
            state[_STYLES:, 0] = styles.T
        self._state = state = self._step @ state
        self.position = self.position + state[:2, -1].T * DT
        if len(self._world.obstacles):
            self.position = kept_out(self._world.obstacles, self.position)
        moves = (self._moves @ state[:3]).T
        return FutureTrajectory(self.position, state[2, -1], moves, state[3:_STYLES, -1].T, state[_STYLES:, -1].T)


@kernel
def _aim(velocity: Table, facing: Table, gait: Table, limits: tuple[float, ...], state: Table) -> None:
    """Sets each channel's goal, within what the character can do."""
    slowest, side_speed, top_speed, falloff, most_change, most_turn, pivot_speed, full_effort = limits
    for who in range(len(velocity)):
        x, z, heading = velocity[who, 0], velocity[who, 1], facing[who]
        speed, course = hypot(x, z), atan2(x, z)
        if isnan(heading):
            heading = course if speed >= slowest else state[2, 0, who]
        limit = side_speed + (top_speed - side_speed) * positive(cos(course - heading)) ** falloff
        share = min(limit / speed, 1.0) if speed >= slowest else 0.0
        x, z = x * share, z * share
        effort = clamp(min(hypot(x, z), hypot(state[0, -1, who], state[1, -1, who])) / full_effort, LEAST_EFFORT, 1.0)
        x, z = x - state[0, 0, who], z - state[1, 0, who]
        share = effort * most_change / max(hypot(x, z), effort * most_change)
        state[0, 0, who] += x * share
        state[1, 0, who] += z * share
        turn = state[2, 2, who] + wrap(heading - state[2, 2, who] + TIE) - TIE - state[2, 0, who]
        limit = most_turn / max(hypot(state[0, 0, who], state[1, 0, who]), pivot_speed)
        state[2, 0, who] += clamp(turn, -limit, limit)
        for channel in range(3, _STYLES):
            state[channel, 0, who] = 1.0 if gait[who] == channel - 3 else 0.0

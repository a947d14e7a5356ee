"""The root that answers the stick: where each character is, and where it is about to go."""

from dataclasses import dataclass
from math import atan2, cos, hypot, isnan

import numpy as np
from numpy.typing import ArrayLike

from mocap.arrays import Floats, Ints
from mocap.clip import FPS, Gait
from mocap.kernels import Table, kernel
from mocap.scalars import positive, wrap

from .controller import DT
from .obstacles import deflected, kept_out
from .world import World

STAGES = 4
AHEAD = (0.15, 0.35, 0.7)  # seconds
SLOWEST = 0.1  # m/s; a command slower than this is to stand


@dataclass(frozen=True)
class Handling:
    """How a character answers. A lag is the average delay, in seconds, from a command to the motion."""

    velocity_lag: float
    facing_lag: float
    top_speed: float  # m/s
    side_speed: float  # m/s, sideways or backwards


@dataclass(frozen=True, eq=False)
class Outlook:
    """All that a network is told of the root, for many characters or for many frames."""

    position: Floats  # (..., 2)
    heading: Floats  # (...)
    moves: Floats  # (..., 1 + len(AHEAD), 3) as world x, z and heading: the rate now, then the change by each time
    gaits: Floats  # (..., len(Gait)): how far each is asked for, from 0 to 1

    def line(self, world: World) -> Floats:
        """(count, 1 + len(AHEAD), 3): the way ahead, on the ground."""
        places = self.moves[..., :2] * (np.arange(1 + len(AHEAD)) > 0)[:, None] + self.position[:, None]
        return np.insert(places, 1, world.height(places), axis=-1)


def _chain(lag: float) -> Floats:
    """One frame of a chain of low-pass filters, as a matrix on (goal, stage 1, ... stage STAGES)."""
    share, step = DT / (lag / STAGES + DT), np.eye(STAGES + 1)
    for stage in range(1, STAGES + 1):
        step[stage] += share * (step[stage - 1] - step[stage])
    return step


def _forecasts(lag: float) -> Floats:
    """Rows that give the last stage for each coming frame, were the second stage the goal from now on.

    The goal itself jumps with the stick, and the first stage bends; a network fed with either jolts the joints.
    """
    held = np.eye(STAGES + 1)[[2, 2, *range(2, STAGES + 1)]]
    return np.array([(np.linalg.matrix_power(_chain(lag), n) @ held)[-1] for n in range(round(AHEAD[-1] * FPS) + 1)])


def filters(handling: Handling) -> tuple[Floats, Floats]:
    """Matrices on each channel's stages: those that move x, z, heading and each gait on by a frame, and those that
    give the first three's moves.
    """
    lags = [handling.velocity_lag] * 2 + [handling.facing_lag] + [handling.velocity_lag] * len(Gait)
    marks = [round(seconds * FPS) for seconds in AHEAD]
    speeds, headings = _forecasts(handling.velocity_lag), _forecasts(handling.facing_lag)
    travel = np.r_[speeds[:1], np.cumsum(speeds[1:], axis=0)[np.subtract(marks, 1)] * DT]
    turning = np.r_[(headings[1:2] - headings[:1]) / DT, headings[marks] - headings[0]]
    return np.array([_chain(lag) for lag in lags]), np.array([travel, travel, turning])


class Trajectory:
    """Velocity, heading and gait each follow their goal through a chain of filters: a critically damped spring
    behind a smoothed stick. The root never overshoots, and even its jerk is continuous.
    """

    def __init__(self, handling: Handling, world: World, count: int) -> None:
        self._handling, self._world, self._count = handling, world, count
        self._step, self._moves = filters(handling)
        self.reset((0, 0), 0)

    def reset(self, position: ArrayLike, heading: ArrayLike) -> None:
        self.position = np.broadcast_to(position, (self._count, 2)).astype(float)
        self._state = np.zeros((len(self._step), STAGES + 1, self._count))  # channel, stage, character
        self._state[2] = heading

    @property
    def heading(self) -> Floats:
        return self._state[2, -1]

    def advance(self, velocity: Floats, facing: Floats, gait: Ints) -> Outlook:
        """One frame on, towards a command as `unpack` gives it."""
        handling, state = self._handling, self._state
        if len(self._world.obstacles):
            velocity = deflected(self._world.obstacles, self.position, velocity, handling.velocity_lag)
        _aim(velocity, facing, gait, handling.side_speed, handling.top_speed, state)
        self._state = state = self._step @ state
        self.position = self.position + state[:2, -1].T * DT
        if len(self._world.obstacles):
            self.position = kept_out(self._world.obstacles, self.position)
        return Outlook(self.position, state[2, -1], (self._moves @ state[:3]).T, state[3:, -1].T)


@kernel
def _aim(velocity: Table, facing: Table, gait: Table, side_speed: float, top_speed: float, state: Table) -> None:
    """Sets each channel's goal, within what the character can do."""
    for who in range(len(velocity)):
        x, z, heading = velocity[who, 0], velocity[who, 1], facing[who]
        speed, course = hypot(x, z), atan2(x, z)
        if isnan(heading):
            heading = course if speed >= SLOWEST else state[2, 0, who]
        limit = side_speed + (top_speed - side_speed) * positive(cos(course - heading)) ** 4
        share = min(limit / speed, 1.0) if speed >= SLOWEST else 0.0
        state[0, 0, who], state[1, 0, who] = x * share, z * share
        state[2, 0, who] = state[2, 2, who] + wrap(heading - state[2, 2, who])
        for channel in range(3, len(state)):
            state[channel, 0, who] = 1.0 if gait[who] == channel - 3 else 0.0

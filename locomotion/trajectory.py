"""The parameters of the root that answers the stick, and that root by itself, for training. See `step.trajectory`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mocap.base.arrays import Floats, Ints
from mocap.base.kernels import kernel
from mocap.base.kernels.records import Items, Record, RecordArray, packed
from mocap.clip import FPS, Gait

from .controller import DT
from .step import state
from .step.model import Handling
from .step.trajectory import advance_root, advance_weights, filter_share, forecast, set_styles

STAGES = 4
AHEAD = (0.15, 0.35, 0.7)  # seconds
SLOWEST = 0.1  # m/s; a command slower than this is to stand
FALLOFF = 4.0
NO_LIMIT = 1e9
FULL_EFFORT = 1.5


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


def _chain(lag: float, stages: int) -> Floats:
    """One frame of a chain of low-pass filters, as a matrix on (goal, stage 1, ... the last stage)."""
    share = filter_share(lag, stages)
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


def handling_of(parameters: TrajectoryParameters, gaits: Sequence[int], styles: int) -> Handling:
    """With a chain for each of these gaits, and for so many styles besides the default."""
    forecasts = filters(parameters, 0)[1][1:]
    return Handling(
        stages=parameters.stages,
        moves=forecasts.shape[1],
        gaits=list(gaits),
        styles=styles,
        velocity_lag=parameters.velocity_lag,
        facing_lag=parameters.facing_lag,
        forecasts=forecasts.reshape(-1),
        slowest=parameters.slowest,
        side_speed=parameters.side_speed,
        top_speed=parameters.top_speed,
        falloff=parameters.falloff,
        acceleration=parameters.acceleration,
        cornering=parameters.cornering,
        pivot_speed=parameters.pivot_speed,
        full_effort=parameters.full_effort,
    )


class _Root(Record):
    command: state.Command
    styles: Annotated[Items[float], "styles"]
    trajectory: state.Trajectory


class Trajectory:
    """`count` roots on open ground, which begin at the origin."""

    def __init__(self, parameters: TrajectoryParameters, count: int, styles: int = 0) -> None:
        """`styles` counts those besides the default."""
        self._handling = packed(handling_of(parameters, range(len(Gait)), styles))
        self._roots = RecordArray(_Root, count, styles=styles, weights=(len(Gait) + styles) * (parameters.stages + 1))

    def advance(self, velocity: Floats, facing: Floats, gait: Ints, styles: Floats | float = 0.0) -> FutureTrajectory:
        """One frame on, towards a command as `unpack` and `style_shares` give it."""
        roots, last = self._roots, self._handling.stages
        roots["command.x"], roots["command.z"] = velocity.T
        roots["command.facing"], roots["command.gait"], roots["styles"] = facing, gait, styles
        _advance(roots, self._handling)
        weights = roots["trajectory.weights"][:, last :: last + 1].astype(float)
        return FutureTrajectory(
            np.c_[roots["trajectory.root.x"], roots["trajectory.root.z"]],
            roots["trajectory.root.headings"][:, last].copy(),
            roots["trajectory.moves"][:, : self._handling.moves].astype(float),
            weights[:, : len(Gait)],
            weights[:, len(Gait) :],
        )


@kernel
def _advance(roots: Items[_Root], handling: Handling) -> None:
    for who in range(len(roots)):
        trajectory, command = roots[who].trajectory, roots[who].command
        set_styles(handling, trajectory, roots[who].styles)
        advance_root(handling, trajectory.root, command, DT)
        advance_weights(handling, trajectory.weights, command.gait)
        forecast(handling, trajectory)

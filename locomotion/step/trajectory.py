"""The root that answers the stick: where a character is, and where it is about to go.

Velocity, heading, gait and style each follow their goal through a chain of filters: a critically damped spring behind
a smoothed stick. The root never overshoots, and even its jerk is continuous. The goals move no faster than legs could
push a body.
"""

from math import atan2, cos, hypot, isfinite

from locomotion.controller import DT
from mocap.base.kernels import part
from mocap.base.kernels.records import Double, Items
from mocap.base.kernels.vectors import NEGLIGIBLE, positive, wrap

from .model import Handling
from .state import Command, RootMotion, Trajectory

LEAST_EFFORT = 0.75  # people reverse harder than they set off, as a stand has no lean to begin with
TIE = 1e-9  # radians, so that an exact reversal turns the same way whatever the rounding


@part
def filter_share(lag: Double, stages: int) -> Double:
    """Of its gap to the one before it, that each stage of a chain closes in a tick."""
    return DT / (lag / stages + DT)


@part
def set_styles(handling: Handling, trajectory: Trajectory, shares: Items[float]) -> None:
    """What the shares leave of 1 goes to the default style, and more is scaled down."""
    total = 0.0
    for style in range(handling.styles):
        total += positive(shares[style]) if isfinite(shares[style]) else 0.0
    for style in range(handling.styles):
        share = positive(shares[style]) if isfinite(shares[style]) else 0.0
        trajectory.weights[(len(handling.gaits) + style) * (handling.stages + 1)] = share / max(total, 1.0)


@part
def speed_limit(handling: Handling, angle: Double) -> Double:
    """For travel at an angle to the heading."""
    # In single precision, as the double `cos` and `pow` are each 8 kB of WebAssembly.
    within: float = wrap(angle)
    falloff: float = handling.falloff
    forwards = max(cos(within), 0.0) ** falloff
    return handling.side_speed + (handling.top_speed - handling.side_speed) * forwards


@part
def _set_goals(handling: Handling, root: RootMotion, command: Command) -> None:
    """Within what the character can do."""
    xs, zs, headings, last = root.xs, root.zs, root.headings, handling.stages
    speed, course = hypot(command.x, command.z), atan2(command.x, command.z)
    heading, limit = course if speed >= handling.slowest else headings[0], handling.top_speed
    if isfinite(command.facing):
        heading = command.facing
        limit = speed_limit(handling, course - heading)
    share = min(limit / speed, 1.0) if speed >= handling.slowest else 0.0
    effort = min(hypot(xs[last], zs[last]), speed * share) / handling.full_effort
    most = min(max(effort, LEAST_EFFORT), 1.0) * handling.acceleration * DT
    x, z = command.x * share - xs[0], command.z * share - zs[0]
    share = most / max(hypot(x, z), most)
    xs[0] += x * share
    zs[0] += z * share

    smoothed = headings[min(last, 2)]
    turn = smoothed + wrap(heading - smoothed + TIE) - TIE - headings[0]
    most = handling.cornering * DT / max(hypot(xs[0], zs[0]), handling.pivot_speed)
    headings[0] += min(max(turn, -most), most)


@part
def filtered(value: Double, goal: Double, share: Double) -> Double:
    """Left to dwindle, the gap would turn denormal, which is slow."""
    return goal if abs(goal - value) < NEGLIGIBLE else value + share * (goal - value)


@part
def forecast(handling: Handling, trajectory: Trajectory) -> None:
    """Sets the moves from the stages."""
    width = handling.stages + 1
    for move in range(handling.moves):
        x: Double = 0.0
        z: Double = 0.0
        turn: Double = 0.0
        for stage in range(width):
            weight = handling.forecasts[move * width + stage]
            x += weight * trajectory.root.xs[stage]
            z += weight * trajectory.root.zs[stage]
            turn += handling.forecasts[(handling.moves + move) * width + stage] * trajectory.root.headings[stage]
        trajectory.moves[move] = x, z, turn


@part
def advance_root(handling: Handling, root: RootMotion, command: Command, seconds: Double) -> None:
    """By a tick, which stands for so many seconds of travel."""
    _set_goals(handling, root, command)
    xs, zs, headings, last = root.xs, root.zs, root.headings, handling.stages
    quick, slow = filter_share(handling.velocity_lag, last), filter_share(handling.facing_lag, last)
    for stage in range(1, last + 1):
        xs[stage] = filtered(xs[stage], xs[stage - 1], quick)
        zs[stage] = filtered(zs[stage], zs[stage - 1], quick)
        headings[stage] = filtered(headings[stage], headings[stage - 1], slow)
    root.x += xs[last] * seconds
    root.z += zs[last] * seconds


@part
def advance_weights(handling: Handling, weights: Items[float], gait: int) -> None:
    last, gaits = handling.stages, len(handling.gaits)
    quick, slow = filter_share(handling.velocity_lag, last), filter_share(handling.facing_lag, last)
    for chain in range(gaits):
        weights[chain * (last + 1)] = 1.0 if gait == handling.gaits[chain] else 0.0
    for chain in range(gaits + handling.styles):
        for index in range(chain * (last + 1) + 1, (chain + 1) * (last + 1)):
            weights[index] = filtered(weights[index], weights[index - 1], quick if chain < gaits else slow)

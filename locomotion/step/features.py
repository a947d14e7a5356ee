"""What a network or a search is told, in training and in play alike. `FeatureLayout` says what each control is."""

from math import cos, hypot, pi, sin, tanh

from mocap.base.kernels import part
from mocap.base.kernels.records import Double, Items
from mocap.base.kernels.vectors import clamp, positive, wrap

from .feet.ground import Surroundings, is_level
from .feet.sampling import site_rise
from .model import ControllerModel, Handling, Inputs, Outputs
from .state import Feedback, Trajectory

AT_REST = 0.1  # the fed-back feet settle while every "moving" control is under this


@part
def _encode_ground(
    layout: Inputs, moves: int, trajectory: Trajectory, at: Surroundings, heading: float, inputs: Items[float]
) -> None:
    limit, along, across = layout.height_range, cos(heading), sin(heading)
    for move in range(1, moves):
        rise = site_rise(at, move - 1, trajectory.moves[move][0], trajectory.moves[move][1])
        inputs[layout.heights + move - 1] = limit * tanh(rise / limit)
    for probe in range(len(layout.probes)):
        side, front = layout.probes[probe][0], layout.probes[probe][2]
        rise = site_rise(at, moves - 1 + probe, side * along + front * across, front * along - side * across)
        inputs[layout.heights + moves - 1 + probe] = limit * tanh(rise / limit)


@part
def encode_controls(
    layout: Inputs,
    handling: Handling,
    trajectory: Trajectory,
    jump_seconds: Double,
    at: Surroundings,
    inputs: Items[float],
) -> None:
    """The inputs that come from outside. `jump_seconds` is the layout's own outside a jump."""
    moves, last, gaits = handling.moves, handling.stages, len(handling.gaits)
    heading: float = wrap(trajectory.root.headings[last])
    along, across = cos(heading), sin(heading)
    for index in range(layout.controls):
        inputs[index] = 0.0
    for move in range(moves):
        x, z, turn = trajectory.moves[move]
        speed = hypot(x, z)
        inputs[layout.travel + 2 * move] = x * along - z * across
        inputs[layout.travel + 2 * move + 1] = z * along + x * across
        inputs[layout.turns + move] = turn
        inputs[layout.speeds + move] = speed
        # Whether to stand turns on small motions, which the plain values would hide among the large.
        inputs[layout.moving + move] = tanh(layout.moving_gain * (speed + layout.turn_radius * abs(turn)))
    if not is_level(at.ground):
        _encode_ground(layout, moves, trajectory, at, heading, inputs)
    leans = 2 * (moves - 1) if layout.leans >= 0 else 0
    for lean in range(leans):
        total = 0.0
        for index in range(2 * moves):
            total += inputs[layout.travel + index] * layout.lean_table[index * leans + lean]
        inputs[layout.leans + lean] = total
    for gait in range(gaits):
        inputs[layout.gaits + gait] = trajectory.weights[gait * (last + 1) + last]
    for style in range(handling.styles):
        inputs[layout.styles + style] = trajectory.weights[(gaits + style) * (last + 1) + last]
    if jump_seconds < layout.jump_seconds:
        for mark in range(layout.jump_marks):
            away: float = abs(jump_seconds / layout.mark_seconds - 1 - mark)
            inputs[layout.jump + mark] = 0.5 + 0.5 * cos(away * pi) if away < 1 else 0.0


@part
def encode_feedback(model: ControllerModel, feedback: Feedback, inputs: Items[float]) -> None:
    """Puts the feet after the controls. Only they are fed back: given its whole pose, a network ignores the stick."""
    moving = 0.0
    for move in range(model.handling.moves):
        moving = max(moving, inputs[model.inputs.moving + move])
    feedback.settling = model.outputs.settling * positive(1 - moving / AT_REST)
    for index in range(len(model.outputs.standing_feet)):
        inputs[model.inputs.controls + index] = feedback.feet[index]


@part
def feed_back(layout: Outputs, feedback: Feedback, outputs: Items[float], pace: float, seconds: Double) -> None:
    """At rest the feet are drawn to the stand, so that they cannot creep, and the phase to the nearer footfall.

    With a `pace` under 1, the stride goes on by only that share of a tick.
    """
    for index in range(len(layout.standing_feet)):
        value = outputs[layout.feet + index]
        value += feedback.settling * (layout.standing_feet[index] - value)
        value += (1 - pace) * (feedback.feet[index] - value)
        feedback.feet[index] = clamp(value, layout.lowest_feet[index], layout.highest_feet[index])
    if layout.has_phase:
        standing = outputs[layout.standing]
        angle: float = 4 * pi * feedback.phase
        rate = positive(outputs[layout.phase_rate]) - layout.stand_pull * standing * standing * sin(angle)
        feedback.phase = (feedback.phase + rate * pace * seconds) % 1

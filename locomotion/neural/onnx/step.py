"""A network's whole step, short of obstacles and the foot lock, as one ONNX graph. See docs/reference/onnx.md.

All that is carried between frames is in one `state`, stored so that zeros are a character at rest.
"""

import json
from math import pi
from pathlib import Path

import numpy as np

from locomotion.command import GAITS
from locomotion.controller import DT
from locomotion.features.encoder import Encoder
from locomotion.neural.experts import Backend, forward
from locomotion.neural.model import Model
from locomotion.step.features import AT_REST
from locomotion.step.trajectory import LEAST_EFFORT
from locomotion.trajectory import filters
from mocap.base import rotations as rot
from mocap.base.files import atomic
from mocap.clip import Gait

from .symbols import GraphBuilder, Symbol, joined

VERSION = 1
_CARRIED = 5  # values in the state between the filters and the feet, of which two are spare
_ONNX = Backend(lambda x: x.op("Elu"), lambda x: x.op("Softmax", axis=-1), np.asarray)
_PRODUCT = rot.multiply(np.eye(4)[:, None], np.eye(4)).reshape(16, 4)


def write_onnx(model: Model, path: Path) -> None:
    encoder = model.encoder
    layout = encoder.layout
    joints = len(encoder.skeleton)
    probes = 1 + len(encoder.trajectory.ahead) + len(layout.ground_probes)
    styles = len(encoder.styles) - 1
    filtered = (3 + len(Gait) + styles) * (encoder.trajectory.stages + 1)
    size = filtered + _CARRIED + len(model.standing_feet) + styles

    graph = GraphBuilder()
    velocity = graph.input("velocity", 2)
    facing = graph.input("facing", 2)
    gait = graph.input("gait", 1)
    ground = graph.input("ground", probes)
    root = graph.input("root", 3)
    state = graph.input("state", size)
    phase, seconds, jump_left = (state[:, column : column + 1] for column in range(filtered, filtered + 3))
    spare = state[:, filtered + 3 : filtered + _CARRIED]
    feet = state[:, filtered + _CARRIED : size - styles] + model.standing_feet
    shares = [state[:, size - styles :]] if styles else []

    asked = (gait - np.arange(len(Gait), dtype=float)).op("Abs").op("Neg").above(-0.5)
    velocity = velocity * (1 - asked[:, :1])
    stages, moves, root = _advance(encoder, velocity, facing, joined([asked, *shares]), root, state[:, :filtered])
    jump_begins = asked.take([Gait.JUMP]) * (1 - jump_left.above(DT / 2))
    jump_left = (jump_left - DT).op("Max", jump_begins * layout.jump_seconds)
    controls = _controls(encoder, moves, root[:, 2:], ground, stages, layout.jump_seconds - jump_left)

    inputs = model.normalizer.normalize(joined([*controls.values(), feet]))
    blend = model.gate.onnx_blend(model.weights, inputs, phase, _ONNX)
    outputs = model.normalizer.denormalize(forward(model.weights, inputs, blend, _ONNX))

    standing = outputs.take([encoder.standing])
    contacts = outputs[:, encoder.contacts]
    phase = model.gate.onnx_next_phase(phase, outputs.take([encoder.phase_rate]), standing)
    resting = (1 - controls["moving"].op("ReduceMax", axes=[1]) / AT_REST).op("Relu")
    feet = outputs[:, encoder.feet]
    feet = (feet + layout.settling * resting * (model.standing_feet - feet)).clip(*model.feet_range)
    seconds = seconds + DT
    periods, strides = np.r_[layout.idle_periods, layout.stride_periods], len(layout.stride_periods)
    sway = (2 * pi * (seconds / periods + np.pad(layout.idle_phases, (0, strides)))).op("Sin")
    sway = sway * joined([standing * standing, 1 - standing]).take([0] * len(layout.idle_periods) + [1] * strides)
    positions, rotations = _pose(model, outputs[:, encoder.pose] + sway @ model.idle, root, ground[:, :1])

    parents = encoder.skeleton.parents
    inverses = np.where(parents[:, None] < 0, 0.0, rot.inverse(np.ones(4))) * rotations.take(np.maximum(parents, 0))
    graph.output("positions", positions, joints, 3)
    graph.output("rotations", rotations, joints, 4)
    graph.output("local_rotations", _multiply(inverses + (parents[:, None] < 0) * rot.IDENTITY, rotations), joints, 4)
    graph.output("contacts", contacts.clip(0, 1), len(encoder.legs.each))
    graph.output("probes", _probes(encoder, moves, root), probes, 2)
    graph.output("next_root", root, 3)
    carried = [stages.reshape(-1, filtered), phase, seconds, jump_left, spare]
    graph.output("next_state", joined([*carried, feet - model.standing_feet, *shares]), size)
    notes = _notes(model)
    with atomic(path) as scratch:
        scratch.write_bytes(
            graph.finished({key: json.dumps(value) for key, value in notes.items()}).SerializeToString()
        )
    with atomic(path.with_suffix(".skeleton.json")) as scratch:
        scratch.write_text(json.dumps(notes) + "\n", "utf-8")


def _notes(model: Model) -> dict[str, object]:
    skeleton = model.encoder.skeleton
    notes: dict[str, object] = {"format_version": VERSION, "dt": DT, "gaits": GAITS, "names": skeleton.names}
    notes |= {"parents": skeleton.parents.tolist(), "offsets": skeleton.offsets.tolist()}
    notes["styles"] = model.encoder.styles[1:]
    notes["ankles"] = model.encoder.legs.ankles.tolist()
    return notes


def _bearing(vectors: Symbol) -> Symbol:
    """Radians about +Y from +Z, of (batch, 2) as (x, z)."""
    x, z = vectors[:, :1], vectors[:, 1:] + 1e-20
    return (x / z).op("Atan") + pi * z.op("Neg").above(0) * (1 - 2 * x.op("Neg").above(0))


def _turn(x: Symbol, z: Symbol, angle: Symbol) -> tuple[Symbol, Symbol]:
    along, across = angle.op("Cos"), angle.op("Sin")
    return x * along + z * across, z * along - x * across


def _multiply(a: Symbol, b: Symbol) -> Symbol:
    return (a[:, :, :, None] * b[:, :, None]).reshape(0, 0, 16) @ _PRODUCT


def _advance(
    encoder: Encoder, velocity: Symbol, facing: Symbol, asked: Symbol, root: Symbol, state: Symbol
) -> tuple[Symbol, Symbol, Symbol]:
    """The filters' stages (batch, channels, stages), with the heading's counted from the root's own; the moves
    (batch, 3, moves); and the root.
    """
    parameters = encoder.trajectory
    last = parameters.stages
    stages, heading = state.reshape(0, -1, last + 1), root[:, 2:]
    turning, speed, course = stages[:, 2:3].reshape(0, -1), velocity.length(), _bearing(velocity)
    travels, held = speed.above(parameters.slowest * (1 - 1e-6)), facing.length().above(0)
    wanted = held * _bearing(facing) + (1 - held) * (travels * course + (1 - travels) * (heading + turning[:, :1]))
    ahead = (course - wanted).op("Cos").op("Relu") ** parameters.falloff
    limit = parameters.side_speed + (parameters.top_speed - parameters.side_speed) * ahead
    turn = wanted - heading - turning[:, 2:3]
    turn = turn - 2 * pi * (turn / (2 * pi) + 0.5).op("Floor") + turning[:, 2:3]
    velocity = velocity * travels * limit / speed.op("Max", limit)
    effort = velocity.length().op("Min", stages[:, :2, last:].reshape(0, -1).length()) / parameters.full_effort
    goal = stages[:, :2, :1].reshape(0, -1)
    change, most_change = velocity - goal, effort.clip(LEAST_EFFORT, 1) * (parameters.acceleration * DT)
    goal = goal + change * most_change / change.length().op("Max", most_change)
    most_turn = parameters.cornering * DT * goal.length().op("Max", parameters.pivot_speed).op("Reciprocal")
    turn = turning[:, :1] + (turn - turning[:, :1]).op("Min", most_turn).op("Max", most_turn.op("Neg"))
    goals = joined([goal, turn, asked])
    step, forecast = filters(parameters, len(encoder.styles) - 1)
    stages = (joined([goals[:, :, None], stages[:, :, 1:]], 2)[:, :, None] @ step.swapaxes(1, 2)).reshape(0, 0, -1)
    moves = (stages[:, :3, None] @ forecast.swapaxes(1, 2)).reshape(0, 0, -1)
    root = root + stages[:, :3, last:].reshape(0, -1) * np.array([DT, DT, 1])
    return stages - stages[:, :, last:] * (np.arange(len(step)) == 2)[:, None], moves, root


def _controls(
    encoder: Encoder, moves: Symbol, heading: Symbol, ground: Symbol, stages: Symbol, jump_seconds: Symbol
) -> dict[str, Symbol]:
    """The groups that have any width, in the layout's order."""
    layout = encoder.layout
    x, z, turns = (moves[:, axis : axis + 1].reshape(0, -1) for axis in range(3))
    travel = joined([axis[:, :, None] for axis in _turn(x, z, heading.op("Neg"))], 2)
    speeds = travel.length().reshape(0, -1)
    groups = {
        "travel": travel.reshape(0, -1),
        "leans": travel.reshape(0, -1) @ encoder.lean_table,
        "turns": turns,
        "speeds": speeds,
        "moving": (layout.moving_gain * (speeds + layout.turn_radius * turns.op("Abs"))).op("Tanh"),
        "heights": layout.height_range * ((ground[:, 1:] - ground[:, :1]) / layout.height_range).op("Tanh"),
    }
    asked = stages[:, 3:, encoder.trajectory.stages :].reshape(0, -1)
    if encoder.gaits:
        groups["gaits"] = asked.take(encoder.gaits)
    if encoder.styles[1:]:
        groups["styles"] = asked[:, len(Gait) :]
    if encoder.jumps:
        away = (jump_seconds / layout.mark_seconds - np.arange(1.0, layout.jump_marks + 1)).op("Abs").op("Min", 1)
        groups["jump"] = 0.5 + 0.5 * (away * pi).op("Cos")
    return {name: groups[name] for name, where in encoder.control_columns.items() if where.stop > where.start}


def _pose(model: Model, vectors: Symbol, root: Symbol, ground: Symbol) -> tuple[Symbol, Symbol]:
    skeleton, codec = model.encoder.skeleton, model.encoder.codec
    heading, turns = root[:, 2:], vectors[:, codec.turns].reshape(0, -1, 4)
    x, z = _turn(vectors[:, :1], vectors[:, 2:3], heading)
    hips = joined([root[:, :1] + x, ground + vectors[:, 1:2], root[:, 1:2] + z])
    spin = (heading / 2).op("Sin") * np.array([0.0, 1, 0, 0]) + (heading / 2).op("Cos") * rot.IDENTITY
    rotations = _multiply(spin[:, None], turns / turns.length()).take(codec.leaders)
    outer = (rotations[:, :, :, None] * rotations[:, :, None]).reshape(0, -1)
    positions = (outer @ skeleton.position_table).reshape(0, -1, 3) + hips[:, None]
    if skeleton.roles.translated:
        carried = np.kron(skeleton.ancestry[:, skeleton.roles.translated].T, np.eye(3))
        moves = (vectors[:, codec.turns.stop :] @ carried).reshape(0, -1, 3)
        x, z = _turn(moves[:, :, :1], moves[:, :, 2:], heading[:, None])
        positions = positions + joined([x, moves[:, :, 1:2], z], 2)
    return positions, rotations


def _probes(encoder: Encoder, moves: Symbol, root: Symbol) -> Symbol:
    sides, aheads = (
        root.graph.constant(axis) for axis in encoder.legs.length * np.array(encoder.layout.ground_probes).T
    )
    places = []
    for axis, around in enumerate(_turn(sides, aheads, root[:, 2:])):
        here = root[:, axis : axis + 1]
        places.append(joined([here, here + moves[:, axis : axis + 1, 1:].reshape(0, -1), here + around])[:, :, None])
    return joined(places, 2)

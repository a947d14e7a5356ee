"""A network's whole step, short of obstacles and the foot lock, as one ONNX graph. docs/onnx.md has its layout.

All that is carried between frames is in one `state`, stored so that zeros are a character at rest.
"""

import json
from math import pi
from pathlib import Path

import numpy as np

from character.command import GAITS
from character.controller import DT
from character.neural.experts import NUMPY, Backend, forward
from character.neural.features import AROUND, JUMP_MARKS, JUMP_SECONDS, MARK_SECONDS
from character.neural.idle import IDLE_RATES
from character.neural.model import SETTLING, Model
from character.trajectory import AHEAD, SLOWEST, STAGES, Handling, filters
from mocap import rotations as rot
from mocap.clip import Gait
from mocap.files import atomic

from .symbols import Sheet, Symbol, joined

VERSION = 1
PROBES = 1 + len(AHEAD) + len(AROUND)
_PHASES = 4096  # entries in the table of a gate that reads the phase
_FILTERS = (3 + len(Gait)) * (STAGES + 1)
_ONNX = Backend(lambda x: x.op("Elu"), lambda x: x.op("Softmax", axis=-1), np.asarray)
_PRODUCT = rot.multiply(np.eye(4)[:, None], np.eye(4)).reshape(16, 4)


def write_onnx(model: Model, path: Path) -> None:
    encoder, sheet = model.encoder, Sheet()
    joints, legs = len(encoder.skeleton), len(encoder.legs.ankles)
    velocity, facing, gait = sheet.input("velocity", 2), sheet.input("facing", 2), sheet.input("gait", 1)
    ground, root = sheet.input("ground", PROBES), sheet.input("root", 3)
    state = sheet.input("state", size := _FILTERS + 5 + encoder.feet.stop)
    phase, seconds, jump_left, jump_wanted, may_jump = (state[:, _FILTERS + n : _FILTERS + n + 1] for n in range(5))
    feet = state[:, _FILTERS + 5 :] + model.standing_feet

    asked = (gait - np.arange(len(Gait), dtype=float)).op("Abs").op("Neg").above(-0.5)
    stages, moves, root = _advance(model.handling, velocity * (1 - asked[:, :1]), facing, asked, root, state)
    jump_wanted = jump_wanted.op("Max", asked.take([Gait.JUMP])) * (1 - jump_left.above(DT / 2))
    jump_left = (jump_left - DT).op("Max", jump_wanted * may_jump * JUMP_SECONDS)
    controls, stirring = _controls(model, moves, root[:, 2:], ground, stages, JUMP_SECONDS - jump_left)
    outputs = _predict(model, joined([controls, feet]), phase)

    standing, contacts = outputs.take([encoder.standing]), outputs[:, encoder.contacts]
    landed = contacts[:, :2].above(0.5).above(feet[:, encoder.contacts][:, :2].above(0.5))
    may_jump = joined([landed, standing.above(0.8)]).op("ReduceMax", axes=[1])
    if model.gate.uses_phase:
        pull = 0.5 * standing * standing * (4 * pi * phase).op("Sin")
        phase = phase + (outputs.take([encoder.phase_rate]).op("Relu") - pull) * DT
        phase = phase - phase.op("Floor")
    resting = (1 - 10 * stirring.op("ReduceMax", axes=[1])).op("Relu")
    feet = outputs[:, encoder.feet]
    feet = (feet + SETTLING * resting * (model.standing_feet - feet)).clip(*model.feet_range)
    seconds = seconds + DT
    sway = standing * standing * (seconds * np.array(IDLE_RATES)).op("Sin")
    positions, rotations = _pose(model, outputs[:, encoder.shape] + sway @ model.idle, root, ground[:, :1])

    parents = encoder.skeleton.parents
    inverses = np.where(parents[:, None] < 0, 0.0, rot.inverse(np.ones(4))) * rotations.take(np.maximum(parents, 0))
    sheet.output("positions", positions, joints, 3)
    sheet.output("rotations", rotations, joints, 4)
    sheet.output("local_rotations", _multiply(inverses + (parents[:, None] < 0) * rot.IDENTITY, rotations), joints, 4)
    sheet.output("contacts", contacts.clip(0, 1), legs)
    sheet.output("probes", _probes(moves, root, encoder.legs.length), PROBES, 2)
    sheet.output("next_root", root, 3)
    carried = [stages.reshape(-1, _FILTERS), phase, seconds, jump_left, jump_wanted, may_jump]
    sheet.output("next_state", joined([*carried, feet - model.standing_feet]), size)
    with atomic(path) as scratch:
        scratch.write_bytes(sheet.finished(_notes(model)).SerializeToString())


def _notes(model: Model) -> dict[str, str]:
    skeleton = model.encoder.skeleton
    notes = {"format_version": VERSION, "dt": DT, "gaits": GAITS, "names": skeleton.names}
    notes |= {"parents": skeleton.parents.tolist(), "offsets": skeleton.offsets.tolist()}
    notes["ankles"] = model.encoder.legs.ankles.tolist()
    return {key: json.dumps(value) for key, value in notes.items()}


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
    handling: Handling, velocity: Symbol, facing: Symbol, asked: Symbol, root: Symbol, state: Symbol
) -> tuple[Symbol, Symbol, Symbol]:
    """The filters' stages (batch, channels, stages), with the heading's counted from the root's own; the moves
    (batch, 3, moves); and the root.
    """
    stages, heading = state[:, :_FILTERS].reshape(0, -1, STAGES + 1), root[:, 2:]
    turning, speed, course = stages[:, 2:3].reshape(0, -1), velocity.length(), _bearing(velocity)
    travels, held = speed.above(SLOWEST * (1 - 1e-6)), facing.length().above(0)
    wanted = held * _bearing(facing) + (1 - held) * (travels * course + (1 - travels) * (heading + turning[:, :1]))
    ahead = (course - wanted).op("Cos").op("Relu") ** 4
    limit = handling.side_speed + (handling.top_speed - handling.side_speed) * ahead
    turn = wanted - heading - turning[:, 2:3]
    turn = turn - 2 * pi * (turn / (2 * pi) + 0.5).op("Floor") + turning[:, 2:3]
    goals = joined([velocity * travels * limit / speed.op("Max", limit), turn, asked])
    step, forecast = filters(handling)
    stages = (joined([goals[:, :, None], stages[:, :, 1:]], 2)[:, :, None] @ step.swapaxes(1, 2)).reshape(0, 0, -1)
    moves = (stages[:, :3, None] @ forecast.swapaxes(1, 2)).reshape(0, 0, -1)
    root = root + stages[:, :3, STAGES:].reshape(0, -1) * np.array([DT, DT, 1])
    return stages - stages[:, :, STAGES:] * (np.arange(len(step)) == 2)[:, None], moves, root


def _controls(
    model: Model, moves: Symbol, heading: Symbol, ground: Symbol, stages: Symbol, jump_seconds: Symbol
) -> tuple[Symbol, Symbol]:
    x, z, turns = (moves[:, axis : axis + 1].reshape(0, -1) for axis in range(3))
    travel = joined([axis[:, :, None] for axis in _turn(x, z, heading.op("Neg"))], 2)
    speeds = travel.length().reshape(0, -1)
    stirring = (4 * (speeds + 0.3 * turns.op("Abs"))).op("Tanh")
    parts = [travel.reshape(0, -1), turns, speeds, stirring, 0.8 * ((ground[:, 1:] - ground[:, :1]) / 0.8).op("Tanh")]
    if model.encoder.gaits:
        parts.append(stages[:, 3:, STAGES:].reshape(0, -1).take(model.encoder.gaits))
    if model.encoder.jumps:
        away = (jump_seconds / MARK_SECONDS - np.arange(1.0, JUMP_MARKS + 1)).op("Abs").op("Min", 1)
        parts.append(0.5 + 0.5 * (away * pi).op("Cos"))
    return joined(parts), stirring


def _predict(model: Model, inputs: Symbol, phase: Symbol) -> Symbol:
    scaled = (inputs - model.scaling.input_mean) / model.scaling.input_scale
    if model.gate.uses_phase:
        table = model.gate.blend(model.weights, None, np.arange(_PHASES + 2) / _PHASES, NUMPY)
        entry = (phase * _PHASES).op("Floor")
        blend = entry.rows_of(table) + (phase * _PHASES - entry) * entry.rows_of(np.diff(table, axis=0))
    else:
        blend = model.gate.blend(model.weights, scaled, np.empty(0), _ONNX)
    return forward(model.weights, scaled, blend, _ONNX) * model.scaling.output_scale + model.scaling.output_mean


def _pose(model: Model, shapes: Symbol, root: Symbol, ground: Symbol) -> tuple[Symbol, Symbol]:
    heading, turns = root[:, 2:], shapes[:, 3:].reshape(0, -1, 4)
    x, z = _turn(shapes[:, :1], shapes[:, 2:3], heading)
    hips = joined([root[:, :1] + x, ground + shapes[:, 1:2], root[:, 1:2] + z])
    spin = (heading / 2).op("Sin") * np.array([0.0, 1, 0, 0]) + (heading / 2).op("Cos") * rot.IDENTITY
    rotations = _multiply(spin[:, None], turns / turns.length()).take(model.encoder.leaders)
    outer = (rotations[:, :, :, None] * rotations[:, :, None]).reshape(0, -1)
    return (outer @ model.encoder.skeleton.position_table).reshape(0, -1, 3) + hips[:, None], rotations


def _probes(moves: Symbol, root: Symbol, leg_length: float) -> Symbol:
    sides, aheads = (root.sheet.constant(axis) for axis in leg_length * np.array(AROUND).T)
    places = []
    for axis, around in enumerate(_turn(sides, aheads, root[:, 2:])):
        here = root[:, axis : axis + 1]
        places.append(joined([here, here + moves[:, axis : axis + 1, 1:].reshape(0, -1), here + around])[:, :, None])
    return joined(places, 2)

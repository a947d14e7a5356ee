"""The frames that motion matching plays, and their file."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d
from tqdm import tqdm

from locomotion.augmentation.preparation import prepare_augmentation
from locomotion.augmentation.samples import joined
from locomotion.features.encoder import Encoder
from locomotion.features.stored import read_spec, write_spec
from locomotion.step.model import ControllerModel
from mocap.base import store
from mocap.base.arrays import Floats, Ints
from mocap.base.snapshots import Immutable
from mocap.clip import DataSet

from .compression import read_compressed, write_compressed
from .parameters import TRAJECTORY, MatchingParameters
from .style_features import style_features, usual_in_hard_moves

KIND, VERSION = "matching database", 3
TAKES = 224
RESPONSE = 0.31  # seconds; a little slower than a network, which can blend the few hard turns that it is shown
SHIN_GAP = 0.15  # leg lengths; wider than a network's, as a switch can swing a foot at the other leg
SMOOTHING = 1.0  # frames; re-planted legs can snap straight
# The steps to which a file holds its values: metres and quaternions of the pose, and all else.
POSE_STEP, FEET_STEP, CONTROL_STEP, COARSE_STEP = 0.0015, 0.005, 0.01, 0.05


@dataclass(frozen=True, eq=False)
class Database(Immutable):
    """Takes, end to end, encoded as a network's samples are."""

    encoder: Encoder
    controls: Floats  # (frames, controls)
    outputs: Floats  # (frames, outputs)
    style: Floats  # as `style_features` gives it
    phase: Floats  # (frames, 2): its cosine and sine, and zero in a stand
    gait: Ints  # (frames,)
    room: Ints  # (frames,): how many more follow in the same take
    idle: Floats
    style_poses: Floats  # (styles - 1, pose): how each motion style carries itself, against the default
    parameters: MatchingParameters

    @cached_property
    def record(self) -> ControllerModel:
        return self.encoder.record(self.idle)


def build_database(data: DataSet, seed: int, takes: int, response: float | None = None) -> Database:
    """Studios capture "dance cards" of starts, stops and turns for matching. These are synthesised from any steps."""
    augmentation = replace(prepare_augmentation(data, False, response or RESPONSE, lively=False), uneven_share=0)
    synthesised = augmentation.takes(takes, np.random.default_rng(seed))
    samples = joined(list(tqdm(synthesised, "synthesising", takes, leave=False, disable=None)))
    by_take = usual_in_hard_moves(augmentation.encoder, samples).reshape(takes, -1, samples.outputs.shape[1])
    outputs = gaussian_filter1d(by_take, SMOOTHING, axis=1, mode="nearest").reshape(samples.outputs.shape)
    angle, stepping = 2 * np.pi * samples.phase, 1 - outputs[:, [augmentation.encoder.standing]]
    return Database(
        encoder=_with_shin_gap(augmentation.encoder),
        controls=samples.controls,
        outputs=outputs,
        style=style_features(augmentation.encoder, augmentation.frames, samples).astype(np.float32),
        phase=np.c_[np.cos(angle), np.sin(angle)] * stepping,
        gait=samples.gait,
        room=samples.room.astype("i2"),
        idle=augmentation.postures.idle,
        style_poses=augmentation.postures.styles[1:],
        parameters=MatchingParameters(),
    )


def _with_shin_gap(old: Encoder) -> Encoder:
    layout = replace(old.layout, shin_gap=SHIN_GAP)
    return Encoder(old.skeleton, old.gaits, old.jumps, old.trajectory, layout, old.styles, old.gait_speeds)


def _output_steps(encoder: Encoder) -> Floats:
    steps = np.full(encoder.output_count, COARSE_STEP)
    steps[encoder.pose] = POSE_STEP
    steps[np.hstack([encoder.foot_columns("heel"), encoder.foot_columns("ball")])] = FEET_STEP
    return steps


def write_database(database: Database, path: Path) -> None:
    encoder, length = database.encoder, int(database.room[0]) + 1
    with store.create(path, KIND, VERSION) as file:
        write_spec(file, encoder, matching=asdict(database.parameters))
        store.write_arrays(file, "frames", {"idle": database.idle, "style_poses": database.style_poses})
        for name in ("gait", "room"):
            file["frames"].create_dataset(name, data=getattr(database, name), compression="gzip", fletcher32=True)
        for name, rows, steps in (
            ("controls", database.controls, np.full(encoder.control_count, CONTROL_STEP)),
            ("outputs", database.outputs, _output_steps(encoder)),
            ("manner", database.style, np.full(database.style.shape[1], COARSE_STEP)),
            ("phase", database.phase, np.full(2, COARSE_STEP)),
        ):
            write_compressed(file["frames"], name, rows.reshape(-1, length, len(steps)), steps)


def _stored(file: store.Group) -> Database:
    (encoder, spec), frames = read_spec(file), file["frames"]
    gait, room, idle = (frames[name][()] for name in ("gait", "room", "idle"))
    if store.version_of(file) == 1:
        controls, outputs, style = (frames[name][()] for name in ("controls", "outputs", "manner"))
        phase = np.zeros((len(style), 2), np.float32)
        style_poses = np.zeros((0, encoder.codec.size), np.float32)
        weights = {name: weight for name, weight in TRAJECTORY.items() if name in encoder.control_columns}
        parameters = MatchingParameters(trajectory_weights=weights)
    else:
        parts = ("controls", "outputs", "manner", "phase")
        controls, outputs, style, phase = (read_compressed(frames[name]) for name in parts)
        style_poses = frames["style_poses"][()]
        parameters = MatchingParameters(
            **{field.name: spec["matching"][field.name] for field in fields(MatchingParameters)}
        )
    return Database(encoder, controls, outputs, style, phase, gait, room, idle, style_poses, parameters)


def read_database(path: Path) -> Database:
    with store.read(path, KIND, VERSION) as file:
        database = _stored(file)
        encoder = database.encoder
        frames = len(database.room)
        shapes = database.controls.shape, database.outputs.shape, database.style.shape[:-1], database.gait.shape
        if shapes != ((frames, encoder.control_count), (frames, encoder.output_count), (frames,), (frames,)):
            raise ValueError("its parts do not fit together")
        if (np.arange(frames) + database.room >= frames).any() or not np.isfinite(database.outputs).all():
            raise ValueError("its frames hold impossible values")
        if (database.phase.shape, len(database.style_poses)) != ((frames, 2), len(encoder.styles) - 1):
            raise ValueError("its parts do not fit together")
        _ = database.record  # which checks that its parts fit together
        return database

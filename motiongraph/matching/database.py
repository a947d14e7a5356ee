"""The frames that motion matching plays, and their file."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from character.neural.features import Encoder
from character.neural.model import read_arrays, read_spec, write_arrays, write_spec
from character.neural.repertoire import prepare_rehearsal
from character.neural.samples import joined
from character.trajectory import Handling
from mocap import store
from mocap.arrays import Floats, Ints
from mocap.clip import DataSet

from .manner import STYLES, manner_of

KIND, VERSION = "matching database", 1
TAKES = 192
SMOOTHING = 1.0  # frames; re-planted legs can snap straight


@dataclass(frozen=True, eq=False)
class Database:
    """Takes, end to end, encoded as a network's samples are. Half precision is finer than a millimetre."""

    encoder: Encoder
    handling: Handling
    controls: Floats  # (frames, controls)
    outputs: Floats  # (frames, outputs)
    manner: Floats  # as `manner_of` gives it
    gait: Ints  # (frames,)
    room: Ints  # (frames,): how many more follow in the same take
    idle: Floats


_ARRAYS = ("controls", "outputs", "manner", "gait", "room", "idle")


def build_database(data: DataSet, seed: int, takes: int) -> Database:
    """Studios capture "dance cards" of starts, stops and turns for matching. These are rehearsed from any steps."""
    rehearsal = replace(prepare_rehearsal(data.clips, lead_by_side=False), uneven_share=0)
    rng = np.random.default_rng(seed)
    samples = joined([rehearsal.takes(len(part), rng) for part in np.array_split(range(takes), -(-takes // 64))])
    outputs = samples.outputs.reshape(takes, -1, samples.outputs.shape[1])
    outputs = gaussian_filter1d(outputs, SMOOTHING, axis=1, mode="nearest").reshape(samples.outputs.shape)
    encoder = rehearsal.capture.encoder
    controls, outputs, manner = (part.astype("f2") for part in (samples.controls, outputs, manner_of(encoder, samples)))
    rest = samples.gait, samples.room.astype("i2"), rehearsal.postures.idle
    return Database(encoder, rehearsal.handling, controls, outputs, manner, *rest)


def write_database(database: Database, path: Path) -> None:
    with store.create(path, KIND, VERSION) as file:
        write_spec(file, database.encoder, database.handling)
        write_arrays(file, "frames", {name: getattr(database, name) for name in _ARRAYS})


def read_database(path: Path) -> Database:
    with store.read(path, KIND, VERSION) as file:
        encoder, handling, _ = read_spec(file)
        database = Database(encoder, handling, **read_arrays(file, "frames"))
        frames = np.arange(len(database.room))
        widths = [(len(encoder.relevance),), (encoder.standing + 1,), (STYLES + 1,), ()]
        if [getattr(database, name).shape for name in _ARRAYS[:4]] != [(len(frames), *width) for width in widths]:
            raise ValueError("its parts do not fit together")
        if (frames + database.room >= len(frames)).any() or not np.isfinite(database.outputs).all():
            raise ValueError("its frames hold impossible values")
        return database

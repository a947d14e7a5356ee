"""Recorded tracks of the game's own bodies, for characters to follow."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from locomotion.command import Body, Command
from locomotion.controller import DT
from locomotion.game_loop import GameController
from locomotion.world.ground import World
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at, shown
from mocap.base.table import Column, Row, read_table
from mocap.clip import FPS
from mocap.pose import Pose

from .tables import DEGREES, MAX_SECONDS, METRES, SECONDS

MAX_METRES = 1e5  # from the origin
RUN_UP = FPS  # unseen frames, so that a track which begins under way begins in mid-stride
_COLUMNS = (
    Column("time", SECONDS),
    Column("x", METRES),
    Column("y", METRES, required=False),
    Column("z", METRES),
    Column("facing", DEGREES, required=False),
    Column("grounded", required=False),
    Column("id", required=False),
)
_GROUNDED = {"": 1, "1": 1, "1.0": 1, "1,0": 1, "true": 1, "yes": 1, "0": 0, "0.0": 0, "0,0": 0, "false": 0, "no": 0}


@dataclass(frozen=True, eq=False)
class Track:
    """Each body's rows are (rows, 6): time, x, y, z, facing in radians, and grounded. y and facing may be NaN."""

    bodies: list[Floats]
    is_crowd: bool

    @property
    def seconds(self) -> float:
        return float(max(rows[-1, 0] for rows in self.bodies))


def _values(row: Row) -> list[float]:
    if row.cells["y"] and not row.cells["z"]:
        raise row.error("z is missing; a track with no y needs the header time,x,z")
    x, y, z = (row.number(axis) if axis != "y" or row.cells["y"] else math.nan for axis in "xyz")
    if max(abs(x), abs(z), abs(y)) > MAX_METRES:
        raise row.error(f"the place is over {MAX_METRES:g} m from the origin; x, y and z are metres")
    if (grounded := _GROUNDED.get(row.cells["grounded"].lower())) is None:
        raise row.error(f"grounded must be 1 or 0, not {shown(row.cells['grounded'])}")
    facing = math.radians(math.fmod(row.number("facing"), 360)) if row.cells["facing"] else math.nan
    return [row.number("time"), x, y, z, facing, grounded]


def read_track(path: Path) -> Track:
    """Its times count from its first."""
    rows, bodies = read_table(path, _COLUMNS), dict[str, list[list[float]]]()
    for row in rows:
        own, values = bodies.setdefault(row.cells["id"], []), _values(row)
        if own and values[0] < own[-1][0]:
            raise row.error(f"time goes back, from {own[-1][0]:g} to {values[0]:g}; a crowd needs a column named id")
        own.append(values)
    start = min((own[0][0] for own in bodies.values()), default=0.0)
    track = Track([np.array(own) - [start, 0, 0, 0, 0, 0] for own in bodies.values()], any(bodies))
    if not rows or not track.seconds:
        raise FootworkError(at(path, "a track needs two rows at different times", rows[-1].line if rows else 1))
    if track.seconds > MAX_SECONDS:
        raise rows[-1].error(
            f"the track lasts {track.seconds:g} s, past the limit of {MAX_SECONDS:g}; times are seconds"
        )
    return track


def _sampled(rows: Floats, times: Floats, world: World) -> Floats:
    """(times, 5): x, y, z, facing and grounded. A body waits at its first place, and at its last."""
    x, z = (np.interp(times, rows[:, 0], rows[:, axis]) for axis in (1, 3))
    heights = np.where(np.isnan(rows[:, 2]), world.height(rows[:, 1:4]), rows[:, 2])
    y = np.interp(times, rows[:, 0], heights)
    y = np.where(np.interp(times, rows[:, 0], np.isnan(rows[:, 2])) == 1, world.height(np.c_[x, z]), y)
    facing, faced = np.full(len(times), np.nan), ~np.isnan(rows[:, 4])
    last = (np.searchsorted(rows[:, 0], times + DT / 100) - 1).clip(0)
    if faced.any():
        facing = np.where(faced[last], np.interp(times, rows[faced, 0], np.unwrap(rows[faced, 4])), np.nan)
    return np.c_[x, y, z, facing, rows[last, 5]]


def _first_heading(frames: Floats) -> float:
    """Its own, or else that of its first travel."""
    moves = np.diff(frames[:, :3:2], axis=0)
    return float(frames[0, 3] if np.isfinite(frames[0, 3]) else np.arctan2(*moves[moves.any(axis=1).argmax()]))


def followed(controller: GameController, track: Track, commands: Iterable[Command]) -> Iterator[Pose]:
    """A pose for each frame from the track's first row to its last, with a command for each."""
    times = np.arange(max(round(track.seconds * FPS), 1) + 1) / FPS
    frames = np.stack([_sampled(rows, times, controller.world) for rows in track.bodies], axis=1)
    run_up = np.repeat(frames[:1], RUN_UP, axis=0)
    run_up[..., :3] += np.arange(-RUN_UP, 0)[:, None, None] * (frames[1] - frames[0])[:, :3] * [1, 0, 1]
    controller.reset(run_up[0, :, :3:2], [_first_heading(own) for own in frames.swapaxes(0, 1)])
    steps = zip(frames, commands, strict=False)
    for index, (frame, command) in enumerate(steps):
        for earlier in run_up[: RUN_UP * (not index)]:
            controller.step(Command(gait=command.gait, style=command.style), body=_body(earlier))
        yield controller.step(command, body=_body(frame))


def _body(frame: Floats) -> Body:
    return Body(frame[:, :3], frame[:, 3], frame[:, 4])

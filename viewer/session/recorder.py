"""Recording one character's commands and poses, so that both can be saved as a take."""

import math
import shlex
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from locomotion.command import Command
from locomotion.drivers.tables import MAX_SECONDS
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.base.files import atomic
from mocap.pose import Pose

from .playlist import Entry

_SUFFIXES = (".bvh", ".glb", ".csv")
_UNPUSHED = "leaves out the shoves and balls, so a replay will differ"


class Recorder:
    """It rounds the start and each command to what a file can say before they are used, so a replay is exact."""

    def __init__(self, entry: Entry, place: Floats, heading: float) -> None:
        self._entry = entry
        self._start = (round(place[0], 4), round(place[1], 4), _degrees(heading))
        self.place = np.array(self._start[:2])
        self.heading = math.radians(self._start[2])
        self.pushed = False  # by a shove or a ball, which a commands file cannot say
        self._most_steps = round(MAX_SECONDS / entry.controller.dt)
        self._steps = 0
        self._rows: list[tuple[int, str, str]] = []  # each new command's step, its cells, and those of its look
        self._positions = bytearray()
        self._rotations = bytearray()

    def add_command(self, command: Command) -> Command:
        """Record the next step's command for one character, and give the one to step with."""
        x, z = (round(float(speed), 4) for speed in np.ravel(command.velocity))
        facing = None if command.facing is None else _degrees(float(np.asarray(command.facing)))
        row = f"{x:z.4f},{z:z.4f},{'' if facing is None else f'{facing:z.2f}'},{command.gait or ''}"
        row += f",{_cell(command.style)}" * bool(self._entry.controller.styles)
        row += f",{_cell(command.action)}" * bool(self._entry.actions)
        point = None if command.look_at is None else tuple(np.round(np.asarray(command.look_at, float), 3) + 0.0)
        look = "".join(f",{along:.3f}" for along in point or ())
        if self._steps < self._most_steps and not (self._rows and self._rows[-1][1:] == (row, look)):
            self._rows.append((self._steps, row, look))
        facing = None if facing is None else math.radians(facing)
        return replace(command, velocity=(x + 0.0, z + 0.0), facing=facing, look_at=point)

    def add_pose(self, pose: Pose) -> None:
        """Record that step's pose, (joints,)."""
        if self._steps < self._most_steps and self._entry.write:
            self._steps += 1
            self._positions += pose.positions.astype(np.float32).tobytes()
            self._rotations += pose.rotations.astype(np.float32).tobytes()

    def save(self, suffix: str) -> str:
        """Write the take in the current folder, under the first free name, and give the message to show."""
        entry = self._entry
        controller = entry.controller
        if entry.write is None:
            raise FootworkError(f"{entry.title} is a recording already; `footwork convert` saves it in another format")
        stems = (Path(f"take-{number:03}") for number in count(1))
        stem = next(stem for stem in stems if not any(stem.with_suffix(each).exists() for each in _SUFFIXES))
        motion = stem.with_suffix(suffix)
        commands = stem.with_suffix(".csv")
        numbers = (np.frombuffer(bytes(kept), np.float32) for kept in (self._positions, self._rotations))
        positions, rotations = (kept.reshape(self._steps, len(controller.skeleton), -1) for kept in numbers)
        entry.write(Pose(positions, rotations), motion)
        cut_short = "the first " if self._steps == self._most_steps else ""
        saved = f"Saved {cut_short}{self._steps * controller.dt:.1f} s as {motion}"
        if not entry.steerable:
            return saved
        start = [f"{number:z.4f}" for number in self._start]
        replay = ["footwork", "run", *entry.arguments, "--start", *start, "--commands", commands.name]
        lines = ["# " + " ".join(shlex.join([*replay, "-o", f"{stem.name}-again{suffix}"]).splitlines())]
        lines += [f"# It {_UNPUSHED}"] * self.pushed
        more = ",style" * bool(controller.styles) + ",action" * bool(entry.actions)
        lines += ["time,vx,vz,facing,gait" + more + ",look_x,look_y,look_z" * any(look for *_, look in self._rows)]
        rows = [*self._rows, (self._steps, ",,,", "")]
        lines += [f"{step * controller.dt:.4f},{row}{look}" for step, row, look in rows]
        with atomic(commands) as scratch:
            scratch.write_text("\n".join(lines) + "\n", "utf-8", "replace")
        return f"{saved} and {commands}" + f", which {_UNPUSHED}" * self.pushed


def _cell(style: object) -> str:
    text = " + ".join(f"{name}={share}" for name, share in style.items()) if isinstance(style, Mapping) else style or ""
    return '"{}"'.format(str(text).replace('"', '""')) if text else ""


def _degrees(radians: float) -> float:
    return round(math.remainder(math.degrees(radians), 360), 2) + 0.0

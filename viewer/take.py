"""Keeping what one character was told and what it did, so that both can be saved."""

import math
import shlex
from itertools import count
from pathlib import Path

import numpy as np

from character.command import Command
from character.tables import MAX_SECONDS
from mocap.arrays import Floats
from mocap.errors import FootworkError
from mocap.files import atomic
from mocap.pose import Pose

from .cast import Member

_SUFFIXES = (".bvh", ".glb", ".csv")


class Take:
    """It rounds the start and each command to what a file can say before they are used, so a replay is exact."""

    def __init__(self, member: Member, place: Floats, heading: float) -> None:
        self._member, self._start = member, (round(place[0], 4), round(place[1], 4), _degrees(heading))
        self.place, self.heading = np.array(self._start[:2]), math.radians(self._start[2])
        self._most = round(MAX_SECONDS / member.controller.dt)
        self._steps, self._rows = 0, list[tuple[int, str]]()  # the step at which each new command came
        self._positions, self._rotations = bytearray(), bytearray()

    def note(self, command: Command) -> Command:
        """Take in the next step's command for one character, and give the one to step with."""
        x, z = (round(float(speed), 4) for speed in np.ravel(command.velocity))
        facing = None if command.facing is None else _degrees(float(np.asarray(command.facing)))
        row = f"{x:z.4f},{z:z.4f},{'' if facing is None else f'{facing:z.2f}'},{command.gait or ''}"
        if self._steps < self._most and not (self._rows and self._rows[-1][1] == row):
            self._rows.append((self._steps, row))
        return Command((x + 0.0, z + 0.0), None if facing is None else math.radians(facing), command.gait)

    def keep(self, pose: Pose) -> None:
        """Take in that step's pose, (joints,)."""
        if self._steps < self._most and self._member.write:
            self._steps += 1
            self._positions += pose.positions.astype(np.float32).tobytes()
            self._rotations += pose.rotations.astype(np.float32).tobytes()

    def save(self, suffix: str, folder: Path = Path()) -> str:
        """Write it under the first name that is free, and say what was written."""
        member, controller = self._member, self._member.controller
        if member.write is None:
            raise FootworkError(f"{member.title} is a recording already; `footwork convert` saves it in another format")
        stems = (folder / f"take-{number:03}" for number in count(1))
        stem = next(stem for stem in stems if not any(stem.with_suffix(each).exists() for each in _SUFFIXES))
        motion, commands = stem.with_suffix(suffix), stem.with_suffix(".csv")
        numbers = (np.frombuffer(bytes(kept), np.float32) for kept in (self._positions, self._rotations))
        member.write(Pose(*(kept.reshape(self._steps, len(controller.skeleton), -1) for kept in numbers)), motion)
        saved = f"Saved {'the first ' * (self._steps == self._most)}{self._steps * controller.dt:.1f} s as {motion}"
        if not member.steerable:
            return saved
        start = [f"{number:z.4f}" for number in self._start]
        replay = ["footwork", "run", *member.arguments, "--start", *start, "--commands", commands.name]
        lines = ["# " + " ".join(shlex.join([*replay, "-o", f"{stem.name}-again{suffix}"]).splitlines())]
        lines += ["time,vx,vz,facing,gait"]
        lines += [f"{step * controller.dt:.4f},{row}" for step, row in [*self._rows, (self._steps, ",,,")]]
        with atomic(commands) as scratch:
            scratch.write_text("\n".join(lines) + "\n", "utf-8", "replace")
        return f"{saved} and {commands}"


def _degrees(radians: float) -> float:
    return round(math.remainder(math.degrees(radians), 360), 2) + 0.0

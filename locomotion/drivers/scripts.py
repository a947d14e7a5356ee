"""Timed commands, and recording what a controller makes of any commands."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from locomotion.command import Command
from locomotion.controller import Controller
from mocap.clip import FPS
from mocap.pose import Pose


def record(controller: Controller, commands: Iterable[Command]) -> Pose:
    """(frames, count, joints)."""
    return gathered(controller, map(controller.step, commands))


def gathered(controller: Controller, poses: Iterable[Pose]) -> Pose:
    """The same, of poses that it gives one by one."""
    positions, rotations = bytearray(), bytearray()  # these grow in place; a list of poses would take twice the memory
    for pose in poses:
        positions += pose.positions.astype(np.float32).tobytes()
        rotations += pose.rotations.astype(np.float32).tobytes()
    shape = (-1, controller.count, len(controller.skeleton))
    return Pose(np.frombuffer(positions, "f4").reshape(*shape, 3), np.frombuffer(rotations, "f4").reshape(*shape, 4))


def script(rows: Sequence[tuple[float, Command]]) -> Iterator[Command]:
    """A row holds from its time until the next row's; the last row's time ends the run."""
    frame = 0
    for (end, _), command in zip(rows, [Command(), *(command for _, command in rows)], strict=False):
        while frame < round(end * FPS):
            frame += 1
            yield command

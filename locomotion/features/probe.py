"""A few commands on a bumpy slope, stored in a file with what came of them.

They are played again on loading, so a file that this code would move otherwise is refused, whatever the cause.
"""

from collections.abc import Callable

import numpy as np

from locomotion.command import Command
from locomotion.world.ground import CELL, World
from mocap.base.arrays import Floats
from mocap.base.store import Group, read_arrays, write_arrays
from mocap.clip import Gait

FRAMES = 30
TOLERANCE = 5e-3
# For each of a few characters: velocity x and z, facing, and Gait.
COMMANDS = np.array(
    [
        (0.9, 0.8, np.nan, Gait.WALK),
        (-1.0, 9.0, np.nan, Gait.RUN),
        (2.5, 0.5, -0.5, Gait.CROUCH),
        (0.0, 0.0, np.nan, Gait.JUMP),
        (0.0, 0.0, np.nan, Gait.STAND),
    ]
)
Play = Callable[[World, int, list[Command]], Floats]  # from a world, a count and a command for each frame


def _played(play: Play, heights: Floats, rows: Floats, frames: int) -> Floats:
    command = Command(rows[:, :2], rows[:, 2], [Gait(int(gait)).name.lower() for gait in rows[:, 3]])
    return play(World(heights), len(rows), [command] * frames)


def write_probe(file: Group, play: Play) -> None:
    marks = np.arange(-12, 13) * CELL
    heights = (0.1 * np.sin(3 * marks) + 0.25 * marks[:, None]).astype(np.float32)
    results = _played(play, heights, COMMANDS, FRAMES)
    write_arrays(
        file, "probe", {"heights": heights, "commands": COMMANDS, "frames": np.array(FRAMES), "results": results}
    )


def check_probe(file: Group, play: Play) -> None:
    stored = read_arrays(file, "probe")
    results = _played(play, stored["heights"], stored["commands"], int(stored["frames"]))
    if not np.allclose(results, stored["results"], rtol=0, atol=TOLERANCE):
        raise ValueError("it no longer answers commands as it did when it was stored")

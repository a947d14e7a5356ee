"""Running episodes side by side."""

from collections.abc import Callable

import numpy as np

from locomotion.command import Command
from locomotion.metrics.scores import Figures
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.clip import FPS
from physanim.controllers.tracking import TrackingController

SECONDS = 20
NUDGE = 30.0  # newtons, which make each episode differ


def directions(rng: np.random.Generator, count: int) -> Floats:
    return rot.turn(np.array([0.0, 1.0]), rng.uniform(-np.pi, np.pi, count))


def run(
    controller: TrackingController,
    frames: int,
    command: Callable[[int], Command],
    push: float,
    watch: Callable[[int], None] | None = None,
) -> Bools:
    """Who is down at each frame, (frames, count). Each is pushed once, from any side, in its third or fourth second."""
    rng = np.random.default_rng(0)
    times = rng.integers(2 * FPS, 4 * FPS, controller.count)
    forces = push * directions(rng, controller.count)
    down = np.zeros((frames, controller.count), bool)
    for frame in range(frames):
        controller.shove(forces * (times == frame)[:, None])
        controller.step(command(frame))
        down[frame] = controller.frames_down > 0
        if watch:
            watch(frame)
    return down


def successes(succeeded: Bools | np.bool_) -> Figures:
    return {"success_percent": 100 * float(succeeded.mean())}

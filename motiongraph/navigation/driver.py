"""A route as commands, for a controller that makes its own steps."""

from collections.abc import Iterator

import numpy as np

from locomotion.command import Command
from locomotion.controller import Controller
from locomotion.drivers.paths import SETTLE_SECONDS
from mocap.base.arrays import Floats
from mocap.base.series import smooth
from mocap.clip import FPS

POSITION_GAIN = 1.5  # m/s of correction for each metre off the path
STILL_SPEED = 0.12  # m/s, under which the command is to stand
SMOOTHING_SECONDS = 0.15


def follow_root_motion(controller: Controller, root_motion: Floats) -> Iterator[Command]:
    """Reset one character to the start of (frames, 3) of x, z and facing, and steer it along them, on time.

    A character trails its commands, so they are read from as far ahead as it lags.
    """
    controller.reset(root_motion[0, :2], root_motion[0, 2])
    ahead = round(controller.lag * FPS)
    padded = np.pad(root_motion, [(0, ahead + round(SETTLE_SECONDS * FPS)), (0, 0)], "edge")
    root_motion = smooth(padded, SMOOTHING_SECONDS * FPS)
    velocities = np.gradient(root_motion[:, :2], axis=0) * FPS
    for place, velocity, facing in zip(root_motion[:, :2], velocities[ahead:], root_motion[ahead:, 2], strict=False):
        moving = np.hypot(*velocity) > STILL_SPEED
        yield Command((velocity + POSITION_GAIN * (place - controller.position[0])) * moving, facing)

"""A route as commands, for a controller that makes its own steps."""

from collections.abc import Iterator

import numpy as np

from character.command import Command
from character.controller import Controller
from character.drivers import SETTLE_SECONDS
from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.series import smooth

PULL = 1.5  # the share of a miss that is made up in a second
STILL = 0.12  # m/s


def lead(controller: Controller, track: Floats) -> Iterator[Command]:
    """Start one character at the head of a track (frames, 3) of x, z and facing, and keep it to the track in time.

    A character trails its commands, so they are read from as far ahead as it lags.
    """
    controller.reset(track[0, :2], track[0, 2])
    ahead = round(controller.lag * FPS)
    track = smooth(np.pad(track, [(0, ahead + round(SETTLE_SECONDS * FPS)), (0, 0)], "edge"), 0.15 * FPS)
    velocities = np.gradient(track[:, :2], axis=0) * FPS
    for place, velocity, facing in zip(track[:, :2], velocities[ahead:], track[ahead:, 2], strict=False):
        moving = np.hypot(*velocity) > STILL
        yield Command((velocity + PULL * (place - controller.position[0])) * moving, facing)

"""Following a path."""

from collections.abc import Iterator

import numpy as np

from locomotion.command import Command
from locomotion.controller import Controller
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.base.series import smooth
from mocap.clip import FPS

WALKING_SPEED = 1.3  # m/s, where none is given
SPACING = 0.02  # metres between the points of a path, once resampled
SETTLE_SECONDS = 1.5  # of standing, at the end of a path
PULL = 0.8  # the share of a miss that is made up in one lag
LONGEST_BEND = 1.5  # metres to each side over which a path's bend is measured
ROUNDING = 0.3  # of corners, in lags of travel: a body that turns by its footsteps cannot take them sharp
NEAR_ENOUGH = 0.3  # metres from a path's end
PATIENCE_SECONDS = 10  # with no progress, after which a path is given up


def follow(controller: Controller, path: Floats, speed: float) -> Iterator[Command]:
    """Start one character at the first of the points (n, 2), facing the second, and walk it to the last."""
    path = path[np.r_[True, np.diff(path, axis=0).any(axis=1)]]
    if len(path) < 2 or speed <= 0:
        raise FootworkError("following a path needs two different points and a speed above zero")
    controller.reset(path[0], np.arctan2(*(path[1] - path[0])))
    yield from walk_along(controller, path, speed)


def walk_along(controller: Controller, path: Floats, speed: float) -> Iterator[Command]:
    """Walk the first character along a path (n, 2) that begins where it is.

    A character trails its commands, so what they steer is the place where it would come to rest. That place is led
    along a guide, and the body, which follows it smoothly, keeps to the path.
    """
    momentum = _Momentum(controller)
    guide = _guide(path, speed * momentum.lag)
    tangents, goal, stalled = rot.unit(np.diff(guide, axis=0, prepend=guide[:1])), 1, 0
    braking = speed**2 / (2 * controller.deceleration)
    while True:
        resting, stalled = momentum.resting_place(), stalled + 1
        while goal < len(guide) and (guide[goal] - resting) @ tangents[goal] <= 0:
            goal, stalled = goal + 1, 0
        if (len(guide) - goal - 1) * SPACING < braking and np.linalg.norm(guide[-1] - resting) < braking + NEAR_ENOUGH:
            break
        if goal < len(guide):
            course = speed * tangents[goal] + (guide[goal] - resting) * PULL / momentum.lag
        elif np.linalg.norm(course := guide[-1] - resting) < NEAR_ENOUGH:
            break
        if stalled > PATIENCE_SECONDS * FPS:
            x, z = controller.position[0]
            raise FootworkError(
                f"the character cannot finish the path: it gets no further than x {x:z.1f}, z {z:z.1f}; "
                f"something is in its way, or it cannot move at {speed:g} m/s"
            )
        velocity = speed * rot.unit(course)
        yield Command(velocity)
        momentum.add(velocity)
    yield from [Command()] * round(SETTLE_SECONDS * FPS)


def _guide(path: Floats, lead: float) -> Floats:
    """Close points that swing as wide of the path's bends as a body `lead` metres behind will cut them."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    marks = np.linspace(0, along[-1], max(2, round(along[-1] / SPACING) + 1))
    reach = np.minimum(np.minimum(marks, marks[::-1]), min(lead, LONGEST_BEND))
    behind, points, ahead = (
        np.stack([np.interp(marks + side * reach, along, column) for column in path.T], axis=1) for side in (-1, 0, 1)
    )
    spread = 1.2 / _Momentum.STAGES + ROUNDING**2  # the variance of the lag and of the rounding, in leads squared
    wide = points - (behind - 2 * points + ahead) * spread / 2
    return smooth(wide, max(ROUNDING * reach.max() / SPACING, 0.1))


class _Momentum:
    """The travel that past commands have yet to bring about, reckoned with a chain of filters as slow as the body."""

    STAGES = 4

    def __init__(self, controller: Controller) -> None:
        self._controller, self.lag = controller, max(controller.lag, controller.dt)
        self._velocities, self._place = np.zeros((self.STAGES, 2)), controller.position[0].copy()
        self._speeds = np.full(2, 0.05)  # recent averages: the true one, and the reckoned one

    def add(self, velocity: Floats) -> None:
        """Take in the command of the step that has just been made."""
        dt, place = self._controller.dt, self._controller.position[0].copy()
        for stage in self._velocities:
            stage += (velocity - stage) * dt / (self.lag / self.STAGES + dt)
            velocity = stage
        self._speeds += (np.linalg.norm([(place - self._place) / dt, velocity], axis=1) - self._speeds) * dt
        self._place = place

    def resting_place(self) -> Floats:
        """A character that is slower than it was told to be has that much less travel to come."""
        return self._place + self._velocities.mean(axis=0) * self.lag * min(self._speeds[0] / self._speeds[1], 1)

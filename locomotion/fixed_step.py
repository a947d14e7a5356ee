"""Advancing a controller by any time, though it steps by its own `dt` alone."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import Gait
from mocap.pose import Pose

from .command import Command, style_shares, unpack
from .controller import Controller

ROUNDING = 1e-6  # of a step


class FixedStep:
    """Steps the controller up to or just past the present, and interpolates between its last two steps."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._restart()

    def _restart(self) -> None:
        self._ahead = 0.0  # steps by which the controller is past the present
        self._poses: tuple[Pose, Pose] | None = None
        self._root_before = self._controller.position.copy(), self._controller.heading.copy()
        self._jumping = np.zeros(self._controller.count, bool)  # asked for since the last step

    def reset(self, position: ArrayLike, heading: ArrayLike) -> None:
        self._controller.reset(position, heading)
        self._restart()

    @property
    def position(self) -> Floats:
        now = self._controller.position
        return now + self._ahead * (self._root_before[0] - now)

    @property
    def heading(self) -> Floats:
        now = self._controller.heading
        return now + self._ahead * rot.wrap(self._root_before[1] - now)

    def advance(self, command: Command, seconds: float) -> Pose:
        controller = self._controller
        if seconds == controller.dt and not self._ahead and not self._jumping.any():
            pose = controller.step(command)
            self._poses = (Pose(pose.positions.copy(), pose.rotations.copy()),) * 2  # the caller may change its own
            return pose
        gait = unpack(command, controller.count)[2]  # a wrong command is refused before any time passes
        style_shares(command, ("", *controller.styles), controller.count)
        self._ahead -= seconds / controller.dt
        if self._ahead > -ROUNDING and self._poses:
            self._jumping |= gait == Gait.JUMP
        while self._ahead <= -ROUNDING or not self._poses:
            self._root_before = controller.position.copy(), controller.heading.copy()
            pose = controller.step(self._with_missed_jumps(command))
            self._poses = self._poses[1] if self._poses else pose, pose
            self._ahead += 1
        before, after = self._poses
        if self._ahead < ROUNDING:
            self._ahead = 0.0
            return Pose(after.positions.copy(), after.rotations.copy())
        positions = after.positions + self._ahead * (before.positions - after.positions)
        return Pose(positions, rot.blend(after.rotations, before.rotations, self._ahead))

    def _with_missed_jumps(self, command: Command) -> Command:
        """A button may have been pressed and let go between two steps."""
        if not self._jumping.any():
            return command
        gaits = np.where(self._jumping, "jump", np.array(command.gait, object)).tolist()
        self._jumping[:] = False
        return replace(command, gait=gaits)

"""What the controllers of simulated people share."""

import numpy as np
from numpy.typing import ArrayLike

from locomotion.controller import DT, Unstyled
from locomotion.world.ground import World
from mocap.base.arrays import Floats
from physanim.tracking.task import PUSH_FRAMES
from physanim.trained_policy import TrainedPolicy


class Simulated(Unstyled):
    dt = DT

    def __init__(self, trained: TrainedPolicy, world: World, count: int) -> None:
        self.skeleton = trained.body.skeleton
        self.world = world
        self.count = count
        self._body = trained.body
        self._policy = trained.policy
        self._frame_skip = trained.parameters.frame_skip

    def _begin(self, position: ArrayLike, heading: ArrayLike) -> tuple[Floats, Floats]:
        self._frame = 0
        self._shoves = np.zeros((self.count, 3))
        self._shoved_until = np.zeros(self.count, int)
        return np.broadcast_to(position, (self.count, 2)).astype(float), np.broadcast_to(heading, self.count) + 0.0

    def shove(self, forces: ArrayLike) -> None:
        given = np.broadcast_to(forces, (self.count, 2))
        who = given.any(axis=1)
        self._shoves[who, ::2] = given[who]
        self._shoved_until[who] = self._frame + PUSH_FRAMES

    def _forces(self) -> Floats:
        return self._shoves * (self._frame < self._shoved_until)[:, None]

"""A swimmer, as a controller."""

import numpy as np
from numpy.typing import ArrayLike

from locomotion.command import Command, unpack
from locomotion.world.ground import World
from mocap.base.arrays import Floats
from mocap.pose import Pose
from physanim.engine.simulation import staggered_phases
from physanim.swimming.swimmers import Swimmers
from physanim.trained_policy import TrainedPolicy

from .simulated import Simulated


class SwimmingController(Simulated):
    """It has a pool of its own, with no terrain, and takes no notice of a command's facing or gait."""

    STATE = ("_swimmers", "_shoves", "_shoved_until")
    lag = 1.5

    def __init__(self, trained: TrainedPolicy, count: int) -> None:
        super().__init__(trained, World(water=trained.parameters.swimming.surface), count)
        self._swimmers = Swimmers(trained.body, trained.parameters.swimming, count)
        self.reset()

    @property
    def position(self) -> Floats:
        return self._swimmers.centre[:, ::2]

    @property
    def heading(self) -> Floats:
        return self._swimmers.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._swimmers.start(np.arange(self.count), *self._begin(position, heading), staggered_phases(self.count))

    def step(self, command: Command) -> Pose:
        swimmers = self._swimmers
        if self._frame % self._frame_skip == 0:
            swimmers.act(self._policy.act(swimmers.observe(unpack(command, self.count)[0])))
        swimmers.forces[:] = self._forces()
        swimmers.advance()
        self._frame += 1
        return self._body.pose(swimmers.simulation.coordinates)

    def overlays(self) -> dict[str, Floats]:
        centre = self._swimmers.centre
        return {"trajectory": np.stack([centre, centre + self._swimmers.course], axis=1)}

    def signals(self) -> dict[str, Floats]:
        swimmers = self._swimmers
        return {"phase": swimmers.phase[:, None], "depth": swimmers.parameters.surface - swimmers.centre[:, 1:2]}

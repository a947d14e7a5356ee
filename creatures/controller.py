"""A creature as a controller: the command chooses its tokens. See `character.controller`."""

import numpy as np
from numpy.typing import ArrayLike

from character.command import Command, unpack
from character.controller import DT
from character.world import World
from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.pose import Pose

from .conduct import TOUCHING
from .creature import Creature
from .herd import Herd
from .practice import practised
from .tokens import STAY, towards

SLOWEST = 0.05  # m/s, under which a command is to stay
SLACK = np.radians(8)
FORESIGHT = 0.4  # seconds that a turn goes on for after its token, and for which its rate is remembered


class Beast:
    """It goes the commanded way at its own speed, on flat ground, and takes no notice of a facing or a gait."""

    dt, lag = DT, 0.9

    def __init__(self, creature: Creature, count: int) -> None:
        self.creature, self.world, self.count = practised(creature), World(), count
        self.skeleton, self._herd = creature.anatomy.skeleton, Herd(creature, count)
        self.reset()

    @property
    def position(self) -> Floats:
        return self._herd.position

    @property
    def heading(self) -> Floats:
        return rot.wrap(self._herd.heading)

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        count = self.count
        self._herd.stand(np.arange(count), np.broadcast_to(position, (count, 2)), np.broadcast_to(heading, count))
        self._herd.troop.strides[:], self._rates = np.arange(count) * 0.37 % 1, np.zeros((count, 3))

    def step(self, command: Command) -> Pose:
        assert self.creature.motions is not None
        herd, velocity = self._herd, unpack(command, self.count)[0]
        before = np.c_[herd.position, herd.heading]
        tokens = towards(velocity, before[:, 2] + FORESIGHT * self._rates[:, 2], SLACK)
        tokens[np.hypot(*velocity.T) < SLOWEST] = STAY
        track = herd.play(self.creature.motions[tokens], 1)[0]
        self._rates += ((np.c_[herd.position, herd.heading] - before) / DT - self._rates) * DT / FORESIGHT * 2
        return self.creature.anatomy.pose(track[:, 0])

    def overlays(self) -> dict[str, Floats]:
        times = np.linspace(0, 1, 5)[:, None]
        ways = rot.turn(self._rates[:, None, :2] * times, self._rates[:, 2:] * times[:, 0] / 2)
        return {"trajectory": np.insert(self.position[:, None] + ways, 1, 0, axis=-1)}

    def signals(self) -> dict[str, Floats]:
        anatomy, troop = self.creature.anatomy, self._herd.troop
        found = {"phase": troop.strides[:, None].copy(), "fallen": (self._herd.lying > 0)[:, None] * 1.0}
        if self.skeleton.roles.legs:
            heights = anatomy.undersides(troop.simulation.coordinates)[..., 1] / anatomy.height
            found["contacts"] = (
                np.stack([heights[:, feet].min(axis=(1, 2)) < TOUCHING for feet in anatomy.legs], 1) * 1.0
            )
        return found

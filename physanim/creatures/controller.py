"""A creature as a controller: the command chooses its tokens. See `locomotion.controller`."""

import numpy as np
from numpy.typing import ArrayLike

from locomotion.command import Command, unpack
from locomotion.controller import DT, Unstyled
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.pose import Pose
from physanim.engine.simulation import staggered_phases

from .body.measures import TOUCHING
from .body.respawning import RespawningBodies
from .creature import Creature
from .foraging.practice import practised
from .foraging.tokens import STAY, towards


class CreatureController(Unstyled):
    """It goes the commanded way at its own speed, on flat ground, and takes no notice of a facing or a gait."""

    STATE = ("_bodies", "_rates")
    dt = DT
    lag = 0.9

    def __init__(self, creature: Creature, count: int) -> None:
        self.creature = practised(creature)
        self.skeleton = creature.anatomy.skeleton
        self.world = World()
        self.count = count
        self._bodies = RespawningBodies(creature.anatomy, creature.tempo, count)
        self.reset()

    @property
    def position(self) -> Floats:
        return self._bodies.position

    @property
    def heading(self) -> Floats:
        return rot.wrap(self._bodies.heading)

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        count = self.count
        self._bodies.stand(np.arange(count), np.broadcast_to(position, (count, 2)), np.broadcast_to(heading, count))
        self._bodies.batch.phases[:] = staggered_phases(count)
        self._rates = np.zeros((count, 3))  # of x, z and the heading, smoothed

    def step(self, command: Command) -> Pose:
        assert self.creature.motions is not None
        bodies = self._bodies
        steering = self.creature.anatomy.parameters.steering
        self.refuse_styles(command)
        velocity = unpack(command, self.count)[0]
        before = np.c_[bodies.position, bodies.heading]
        coming_heading = before[:, 2] + steering.look_ahead * self._rates[:, 2]
        tokens = towards(velocity, coming_heading, np.radians(steering.tolerance))
        tokens[np.hypot(*velocity.T) < steering.least_speed] = STAY
        track = bodies.play(self.creature.motions[tokens], 1)[0]
        rates = (np.c_[bodies.position, bodies.heading] - before) / DT
        self._rates += (rates - self._rates) * DT / steering.look_ahead * 2
        return self.creature.anatomy.pose(track[:, 0])

    def overlays(self) -> dict[str, Floats]:
        times = np.linspace(0, 1, 5)[:, None]
        ways = rot.turn(self._rates[:, None, :2] * times, self._rates[:, 2:] * times[:, 0] / 2)
        return {"trajectory": np.insert(self.position[:, None] + ways, 1, 0, axis=-1)}

    def signals(self) -> dict[str, Floats]:
        anatomy = self.creature.anatomy
        batch = self._bodies.batch
        found = {"phase": batch.phases[:, None].copy(), "fallen": (self._bodies.frames_down > 0)[:, None] * 1.0}
        if self.skeleton.roles.legs:
            heights = anatomy.undersides(batch.simulation.coordinates)[..., 1] / anatomy.height
            lowest = np.stack([heights[:, feet].min(axis=(1, 2)) for feet in anatomy.limbs.legs], axis=1)
            found["contacts"] = (lowest < TOUCHING) * 1.0
        return found

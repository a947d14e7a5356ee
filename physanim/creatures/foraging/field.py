"""A round field of food, and the foragers that compete for it. They pass through each other."""

import numpy as np

from mocap.base.arrays import Floats
from mocap.clip import FPS
from physanim.creatures.creature import Creature

from .forager import REACH_UP, Forager

FOOD_LIFETIME = 300 * FPS  # frames
HIGH_SHARE = 0.3  # of food, that grows out of reach
SPAWN_RADIUS = 0.9  # of the field's, within which food grows and creatures arrive
LONE_RADIUS, LONE_FOOD = 8, 24  # body lengths, and items, for a creature on its own


class Field:
    """`food` is (count, 4): a place, and the frame at which it expires.

    The first `wild` grow again elsewhere once they are gone, on the ground or at the height `high`. The rest were
    dropped.
    """

    def __init__(self, radius: float, wild: int, high: float, rng: np.random.Generator) -> None:
        self.radius = radius
        self.wild = wild
        self.rng = rng
        self.frame = 0
        self.foragers: dict[int, Forager] = {}
        self._high = high
        self.food = self._grown(wild)

    def places(self, count: int) -> Floats:
        """(count, 2), at random."""
        angles = self.rng.uniform(0, 2 * np.pi, count)
        distances = SPAWN_RADIUS * self.radius * np.sqrt(self.rng.random(count))
        return np.c_[np.sin(angles), np.cos(angles)] * distances[:, None]

    def _grown(self, count: int) -> Floats:
        x, z = self.places(count).T
        high = self.rng.random(count) < HIGH_SHARE
        return np.c_[x, high * self._high, z, np.full(count, self.frame + FOOD_LIFETIME)]

    def drop(self, x: float, z: float) -> None:
        self.food = np.r_[self.food, [[x, 0, z, self.frame + FOOD_LIFETIME]]]

    def advance(self, frames: int) -> dict[int, Floats]:
        """Gives each forager's coordinates, (frames, ...). Food goes to whichever came nearest."""
        self.frame += frames
        moved = {key: each.advance(frames, self.food[:, :3], self.radius) for key, each in self.foragers.items()}
        distances = np.array([np.ones(len(self.food)), *(near for _, near in moved.values())])
        eaters = distances.argmin(axis=0)
        for eater in eaters[eaters > 0]:
            [*self.foragers.values()][eater - 1].meals += 1
        if (gone := (eaters > 0) | (self.food[:, 3] <= self.frame)).any():
            self.food[gone] = self._grown(gone.sum())
            self.food = self.food[~gone | (np.arange(len(gone)) < self.wild)]
        return {key: track for key, (track, _) in moved.items()}


def alone(creature: Creature, mode: str, seed: int, senses_reach: bool = True) -> Field:
    """A field to the creature's own scale, with it as the forager 0."""
    anatomy = creature.anatomy
    growth, own = np.random.default_rng(seed).spawn(2)
    field = Field(LONE_RADIUS * anatomy.length, LONE_FOOD, 2 * REACH_UP * anatomy.top, growth)
    field.foragers[0] = Forager(creature, mode, own, np.zeros(2), 0.0, senses_reach)
    return field

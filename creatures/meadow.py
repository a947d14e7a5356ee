"""A round field of food, and the foragers that compete for it. They pass through each other."""

import numpy as np

from mocap.arrays import Floats
from mocap.clip import FPS

from .creature import Creature
from .forager import STRETCH, Forager

SHELF_LIFE, HIGH_SHARE = 300 * FPS, 0.3  # frames that food lasts, and the share of it that grows out of reach
LONE_RADIUS, LONE_FOOD = 8, 24  # body lengths, and items, for a creature on its own


class Meadow:
    """`food` is (count, 4): a place, and the frame at which it expires.

    The first `wild` grow again elsewhere once they are gone, on the ground or at the height `high`. The rest were
    dropped.
    """

    def __init__(self, radius: float, wild: int, high: float, rng: np.random.Generator) -> None:
        self.radius, self.wild, self._high, self.rng = radius, wild, high, rng
        self.frame, self.foragers = 0, dict[int, Forager]()
        self.food = self._grown(wild)

    def places(self, count: int) -> Floats:
        """(count, 2), at random."""
        angles, distances = self.rng.uniform(0, 2 * np.pi, count), 0.9 * self.radius * np.sqrt(self.rng.random(count))
        return np.c_[np.sin(angles), np.cos(angles)] * distances[:, None]

    def _grown(self, count: int) -> Floats:
        (x, z), high = self.places(count).T, self.rng.random(count) < HIGH_SHARE
        return np.c_[x, high * self._high, z, np.full(count, self.frame + SHELF_LIFE)]

    def drop(self, x: float, z: float) -> None:
        self.food = np.r_[self.food, [[x, 0, z, self.frame + SHELF_LIFE]]]

    def advance(self, frames: int) -> dict[int, Floats]:
        """Gives each forager's coordinates, (frames, ...). Food goes to whichever came nearest."""
        self.frame += frames
        moved = {key: each.advance(frames, self.food[:, :3], self.radius) for key, each in self.foragers.items()}
        distances, foragers = np.array([np.ones(len(self.food)), *(near for _, near in moved.values())]), self.foragers
        eaters = distances.argmin(axis=0)
        for eater in eaters[eaters > 0]:
            [*foragers.values()][eater - 1].meals += 1
        if (gone := (eaters > 0) | (self.food[:, 3] <= self.frame)).any():
            self.food[gone] = self._grown(gone.sum())
            self.food = self.food[~gone | (np.arange(len(gone)) < self.wild)]
        return {key: track for key, (track, _) in moved.items()}


def alone(creature: Creature, manner: str, seed: int) -> Meadow:
    """A meadow to the creature's own scale, with it as the forager 0."""
    anatomy, (growth, own) = creature.anatomy, np.random.default_rng(seed).spawn(2)
    meadow = Meadow(LONE_RADIUS * anatomy.length, LONE_FOOD, 2 * STRETCH * anatomy.top, growth)
    meadow.foragers[0] = Forager(creature, manner, own, np.zeros(2), 0.0)
    return meadow

"""Copies of one creature that go on for as long as they are needed: one that falls is put back on its feet."""

import numpy as np

from mocap.arrays import Floats, Ints
from mocap.clip import FPS

from .conduct import down, headings
from .creature import Creature
from .muscles import Troop

LYING = round(1.5 * FPS)  # frames


class Herd:
    """`position` (count, 2) and `heading` (count,) are means over the last stride, so they have none of its sway.

    The heading is not wrapped. `lying` (count,) is the frames for which each has been down.
    """

    def __init__(self, creature: Creature, count: int, threads: int = 1) -> None:
        self.troop, self._anatomy = Troop(creature.anatomy, threads), creature.anatomy
        self.troop.muster(np.full(count, creature.tempo))
        self.lying, self._recent = np.zeros(count, int), np.zeros((count, round(FPS / creature.tempo), 3))

    @property
    def position(self) -> Floats:
        return self._recent[..., :2].mean(axis=1)

    @property
    def heading(self) -> Floats:
        return self._recent[..., 2].mean(axis=1)

    def stand(self, who: Ints, position: Floats, heading: Floats) -> None:
        self.troop.stand(who, position, heading)
        self._recent[who], self.lying[who] = np.c_[position, heading][:, None], 0

    def play(self, motions: Floats, frames: int) -> tuple[Floats, Floats]:
        """As `Troop.play`."""
        if len(who := np.flatnonzero(self.lying >= LYING)):
            self.stand(who, self.position[who], self.heading[who])
        before = self.troop.simulation.coordinates
        track, targets = self.troop.play(motions, frames)
        lost = ~self.troop.simulation.sound
        track[lost] = before[lost, None]
        turned = np.unwrap(np.c_[self._recent[:, -1, 2], headings(track)])[:, 1:, None]
        self._recent = np.hstack([self._recent, np.concatenate([track[..., :3:2], turned], axis=2)])[:, frames:]
        self.lying = np.where(lost, LYING, (self.lying + frames) * down(self._anatomy, track[:, -1]))
        return track, targets

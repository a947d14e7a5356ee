"""Bodies that go on for as long as they are needed: one that falls is put back on its feet."""

import numpy as np

from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS

from .anatomy import Anatomy
from .batch import BodyBatch
from .measures import fallen, headings


class RespawningBodies:
    """`position` (count, 2) and `heading` (count,) are means over the last stride, so they have none of its sway.

    The heading is not wrapped. `frames_down` (count,) is how long each has lain since a fall.
    """

    STATE = ("batch", "frames_down", "_recent")

    def __init__(self, anatomy: Anatomy, tempo: float, count: int, threads: int = 1) -> None:
        self.batch = BodyBatch(anatomy, threads)
        self.batch.reset(np.full(count, tempo))
        self.frames_down = np.zeros(count, int)
        self._recent = np.zeros((count, round(FPS / tempo), 3))

    @property
    def position(self) -> Floats:
        return self._recent[..., :2].mean(axis=1)

    @property
    def heading(self) -> Floats:
        return self._recent[..., 2].mean(axis=1)

    def stand(self, who: Ints, position: Floats, heading: Floats) -> None:
        self.batch.stand(who, position, heading)
        self._recent[who] = np.c_[position, heading][:, None]
        self.frames_down[who] = 0

    def play(self, motions: Floats, frames: int) -> tuple[Floats, Floats]:
        """As `BodyBatch.play`."""
        anatomy = self.batch.anatomy
        longest = anatomy.parameters.falls.frames_down
        if len(who := np.flatnonzero(self.frames_down >= longest)):
            self.stand(who, self.position[who], self.heading[who])
        before = self.batch.simulation.coordinates
        track, targets = self.batch.play(motions, frames)
        diverged = ~self.batch.simulation.stable
        track[diverged] = before[diverged, None]
        turned = np.unwrap(np.c_[self._recent[:, -1, 2], headings(track)])[:, 1:, None]
        self._recent = np.hstack([self._recent, np.concatenate([track[..., :3:2], turned], axis=2)])[:, frames:]
        self.frames_down = np.where(diverged, longest, (self.frames_down + frames) * fallen(anatomy, track[:, -1]))
        return track, targets

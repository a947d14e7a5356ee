"""Simulated bodies of one species, whose muscles play motions."""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Bools, Floats, Ints
from mocap.clip import FPS
from physics.simulation import Simulation

from .anatomy import LAG, Anatomy
from .genome import TERMS, basis

EASE = 2.2  # beats in which the muscles go two thirds of the way from one motion to the next
HALTING = 4.5  # the same for coming to a stand; any quicker, and a fast body pitches over its feet


class Troop:
    """A motion is (muscles, TERMS) in degrees, and zero is the rest pose. `fine` halves the time step."""

    def __init__(self, anatomy: Anatomy, threads: int = 1, fine: bool = False) -> None:
        self.anatomy, self._substeps = anatomy, anatomy.substeps * (1 + fine)
        self.simulation = Simulation(anatomy.links, 0, threads, 1 / FPS / anatomy.substeps)
        self.simulation.model.opt.timestep /= 1 + fine

    def muster(self, tempos: Floats) -> None:
        """Begin again with a body for each of these, in strides a second, standing at the origin."""
        count = len(tempos)
        self.tempos, self.strides = tempos, np.zeros(count)
        self._playing = np.zeros((count, len(self.anatomy.muscles), TERMS))
        self.simulation.resize(count)
        self.stand(np.arange(count), np.zeros((count, 2)), np.zeros(count))

    def keep(self, who: Bools) -> None:
        self.tempos, self.strides, self._playing = self.tempos[who], self.strides[who], self._playing[who]
        self.simulation.keep(who)

    def stand(self, who: Ints, position: Floats, heading: Floats) -> None:
        coordinates = np.zeros((len(who), 7 + len(self.anatomy.muscles)))
        coordinates[:, :3:2], coordinates[:, 1] = position, self.anatomy.spans[0, 0, 1]
        coordinates[:, 3:7], self._playing[who] = rot.about_y(heading), 0
        self.simulation.put(who, coordinates, np.zeros_like(coordinates[:, 1:]))

    def jolt(self, velocities: Floats) -> None:
        """Add (count, 6) or (1, 6) to each trunk's velocity and spin."""
        moving = self.simulation.velocities
        moving[:, :6] += velocities
        self.simulation.put(np.arange(len(moving)), self.simulation.coordinates, moving)

    def play(self, motions: Floats, frames: int) -> tuple[Floats, Floats]:
        """Ease into (count, muscles, TERMS). Gives the coordinates and the servos' targets, (count, frames, ...)."""
        rate, beat = FPS * self._substeps, self.anatomy.beat
        times = np.arange(frames * self._substeps + 1) / rate
        terms = basis(self.strides[:, None] + self.tempos[:, None] * times)
        left = np.exp(-times / beat / np.where(motions[..., 1:].any(axis=(1, 2)), EASE, HALTING)[:, None])[..., None]
        gap = self._playing - motions
        angles = np.concatenate([terms, terms * left], axis=2) @ np.concatenate([motions, gap], axis=2).mT
        angles = np.radians(np.clip(angles, *self.anatomy.ranges.T, out=angles), out=angles)
        # Leading the angles by the servos' own lag makes them damp only the departure from the wanted rates.
        targets = angles[:, 1:] + np.diff(angles, axis=1) * (LAG * beat * rate)
        self.strides, self._playing = (self.strides + self.tempos * times[-1]) % 1, motions + gap * left[:, -1:]
        shown = slice(self._substeps - 1, None, self._substeps)
        return self.simulation.advance(targets)[:, shown], targets[:, shown]

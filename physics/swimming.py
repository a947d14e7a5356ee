"""The task of swimming at a wanted velocity and depth."""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS

from .body import ANGLES, PART_OF, PARTS, Body
from .swimmers import DEPTH, EASE, REACH, SURFACE, TOP_SPEED, Swimmers
from .task import Outcome
from .tracker import DECIDING

EPISODE, CHANGE_EVERY = 20 * FPS // DECIDING, 7  # steps, and seconds between wishes on average
STRAYING = 1.2  # metres from its depth at which a swimmer has failed
_GIVE = np.array([PARTS[part].strength / PARTS[part].stiffness for part in PART_OF])  # radians, at a servo's limit


class Swimming:
    """See `Task`."""

    actions, discount = ANGLES, 0.985

    def __init__(self, body: Body, count: int, threads: int = 1) -> None:
        self.count, self.rng, self._swimmers = count, np.random.default_rng(), Swimmers(body, count, threads)
        self._wanted, self._left = np.zeros((count, 2)), np.zeros(count, int)

    def _wish(self, who: Ints) -> None:
        rng, count = self.rng, len(who)
        angles = self._swimmers.heading[who] + rng.uniform(-np.pi, np.pi, count) * rng.choice([0.2, 1], count)
        speeds = np.interp(rng.random(count), [0.1, 0.15, 0.4, 0.8], [0, 0.25, 0.6, TOP_SPEED])
        self._wanted[who] = np.c_[np.sin(angles), np.cos(angles)] * speeds[:, None]

    def restart(self, who: Ints) -> Floats:
        self._swimmers.start(who, np.zeros((len(who), 2)), np.zeros(len(who)), self.rng.random(len(who)))
        self._left[who] = self.rng.integers(EPISODE // 2, EPISODE, len(who))
        self._wish(who)
        return self._swimmers.observe(self._wanted)

    def step(self, actions: Floats) -> Outcome:
        swimmers, before = self._swimmers, self._swimmers.offsets.copy()
        swimmers.act(actions)
        for _ in range(DECIDING):
            swimmers.advance()
        speed, axes, off_depth = np.hypot(*self._wanted.T), swimmers.axes, swimmers.centre[:, 1] - SURFACE + DEPTH
        going, heading = np.minimum(speed / 0.25, 1), swimmers.heading
        astray = going * np.abs(rot.wrap(np.arctan2(*self._wanted.T) - heading))
        strain = np.clip((swimmers.targets - swimmers.simulation.coordinates[:, 7:]) / _GIVE, -1, 1)
        terms = {
            "progress": 0.6 * (1 - rot.length(swimmers.course[:, ::2] - self._wanted)[:, 0] / TOP_SPEED),
            "orientation": 0.25 * (1 - astray / np.pi) - 0.12 * axes[:, 1, 2],
            "depth": 0.5 * (1 - np.sqrt(off_depth**2 + 0.01) / STRAYING),
            "smoothness": -0.03 * np.square((swimmers.offsets - before) / (EASE * REACH)).mean(axis=1),
            "effort": -0.05 * np.square(strain).mean(axis=1) - 0.05 * np.square(swimmers.offsets / REACH).mean(axis=1),
        }
        self._left -= 1
        self._wish(np.flatnonzero(self.rng.random(self.count) < DECIDING / FPS / CHANGE_EVERY))
        failed = ~(np.abs(off_depth) < STRAYING)
        return Outcome(swimmers.observe(self._wanted), terms, failed, (self._left <= 0) & ~failed)

"""Where a body can be put. One that overlapped an obstacle would be thrown out of it."""

from itertools import count

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats

SPACING = 0.05  # metres between the rings of places that are tried
_WAYS = rot.turn(np.array([0.0, 1.0]), np.linspace(0, 2 * np.pi, 32, endpoint=False))


def nearest_clear(obstacles: Floats, places: Floats, clearance: float) -> Floats:
    """The (count, 2) places, each moved to about the nearest that is `clearance` metres from all the obstacles."""

    def room(tried: Floats) -> Floats:
        gaps = np.linalg.norm(tried[:, None] - obstacles[:, :2], axis=-1) - obstacles[:, 2]
        return gaps.min(axis=1, initial=np.inf)

    cleared = places.copy()
    for who in np.flatnonzero(room(places) < clearance):
        rings = (places[who] + ring * SPACING * _WAYS for ring in count(1))
        ring = next(ring for ring in rings if room(ring).max() >= clearance)
        cleared[who] = ring[room(ring).argmax()]
    return cleared

"""Obstacles stop a character that walks straight at them, and deflect one that comes at an angle.

A probe the size of the body is slid ahead along each command, and the character is sent where the probe ends up. So it
slows before a wall, is drawn into a corner without bouncing, and does not feel the joints between a wall's cylinders.
"""

from functools import lru_cache

import numpy as np

from mocap.base.arrays import Floats

BODY_RADIUS = 0.3  # metres

_FORESIGHT = 2.8  # lags; a gap that is closed over less time than this is overshot
_STRIDE = 0.2  # metres that a probe moves at a time while it touches something
_GRIP = 0.2  # a probe that keeps less than this share of a stride has run head on, and stays
_CRAWL = 0.22  # m/s; a character that would be slowed to less stands, rather than tread on the spot
_TOUCHING = 0.005  # metres


class _Field:
    """The obstacles, each widened by the body's radius, so that a character is a point."""

    def __init__(self, obstacles: Floats) -> None:
        from scipy.spatial import KDTree  # 15 MB, which open ground does without

        self._centres, self._radii = obstacles[:, :2], obstacles[:, 2] + BODY_RADIUS
        self._widest = self._radii.max()
        # With this third coordinate, a place inside any obstacle is nearest to one that it is inside.
        self._tree = KDTree(np.c_[self._centres, np.sqrt(self._widest**2 - self._radii**2)])

    def sense(self, places: Floats) -> tuple[Floats, Floats]:
        """For (count, 2) places: how far each can surely move, and the way out (count, 2), which is zero if outside."""
        lifted = np.zeros((len(places), 3))
        lifted[:, :2] = places
        reach, nearest = self._tree.query(lifted)
        away = places - self._centres[nearest] + [1e-9, 0]
        return reach - self._widest, away * np.maximum(self._radii[nearest] / _size(away) - 1, 0)[:, None]

    def freed(self, places: Floats) -> tuple[Floats, Floats, Floats]:
        """The places moved out, how far each can then surely move, and how deep each is still wedged."""
        room, out = self.sense(places)
        for _ in range(3):  # a corner is two walls
            if np.abs(out).max() < _TOUCHING / 10:
                break
            places = places + out
            room, out = self.sense(places)
        return places, room, _size(out)


@lru_cache(maxsize=4)
def _field_of(obstacles: bytes) -> _Field:
    return _Field(np.frombuffer(obstacles).reshape(-1, 4))


def _field(obstacles: Floats) -> _Field:
    return _field_of(np.asarray(obstacles, float).tobytes())


def _size(vectors: Floats) -> Floats:
    return np.hypot(vectors[:, 0], vectors[:, 1])


def _slide(field: _Field, start: Floats, room: Floats, course: Floats, length: Floats) -> tuple[Floats, Floats]:
    """How far probes get that are pushed `length` along unit `course`s, and the direction that clears what they met.

    That is the direction to the point of each one's way that lies furthest aside, as seen from its start.
    """
    probe, bearing, left = start.copy(), course.copy(), length.copy()
    while len(who := np.flatnonzero(left > 1e-6)):
        stride = np.minimum(np.maximum(room[who], _STRIDE), left[who])
        moved, room[who], wedged = field.freed(probe[who] + course[who] * stride[:, None])
        moved = np.where(wedged[:, None] > _TOUCHING, probe[who], moved)
        left[who] = (left[who] - stride) * (_size(moved - probe[who]) > _GRIP * stride)
        probe[who], seen = moved, moved - start[who]
        far = _size(seen)
        seen /= far[:, None] + 1e-9
        wider = (((seen - bearing[who]) * course[who]).sum(axis=1) < -1e-6) & (far > _STRIDE / 4)
        bearing[who[wider]] = seen[wider]
    return _size(probe - start), bearing


def deflected(obstacles: Floats, position: Floats, velocity: Floats, lag: float) -> Floats:
    """Velocities (count, 2), turned and slowed so that characters `lag` seconds slow to answer keep clear."""
    field, speed, seconds = _field(obstacles), _size(velocity), _FORESIGHT * lag
    start, room, _ = field.freed(position)
    if not len(who := np.flatnonzero((room < speed * seconds) & (speed > 0))):
        return velocity
    speed = speed[who]
    distance, bearing = _slide(field, start[who], room[who], velocity[who] / speed[:, None], speed * seconds)
    allowed, velocity = np.minimum(distance / seconds, speed), velocity.astype(float)
    velocity[who] = bearing * (allowed * (allowed > np.minimum(_CRAWL, 0.8 * speed)))[:, None]
    return velocity


def kept_out(obstacles: Floats, position: Floats) -> Floats:
    """Positions (count, 2) eased out of any obstacle that they have entered, the more firmly the deeper they are."""
    out = _field(obstacles).sense(position)[1]
    depth = _size(out)
    return position + out * (np.minimum(depth, BODY_RADIUS) ** 2 / BODY_RADIUS / (depth + 1e-9))[:, None]

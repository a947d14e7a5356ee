"""A body's state as one row of numbers, in the frame of its heading. Reference motion and simulation share it."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.clip import FPS
from physanim.engine.simulation import velocities_between

from .body import ANGLES, CHEST, FEET, FOREARMS, MIRROR, MIRROR_SIGNS, PELVIS, Body
from .geometry import capsules, sole_corners

# The points are the left heel and toe, the right heel and toe, the hands, the head and the pelvis. Their x and z are
# from the centre of mass, and their y is over the ground. TILT is the pelvis's rotation vector.
_SIZES = (3, 3, 3, 1, ANGLES, ANGLES, 8 * 3)
TILT, SPIN, VELOCITY, TURN, POSE, RATES, POINTS = (
    slice(int(stop - size), int(stop)) for size, stop in zip(_SIZES, np.cumsum(_SIZES), strict=True)
)
WIDTH = POINTS.stop
HEIGHT = POINTS.stop - 2  # the pelvis's
HEAD_HEIGHT = HEIGHT - 3
POINT_HEIGHTS = slice(POINTS.start + 1, POINTS.stop, 3)
SOLES = slice(POINTS.start, POINTS.start + 12)
SOLE_HEIGHTS = slice(SOLES.start + 1, SOLES.stop, 3)
TRUNK = slice(SOLES.stop, POINTS.stop)  # the hands, the head and the pelvis
# What the absolute error of each number costs a performance: TILT, SPIN, VELOCITY, TURN, POSE, RATES and POINTS.
ERROR_COSTS = np.repeat(np.array([1, 0.04, 0.6, 0, 0.25, 0.008, 0.8], np.float32), _SIZES)
POINT_TWINS = np.array([2, 3, 0, 1, 5, 4, 6, 7])
_TWIN_POINTS = POINTS.start + 3 * POINT_TWINS[:, None] + np.arange(3)
# The mirror image of states is `states[..., TWINS] * SIGNS`.
TWINS = np.r_[: POSE.start, POSE.start + MIRROR, RATES.start + MIRROR, _TWIN_POINTS.ravel()]
SIGNS = np.r_[[1, -1, -1] * 2, -1, 1, 1, -1, MIRROR_SIGNS, MIRROR_SIGNS, [-1, 1, 1] * 8].astype(np.float32)


def mirrored(states: Floats, which: Bools) -> Floats:
    """(count, ..., WIDTH), with the mirror images of `which` (count,)."""
    result = states.copy()
    result[which] = states[which][..., TWINS] * SIGNS
    return result


def difference(states: Floats, wanted: Floats) -> Floats:
    """A rotation has a second vector, the other way round, which is the nearer one when a body is upside down."""
    errors = states - wanted
    tilt = states[..., TILT]
    other = errors[..., TILT] - 2 * np.pi * rot.unit(tilt)
    errors[..., TILT] = np.where(rot.length(other) < rot.length(errors[..., TILT]), other, errors[..., TILT])
    return errors


def foot_heights(states: Floats) -> Floats:
    """(..., 2): of the lower end of the left foot, and of the right."""
    return states[..., SOLES][..., 1::3].reshape(*states.shape[:-1], 2, 2).min(axis=-1)


def lifted_foot(states: Floats, margin: float) -> Floats:
    """(...,): 1 where the right foot is the higher, -1 where the left is, and 0 within `margin` metres."""
    heights = states[..., SOLES][..., 1::3]
    lead = heights[..., 2:].sum(axis=-1) - heights[..., :2].sum(axis=-1)
    return np.sign(lead) * (np.abs(lead) > margin)


class StateEncoder:
    """Between a body's coordinates and its states."""

    def __init__(self, body: Body) -> None:
        self.body = body
        least, most = sole_corners(body)
        middle = (least[:, 0] + most[:, 0]) / 2
        soles = [[middle[foot], least[foot, 1], z] for foot in (0, 1) for z in (least[foot, 2], most[foot, 2])]
        parts = [*np.repeat(FEET, 2).tolist(), *FOREARMS, CHEST, PELVIS]
        places = np.array([*soles, *body.ends[FOREARMS], body.head, body.places[PELVIS]])
        geometry = capsules(body)
        middles = np.array([(each.start + each.end) / 2 for each in geometry])
        centres = body.linkage.point_table([each.part for each in geometry], middles)
        shares = np.array([each.mass for each in geometry], np.float32) / np.float32(body.mass)
        centre_of_mass = np.einsum("tpr,p->tr", centres, shares)[:, None]
        self._table = np.concatenate([body.linkage.point_table(parts, places), centre_of_mass], axis=1)

    def points(self, coordinates: Floats) -> Floats:
        """(count, 9, 3) in the world: a state's points, and then the centre of mass."""
        return self.body.linkage.points(coordinates, self._table)

    def encode(self, before: Floats, now: Floats, heading: Floats) -> tuple[Floats, Floats]:
        """(count, WIDTH) from coordinates a frame apart, on ground at zero and with no TURN; and `points` now."""
        both = self.points(np.concatenate([before, now]))
        points = both[len(now) :]
        local = points - points[:, -1:] * [1, 0, 1]
        local[:, -1] = (points[:, -1] - both[: len(now), -1]) * FPS
        local[:] = rot.turn(local, -heading[:, None])
        velocities = velocities_between(before, now, 1 / FPS)
        states = np.zeros_like(now, np.float32, shape=(len(now), WIDTH))
        states[:, TILT] = rot.to_vector(rot.multiply(rot.about_y(-heading), now[:, 3:7]))
        states[:, SPIN] = velocities[:, 3:6]
        states[:, VELOCITY] = local[:, -1]
        states[:, POSE] = now[:, 7:]
        states[:, RATES] = velocities[:, 6:]
        states[:, POINTS] = local[:, :-1].reshape(len(now), -1)
        return states, points

    def encode_reference(self, before: Floats, now: Floats, heading_before: Floats, heading: Floats) -> Floats:
        """With the TURN, which only reference motion has."""
        states = self.encode(before, now, heading)[0]
        states[:, TURN] = rot.wrap(heading - heading_before)[:, None] * FPS
        return states

    def decode(self, states: Floats, position: Floats, heading: Floats) -> tuple[Floats, Floats]:
        """The coordinates of states put at (count, 2) places, a frame before and now."""
        pelvis = rot.multiply(rot.about_y(heading), rot.from_vector(states[:, TILT]))
        now = np.concatenate([position[:, :1], states[:, HEIGHT, None], position[:, 1:], pelvis, states[:, POSE]], 1)
        earlier = rot.multiply(pelvis, rot.from_vector(-states[:, SPIN] / FPS))
        before = np.concatenate([now[:, :3], earlier, states[:, POSE] - states[:, RATES] / FPS], 1)
        moved = self.points(now)[:, -1] - self.points(before)[:, -1]
        before[:, :3] += moved - rot.turn(states[:, VELOCITY], heading) / FPS
        return before, now

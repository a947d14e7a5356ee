"""A moment of a body's motion as one row of numbers, seen from its heading. Capture and simulation share it."""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Bools, Floats
from mocap.clip import FPS

from .body import ANGLES, CHEST, FEET, FOREARMS, MIRROR, MIRROR_SIGNS, PELVIS, Body
from .flesh import capsules, sole_corners
from .simulation import velocities_between

# The points are the left heel and toe, the right heel and toe, the hands, the head and the pelvis. Their x and z are
# from the centre of mass, and their y is over the ground. TILT is the pelvis's rotation vector.
_SIZES = (3, 3, 3, 1, ANGLES, ANGLES, 8 * 3)
TILT, SPIN, VELOCITY, TURN, POSE, RATES, POINTS = (
    slice(int(stop - size), int(stop)) for size, stop in zip(_SIZES, np.cumsum(_SIZES), strict=True)
)
WIDTH, HEIGHT = POINTS.stop, POINTS.stop - 2  # the pelvis's is the height
SOLES = slice(POINTS.start, POINTS.start + 12)
_TWIN_POINTS = POINTS.start + 3 * np.array([2, 3, 0, 1, 5, 4, 6, 7])[:, None] + np.arange(3)
_TWINS = np.r_[: POSE.start, POSE.start + MIRROR, RATES.start + MIRROR, _TWIN_POINTS.ravel()]
_SIGNS = np.r_[[1, -1, -1] * 2, -1, 1, 1, -1, MIRROR_SIGNS, MIRROR_SIGNS, [-1, 1, 1] * 8].astype(np.float32)


def mirrored(moments: Floats, which: Bools) -> Floats:
    """(count, ..., WIDTH), with the mirror images of `which` (count,)."""
    result = moments.copy()
    result[which] = moments[which][..., _TWINS] * _SIGNS
    return result


def foot_heights(moments: Floats) -> Floats:
    """(..., 2): of the lower end of the left foot, and of the right."""
    return moments[..., SOLES][..., 1::3].reshape(*moments.shape[:-1], 2, 2).min(axis=-1)


def lifted_foot(moments: Floats) -> Floats:
    """(...,): 1 where the right foot is clearly the higher, -1 where the left is, and otherwise 0."""
    heights = moments[..., SOLES][..., 1::3]
    lead = heights[..., 2:].sum(axis=-1) - heights[..., :2].sum(axis=-1)
    return np.sign(lead) * (np.abs(lead) > 0.03)


class Moments:
    def __init__(self, body: Body) -> None:
        self.body, (least, most), flesh = body, sole_corners(body), capsules(body)
        middle = (least[:, 0] + most[:, 0]) / 2
        soles = [[middle[foot], least[foot, 1], z] for foot in (0, 1) for z in (least[foot, 2], most[foot, 2])]
        parts = [*np.repeat(FEET, 2).tolist(), *FOREARMS, CHEST, PELVIS]
        table = body.linkage.point_table(
            parts, np.array([*soles, *body.ends[FOREARMS], body.head, body.places[PELVIS]])
        )
        centres = body.linkage.point_table(
            [each.part for each in flesh], np.array([(e.start + e.end) / 2 for e in flesh])
        )
        shares = np.array([each.mass for each in flesh], np.float32) / np.float32(body.mass)
        self._table = np.concatenate([table, np.einsum("tpr,p->tr", centres, shares)[:, None]], axis=1)

    def points(self, coordinates: Floats) -> Floats:
        """(count, 9, 3) in the world: a moment's points, and then the centre of mass."""
        return self.body.linkage.points(coordinates, self._table)

    def between(self, before: Floats, now: Floats, heading: Floats) -> tuple[Floats, Floats]:
        """(count, WIDTH) from coordinates a frame apart, on ground at zero and with no TURN; and `points` now."""
        both, moments = self.points(np.r_[before, now]), np.zeros((len(now), WIDTH), np.float32)
        earlier, points = both[: len(now), -1], both[len(now) :]
        velocities, seen = velocities_between(before, now, 1 / FPS), points - points[:, -1:] * [1, 0, 1]
        seen[:, -1] = (points[:, -1] - earlier) * FPS
        seen[:] = rot.turn(seen, -heading[:, None])
        moments[:, TILT] = rot.to_vector(rot.multiply(rot.about_y(-heading), now[:, 3:7]))
        moments[:, SPIN], moments[:, VELOCITY] = velocities[:, 3:6], seen[:, -1]
        moments[:, POSE], moments[:, RATES] = now[:, 7:], velocities[:, 6:]
        moments[:, POINTS] = seen[:, :-1].reshape(len(now), -1)
        return moments, points

    def of_plan(self, before: Floats, now: Floats, heading_before: Floats, heading: Floats) -> Floats:
        moments = self.between(before, now, heading)[0]
        moments[:, TURN] = rot.wrap(heading - heading_before)[:, None] * FPS
        return moments

    def enacted(self, moments: Floats, position: Floats, heading: Floats) -> tuple[Floats, Floats]:
        """The coordinates of moments put at (count, 2) places, a frame before and now."""
        pelvis = rot.multiply(rot.about_y(heading), rot.from_vector(moments[:, TILT]))
        now = np.c_[position[:, 0], moments[:, HEIGHT], position[:, 1], pelvis, moments[:, POSE]]
        earlier = rot.multiply(pelvis, rot.from_vector(-moments[:, SPIN] / FPS))
        before = np.c_[now[:, :3], earlier, moments[:, POSE] - moments[:, RATES] / FPS]
        moved = self.points(now)[:, -1] - self.points(before)[:, -1]
        before[:, :3] += moved - rot.turn(moments[:, VELOCITY], heading) / FPS
        return before, now

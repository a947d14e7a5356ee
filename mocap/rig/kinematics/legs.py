"""The soles of a prepared skeleton, and inverse kinematics for its legs."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.kernels import Table, kernel, rows
from mocap.base.scalars import put_vec, quat, vec
from mocap.pose import Pose
from mocap.skeleton import Limb, Skeleton

from .ik import Leg, bend, bones_of, shortfall_of, slide_of, sole_of


class Legs:
    """Every method takes poses with free leading axes. A body with no legs has no soles."""

    def __init__(self, skeleton: Skeleton, give: float = 0.8, easy: float = 0.5) -> None:
        """`give` and `easy` are shares of the length that a bent leg has in reserve. It eases towards using `give`,
        which by default halves its knee's bend, as a knee let go fully straight snaps. Past `easy`, the body sinks.
        """
        self.give, self.easy = give, easy
        legs, rest = skeleton.roles.legs, skeleton.rest.positions
        self.skeleton, self.length = skeleton, skeleton.leg_length
        self.clearance = 0.036 * self.length**0.3  # metres that a swinging foot keeps from the ground
        self.joints = np.array([[leg.upper, leg.lower, leg.end] for leg in legs], int).reshape(-1, 3)
        self.hips, _, self.ankles = self.joints.T
        has_toe = np.array([leg.chain[-1] != leg.end for leg in legs], bool)[:, None]
        ball = np.where(has_toe, rest[[leg.chain[-1] for leg in legs]] - rest[self.ankles], skeleton.tips[self.ankles])
        self.balls = ball  # from each ankle, at rest
        self.each = tuple(map(self._leg, legs, ball.tolist()))

    def _leg(self, limb: Limb, to_ball: list[float]) -> Leg:
        hip, knee, ankle = joints = [limb.upper, limb.lower, limb.end]
        ball = to_ball[0], to_ball[1], to_ball[2]
        # People land on the heel and leave from the ball; four-legged animals keep to their toes.
        heel, height = ball if len(self.joints) > 2 else (0.0, 0.0, 0.0), limb.sole * self.length
        ahead = self.skeleton.rest.positions[joints, 2] @ [-0.5, 1, -0.5]
        side = float(limb.knee or (-1 if ahead < -0.02 * self.length else 1))
        stops = tuple((joints + self.skeleton.ancestry[:, joints].sum(axis=0)).astype(int).tolist())
        return Leg(hip, knee, ankle, stops, heel, ball, height + heel[1] - ball[1], height, side)

    def soles(self, pose: Pose) -> Floats:
        """(..., legs, 2, 3): heel and ball, each lowered by its height in a flat foot, so a planted one is at 0."""
        return self.soles_of(pose.positions[..., self.ankles, :], pose.rotations[..., self.ankles, :])

    def soles_of(self, ankles: Floats, feet: Floats) -> Floats:
        """The same, from the ankles' positions (..., legs, 3) and rotations (..., legs, 4)."""
        lead, count = ankles.shape[:-2], len(self.each)
        if not count:  # numba cannot compile a loop over an empty tuple
            return np.zeros((*lead, 0, 2, 3), np.float32)
        soles = rows(0, lead, 2 * count, 3)
        _soles(rows(ankles, lead, count, 3), rows(feet, lead, count, 4), self.each, soles)
        return soles.astype(np.float32).reshape(*lead, count, 2, 3)

    def shortfall(self, pose: Pose, shifts: Floats) -> Floats:
        """(..., legs): how far the body must sink for each ankle to move by `shifts` without overstretching."""
        lead, count = pose.positions.shape[:-2], len(self.each)
        positions, short = rows(pose.positions, lead, len(self.skeleton), 3), rows(0, lead, count)
        _shortfalls(positions, rows(shifts, lead, count, 3), self.each, self.easy, short)
        return short.astype(np.float32).reshape(*lead, count)

    def reach(self, pose: Pose, shifts: Floats, foot_turns: Floats, rise: Floats) -> Pose:
        """Move the ankles by `shifts` (..., legs, 3), turn the feet by `foot_turns` (..., legs, 4), and raise the body
        by `rise` (...). Bones keep their lengths; a leg that cannot get there straightens softly, and falls short.
        """
        lead, count, joints = pose.positions.shape[:-2], len(self.each), len(self.skeleton)
        positions, rotations = pose.positions.astype("f4", "C"), pose.rotations.astype("f4", "C")
        wanted = rows(shifts - rise[..., None, None] * rot.UP, lead, count, 3), rows(foot_turns, lead, count, 4)
        _bend(positions.reshape(-1, joints, 3), rotations.reshape(-1, joints, 4), *wanted, self.each, self.give)
        positions[..., 1] += rise[..., None]
        return Pose(positions, rotations)


def pivot_slide(before: Floats, after: Floats, leg_length: float) -> Floats:
    """(..., legs, 3): how far the point that each foot rolls on moved between two sets of soles."""
    lead = after.shape[:-2]
    slides = rows(0, lead, 1, 3)
    _slides(rows(before, lead, 2, 3), rows(after, lead, 2, 3), leg_length, slides)
    return slides.astype(np.float32).reshape(*lead, 3)


@kernel
def _soles(ankles: Table, feet: Table, legs: tuple[Leg, ...], soles: Table) -> None:
    for row in range(len(ankles)):
        for index, leg in enumerate(legs):
            heel, ball = sole_of(leg, vec(ankles, row, index), quat(feet, row, index))
            put_vec(soles, row, 2 * index, heel)
            put_vec(soles, row, 2 * index + 1, ball)


@kernel
def _slides(before: Table, after: Table, leg_length: float, slides: Table) -> None:
    for row in range(len(before)):
        soles = (vec(before, row, 0), vec(before, row, 1)), (vec(after, row, 0), vec(after, row, 1))
        put_vec(slides, row, 0, slide_of(soles[0], soles[1], leg_length))


@kernel
def _shortfalls(positions: Table, shifts: Table, legs: tuple[Leg, ...], easy: float, short: Table) -> None:
    for row in range(len(positions)):
        for index, leg in enumerate(legs):
            thigh, shin = bones_of(positions, row, leg)
            short[row, index] = shortfall_of(thigh, shin, vec(shifts, row, index), easy)


@kernel
def _bend(positions: Table, rotations: Table, shifts: Table, turns: Table, legs: tuple[Leg, ...], give: float) -> None:
    for row in range(len(positions)):
        for index, leg in enumerate(legs):
            bend(positions, rotations, row, leg, vec(shifts, row, index), quat(turns, row, index), give)

"""The soles of a prepared skeleton, and inverse kinematics for its legs."""

import numpy as np

from . import rotations as rot
from .arrays import Floats
from .pose import Pose
from .skeleton import Skeleton

BALL_HEIGHT = 0.025  # of a flat foot's toe joint, in leg lengths
LEAST_RESERVE = 0.004  # of a leg's length, which IK keeps back: a knee bent by 10 degrees


class Legs:
    """Every method takes poses with free leading axes."""

    def __init__(self, skeleton: Skeleton, give: float = 0.8, easy: float = 0.5) -> None:
        """`give` and `easy` are shares of the length that a bent leg has in reserve. It eases towards using `give`,
        which by default halves its knee's bend, as a knee let go fully straight snaps. Past `easy`, the body sinks.
        """
        self._give, self._easy = give, easy
        legs, rest = skeleton.roles.legs, skeleton.rest.positions
        self.skeleton, self.length = skeleton, skeleton.leg_length
        self.clearance = 0.036 * self.length**0.3  # metres that a swinging foot keeps from the ground
        self.joints = np.array([[leg.upper, leg.lower, leg.end] for leg in legs])
        self.hips, _, self.ankles = self.joints.T
        has_toe = np.array([[leg.chain[-1] != leg.end] for leg in legs])
        ball = np.where(has_toe, rest[[leg.chain[-1] for leg in legs]] - rest[self.ankles], skeleton.tips[self.ankles])
        self.balls = ball  # from each ankle, at rest
        # People land on the heel and leave from the ball; four-legged animals keep to their toes.
        points = np.stack([ball * (len(legs) > 2), ball], axis=1)
        self._sole_table = np.einsum("qrv,lpv->lqpr", rot.MATRIX_TABLE.reshape(16, 3, 3), points).reshape(-1, 16, 6)
        self._to_sole = ((ball[:, None, 1:2] - points[..., 1:2] - BALL_HEIGHT * self.length) * rot.UP).astype("f4")
        hip, knee, ankle = np.moveaxis(rest[self.joints], 1, 0)
        self._knee_side = np.where((knee - (hip + ankle) / 2)[:, 2:] < -0.02 * self.length, -1, 1).astype("f4")
        self._moves_with = np.zeros(len(skeleton), int)  # 0 for the trunk, then thigh, shin and foot of each leg
        for part, joint in enumerate(self.joints.flat, start=1):
            self._moves_with[skeleton.ancestry[:, joint] > 0] = part

    def soles(self, pose: Pose) -> Floats:
        """(..., legs, 2, 3): heel and ball, each lowered by its height in a flat foot, so a planted one is at 0."""
        return self.soles_of(pose.positions[..., self.ankles, :], pose.rotations[..., self.ankles, :])

    def soles_of(self, ankles: Floats, feet: Floats) -> Floats:
        """The same, from the ankles' positions (..., legs, 3) and rotations (..., legs, 4)."""
        outer = (feet[..., :, None] * feet[..., None, :]).reshape(*feet.shape[:-1], 1, 16)
        points = (outer @ self._sole_table).reshape(*feet.shape[:-1], 2, 3)
        return points + self._to_sole + ankles[..., None, :]

    def shortfall(self, pose: Pose, shifts: Floats) -> Floats:
        """(..., legs): how far the body must sink for each ankle to move by `shifts` without overstretching."""
        joints = pose.positions.take(self.joints, axis=-2)
        bones = joints[..., 1:, :] - joints[..., :2, :]
        span, lengths = bones[..., 0, :] + bones[..., 1, :], rot.length(bones)
        now = rot.length(span)
        reach = (now + self._easy * (lengths[..., 0, :] + lengths[..., 1, :] - now))[..., 0] ** 2
        wanted = span + shifts
        height = np.sqrt(np.maximum(reach - wanted[..., 0] ** 2 - wanted[..., 2] ** 2, reach / 4))
        return np.maximum(-wanted[..., 1] - height, 0)

    def reach(self, pose: Pose, shifts: Floats, foot_turns: Floats, rise: Floats) -> Pose:
        """Move the ankles by `shifts` (..., legs, 3), turn the feet by `foot_turns` (..., legs, 4), and raise the body
        by `rise` (...). Bones keep their lengths; a leg that cannot get there straightens softly, and falls short.
        """
        joints, rise = pose.positions.take(self.joints, axis=-2), rise[..., None] * rot.UP
        bones = joints[..., 1:, :] - joints[..., :2, :]
        span, lengths = bones[..., 0, :] + bones[..., 1, :], rot.length(bones)
        thigh, shin, wanted = lengths[..., 0, :], lengths[..., 1, :], span + shifts - rise[..., None, :]
        distance, full = rot.length(wanted) + 1e-9, thigh + shin
        along = wanted / distance
        reserve = np.hypot(full - rot.length(span), 1.5 * LEAST_RESERVE * full)
        free, give = full - reserve, self._give * (reserve - LEAST_RESERVE * full)
        distance = np.minimum(distance, free) + give * np.tanh(np.maximum(distance - free, 0) / give)
        distance = np.maximum(distance, np.abs(thigh - shin) + 0.05 * full)
        # The thigh's own sideways axis settles the knee's plane, as a straight leg's bones cannot.
        sideways = rot.to_matrix(pose.rotations[..., self.hips, :])[..., 0] * self._knee_side
        hinge = rot.cross(bones[..., 0, :], bones[..., 1, :]) + 0.3 * thigh * shin * sideways
        down = (thigh * thigh - shin * shin + distance * distance) / (2 * distance)
        out = rot.unit(rot.cross(along, hinge)) * np.sqrt(np.maximum(thigh * thigh - down * down, 0))
        moved = np.empty_like(bones)
        moved[..., 0, :] = along * down + out
        moved[..., 1, :] = along * distance - moved[..., 0, :]
        turns = np.empty((*rise.shape[:-1], 1 + self.joints.size, 4), np.float32)
        turns[..., 0, :] = rot.IDENTITY
        swings = rot.between(bones, moved)
        turns[..., 1::3, :], turns[..., 2::3, :], turns[..., 3::3, :] = swings[..., 0, :], swings[..., 1, :], foot_turns
        rotations = rot.multiply(turns.take(self._moves_with, axis=-2), pose.rotations)
        return self.skeleton.pose((pose.positions[..., 0, :] + rise).astype(np.float32), rotations)


def pivot_slide(before: Floats, after: Floats, leg_length: float) -> Floats:
    """(..., legs, 3): how far the point that each foot rolls on moved between two sets of soles."""
    on_ball = 0.5 + 0.5 * np.tanh((after[..., 0, 1:2] - after[..., 1, 1:2]) / (0.015 * leg_length))
    moved = after - before
    return moved[..., 0, :] + (moved[..., 1, :] - moved[..., 0, :]) * on_ball

"""The soles of a prepared skeleton, and inverse kinematics for its legs, on whole arrays of poses."""

from typing import Annotated

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.kernels import Table, kernel, rows
from mocap.base.kernels.records import Items, Quat, Record, RecordArray, Vec, packed
from mocap.base.kernels.vectors import put_vec, quat, vec
from mocap.base.snapshots import Immutable
from mocap.pose import Pose
from mocap.skeleton import Limb, Skeleton

from .ik import Joint, Leg, LeggedSkeleton, Sole, bend_toe, shortfall_of, slide_of, sole_of, two_bone_ik


class _Frame(Record):
    joints: Annotated[Items[Joint], "joints"]
    shifts: Annotated[Items[Vec], "legs"]
    turns: Annotated[Items[Quat], "legs"]
    grounds: Annotated[Items[float], "legs"]


def subtree(skeleton: Skeleton, joint: int) -> tuple[int, int]:
    """The range of the joints at and below one."""
    return joint, joint + int(skeleton.ancestry[:, joint].sum())


class Legs(Immutable):
    """Every method takes poses with free leading axes. A body with no legs has no soles."""

    def __init__(self, skeleton: Skeleton, give: float = 0.8, easy: float = 0.5) -> None:
        """`give` and `easy` are shares of the length that a bent leg has in reserve. It eases towards using `give`,
        which by default halves its knee's bend, as a knee let go fully straight snaps. Past `easy`, the body sinks.
        """
        legs, rest = skeleton.roles.legs, skeleton.rest.positions
        self.skeleton, self.length = skeleton, skeleton.leg_length
        self.clearance = 0.036 * self.length**0.3  # metres that a swinging foot keeps from the ground
        self.joints = np.array([[leg.upper, leg.lower, leg.end] for leg in legs], int).reshape(-1, 3)
        self.hips, _, self.ankles = self.joints.T
        has_toe = np.array([leg.chain[-1] != leg.end for leg in legs], bool)[:, None]
        ball = np.where(has_toe, rest[[leg.chain[-1] for leg in legs]] - rest[self.ankles], skeleton.tips[self.ankles])
        self.balls = ball  # from each ankle, at rest
        self.each = list(map(self._leg, legs, ball.tolist()))
        self.record = packed(
            LeggedSkeleton(
                parents=skeleton.parents,
                offsets=skeleton.offsets,
                legs=self.each,
                leg_length=self.length,
                clearance=self.clearance,
                give=give,
                easy=easy,
            )
        )

    def _leg(self, limb: Limb, to_ball: list[float]) -> Leg:
        skeleton, ball = self.skeleton, (to_ball[0], to_ball[1], to_ball[2])
        # People land on the heel and leave from the ball; four-legged animals keep to their toes.
        heel, height = ball if len(self.joints) > 2 else (0.0, 0.0, 0.0), limb.sole * self.length
        ahead = skeleton.rest.positions[[limb.upper, limb.lower, limb.end], 2] @ [-0.5, 1, -0.5]
        toe, toe_stop = subtree(skeleton, limb.chain[-1])
        return Leg(
            girdle=int(skeleton.parents[limb.chain[0]]),
            hip=limb.upper,
            hip_stop=subtree(skeleton, limb.upper)[1],
            knee=limb.lower,
            knee_stop=subtree(skeleton, limb.lower)[1],
            ankle=limb.end,
            ankle_stop=subtree(skeleton, limb.end)[1],
            toe=toe,
            toe_stop=toe if toe == limb.end else toe_stop,
            heel=heel,
            ball=ball,
            heel_height=height + heel[1] - ball[1],
            ball_height=height,
            knee_side=float(limb.knee or (-1 if ahead < -0.02 * self.length else 1)),
        )

    def soles(self, pose: Pose) -> Floats:
        """(..., legs, 2, 3): heel and ball, each lowered by its height in a flat foot, so a planted one is at 0."""
        return self.soles_of(pose.positions[..., self.ankles, :], pose.rotations[..., self.ankles, :])

    def soles_of(self, ankles: Floats, feet: Floats) -> Floats:
        """The same, from the ankles' positions (..., legs, 3) and rotations (..., legs, 4)."""
        lead, count = ankles.shape[:-2], len(self.each)
        if not count:
            return np.zeros((*lead, 0, 2, 3), np.float32)
        soles = rows(0, lead, 2 * count, 3)
        _soles(rows(ankles, lead, count, 3), rows(feet, lead, count, 4), self.record, soles)
        return soles.astype(np.float32).reshape(*lead, count, 2, 3)

    def shortfall(self, pose: Pose, shifts: Floats) -> Floats:
        """(..., legs): how far the body must sink for each ankle to move by `shifts` without overstretching."""
        lead, count = pose.positions.shape[:-2], len(self.each)
        points, short = rows(pose.positions[..., self.joints.ravel(), :], lead, 3 * count, 3), rows(0, lead, count)
        _shortfalls(points, rows(shifts, lead, count, 3), self.record, short)
        return short.astype(np.float32).reshape(*lead, count)

    def reach(self, pose: Pose, shifts: Floats, foot_turns: Floats, rise: Floats) -> Pose:
        """Move the ankles by `shifts` (..., legs, 3), turn the feet by `foot_turns` (..., legs, 4), and raise the body
        by `rise` (...). Bones keep their lengths; a leg that cannot get there straightens softly, and falls short.
        """
        lead, count, frames = pose.positions.shape[:-2], len(self.each), self._frames(pose)
        frames["shifts"] = rows(shifts - rise[..., None, None] * rot.UP, lead, count, 3)
        frames["turns"] = rows(foot_turns, lead, count, 4)
        _reach(frames, self.record)
        reached = _poses(frames, pose)
        reached.positions[..., 1] += rise[..., None]
        return reached

    def with_bent_toes(self, pose: Pose, ground: Floats) -> Pose:
        """Toes lie along the `ground` (..., legs) while the heel is raised, and straighten as the foot leaves it."""
        frames = self._frames(pose)
        frames["grounds"] = rows(ground, pose.positions.shape[:-2], len(self.each))
        _bend_toes(frames, self.record)
        return self.skeleton.turned(pose, _poses(frames, pose).rotations)

    def _frames(self, pose: Pose) -> RecordArray[_Frame]:
        joints = len(self.skeleton)
        frames = RecordArray(_Frame, pose.positions.size // (3 * joints), joints=joints, legs=len(self.each))
        frames["joints.position"] = pose.positions.reshape(-1, joints, 3)
        frames["joints.rotation"] = pose.rotations.reshape(-1, joints, 4)
        return frames


def _poses(frames: RecordArray[_Frame], like: Pose) -> Pose:
    positions, rotations = frames["joints.position"].copy(), frames["joints.rotation"].copy()
    return Pose(positions.reshape(like.positions.shape), rotations.reshape(like.rotations.shape))


def pivot_slide(before: Floats, after: Floats, leg_length: float) -> Floats:
    """(..., legs, 3): how far the point that each foot rolls on moved between two sets of soles."""
    lead = after.shape[:-2]
    slides = rows(0, lead, 1, 3)
    _slides(rows(before, lead, 2, 3), rows(after, lead, 2, 3), leg_length, slides)
    return slides.astype(np.float32).reshape(*lead, 3)


@kernel
def _soles(ankles: Table, feet: Table, body: LeggedSkeleton, soles: Table) -> None:
    for row in range(len(ankles)):
        for leg in range(len(body.legs)):
            heel, ball = sole_of(body.legs[leg], vec(ankles, row, leg), quat(feet, row, leg))
            put_vec(soles, row, 2 * leg, heel)
            put_vec(soles, row, 2 * leg + 1, ball)


@kernel
def _slides(before: Table, after: Table, leg_length: float, slides: Table) -> None:
    for row in range(len(before)):
        first, second = Sole(vec(before, row, 0), vec(before, row, 1)), Sole(vec(after, row, 0), vec(after, row, 1))
        put_vec(slides, row, 0, slide_of(first, second, leg_length))


@kernel
def _shortfalls(points: Table, shifts: Table, body: LeggedSkeleton, short: Table) -> None:
    for row in range(len(points)):
        for leg in range(len(body.legs)):
            hip, knee, ankle = vec(points, row, 3 * leg), vec(points, row, 3 * leg + 1), vec(points, row, 3 * leg + 2)
            short[row, leg] = shortfall_of(hip, knee, ankle, vec(shifts, row, leg), body.easy)


@kernel
def _reach(frames: Items[_Frame], body: LeggedSkeleton) -> None:
    for row in range(len(frames)):
        frame = frames[row]
        for leg in range(len(body.legs)):
            two_bone_ik(frame.joints, body.legs[leg], frame.shifts[leg], frame.turns[leg], body.give)


@kernel
def _bend_toes(frames: Items[_Frame], body: LeggedSkeleton) -> None:
    for row in range(len(frames)):
        for leg in range(len(body.legs)):
            bend_toe(body, frames[row].joints, body.legs[leg], frames[row].grounds[leg])

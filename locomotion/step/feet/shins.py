"""Keeping a person's shins apart: a swinging foot is steered round the leg that it is about to hit."""

from math import hypot

from locomotion.step.state import FootLock
from mocap.base.kernels import part
from mocap.base.kernels.records import Items, Vec
from mocap.base.kernels.vectors import clamp, cross, decay, dot, length, lerp, minus, plus_scaled, positive, scaled
from mocap.rig.kinematics.ik import Joint, LeggedSkeleton

SHIN_GAP = 0.125  # leg lengths that new controllers keep between the shins' axes
SHIN_FORESIGHT = 0.058  # seconds ahead, and twice that, at which they are compared
AVOIDANCE_HALF_LIFE = 0.0167  # seconds, of the overlap that is foreseen
SOFTENING = 0.1  # of the gap, within which a miss is too near to say which way to push
YIELDING = 0.25  # of a push, by which even a planted foot gives way


@part
def _shin_gap_ahead(skeleton: LeggedSkeleton, lock: FootLock, joints: Items[Joint], back: float) -> Vec:
    """From the right shin to the left one where they are nearest, so far towards the last pose, or away from it."""
    left_knee = lerp(joints[skeleton.legs[0].knee].position, lock.feet[0].knee, back)
    right_knee = lerp(joints[skeleton.legs[1].knee].position, lock.feet[1].knee, back)
    left = minus(lerp(joints[skeleton.legs[0].ankle].position, lock.feet[0].ankle, back), left_knee)
    right = minus(lerp(joints[skeleton.legs[1].ankle].position, lock.feet[1].ankle, back), right_knee)
    knees, skew, both = minus(left_knee, right_knee), cross(left, right), dot(left, right)
    on_left = clamp(dot(cross(right, knees), skew) / (dot(skew, skew) + 1e-12), 0.0, 1.0)
    on_right = clamp((both * on_left + dot(right, knees)) / (dot(right, right) + 1e-12), 0.0, 1.0)
    on_left = clamp((both * on_right - dot(left, knees)) / (dot(left, left) + 1e-12), 0.0, 1.0)
    return plus_scaled(plus_scaled(knees, left, on_left), right, -on_right)


@part
def avoid_shins(skeleton: LeggedSkeleton, gap: float, lock: FootLock, joints: Items[Joint], seconds: float) -> None:
    """Changes the offsets' velocities, which only a free foot keeps, and a little the offsets themselves."""
    last = _shin_gap_ahead(skeleton, lock, joints, 0.0)
    nearest = last
    for look in range(1, 3):
        later = _shin_gap_ahead(skeleton, lock, joints, -look * SHIN_FORESIGHT / seconds)
        passing = minus(later, last)
        miss = plus_scaled(last, passing, clamp(-dot(last, passing) / (dot(passing, passing) + 1e-12), 0.0, 1.0))
        if dot(miss, miss) < dot(nearest, nearest):
            nearest = miss
        last = later
    overlap = positive(gap - length(nearest)) if lock.begun else 0.0
    by = (1 - decay(AVOIDANCE_HALF_LIFE, seconds)) * overlap / (hypot(nearest[0], nearest[2]) + SOFTENING * gap)
    for side in range(2):
        foot, push = lock.feet[side], scaled((nearest[0], 0.0, nearest[2]), by if side == 0 else -by)
        foot.velocity = plus_scaled(foot.velocity, push, 1 / seconds)
        foot.shift = plus_scaled(foot.shift, push, YIELDING)
        foot.knee, foot.ankle = joints[skeleton.legs[side].knee].position, joints[skeleton.legs[side].ankle].position

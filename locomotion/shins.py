"""Keeping a person's shins apart, for kernels: a swinging foot is steered round the leg that it is about to hit."""

from math import hypot

from mocap.base.kernels import part
from mocap.base.scalars import Vec, clamp, dot, length, minus, plus, positive, scaled

GAP = 0.125  # leg lengths that new controllers keep between the shins' axes
FORESIGHT = (3.5, 7.0)  # frames ahead at which they are compared
STEERING = 0.5  # of the overlap that is foreseen, as a change of velocity in each frame
SOFTENING = 0.1  # of the gap, within which a miss is too near to say which way to push

Shin = tuple[Vec, Vec]  # the knee and the ankle


@part
def _between(left: Shin, right: Shin) -> Vec:
    """From the right shin to the left one, where they are nearest."""
    down, other, knees = minus(left[1], left[0]), minus(right[1], right[0]), minus(left[0], right[0])
    a, b, c = dot(down, down) + 1e-12, dot(down, other), dot(other, other) + 1e-12
    on_left = clamp((b * dot(other, knees) - c * dot(down, knees)) / (a * c - b * b + 1e-12), 0.0, 1.0)
    on_right = clamp((b * on_left + dot(other, knees)) / c, 0.0, 1.0)
    on_left = clamp((b * on_right - dot(down, knees)) / a, 0.0, 1.0)
    return plus(plus(knees, down, on_left), other, -on_right)


@part
def _ahead(now: Shin, before: Shin, frames: float) -> Shin:
    return plus(now[0], minus(now[0], before[0]), frames), plus(now[1], minus(now[1], before[1]), frames)


@part
def avoidance(left: Shin, right: Shin, left_before: Shin, right_before: Shin, gap: float) -> Vec:
    """The level push on the left foot, in metres a frame squared, that opens the coming miss to `gap`."""
    last = nearest = _between(left, right)
    for frame in FORESIGHT:
        later = _between(_ahead(left, left_before, frame), _ahead(right, right_before, frame))
        passing = minus(later, last)
        miss = plus(last, passing, clamp(-dot(last, passing) / (dot(passing, passing) + 1e-12), 0.0, 1.0))
        nearest, last = miss if length(miss) < length(nearest) else nearest, later
    x, _, z = nearest
    return scaled((x, 0.0, z), STEERING * positive(gap - length(nearest)) / (hypot(x, z) + SOFTENING * gap))

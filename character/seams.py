"""Hiding a switch between two motions: their difference is carried over as a gap, which dies away."""

from math import e

from mocap.arrays import Floats

DAMPING = 0.2  # per frame; a seam is nine tenths gone after a third of a second


def faded(gap: Floats, rate: Floats, damping: Floats | float = DAMPING) -> tuple[Floats, Floats]:
    """A critically damped spring, one frame on."""
    push, fade = rate + damping * gap, e**-damping
    return fade * (gap + push), fade * (rate - damping * push)

"""Inertialization (Bollo 2018): a switch between two motions is hidden by an offset that decays."""

from math import e

import numpy as np

from mocap.base.arrays import Floats

DAMPING = 0.2  # per frame; an offset is nine tenths gone after a third of a second


def decayed(offset: Floats, velocity: Floats, damping: Floats | float = DAMPING) -> tuple[Floats, Floats]:
    """A critically damped spring, one frame on."""
    push = velocity + damping * offset
    fade = e**-damping
    return fade * (offset + push), fade * (velocity - damping * push)


class Inertializer:
    """At a switch, set `offset` and `velocity` to what was showing less what is now playing.

    Pose and velocity then carry straight through. Unlike a cross-fade it needs no frames beyond the old motion's end,
    and a switch may come while the last is still fading.
    """

    STATE = ("offset", "velocity")

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.offset: Floats = np.zeros(shape, np.float32)
        self.velocity: Floats = np.zeros(shape, np.float32)  # per frame

    def advance(self) -> Floats:
        """The offset one frame on, to add to what is playing."""
        self.offset, self.velocity = decayed(self.offset, self.velocity)
        return self.offset

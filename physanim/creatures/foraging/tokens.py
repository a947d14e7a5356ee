"""Action tokens: what a creature can be told to do, and the rule that tells it."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS

TOKENS = ("ahead", "left", "right", "stay")
AHEAD, LEFT, RIGHT, STAY = range(len(TOKENS))
TOKEN_FRAMES = FPS  # that a forager holds one for


def towards(directions: Floats, heading: Floats, tolerance: float) -> Ints:
    """Go ahead if each direction (..., 2) is within `tolerance` radians of the heading, and otherwise turn to it."""
    bearing = rot.wrap(np.arctan2(directions[..., 0], directions[..., 1]) - heading)
    return np.where(np.abs(bearing) <= tolerance, AHEAD, np.where(bearing > 0, LEFT, RIGHT))

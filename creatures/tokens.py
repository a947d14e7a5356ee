"""Action tokens: what a creature can be told to do, and the rule that tells it."""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats, Ints

TOKENS = ("ahead", "left", "right", "stay")
AHEAD, LEFT, RIGHT, STAY = range(len(TOKENS))


def towards(ways: Floats, heading: Floats, slack: float) -> Ints:
    """Go ahead if each way (..., 2) is within `slack` radians of the heading, and otherwise turn to it."""
    bearing = rot.wrap(np.arctan2(ways[..., 0], ways[..., 1]) - heading)
    return np.where(np.abs(bearing) <= slack, AHEAD, np.where(bearing > 0, LEFT, RIGHT))

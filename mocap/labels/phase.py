"""Footsteps and the phase of the stride, from contacts."""

import numpy as np

from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS

LONGEST_PAUSE = 0.5  # seconds on both feet, beyond which the actor has stopped
USUAL_STEP = 0.55  # seconds


def footsteps(contacts: Bools) -> tuple[Ints, Ints]:
    """The frames at which feet land, in order, and which leg each is."""
    frames, legs = np.nonzero(contacts[1:] & ~contacts[:-1])
    return frames + 1, legs


def stride_phase(contacts: Bools) -> Floats:
    """(frames,) cycles in [0, 1): 0 as the right (hind) foot lands and 0.5 as the left does, linear between.

    In a stand it waits, and goes on as the next foot prepares to lift.
    """
    frames, legs = footsteps(contacts[:, :2])
    if not len(frames):
        return np.zeros(len(contacts), np.float32)
    cycles = (0.5 if legs[0] == 0 else 0) + np.r_[0, np.cumsum(np.where(np.diff(legs) == 0, 1, 0.5))]
    lengths = np.diff(frames)[np.diff(legs) != 0]
    first, last = np.minimum(lengths[[0, -1]], FPS) if len(lengths) else (USUAL_STEP * FPS,) * 2
    knots = [(frames[0] - first * 2, cycles[0] - 1), *zip(frames, cycles, strict=True)]
    knots.append((frames[-1] + last * 2, cycles[-1] + 1))
    standing = contacts[:, 0] & contacts[:, 1]
    for index, (frame, leg) in enumerate(zip(frames, legs, strict=True)):
        before = frames[index - 1] if index else 0
        lifted = int(np.flatnonzero(np.r_[True, contacts[:frame, leg]])[-1])
        if standing[before:lifted].sum() > LONGEST_PAUSE * FPS:
            knots.append((lifted - 0.15 * FPS, cycles[index] - 0.5))
            knots = knots if index else knots[1:]
    if standing[frames[-1] :].sum() > LONGEST_PAUSE * FPS:
        knots.remove((frames[-1] + last * 2, cycles[-1] + 1))
    times, values = np.array(sorted(knots)).T
    return wrapped(np.interp(np.arange(len(contacts)), times, values))


def wrapped(cycles: Floats) -> Floats:
    """Into [0, 1). Rounding to float32 takes what is just under 1 up to it, hence the second remainder."""
    return (cycles % 1).astype(np.float32) % 1

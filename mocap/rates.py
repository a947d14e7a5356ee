"""Frame rates that the motion contradicts. Hundreds of CMU clips say 120 frames a second and are 60."""

from itertools import pairwise

import numpy as np

from .arrays import Bools, Floats
from .series import smooth
from .skeleton import Roles

# Steps a second with a leg of 0.85 m. People break into a run at about 2.4, and sprinters reach about 4.5.
FASTEST_WALK, FASTEST_RUN = 2.6, 4.4


def too_quick(roles: Roles, positions: Floats, fps: float) -> Bools:
    """For each full step in a person's clip (frames, joints, 3), in metres with Y up: is it quicker than legs can go?

    The hips are highest as the feet pass in a walk and lowest in a run, which tells the two apart at any frame rate.
    """
    hips, ankles = positions[:, [leg.upper for leg in roles.legs]], positions[:, [leg.end for leg in roles.legs]]
    leg, height = np.linalg.norm(hips - ankles, axis=-1).max(), hips[..., 1].mean(axis=1)
    travel = np.gradient(smooth(hips.mean(axis=1)[:, ::2], 0.15 * fps), axis=0)
    apart = ((ankles[:, 0] - ankles[:, 1])[:, ::2] * travel).sum(axis=1) / (np.linalg.norm(travel, axis=1) + 1e-9)
    passing = np.flatnonzero(np.diff(apart > 0))
    verdicts = []
    for start, stop in pairwise(passing):
        if np.abs(apart[start:stop]).max() > 0.35 * leg:
            walking = height[[start, stop]].mean() > height[(start + stop) // 2]
            verdicts.append(fps / (stop - start) * np.sqrt(leg / 0.85) > (FASTEST_WALK if walking else FASTEST_RUN))
    return np.array(verdicts, bool)

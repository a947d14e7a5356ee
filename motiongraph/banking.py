"""The lean that steering, changes of pace and transitions need, beyond the one that a clip comes with."""

import numpy as np

from locomotion.balance import Leaning, lean_for
from locomotion.inertialization import decayed
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.skeleton import Skeleton

DAMPING = 0.24  # per frame: a sudden change of velocity is spread over about a step
EASE = 0.25  # per frame, twice over, so that no joint jolts
OVERLEAN = 1.1  # the legs lean by more than the centre of mass, as the trunk stays more upright
MOST_LEAN = 0.6  # radians
# On a circle, the delay that looking ahead leaves would tip the lean forwards. So it turns by this share of the
# steering, which is eased so slowly, per frame, that one sharp turn hardly counts.
CIRCLING_SHARE, CIRCLING_EASE = 0.6, 0.02


class Banking:
    STATE = ("_owed", "_foreseen", "_rate", "_lean", "_eased", "_circling")

    def __init__(self, skeleton: Skeleton, count: int) -> None:
        self._leaning = Leaning(skeleton)
        self._owed: Floats = np.zeros((count, 2))  # the change of velocity that has not been leaned into yet
        self._rate: Floats = np.zeros((count, 2))
        self._foreseen, self._lean, self._eased = np.zeros((3, count, 2))
        self._circling = np.zeros(count)  # radians a frame

    def expect(self, who: Ints, changes: Floats) -> None:
        """The characters `who` begin plans, whose edges have `changes` (n, edges, 2) of velocity that no clip shows.

        A lean takes time to build, so it is begun an edge early, and corrected if the plan changes.
        """
        self._owed[who] += changes[:, 0] + changes[:, 1] - self._foreseen[who]
        self._foreseen[who] = changes[:, 1]

    def apply(self, pose: Pose, heading: Floats, steered: Floats) -> Pose:
        """One frame on, for poses as seen from their roots, which have just been `steered` by so many radians."""
        self._circling += CIRCLING_EASE * (CIRCLING_SHARE * steered - self._circling)
        owed, rate, lean, eased = rot.turn(np.array([self._owed, self._rate, self._lean, self._eased]), self._circling)
        self._owed, self._rate = decayed(owed, rate, DAMPING)
        wanted = OVERLEAN * lean_for(-self._rate * FPS)
        wanted /= (1 + (rot.length(wanted) / MOST_LEAN) ** 4) ** 0.25  # a smooth limit
        self._lean = lean + EASE * (wanted - lean)
        self._eased = eased + EASE * (self._lean - eased)
        return self._leaning.apply(pose, rot.turn(self._eased, -heading), np.zeros(len(pose)))

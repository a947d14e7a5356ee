"""The lean that steering, changes of pace and transitions need, beyond the one that a clip comes with."""

import numpy as np

from locomotion.balance import Leaning, lean_for
from locomotion.inertialization import decayed
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.skeleton import Skeleton

DAMPING = 0.2  # per frame: a sudden change of velocity is spread over about a step
EASE = 0.42  # per frame, twice over, so that no joint jolts


class Banking:
    STATE = ("_owed", "_rate", "_lean", "_eased")

    def __init__(self, skeleton: Skeleton, count: int) -> None:
        self._leaning = Leaning(skeleton)
        self._owed: Floats = np.zeros((count, 2))  # the change of velocity that has not been leaned into yet
        self._rate: Floats = np.zeros((count, 2))
        self._lean, self._eased = np.zeros((2, count, 2))

    def apply(self, pose: Pose, heading: Floats, change: Floats) -> Pose:
        """Poses as seen from their roots, whose velocities have had a `change` (count, 2) that no clip shows."""
        self._owed, self._rate = decayed(self._owed + change, self._rate, DAMPING)
        self._lean += EASE * (lean_for(-self._rate * FPS) - self._lean)
        self._eased += EASE * (self._lean - self._eased)
        lean = self._eased
        return self._leaning.apply(pose, rot.turn(lean, -heading), np.zeros(len(pose)))

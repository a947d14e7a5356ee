"""Hiding the seam of a transition."""

import numpy as np

from character.seams import faded
from mocap import rotations as rot
from mocap.arrays import Floats, Ints

from .reel import Reel


class Blend:
    """What was showing, less what the new clip shows, is added to the new clip and dies away as a damped spring.

    Pose and velocity carry straight through. Unlike a cross-fade it needs no frames beyond the old clip's end, and a
    transition may come while the last is still fading: both matter when clips last a second.
    """

    def __init__(self, reel: Reel, count: int) -> None:
        self._reel = reel
        # The hips' shift, then a rotation vector for each joint, as the root faces.
        self._gap, self._rate = np.zeros((2, count, 1 + len(reel.skeleton), 3), np.float32)

    def _shown(self, times: Floats, root: Floats, gap: Floats) -> tuple[Floats, Floats]:
        hips, rotations = self._reel.body(times, root)
        return hips + gap[:, 0], rot.multiply(rot.from_vector(gap[:, 1:]), rotations)

    def join(self, who: Ints, old: Floats, new: Floats, turn: Floats) -> None:
        """The characters `who` go from one time of the reel to another, and their roots turn by `turn` radians."""
        old_root, new_root, gaps = self._reel.root(old), self._reel.root(new), []
        old_root[:, 2] += turn
        gap, rate = (rot.turn(part[who], -turn[:, None]) for part in (self._gap, self._rate))
        for ahead in (0, 1):
            hips, rotations = self._shown(old + ahead, old_root, gap + ahead * rate)
            new_hips, new_rotations = self._reel.body(new + ahead, new_root)
            twists = rot.to_vector(rot.multiply(rotations, rot.inverse(new_rotations)))
            gaps.append(np.concatenate([(hips - new_hips)[:, None], twists], axis=1))
        self._gap[who] = gaps[0]
        self._rate[who] = np.where(rot.length(gaps[1] - gaps[0]) < np.pi, gaps[1] - gaps[0], 0)  # past half a turn

    def advance(self, times: Floats, root: Floats) -> tuple[Floats, Floats]:
        """One frame on: the hips' place and the joints' rotations, seen from the reel's `root` at `times`."""
        self._gap, self._rate = faded(self._gap, self._rate)
        return self._shown(times, root, self._gap)

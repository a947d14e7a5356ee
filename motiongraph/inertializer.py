"""Inertialization of a graph's transitions."""

import numpy as np

from locomotion.analysis.frames import FrameTable
from locomotion.inertialization import Inertializer
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints


class TransitionInertializer:
    """The offset is the hips' shift and then a rotation vector for each joint, as the root faces."""

    STATE = ("_inertializer",)

    def __init__(self, table: FrameTable, count: int) -> None:
        self._table = table
        self._inertializer = Inertializer((count, 1 + len(table.skeleton), 3))

    def _shown(self, times: Floats, root: Floats, offset: Floats) -> tuple[Floats, Floats]:
        hips, rotations = self._table.body(times, root)
        return hips + offset[:, 0], rot.multiply(rot.from_vector(offset[:, 1:]), rotations)

    def join(self, who: Ints, old: Floats, new: Floats, turn: Floats) -> None:
        """The characters `who` go from one time of the table to another, and their roots turn by `turn` radians."""
        state = self._inertializer
        old_root, new_root, offsets = self._table.root(old), self._table.root(new), []
        old_root[:, 2] += turn
        offset, velocity = (rot.turn(part[who], -turn[:, None]) for part in (state.offset, state.velocity))
        for ahead in (0, 1):
            hips, rotations = self._shown(old + ahead, old_root, offset + ahead * velocity)
            new_hips, new_rotations = self._table.body(new + ahead, new_root)
            twists = rot.to_vector(rot.multiply(rotations, rot.inverse(new_rotations)))
            offsets.append(np.concatenate([(hips - new_hips)[:, None], twists], axis=1))
        state.offset[who] = offsets[0]
        change = offsets[1] - offsets[0]
        state.velocity[who] = np.where(rot.length(change) < np.pi, change, 0)  # past half a turn, it flipped

    def advance(self, times: Floats, root: Floats) -> tuple[Floats, Floats]:
        """One frame on: the hips' place and the joints' rotations, seen from the table's `root` at `times`."""
        return self._shown(times, root, self._inertializer.advance())

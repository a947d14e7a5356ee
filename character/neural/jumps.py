"""When a jump that is asked for begins: as the next foot lands, or at once from a stand."""

import numpy as np

from mocap.arrays import Floats, Ints
from mocap.clip import Gait
from mocap.kernels import Table, kernel

from ..controller import DT
from .features import JUMP_SECONDS, PER_FOOT

_JUMP = Gait.JUMP.value


class JumpClock:
    def __init__(self, count: int) -> None:
        self._seconds, self._wanted = np.full(count, JUMP_SECONDS), np.zeros(count, bool)
        self._down = np.ones((count, 2), bool)

    def advance(self, gait: Ints, outputs: Floats, standing: int) -> Floats:
        """The seconds into each jump, a frame on, from the network's last `outputs` and their column for standing."""
        _advance(gait, outputs, standing, self._down, self._wanted, self._seconds)
        return self._seconds


@kernel
def _advance(gait: Table, outputs: Table, standing: int, down: Table, wanted: Table, seconds: Table) -> None:
    for who in range(len(gait)):
        left, right = outputs[who, PER_FOOT - 1] > 0.5, outputs[who, 2 * PER_FOOT - 1] > 0.5
        may = (left and not down[who, 0]) or (right and not down[who, 1]) or outputs[who, standing] > 0.8
        down[who, 0], down[who, 1] = left, right
        wanted[who] = (wanted[who] or gait[who] == _JUMP) and seconds[who] > JUMP_SECONDS - DT / 2
        seconds[who] = 0.0 if wanted[who] and may else min(seconds[who] + DT, JUMP_SECONDS)

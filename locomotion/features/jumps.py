"""When a jump that is asked for begins: at once or, where the layout has it wait, as the next foot lands."""

import numpy as np

from locomotion.controller import DT
from mocap.base.arrays import Floats, Ints
from mocap.base.kernels import Table, kernel
from mocap.clip import Gait

from .encoder import Encoder

DOWN, STANDING = 0.5, 0.8  # the outputs above which a foot is down, and the character stands
_JUMP = Gait.JUMP.value


class JumpClock:
    def __init__(self, encoder: Encoder, count: int) -> None:
        self._lasting = encoder.layout.jump_seconds
        self._waits = encoder.layout.jump_waits
        self._columns = (*encoder.foot_columns("contact")[:2, 0].tolist(), encoder.standing)
        self._seconds = np.full(count, self._lasting)
        self._wanted = np.zeros(count, bool)
        self._down = np.ones((count, 2), bool)

    def advance(self, gait: Ints, outputs: Floats) -> Floats:
        """The seconds into each jump, a frame on, given the last frame's `outputs`."""
        _advance(gait, outputs, self._columns, self._lasting, self._waits, self._down, self._wanted, self._seconds)
        return self._seconds


@kernel
def _advance(
    gait: Table,
    outputs: Table,
    columns: tuple[int, ...],
    lasting: float,
    waits: bool,
    down: Table,
    wanted: Table,
    seconds: Table,
) -> None:
    for who in range(len(gait)):
        left, right = outputs[who, columns[0]] > DOWN, outputs[who, columns[1]] > DOWN
        may = (left and not down[who, 0]) or (right and not down[who, 1]) or outputs[who, columns[2]] > STANDING
        down[who, 0], down[who, 1] = left, right
        wanted[who] = (wanted[who] or gait[who] == _JUMP) and seconds[who] > lasting - DT / 2
        seconds[who] = 0.0 if wanted[who] and (may or not waits) else min(seconds[who] + DT, lasting)

"""Where every joint is, for a frame, a clip or a crowd."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Pose:
    """World `positions` (..., joints, 3) and world `rotations` (..., joints, 4), xyzw, from the rest pose.

    Indexing picks along the leading axes: `pose[0]` is the first frame of a clip or the first of a crowd.
    """

    positions: Floats
    rotations: Floats
    dt: float | None = None  # the seconds of the `step` that gave it

    def __getitem__(self, index: Any) -> "Pose":
        return Pose(self.positions[index], self.rotations[index], self.dt)

    def __len__(self) -> int:
        return len(self.positions)


def stack(poses: Sequence[Pose]) -> Pose:
    """One pose with a new first axis."""
    return Pose(np.stack([pose.positions for pose in poses]), np.stack([pose.rotations for pose in poses]))

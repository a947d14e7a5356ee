"""What is wanted of each character."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mocap.arrays import Floats, Ints
from mocap.clip import Gait
from mocap.errors import FootworkError

BY_SPEED = -1
GAITS = {gait.name.lower(): int(gait) for gait in Gait if gait is not Gait.OTHER}


@dataclass(frozen=True, eq=False)
class Command:
    """Give one value for all characters, or one for each.

    velocity: (2,) or (count, 2), world (x, z), m/s.
    facing: radians about +Y from +Z. None or NaN faces along the travel.
    gait: "stand", "walk", "run", "crouch" or "jump"; on four legs also "pace", "trot", "canter" or "gallop".
        None or "" picks by speed, as does a gait that the controller's data lacked.
    """

    velocity: ArrayLike = (0.0, 0.0)
    facing: ArrayLike | None = None
    gait: str | Sequence[str | None] | None = None


def unpack(command: Command, count: int) -> tuple[Floats, Floats, Ints]:
    """Velocity (count, 2), facing (count,) with NaN for along travel, and gait (count,) with BY_SPEED for none."""
    velocity, facing, gait = np.empty((count, 2)), np.empty(count), np.empty(count, int)
    names = [command.gait] if command.gait is None or isinstance(command.gait, str) else command.gait
    try:
        if (given := np.asarray(command.velocity)).shape[-1:] != (2,):
            raise ValueError
        velocity[:] = given
        facing[:] = np.nan if command.facing is None else command.facing
        gait[:] = [GAITS[name] if name else BY_SPEED for name in names]
    except KeyError as error:
        raise FootworkError(f"unknown gait {error}; choose from {', '.join(GAITS)}") from None
    except (ValueError, TypeError):
        raise FootworkError(
            f"a command for {count} needs a velocity of shape (2,) or ({count}, 2), and one facing and gait or {count}"
        ) from None
    if np.count_nonzero(np.isfinite(velocity)) < velocity.size or np.count_nonzero(np.isinf(facing)):
        raise FootworkError("a command's velocity and facing must be finite")
    if "stand" in names:
        velocity[gait == Gait.STAND] = 0
    return velocity, facing, gait

"""What a copy of a controller shares with it, and what a copy of one character takes."""

from typing import Any, Self

import numpy as np


class Immutable:
    """The base of what never changes once it is made. `copy.deepcopy` gives the same object."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def state_of(owner: Any) -> list[np.ndarray]:
    """The arrays, each with a row for each character, that an object declares in its STATE. That names attributes:
    arrays, or objects with a STATE of their own, or tuples of these, or None.
    """
    if owner is None or isinstance(owner, np.ndarray):
        return [] if owner is None else [owner]
    parts = owner if isinstance(owner, tuple) else [getattr(owner, name) for name in owner.STATE]
    return [array for part in parts for array in state_of(part)]

"""Putting one character's state in the place of another's, in a controller of any kind.

A controller keeps its characters' state in arrays. Beside the same controller for one character, those are the arrays
whose shapes differ, and the axis along which they differ is the characters'. So no method need list them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

_NOT_WALKED = (type, str, bytes, dict, np.generic)


def _parts(ours: Any, theirs: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(ours, list | tuple):
        yield from zip(ours, theirs, strict=False)
    elif hasattr(ours, "__dict__") and not isinstance(ours, _NOT_WALKED):
        yield from ((value, vars(theirs)[name]) for name, value in vars(ours).items() if name in vars(theirs))


def state_arrays(crowd: object, single: object, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Views of each array of a `crowd` of `count`, with the characters first, and of its twin in a `single` one."""
    pairs, seen, pending = [], set(), [(crowd, single)]
    while pending:
        ours, theirs = pending.pop()
        if ours is theirs or type(ours) is not type(theirs) or id(ours) in seen:
            continue
        seen.add(id(ours))
        if not isinstance(ours, np.ndarray):
            pending += _parts(ours, theirs)
        elif isinstance(theirs, np.ndarray) and ours.ndim == theirs.ndim and ours.flags.writeable:
            axes = np.flatnonzero(np.not_equal(ours.shape, theirs.shape)).tolist()
            if len(axes) == 1 and (ours.shape[axes[0]], theirs.shape[axes[0]]) == (count, 1):
                pairs.append((np.moveaxis(ours, axes[0], 0), np.moveaxis(theirs, axes[0], 0)))
    return pairs

"""Names for the array types, and the blocks that long arrays are worked in. Shapes and units are given at each use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
BLOCK = 256  # rows whose temporaries still fit in a processor's cache


def blocks(count: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, count, BLOCK)]

"""Loops over a batch that are written once, in plain Python on plain numbers, and run in either of two ways.

A few rows are interpreted. That beats numpy, whose every call costs as much as fifty sums, and a program that runs
one character never pays for numba: 100 MB, and seconds of compiling on first use. Many rows are compiled.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats

FEW = 24  # rows
Table = Any  # an array inside a kernel: it has a length, and gives or takes one number at a time
Function = TypeVar("Function", bound=Callable[..., Any])
_unregistered: list[Callable[..., Any]] = []


def part(function: Function) -> Function:
    """Marks a function that kernels may call."""
    _unregistered.append(function)
    return function


@cache
def _compiled(loop: Callable[..., None]) -> Callable[..., None]:
    import numba.extending

    while _unregistered:
        numba.extending.register_jitable(error_model="numpy")(_unregistered.pop())
    # The cache notices a change to the loop's own file only. After editing a part, delete the *.nbi files.
    try:
        return numba.njit(cache=True, error_model="numpy")(loop)
    except RuntimeError:  # there is nowhere to keep a cache
        return numba.njit(error_model="numpy")(loop)


def kernel(loop: Callable[..., None]) -> Callable[..., None]:
    """Marks a loop over the rows of its first argument. It writes its results into arrays that it is given."""

    @wraps(loop)
    def run(*arguments: Any) -> None:
        if len(arguments[0]) > FEW:
            return _compiled(loop)(*arguments)
        return loop(*[each.data if type(each) is np.ndarray else each for each in arguments])

    return run


def rows(values: ArrayLike, lead: tuple[int, ...], *row: int) -> Floats:
    """Values that broadcast to (*lead, *row), as the (rows, *row) doubles that kernels take."""
    table = np.empty((*lead, *row))
    table[...] = values
    return table.reshape(-1, *row)

"""Loops that are written once, in plain Python on plain numbers, and are interpreted or compiled by numba.

A numpy call costs as much as fifty sums, and a character's step would need hundreds. A kernel needs none. It works on
`records` and `vectors`, and calls functions that are marked as `part`s. `compiler` alone imports numba.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from .records import RecordArray

FEW = 8  # rows; any more are worth the wait for the compiler
Table = Any  # a numpy array inside a kernel: it has a length, and gives or takes one number at a time
Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
unregistered_parts: list[Callable[..., Any]] = []


def part(function: Function) -> Function:
    """Marks a function that kernels may call."""
    unregistered_parts.append(function)
    return function


def native(function: Function) -> Function:
    """Marks a part that the C runtime has its own version of, because it asks the game."""
    vars(function)["is_native"] = True
    return part(function)


class Kernel(Generic[Arguments, Result]):
    """A loop over the rows of its first argument. Until it has been compiled, up to `few` rows are interpreted."""

    def __init__(self, loop: Callable[Arguments, Result], few: int = FEW) -> None:
        assert isinstance(loop, FunctionType)
        self.loop, self._few = loop, few
        self.compiled: Callable[..., Result] | None = None

    def __call__(self, *arguments: Arguments.args, **none: Arguments.kwargs) -> Result:
        if self.compiled is None:
            rows: Any = arguments[0]
            if len(rows) <= self._few:
                return self.loop(*map(_interpreted, arguments))
            from .compiler import compiled

            self.compiled = compiled(self.loop)
        return self.compiled(*arguments)


def _interpreted(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.data
    return argument.rows if isinstance(argument, RecordArray) else argument


def kernel(loop: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
    return Kernel(loop)


def light_kernel(loop: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
    """One whose rows cost so little that more of them are interpreted."""
    return Kernel(loop, 4 * FEW)


def rows(values: ArrayLike, lead: tuple[int, ...], *row: int) -> Floats:
    """Values that broadcast to (*lead, *row), as the (rows, *row) doubles that kernels take."""
    table = np.empty((*lead, *row))
    table[...] = values
    return table.reshape(-1, *row)

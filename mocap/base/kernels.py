"""Loops over a batch that are written once, in plain Python on plain numbers, and run in either of two ways.

A few rows are interpreted. That beats numpy, whose every call costs as much as fifty sums, and a program that runs
one character never pays for numba: 100 MB, and seconds of compiling on first use. Many rows are compiled.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache, wraps
from types import FunctionType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats

FEW = 8  # rows
Table = Any  # an array inside a kernel: it has a length, and gives or takes one number at a time
Function = TypeVar("Function", bound=Callable[..., Any])
_unregistered: list[Callable[..., Any]] = []


def part(function: Function) -> Function:
    """Marks a function that kernels may call."""
    _unregistered.append(function)
    return function


def _sources(value: object) -> Iterator[str]:
    """All that a compiled function is made from: its code, and the parts and constants that it names, in any file."""
    if not isinstance(value, FunctionType):
        yield repr(value)
        return
    code = value.__code__
    yield repr((code.co_code, code.co_consts, code.co_names, value.__defaults__))
    for name in code.co_names:
        if name in value.__globals__:
            yield from _sources(value.__globals__[name])


@cache
def _compiled(loop: FunctionType) -> Callable[..., None]:
    import numba.extending

    while _unregistered:
        numba.extending.register_jitable(error_model="numpy")(_unregistered.pop())
    # numba's cache watches the loop's own file only, but goes by the function's name too.
    digest = hashlib.sha256("".join(_sources(loop)).encode()).hexdigest()[:12]
    named = FunctionType(loop.__code__, loop.__globals__, loop.__name__)
    named.__qualname__ = f"{loop.__qualname__}_{digest}"
    uncached = numba.njit(error_model="numpy")(named)
    try:
        chosen = numba.njit(cache=True, error_model="numpy")(named)
    except RuntimeError:  # there is nowhere to keep a cache
        return uncached

    def run(*arguments: Any) -> None:
        nonlocal chosen
        try:
            chosen(*arguments)
        except Exception:  # a full or damaged cache raises many kinds, all before the loop has begun
            if chosen is uncached:
                raise
            (chosen := uncached)(*arguments)

    return run


def kernel(loop: Callable[..., None], few: int = FEW) -> Callable[..., None]:
    """Marks a loop over the rows of its first argument. It writes its results into arrays that it is given."""

    @wraps(loop)
    def run(*arguments: Any) -> None:
        if len(arguments[0]) > few:
            return _compiled(loop)(*arguments)
        return loop(*[each.data if type(each) is np.ndarray else each for each in arguments])

    return run


def light_kernel(loop: Callable[..., None]) -> Callable[..., None]:
    """One whose rows cost so little that more of them are interpreted."""
    return kernel(loop, 4 * FEW)


def rows(values: ArrayLike, lead: tuple[int, ...], *row: int) -> Floats:
    """Values that broadcast to (*lead, *row), as the (rows, *row) doubles that kernels take."""
    table = np.empty((*lead, *row))
    table[...] = values
    return table.reshape(-1, *row)

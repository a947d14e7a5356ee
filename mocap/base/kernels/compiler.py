"""Compiling kernels with numba, whose cache keeps them for later processes.

Run as a program, with a module's name, it fills the cache with that module's kernels.
"""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numba
from filelock import FileLock, Timeout
from numba.core import event
from numba.extending import register_jitable

from . import Kernel, Table, unregistered_parts
from .numba_types import numba_type
from .records import Array, fields_of, is_record


def _sources(value: Any, seen: set[int]) -> Iterator[str]:
    """All that a compiled function is made from: its code, and the parts, records and constants that it names."""
    if isinstance(value, Array):
        yield repr(value.length)
        value = value.item
    if not (isinstance(value, FunctionType) or is_record(value) or hasattr(value, "_fields")):
        yield repr(value)
    elif id(value) not in seen:
        seen.add(id(value))
        named = list(fields_of(value).values())
        yield repr(list(fields_of(value)))
        if isinstance(value, FunctionType):
            code = value.__code__
            yield repr((code.co_code, code.co_consts, code.co_names, value.__defaults__))
            named += [value.__globals__[name] for name in code.co_names if name in value.__globals__]
        for each in named:
            yield from _sources(each, seen)


@cache
def _dispatcher(loop: FunctionType, cached: bool) -> Any:
    """With a cache, it raises RuntimeError if there is nowhere to keep one."""
    while unregistered_parts:
        register_jitable(error_model="numpy")(unregistered_parts.pop())
    # numba's cache watches the loop's own file only, but goes by the function's name too.
    digest = hashlib.sha256("".join(_sources(loop, set())).encode()).hexdigest()[:12]
    named = FunctionType(loop.__code__, loop.__globals__, loop.__name__)
    named.__qualname__ = f"{loop.__qualname__}_{digest}"
    return numba.njit(cache=cached, error_model="numpy")(named)


def _parameters(loop: FunctionType) -> list[Any]:
    return [kind for name, kind in fields_of(loop).items() if name != "return"]


@cache
def _entry(loop: FunctionType, signature: tuple[Any, ...]) -> Any:
    try:
        return _dispatcher(loop, True).compile(signature)
    except Exception:  # a missing, full or damaged cache raises many kinds
        return _dispatcher(loop, False).compile(signature)


def compiled(loop: FunctionType) -> Callable[..., Any]:
    """For the types that it declares. A Table's is known only at each call."""
    declared = [None if kind is Table else numba_type(kind) for kind in _parameters(loop)]
    if None not in declared:
        return _entry(loop, tuple(declared))

    def run(*arguments: Any) -> Any:
        signature = (kind or numba.typeof(each) for kind, each in zip(declared, arguments, strict=True))
        return _entry(loop, tuple(signature))(*arguments)

    return run


def _kernels(module: ModuleType) -> list[Kernel[..., Any]]:
    return [each for each in vars(module).values() if isinstance(each, Kernel)]


def compile_all(module: ModuleType) -> None:
    for each in _kernels(module):
        each.compiled = compiled(each.loop)


class _OnlyFromCache(event.Listener):
    def on_start(self, begun: Any) -> None:
        raise LookupError

    def on_end(self, ended: Any) -> None:
        """It never gets there."""


def compile_without_waiting(module: ModuleType) -> None:
    """Takes a module's kernels from the cache. Any that are not there stay interpreted, while another process
    compiles them for the next call. A thread would hold up the interpreter.
    """
    try:
        with event.install_listener("numba:compile", _OnlyFromCache()):
            for each in _kernels(module):
                signature = tuple(map(numba_type, _parameters(each.loop)))
                each.compiled = each.compiled or _dispatcher(each.loop, True).compile(signature)
    except LookupError:
        _start_compiling(module.__name__)
    except Exception:  # with a missing or damaged cache, nothing that another process compiled would be found
        return


@cache
def _start_compiling(module: str) -> subprocess.Popen[bytes] | None:
    if getattr(sys, "frozen", False):  # the executable is a packaged game, and not Python
        return None
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    command = [sys.executable, "-m", __name__, module]
    return subprocess.Popen(command, cwd=Path(__file__).parents[3], start_new_session=True, **quiet)  # type: ignore[call-overload]


def _fill_cache(name: str) -> None:
    module = import_module(name)
    folder = Path(_dispatcher(_kernels(module)[0].loop, True).stats.cache_path)
    with suppress(Timeout), FileLock(folder / "compiling.lock", timeout=0):
        if hasattr(os, "nice"):
            os.nice(10)
        compile_all(module)


if __name__ == "__main__":
    _fill_cache(sys.argv[1])

"""The peak memory of a job, in a process of its own."""

import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from mocap.base.errors import FootworkError

Result = TypeVar("Result")


def alone(job: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    """What the job gives, and the most megabytes that its process held."""
    if sys.platform == "win32":
        raise FootworkError("peak memory is measured on Linux and macOS only; name the other parts of the bench")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result(), pool.submit(_peak_bytes).result() / 1e6


def _peak_bytes() -> int:
    if sys.platform == "linux":  # where getrusage counts the parent's peak too
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

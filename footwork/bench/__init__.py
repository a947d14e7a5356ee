"""Speed, measured beside a peer in the same run and on one thread.

Each module here whose name has no leading underscore is a part, found by itself. It has one function,
`measure(clips: Path | None) -> Iterable[Row]`: `clips` is the user's clip or folder, and None asks for generated input.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from locomotion.metrics.clock import clock


@dataclass(frozen=True)
class Row:
    what: str
    unit: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None  # the least ratio that is wanted
    higher_is_better: bool = False  # as for a rate; the default suits a time

    @property
    def ratio(self) -> float:
        """How many times better ours is."""
        return self.ours / self.theirs if self.higher_is_better else self.theirs / self.ours


def parts() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(__path__) if not found.name.startswith("_")]


def run_part(name: str, clips: Path | None) -> Iterator[Row]:
    from threadpoolctl import threadpool_limits

    module = importlib.import_module(f"{__name__}.{name}")  # first, so that the limit reaches the libraries it loads
    with threadpool_limits(1):
        yield from module.measure(clips)


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return max(min(times), 1e-9)

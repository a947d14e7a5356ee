"""The CPU time of a frame of the viewer, with its overlays on, beside that of the controller that it shows."""

from collections.abc import Iterator
from pathlib import Path

from . import Row

BUDGET_MS, CROWD = 4, 200
FRAMES = 400  # enough to fill the charts and the footprints for most of them


def measure(clips: Path | None) -> Iterator[Row]:
    from viewer.play import Play
    from viewer.timing import frame_times

    from ..casting import Casting

    for name in ("pfnn", "mann"):
        for count in (1, CROWD):
            play = Play(Casting("playground", count).members(name))
            own, controller = (1000 * seconds for seconds in frame_times(play, FRAMES))
            what = f"{name}, {f'a crowd of {count}' if count > 1 else 'one character'}"
            yield Row(what, "ms a frame", own, "the controller", controller)
            yield Row(what, "ms a frame", own, "the budget", BUDGET_MS, target=1)

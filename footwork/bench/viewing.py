"""The CPU time of a frame of the viewer, with its overlays on, beside that of the controller that it shows."""

from collections.abc import Iterator
from pathlib import Path

from . import Row

BUDGET_MS = 4
CROWD = 200
FRAMES = 400  # enough to fill the charts and the footprints for most of them


def measure(clips: Path | None) -> Iterator[Row]:
    from footwork.controllers.viewing import ViewOptions
    from viewer.session.session import Session
    from viewer.timing import frame_times

    for name in ("pfnn", "mann"):
        for count in (1, CROWD):
            session = Session(ViewOptions("playground", count).entries(name))
            own, controller = (1000 * seconds for seconds in frame_times(session, FRAMES))
            what = f"{name}, {f'a crowd of {count}' if count > 1 else 'one character'}"
            yield Row(what, "ms a frame", own, "the controller", controller)
            yield Row(what, "ms a frame", own, "the budget", BUDGET_MS, target=1)

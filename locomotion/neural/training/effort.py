"""How much training a stored thing had: saying so if it is too little, and keeping a file that had more."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mocap.base.errors import FootworkError, at, warn
from mocap.base.files import keep_backup


class Effort(NamedTuple):
    done: int
    needed: int
    unit: str  # of those two, in the plural
    progress: float = 1  # the share of its budget that the training ran for

    @property
    def shortfall(self) -> str | None:
        """Why it is undertrained, if it is."""
        if self.progress < 1:
            return f"its training was stopped at {min(self.progress, 0.99):.0%}"
        if self.done < self.needed:
            return f"it had {self.done:,} of the {self.needed:,} {self.unit} that it needs; train it for longer"
        return None

    def facts(self) -> dict[str, str]:
        """For `footwork inspect`."""
        return {"undertrained": self.shortfall} if self.shortfall else {}

    def note(self, path: Path) -> str:
        return at(path, f"is undertrained: {self.shortfall}")

    def warn(self, path: Path) -> None:
        """For a file that is being read."""
        if self.shortfall:
            warn_once(self.note(path))

    def keep_better(self, path: Path, effort_in: Callable[[Path], "Effort"]) -> None:
        """Call before writing over `path`. It gets a backup if only it is finished, or if it had twice the training."""
        with suppress(FootworkError):  # there is no such file, or it is of another kind, which is kept anyway
            old = effort_in(path)
            stopped_first = self.progress < 1 <= old.progress
            if stopped_first or (self.shortfall and not old.shortfall) or old.done > 2 * self.done:
                keep_backup(path, "was better trained")


@cache
def warn_once(note: str) -> None:
    """One command may read a file several times."""
    warn([note])

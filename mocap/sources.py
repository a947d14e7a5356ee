"""The files that go into a data set, each with its name and its overrides."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .errors import FootworkError, at
from .formats import READABLE
from .overrides import Overrides, overrides_file, overrides_for
from .settings import Settings

UNREAD = {".c3d", ".trc"}  # motion that a user would miss, so the summary names it


@dataclass(frozen=True)
class Source:
    file: Path
    name: str
    overrides: Overrides
    settings: Settings


def _clips_under(folder: Path) -> list[Path]:
    """Hidden files and folders hold a system's notes and a user's rubbish."""
    found = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in READABLE | UNREAD)
    shown = (path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    return [path for path in shown if not path.is_dir()]


def _names(files: list[Path]) -> dict[Path, str]:
    """Each file's stem or, where that is shared, as much of its path as tells it from the others."""
    alike = defaultdict(list)
    for file in files:
        alike[file.stem].append(file)
    names: dict[Path, str] = {}
    for stem, group in alike.items():
        common = os.path.commonpath([os.path.abspath(file) for file in group])
        names |= {file: Path(os.path.relpath(file, common)).as_posix() if group[1:] else stem for file in group}
    return names


def find_sources(paths: Sequence[Path], chosen_overrides: Path | None = None) -> list[Source]:
    """The files named, and the clips anywhere under the folders named, each once."""
    files: dict[str, tuple[Path, Overrides]] = {}
    load, chosen = cache(Overrides.load), chosen_overrides and overrides_for(paths[0], chosen_overrides)
    for path in paths:
        if not path.exists():
            raise FootworkError(at(path, "no such file or folder"))
        top = path if path.is_dir() else None
        for file in _clips_under(top) if top else [path]:
            files.setdefault(os.path.realpath(file), (file, chosen or load(overrides_file(file, top))))
    if not files:
        raise FootworkError(at(", ".join(map(str, paths)), f"holds no {' or '.join(sorted(READABLE))} files"))
    names = _names([file for file, _ in files.values()])
    return [Source(file, names[file], overrides, overrides.settings(file)) for file, overrides in files.values()]


def unused_tables(sources: list[Source]) -> list[str]:
    """A line for each clip that an overrides file names and the set lacks, as it may be misspelt."""
    served = defaultdict(list)
    for source in sources:
        served[source.overrides].append(source.file)
    unused = ((overrides.path, key) for overrides, files in served.items() for key in overrides.unused(files))
    return [at(path, f"[clips.{key!r}] matches none of these clips") for path, key in unused]

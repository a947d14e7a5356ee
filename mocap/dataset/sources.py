"""The files that go into a data set, each with its name and its overrides."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from mocap.base.errors import FootworkError, at, printable
from mocap.formats import READABLE

from .overrides import Overrides, overrides_file, overrides_for
from .settings import Settings

UNREAD = {".c3d", ".trc"}  # motion that a user would miss, so the summary names it
NO_STYLE = ("neutral", "normal", "default")  # folders whose clips stay untagged


@dataclass(frozen=True)
class Source:
    file: Path
    name: str
    overrides: Overrides
    settings: Settings
    folder_style: str = ""
    take: str = ""  # where the file alone does not say what the clip is
    why_capture: str = ""  # of a take that may have been meant as a loop

    @property
    def place(self) -> Path:
        """For messages: its file, and its take as if that were in it."""
        return Path(f"{self.file}/{self.take}") if self.take else self.file

    def settings_of(self, take: str) -> Settings:
        settings = self.overrides.settings(self.file, take)
        return replace(settings, style=settings.style or self.folder_style)

    def part(self, name: str, times: tuple[float, float] | None) -> "Source":
        """A named stretch of it. The tables of the whole speak of it, and then its own, whose `trim` beats `times`."""
        take = f"{self.take}|{name}".removeprefix("|")
        settings = self.settings_of(take)
        trim = times if settings.trim in (None, self.settings.trim) else settings.trim
        return replace(self, name=f"{self.name}/{name}", settings=replace(settings, takes=(), trim=trim), take=take)

    def parts(self) -> list["Source"]:
        """What its overrides cut it into, or else itself."""
        return [self.part(name, times) for name, times in self.settings.takes] or [self]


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
    return {file: printable(name) for file, name in names.items()}


def _folder_style(file: Path, top: Path | None, one_of_several: bool) -> str:
    """The name of the subfolder of `top` that a clip is under or, among several folders, of `top` itself."""
    folders = [*file.relative_to(top).parts[:-1], *[top.resolve().name] * one_of_several] if top else []
    return folders[0] if folders and folders[0].lower() not in NO_STYLE else ""


def find_sources(
    paths: Sequence[Path], chosen_overrides: Path | None = None, folder_styles: bool = False
) -> list[Source]:
    """The files named, and the clips anywhere under the folders named, each once."""
    files: dict[str, tuple[Path, Overrides]] = {}
    styles = {}
    load, chosen = cache(Overrides.load), chosen_overrides and overrides_for(paths[0], chosen_overrides)
    for path in paths:
        if not path.exists():
            raise FootworkError(at(path, "no such file or folder"))
        top = path if path.is_dir() else None
        for file in _clips_under(top) if top else [path]:
            files.setdefault(os.path.realpath(file), (file, chosen or load(overrides_file(file, top))))
            styles[file] = _folder_style(file, top, len(paths) > 1) * folder_styles
    if not files:
        raise FootworkError(at(", ".join(map(str, paths)), f"holds no {' or '.join(sorted(READABLE))} files"))
    names = _names([file for file, _ in files.values()])
    sources = (Source(file, names[file], overrides, Settings(), styles[file]) for file, overrides in files.values())
    return [replace(source, settings=source.settings_of("")) for source in sources]


def input_files(paths: Sequence[Path], chosen_overrides: Path | None = None) -> set[Path]:
    """The clips, overrides and tables of labels that preprocessing would read."""
    sources = find_sources(paths, chosen_overrides)
    return {path for each in sources for path in (each.file, each.overrides.path, each.settings.labels) if path}


def unused_tables(sources: list[Source], takes: list[Source]) -> list[str]:
    """A line for each clip that an overrides file names and the set lacks, as it may be misspelt."""
    served: dict[Overrides, list[tuple[Path, str]]] = defaultdict(list)
    for source in sources + takes:
        served[source.overrides].append((source.file, source.take))
    unused = ((overrides.path, key) for overrides, files in served.items() for key in overrides.unused(files))
    return [at(path, f"[clips.{key!r}] matches none of these clips") for path, key in unused]

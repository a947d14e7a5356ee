"""The overrides file: a user's word against any guess, for all clips or for some.

An `Overrides` never changes. An editor makes a new one and saves it over the old, and undoes by doing the reverse:

    before = Overrides.load(clip.origin.overrides)
    after = before.with_range(clip.origin.file, Range(start, stop, Gait.OTHER))
    after.save(over=before)
    before.save(over=after)
"""

import os
from dataclasses import fields
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any
from unicodedata import normalize

import tomlkit
from tomlkit.items import AoT

from mocap.base.documents import check_version, parse_toml
from mocap.base.errors import FootworkError, at, naming
from mocap.base.files import atomic
from mocap.base.text import read_text

from .settings import FEET, Body, FitSettings, Range, Settings, checked

NAME, VERSION = "footwork.toml", 1
LARGEST = 4 << 20  # bytes


def overrides_file(clip: Path, top: Path | None = None) -> Path:
    """The nearest one in or above the clip's folder. If there is none, where to make one: in `top`, or beside it."""
    places = [folder / NAME for folder in Path(os.path.abspath(clip)).parents]
    return next(filter(os.path.isfile, places), Path(os.path.abspath(top), NAME) if top else places[0])


def _text(path: Path) -> str:
    blank = not path.exists() or (path.is_file() and path.stat().st_size < 64 and not path.read_bytes().strip())
    return "" if blank else read_text(path, LARGEST)


class Overrides:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = Path(os.path.abspath(path)), text
        content = parse_toml(path, text)
        with naming(path):
            check_version(content, VERSION)
        content.pop("format_version", None)
        clips = content.pop("clips", {})
        if not isinstance(clips, dict) or not all(isinstance(table, dict) for table in clips.values()):
            raise FootworkError(at(path, 'a clip\'s settings go under its name: [clips."walk_01"]'))
        self._all = self._checked(content, "")
        self._clips = {key: self._checked(table, f"in [clips.{key!r}], ") for key, table in clips.items()}

    def _checked(self, table: dict[str, Any], place: str) -> dict[str, Any]:
        try:
            return checked(table)
        except ValueError as error:
            dotted = place and any(isinstance(value, dict) for key, value in table.items() if key != "takes")
            hint = ' (a name with a dot in it needs quotes: [clips."walk.bvh"])' if dotted else ""
            raise FootworkError(at(self.path, f"{place}{error}{hint}")) from None

    @classmethod
    def load(cls, path: Path) -> "Overrides":
        """A file that is not there overrides nothing."""
        return cls(path, _text(path))

    def save(self, over: "Overrides") -> None:
        """Write it whole, unless someone has changed the file since it was as `over` has it."""
        if _text(self.path) != over.text:
            raise FootworkError(at(self.path, "has changed since it was read, and was left as it is"))
        with atomic(self.path, kind_of=lambda _: "the file that this is an edit of") as scratch:
            scratch.write_text(self.text, "utf-8")

    def _key(self, clip: Path, take: str = "") -> str:
        return Path(os.path.relpath(clip, self.path.parent)).as_posix() + f"/{take}" * bool(take)

    def _tables(self, clip: Path, take: str) -> list[str]:
        """The keys that speak of a clip, the last word last: those of its file, and then those of its take."""
        path = PurePosixPath(self._key(clip))
        names = [path.stem, path.name, str(path.with_suffix("")), str(path)]
        parts = take.split("|")
        parts += ["/".join(parts[start:]) for start in range(len(parts) - 1)]  # as a part of a timeline is named
        own = [above + part for above in ["", *(f"{name}/" for name in names)] for part in (*parts, take)]
        of_file = self._matching(names)
        return of_file + [key for key in self._matching(own * bool(take)) if key not in of_file]

    def _matching(self, names: list[str]) -> list[str]:
        """Patterns first, and then the names in their order."""
        names, ranks = [normalize("NFC", name).lower() for name in names], {}
        for key in self._clips:
            pattern = normalize("NFC", key).lower().replace("\\", "/").removeprefix("./")
            if pattern in names:
                ranks[key] = 1 + names.index(pattern)
            elif any(fnmatchcase(name, pattern) for name in names):
                ranks[key] = 0
        return sorted(ranks, key=ranks.__getitem__)

    def unused(self, clips: list[tuple[Path, str]]) -> list[str]:
        """The keys that speak of none of these files and takes."""
        used = {key for clip in clips for key in self._tables(*clip)}
        return [key for key in self._clips if key not in used]

    def settings(self, clip: Path, take: str = "") -> Settings:
        tables = [self._all, *(self._clips[key] for key in self._tables(clip, take))]
        values = {key: value for table in tables for key, value in table.items()}
        values["ranges"] = tuple(entry for table in tables for entry in table.get("ranges", ()))
        if "labels" in values:
            values["labels"] = self.path.parent / values["labels"].replace("\\", "/")
        body = Body(**{each.name: values.pop(each.name, None) for each in fields(Body)})
        fit = FitSettings(**{each.name: values.pop(each.name, None) for each in fields(FitSettings)})
        return Settings(body, fit, **values)

    def _opened(self, clip: Path, take: str = "") -> tuple[tomlkit.TOMLDocument, Any]:
        """The text as a document, and in it the clip's own table, made if need be."""
        version = "" if "format_version" in tomlkit.parse(self.text) else f"format_version = {VERSION}\n"
        document = tomlkit.parse(version + self.text + "\n" * (self.text[-1:] not in "\n"))
        clips: Any = document.setdefault("clips", tomlkit.table(is_super_table=True))
        if (key := self._key(clip, take)) not in clips:
            clips[key] = {}
        return document, clips[key]

    def with_range(self, clip: Path, added: Range, take: str = "") -> "Overrides":
        """With a range that goes before all that the file says of those moments."""
        entry: dict[str, Any] = {"from": round(float(added.start), 4), "to": round(float(added.stop), 4)}
        entry |= {} if added.gait is None else {"gait": added.gait.name.lower()}
        entry |= {FEET[leg]: bool(down) for leg, down in added.contacts}
        document, table = self._opened(clip, take)
        if "ranges" not in table:
            table["ranges"] = tomlkit.array().multiline(True)
        row = tomlkit.table() if isinstance(table["ranges"], AoT) else tomlkit.inline_table()
        row.update(entry)
        table["ranges"].append(row)
        return Overrides(self.path, document.as_string())


def overrides_for(clip: Path, chosen: Path | None = None) -> Overrides:
    """The file that the user chose, or else the clip's own."""
    if chosen and not chosen.exists():
        raise FootworkError(at(chosen, "no such file"))
    return Overrides.load(chosen or overrides_file(clip))

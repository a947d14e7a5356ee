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

import tomlkit
from tomlkit.items import AoT

from .errors import FootworkError, at
from .files import atomic
from .formats.documents import parse_toml
from .formats.text import read_text
from .settings import FEET, Body, Range, Settings, checked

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
        version, clips = content.pop("format_version", VERSION), content.pop("clips", {})
        if type(version) is not int or version < 1:
            raise FootworkError(at(path, f"format_version needs to be {VERSION}, not {version!r:.40}"))
        if version > VERSION:
            raise FootworkError(at(path, f"has format version {version}, from a newer Footwork; upgrade to open it"))
        if not isinstance(clips, dict) or not all(isinstance(table, dict) for table in clips.values()):
            raise FootworkError(at(path, 'a clip\'s settings go under its name: [clips."walk_01"]'))
        self._all = self._checked(content, "")
        self._clips = {key: self._checked(table, f"in [clips.{key!r}], ") for key, table in clips.items()}

    def _checked(self, table: dict[str, Any], place: str) -> dict[str, Any]:
        try:
            return checked(table)
        except ValueError as error:
            dotted = place and any(isinstance(value, dict) for value in table.values())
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
        with atomic(self.path) as scratch:
            scratch.write_text(self.text, "utf-8")

    def _key(self, clip: Path) -> str:
        return Path(os.path.relpath(clip, self.path.parent)).as_posix()

    def _tables(self, clip: Path) -> list[str]:
        """The keys that speak of a clip, the last word last: patterns, then its name, then its whole path."""
        path = PurePosixPath(self._key(clip).lower())
        names = [path.stem, path.name, str(path.with_suffix("")), str(path)]
        ranks = {}
        for key in self._clips:
            pattern = key.lower().replace("\\", "/").removeprefix("./")
            if pattern in names:
                ranks[key] = 1 + names.index(pattern)
            elif any(fnmatchcase(name, pattern) for name in names):
                ranks[key] = 0
        return sorted(ranks, key=ranks.__getitem__)

    def unused(self, clips: list[Path]) -> list[str]:
        """The keys that speak of none of these clips."""
        used = {key for clip in clips for key in self._tables(clip)}
        return [key for key in self._clips if key not in used]

    def settings(self, clip: Path) -> Settings:
        tables = [self._all, *(self._clips[key] for key in self._tables(clip))]
        values = {key: value for table in tables for key, value in table.items()}
        values["ranges"] = tuple(entry for table in tables for entry in table.get("ranges", ()))
        if "labels" in values:
            values["labels"] = self.path.parent / values["labels"].replace("\\", "/")
        return Settings(Body(**{each.name: values.pop(each.name, None) for each in fields(Body)}), **values)

    def _opened(self, clip: Path) -> tuple[tomlkit.TOMLDocument, Any]:
        """The text as a document, and in it the clip's own table, made if need be."""
        version = "" if "format_version" in tomlkit.parse(self.text) else f"format_version = {VERSION}\n"
        document = tomlkit.parse(version + self.text + "\n" * (self.text[-1:] not in "\n"))
        clips: Any = document.setdefault("clips", tomlkit.table(is_super_table=True))
        if self._key(clip) not in clips:
            clips[self._key(clip)] = {}
        return document, clips[self._key(clip)]

    def with_setting(self, clip: Path, name: str, value: object) -> "Overrides":
        """With one of a clip's settings given, as the file spells it."""
        document, table = self._opened(clip)
        table[name] = value
        return Overrides(self.path, document.as_string())

    def with_range(self, clip: Path, added: Range) -> "Overrides":
        """With a range that goes before all that the file says of those moments."""
        entry: dict[str, Any] = {"from": round(float(added.start), 4), "to": round(float(added.stop), 4)}
        entry |= {} if added.gait is None else {"gait": added.gait.name.lower()}
        entry |= {FEET[leg]: bool(down) for leg, down in added.contacts}
        document, table = self._opened(clip)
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

"""Checking the small JSON and TOML files that people write by hand."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from .errors import FootworkError, at, shown
from .text import read_text

MAX_BYTES = 1 << 20


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise FootworkError(f"{shown(key)} is given twice")
        found[key] = value
    return found


@contextmanager
def document(path: Path, text: str | None = None) -> Iterator[Any]:
    """The content of a JSON file, or of its `text`. Whatever is found wrong in the block is blamed on the file."""
    text = read_text(path, MAX_BYTES) if text is None else text
    try:
        yield json.loads(text, object_pairs_hook=_once_each, parse_int=float)
    except json.JSONDecodeError as error:
        found = f"{error.msg[:1].lower()}{error.msg[1:]}, but found {shown(text[error.pos :])}"
        cause = f"is not JSON at column {error.colno}: {found} (JSON has no comments, and no comma after a last item)"
        raise FootworkError(at(path, cause, error.lineno)) from None
    except RecursionError:
        raise FootworkError(at(path, "is nested too deeply")) from None
    except FootworkError as error:
        raise FootworkError(at(path, str(error))) from None


def parse_toml(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomlkit.parse(text).unwrap()
    except (TOMLKitError, RecursionError) as error:
        cause = " ".join(str(error).rsplit(" at line ", 1)[0].split())[:120]
        line = error.line if isinstance(error, ParseError) else None
        raise FootworkError(at(path, f"is not valid TOML: {cause}", line)) from None


def _quoted(value: Any) -> str:
    if isinstance(value, str):
        return f"the text {shown(value)}"
    if type(value) in (float, int):
        return f"{value:g}" if type(value) is float else f"{value!s:.40}"
    return shown(json.dumps(value, ensure_ascii=False, default=str))


def fields(value: Any, what: str, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, Any]:
    """An object with these keys. Another key is refused, as it is most likely a misspelling."""
    known = ", ".join([*required, *optional])
    if not isinstance(value, dict):
        raise FootworkError(f"{what} must be an object with {known}, not {_quoted(value)}")
    for key in value:
        if key not in (*required, *optional):
            raise FootworkError(f"{what} has an unknown key {shown(key)}; choose from {known}")
    for key in required:
        if key not in value:
            raise FootworkError(f"{what} has no {key!r}")
    return value


def check_version(content: Any, newest: int) -> None:
    """The one check of a `format_version`, for a table of any format.

    Call it before anything else is checked, as a newer file may have keys that are unknown here.
    """
    version = content.get("format_version", newest) if isinstance(content, dict) else newest
    if type(version) not in (float, int) or version < 1 or version % 1:
        choices = " or ".join(map(str, range(1, newest + 1)))
        raise FootworkError(f"format_version needs to be {choices}, not {_quoted(version)}")
    if version > newest:
        raise FootworkError(f"has format version {_quoted(version)}, from a newer Footwork; upgrade to open it")


def number(value: Any, what: str, least: float, most: float) -> float:
    if type(value) not in (float, int) or not least <= value <= most:
        raise FootworkError(f"{what} must be a number from {least:g} to {most:g}, not {_quoted(value)}")
    return float(value)


def items(value: Any, what: str, shape: str, count: int | None = None) -> list[Any]:
    if not isinstance(value, list) or count not in (None, len(value)):
        raise FootworkError(f"{what} must be {shape}, not {_quoted(value)}")
    return value

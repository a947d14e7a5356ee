"""The errors that users are meant to read, warnings, and keeping their text safe for a terminal."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

# What a terminal acts on, or lays other text out by, and halves of characters, which it cannot encode.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class FootworkError(Exception):
    """Bad input or a missing part. The command line prints it as one line, with no traceback."""

    def __str__(self) -> str:
        return printable(super().__str__())


class WrongArgument(FootworkError, ValueError):
    """Given to `load`, `reset` or `step`."""


class UnfitData(FootworkError):
    """A data set lacks what a method needs. Whoever knows the set's name puts it before the message."""


def at(path: str | PathLike[str], cause: str, line: int | None = None) -> str:
    """The text of an error or a warning about a file: `walk.bvh, line 13: unknown channel Wrotation`."""
    return f"{printable(str(path))}{'' if line is None else f', line {line}'}: {cause}"


def shown(text: str) -> str:
    """A piece of a file, made short and safe for a one-line message."""
    text = " ".join(text[:200].split())
    return repr(text if len(text) <= 40 else f"{text[:37]}...") if text else "nothing"


def printable(text: str) -> str:
    """One line, with each control character spelled out as Python spells it."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


class _PrintableLines:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._stream.write("\n".join(map(printable, text.split("\n"))))
        return len(text)


@contextmanager
def printable_output() -> Iterator[None]:
    """Whatever is printed inside the block is `printable`, line by line, as it may hold names from users' files."""
    with redirect_stdout(sys.stdout and _PrintableLines(sys.stdout)):
        yield


def say(line: str) -> None:
    """Print what must stay one line, though it holds a name with a line end in it."""
    print(printable(line), flush=True)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"footwork: warning: {printable(note)}", file=sys.stderr)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before whatever is found wrong inside the block."""
    try:
        yield
    except FootworkError as error:
        raise FootworkError(at(path, str(error))) from None


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name the file in what goes wrong with its motion, also where that is a body too odd for the arithmetic."""
    try:
        with naming(path):
            yield
    except (ArithmeticError, IndexError, ValueError) as error:
        raise FootworkError(at(path, f"its motion cannot be measured ({' '.join(str(error).split())})")) from error

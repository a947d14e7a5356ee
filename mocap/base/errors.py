"""The errors that users are meant to read, and warnings."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path


class FootworkError(Exception):
    """Bad input or a missing part. The command line prints it as one line, with no traceback."""


class WrongArgument(FootworkError, ValueError):
    """Given to `load`, `reset` or `step`."""


class UnfitData(FootworkError):
    """A data set lacks what a method needs. Whoever knows the set's name puts it before the message."""


def at(path: str | PathLike[str], cause: str, line: int | None = None) -> str:
    """The text of an error or a warning about a file: `walk.bvh, line 13: unknown channel Wrotation`."""
    return f"{path}{'' if line is None else f', line {line}'}: {cause}"


def shown(text: str) -> str:
    """A piece of a file, made short and safe for a one-line message."""
    text = " ".join(text[:200].split())
    return repr(text if len(text) <= 40 else f"{text[:37]}...") if text else "nothing"


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"footwork: warning: {note}", file=sys.stderr)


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

"""The one error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path


class FootworkError(Exception):
    """Bad input or a missing part. The command line prints it as one line, with no traceback."""


def at(path: str | PathLike[str], cause: str, line: int | None = None) -> str:
    """The text of an error or a warning about a file: `walk.bvh, line 13: unknown channel Wrotation`."""
    return f"{path}{'' if line is None else f', line {line}'}: {cause}"


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before whatever is found wrong inside the block."""
    try:
        yield
    except FootworkError as error:
        raise FootworkError(at(path, str(error))) from None

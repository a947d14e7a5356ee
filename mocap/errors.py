"""The one error that users are meant to read."""

from os import PathLike


class FootworkError(Exception):
    """Bad input or a missing part. The command line prints it as one line, with no traceback."""


def at(path: str | PathLike[str], cause: str, line: int | None = None) -> str:
    """The text of an error or a warning about a file: `walk.bvh, line 13: unknown channel Wrotation`."""
    return f"{path}{'' if line is None else f', line {line}'}: {cause}"

"""Writing a file so that a failure leaves the previous one whole."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import FootworkError, at


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output path now, before minutes of work go into what it should hold."""
    if path.exists() and any(source.exists() and source.samefile(path) for source in inputs):
        raise FootworkError(at(path, "is also the input, and would be lost; name another file to write"))
    if path.is_dir():
        raise FootworkError(at(path, "is a folder; name a file to write"))
    if not path.parent.is_dir():
        raise FootworkError(at(path, f"cannot be written: there is no folder {path.parent}"))
    if not os.access(path.parent, os.W_OK):
        raise FootworkError(at(path, f"cannot be written: no permission in {path.parent}"))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a scratch path with the same suffix, which replaces `path` if the block ends well."""
    check_writable(path)
    path = Path(os.path.realpath(path)) if path.is_symlink() else path
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise FootworkError(at(path, f"cannot be written: {cause}")) from error
    finally:
        scratch.unlink(missing_ok=True)

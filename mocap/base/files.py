"""Writing a file so that a failure leaves the previous one whole, and so that nobody's work is lost."""

import filecmp
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from .authorship import own_kind, sign
from .errors import FootworkError, at, warn

RETRY_PAUSES = (0.1, 0.3, 0.6, 1.0)  # seconds. Windows cannot replace a file that is open, as in a virus scanner
_to_keep: dict[Path, str] = {}  # see `keep_backup`


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output path now, before minutes of work go into it. If it is one of the `inputs`, it gets a backup."""
    if path.is_dir():
        raise FootworkError(at(path, "is a folder; name a file to write"))
    if not path.parent.is_dir():
        raise FootworkError(at(path, f"cannot be written: there is no folder {path.parent}"))
    if not os.access(path.parent, os.W_OK):
        raise FootworkError(at(path, f"cannot be written: no permission in {path.parent}"))
    if path.exists() and any(source.exists() and source.samefile(path) for source in inputs):
        keep_backup(path, "was also an input")


def keep_backup(path: Path, why: str) -> None:
    """The file that is now at `path` gets a numbered backup when it is replaced. `why` goes on from its name."""
    _to_keep[path.resolve()] = why


@contextmanager
def atomic(path: Path, kind_of: Callable[[Path], object] = own_kind) -> Iterator[Path]:
    """Give a scratch path with the same suffix, which replaces `path` if the block ends well.

    `kind_of` says which of Footwork's outputs a file is, or None. A file that is none, or is of another kind than the
    new one, or is an input, is first moved aside to a numbered backup, as Blender does: `take.bvh1`.
    """
    check_writable(path)
    path = Path(os.path.realpath(path)) if path.is_symlink() else path
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield scratch
        sign(scratch)
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        _put_in_place(scratch, path, _why_to_keep(path, scratch, kind_of))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise FootworkError(at(path, f"cannot be written: {cause}")) from error
    finally:
        scratch.unlink(missing_ok=True)


def _why_to_keep(path: Path, new: Path, kind_of: Callable[[Path], object]) -> str | None:
    if not path.is_file() or not path.stat().st_size:
        return None
    if why := _to_keep.get(path.resolve()):
        return why
    if not os.access(path, os.R_OK) or (kind := kind_of(path)) is None:
        same = os.access(path, os.R_OK) and filecmp.cmp(path, new, shallow=False)
        return None if same else "may hold work of yours"
    return "was a file of another kind" if kind != kind_of(new) else None


def _put_in_place(scratch: Path, path: Path, why_to_keep: str | None) -> None:
    for pause in (*RETRY_PAUSES, None):
        try:
            if why_to_keep and path.exists():
                backup = path.rename(_unused(path.with_name(f"{path.name}{number}") for number in count(1)))
                _to_keep.pop(path.resolve(), None)
                warn([at(path, f"{why_to_keep}, and is kept as {backup.name}")])
            scratch.replace(path)
            return
        except PermissionError:
            if pause is None:
                kept = scratch.rename(_unused(path.with_stem(f"{path.stem}.new{number}") for number in count(1)))
                raise FootworkError(at(path, f"is in use, or protected; the new one is {kept}")) from None
            time.sleep(pause)


def _unused(paths: Iterable[Path]) -> Path:
    return next(path for path in paths if not os.path.lexists(path))

"""The files that a rig or a clip may link to. What it links to ends up in exports, and it may be a stranger's."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from mocap.base.errors import FootworkError, WrongArgument, at
from mocap.base.files import keep_backup
from mocap.base.text import read_bytes

Folders = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None

_FOR_IMAGES = re.compile(r"textur|material|^tex$", re.IGNORECASE)  # the name of a sibling folder
_allowed: ContextVar[tuple[Path, ...]] = ContextVar("allowed", default=())


@contextmanager
def allowing(assets: Folders) -> Iterator[None]:
    """Inside the block, and in this thread, links may lead into these folders too."""
    given = [] if assets is None else assets if isinstance(assets, list | tuple) else [assets]
    folders = [Path(each) for each in given if isinstance(each, str | os.PathLike)]
    if len(folders) != len(given):
        raise WrongArgument("assets is the path of a folder, or a list of them")
    for folder in folders:
        if not folder.is_dir():
            raise FootworkError(at(folder, "no such folder of assets"))
    token = _allowed.set((*_allowed.get(), *map(_real, folders)))
    try:
        yield
    finally:
        _allowed.reset(token)


def allowed_folders() -> tuple[Path, ...]:
    return _allowed.get()


def inheriting() -> Callable[[], object]:
    """The initializer for a thread that is to be allowed what this one is."""
    return partial(_allowed.set, _allowed.get())


def may_link(source: Path, file: Path, image: bool) -> bool:
    """Its own folder and below, less hidden ones such as .git; for an image, also a sibling such as `textures`."""
    own, target = _real(source.parent), _real(file)
    if any(target.is_relative_to(folder) for folder in _allowed.get()):
        return True
    if target.is_relative_to(own):
        steps = target.relative_to(own).parts
    elif image and target.parent != own.parent and target.is_relative_to(own.parent):
        steps = target.relative_to(own.parent).parts
        if not steps or not _FOR_IMAGES.search(steps[0]):
            return False
    else:
        return False
    return not any(step.startswith(".") for step in steps)


def read_linked(source: Path, place: str, file: Path, image: bool) -> bytes:
    """The `file` that `source` names at that `place`. It then counts as an input, and so is never just replaced."""
    if not may_link(source, file, image):
        target = _real(file)
        cause = f"links to {target}, which is not among its own files; if you trust it, add --assets {target.parent}"
        raise FootworkError(at(source, f"{place}: {cause} (assets= in Python)"))
    if not os.path.isfile(file):
        name = Path(os.path.relpath(file, source.parent)).as_posix()
        raise FootworkError(at(source, f"{place}: needs the file {name}, which is not beside it"))
    keep_backup(file, "was also an input")
    return read_bytes(file)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))

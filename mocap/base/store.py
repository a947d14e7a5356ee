"""Footwork's HDF5 files: the kind and version that each carries, and their arrays."""

import hashlib
import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np

from .documents import check_version
from .errors import FootworkError, at, naming
from .files import atomic

Group: TypeAlias = h5py.Group  # an open file, or a part of one
SEAL, SEAL_BYTES = b"footwork sha256 ", 512  # HDF5 leaves so much at the start of a file to its user


@contextmanager
def create(path: Path, kind: str, version: int) -> Iterator[h5py.File]:
    """A new file, which takes the place of `path` only once it is whole.

    It is made in memory, as HDF5 does not recover from a full disk, and sealed with a digest of all its bytes.
    """
    content = io.BytesIO()
    with h5py.File(content, "w", userblock_size=SEAL_BYTES) as file:
        file.attrs["footwork_kind"], file.attrs["format_version"] = kind, version
        yield file
    body = content.getbuffer()[SEAL_BYTES:]
    with atomic(path, _kind_or_none) as scratch, scratch.open("wb") as stream:
        stream.write((SEAL + hashlib.sha256(body).hexdigest().encode()).ljust(SEAL_BYTES, b"\0"))
        stream.write(body)


def _kind_or_none(path: Path) -> str | None:
    try:
        return kind_of(path)
    except FootworkError:
        return None


def _broken_seal(path: Path) -> bool:
    """A file that another program wrote again has no seal, and only its arrays' checksums."""
    with path.open("rb") as stream:
        head = stream.read(SEAL_BYTES)
        return head.startswith(SEAL) and hashlib.file_digest(stream, "sha256").hexdigest().encode() not in head


@contextmanager
def _reading(path: Path) -> Iterator[h5py.File]:
    if not path.is_file():
        raise FootworkError(at(path, "is a folder, not a file" if path.is_dir() else "no such file"))
    if not os.access(path, os.R_OK):
        raise FootworkError(at(path, "cannot be read: no permission"))
    if _broken_seal(path):  # first, as HDF5 can hang or crash on a damaged file
        raise FootworkError(
            at(path, "is damaged: it was cut short, or changed since this or a newer Footwork wrote it")
        )
    if not h5py.is_hdf5(path):
        raise FootworkError(at(path, "is not a Footwork data set, graph or model (not HDF5)"))
    try:
        with h5py.File(path, "r") as file:
            if "footwork_kind" not in file.attrs:
                raise FootworkError(at(path, "is an HDF5 file that Footwork did not write"))
            yield file
    except (BlockingIOError, PermissionError) as error:
        raise FootworkError(at(path, "is locked by another program; close it there first")) from error
    except (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise FootworkError(at(path, f"is damaged: {' '.join(str(error).split())}")) from error


def is_hdf5(path: Path) -> bool:
    return bool(h5py.is_hdf5(path))


def version_of(file: Group) -> int:
    """Of an open file, or of a copy of one inside another."""
    return int(file.attrs["format_version"])


def kind_of(path: Path) -> str:
    with _reading(path) as file:
        return str(file.attrs["footwork_kind"])


@contextmanager
def read(path: Path, kind: str, newest_version: int) -> Iterator[h5py.File]:
    """Open a file of this kind. Whatever is missing or broken inside it becomes one clear error."""
    with _reading(path) as file:
        found, version = file.attrs["footwork_kind"], version_of(file)
        if found != kind:
            raise FootworkError(at(path, f"is a {found}, but a {kind} is needed here"))
        with naming(path):
            check_version({"format_version": version}, newest_version)
        yield file


def write_arrays(file: Group, name: str, arrays: Mapping[str, np.ndarray]) -> None:
    group = file.create_group(name)
    for key, values in arrays.items():
        group.create_dataset(key, data=values, fletcher32=np.ndim(values) > 0)


def read_arrays(file: Group, name: str) -> dict[str, np.ndarray]:
    return {key: values[()] for key, values in file[name].items()}

"""Footwork's HDF5 files: the kind and version that each carries, and the skeleton that each holds."""

import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import h5py

from .errors import FootworkError, at
from .files import atomic
from .skeleton import Limb, Roles, Skeleton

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
    with atomic(path) as scratch, scratch.open("wb") as stream:
        stream.write((SEAL + hashlib.sha256(body).hexdigest().encode()).ljust(SEAL_BYTES, b"\0"))
        stream.write(body)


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
    except (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise FootworkError(at(path, f"is damaged: {' '.join(str(error).split())}")) from error


def kind_of(path: Path) -> str:
    with _reading(path) as file:
        return str(file.attrs["footwork_kind"])


@contextmanager
def read(path: Path, kind: str, newest_version: int) -> Iterator[h5py.File]:
    """Open a file of this kind. Whatever is missing or broken inside it becomes one clear error."""
    with _reading(path) as file:
        found, version = file.attrs["footwork_kind"], file.attrs["format_version"]
        if found != kind:
            raise FootworkError(at(path, f"is a {found}, but a {kind} is needed here"))
        if version > newest_version:
            raise FootworkError(at(path, f"has format version {version}, from a newer Footwork; upgrade to open it"))
        yield file


def roles_text(roles: Roles) -> str:
    return json.dumps(asdict(roles))


def roles_from(text: str) -> Roles:
    stored = json.loads(text)

    def limbs(entries: list[dict[str, Any]]) -> tuple[Limb, ...]:
        return tuple(Limb(e["name"], tuple(e["chain"]), e["upper"], e["lower"], e["end"]) for e in entries)

    spine, neck, tail = (tuple(stored[part]) for part in ("spine", "neck", "tail"))
    return Roles(stored["hips"], spine, neck, tail, limbs(stored["legs"]), limbs(stored["arms"]))


def write_skeleton(file: h5py.File, skeleton: Skeleton) -> None:
    group = file.create_group("skeleton")
    group["names"], group["roles"] = json.dumps(skeleton.names), roles_text(skeleton.roles)
    for name in ("parents", "offsets", "tips"):
        group.create_dataset(name, data=getattr(skeleton, name), fletcher32=True)


def read_skeleton(file: h5py.File) -> Skeleton:
    group = file["skeleton"]
    roles = roles_from(group["roles"][()])
    names = tuple(json.loads(group["names"][()]))
    parents, offsets, tips = (group[name][()] for name in ("parents", "offsets", "tips"))
    tree = len(parents) == len(names) and all(0 <= parents[joint] < joint for joint in range(1, len(names)))
    if not (tree and offsets.shape == tips.shape == (len(names), 3) and set(roles.joints) <= set(range(len(names)))):
        raise ValueError("its skeleton's parts do not fit together")
    return Skeleton(names, parents, offsets, tips, roles)

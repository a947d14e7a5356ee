"""The container of a .footwork file: named arrays, each aligned for vector loads. runtime/model.c reads it."""

import struct
import zlib

import numpy as np

from mocap.base.errors import FootworkError
from mocap.base.kernels.records import array_of, leaf_of, leaves_of

from .runtime_model import FILE_VERSION, RuntimeModel

MAGIC, ALIGNMENT = b"FOOTWORK", 64
_HEADER, _RECORD = struct.Struct("<8sIII"), struct.Struct("<56sII")
_TYPES: dict[str, np.dtype] = {"f": np.dtype("<f4"), "d": np.dtype("<f8"), "i": np.dtype("<i4"), "b": np.dtype("u1")}
_CODES = {dtype: code for code, dtype in _TYPES.items()}
_STRUCTURES = "r"


def to_bytes(model: RuntimeModel) -> bytes:
    arrays = {name: array_of(kind, leaf_of(model, name)) for name, kind, _ in leaves_of(RuntimeModel)}
    body = b"".join(
        _RECORD.pack(name.encode(), ord(_CODES.get(values.dtype, _STRUCTURES)), values.nbytes)
        + values.tobytes()
        + bytes(-values.nbytes % ALIGNMENT)
        for name, values in arrays.items()
    )
    return _HEADER.pack(MAGIC, FILE_VERSION, ALIGNMENT + len(body), zlib.crc32(body)).ljust(ALIGNMENT, b"\0") + body


def version_of(content: bytes) -> int:
    """Of a whole and undamaged file."""
    if not content.startswith(MAGIC):
        raise FootworkError("is not a .footwork file")
    _, version, size, checksum = _HEADER.unpack_from(content.ljust(ALIGNMENT, b"\0"))
    if version > FILE_VERSION:
        raise FootworkError("is from a newer Footwork")
    if not version or size != len(content) or checksum != zlib.crc32(content[ALIGNMENT:]):
        raise FootworkError("is cut short" if len(content) < max(size, ALIGNMENT) else "is damaged")
    return int(version)


def plain_arrays(content: bytes) -> dict[str, np.ndarray]:
    """Of a file that holds no structures."""
    arrays, at = {}, ALIGNMENT
    while at < len(content):
        name, code, size = _RECORD.unpack_from(content, at)
        at += ALIGNMENT
        arrays[name.rstrip(b"\0").decode()] = np.frombuffer(content[at : at + size], _TYPES[chr(code)])
        at += size + -size % ALIGNMENT
    return arrays

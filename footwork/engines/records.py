"""The container of a .footwork file: named arrays, each aligned for vector loads. runtime/model.c reads it."""

import struct
import zlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

MAGIC, VERSION, ALIGNMENT = b"FOOTWORK", 1, 64
Records = dict[str, np.ndarray]
_TYPES = {"<f4": "f", "<f8": "d", "<i4": "i", "|u1": "b"}


def floats(**values: ArrayLike) -> Records:
    return {name: np.asarray(each, "<f4") for name, each in values.items()}


def doubles(**values: ArrayLike) -> Records:
    return {name: np.asarray(each, "<f8") for name, each in values.items()}


def integers(**values: ArrayLike) -> Records:
    return {name: np.asarray(each, "<i4") for name, each in values.items()}


def under(prefix: str, records: Records) -> Records:
    return {f"{prefix}/{name}": values for name, values in records.items()}


def packed(records: Mapping[str, np.ndarray]) -> bytes:
    body = b"".join(
        struct.pack("<56sII", name.encode(), ord(_TYPES[values.dtype.str]), values.nbytes)
        + values.tobytes()
        + bytes(-values.nbytes % ALIGNMENT)
        for name, values in records.items()
    )
    return struct.pack("<8sIII", MAGIC, VERSION, ALIGNMENT + len(body), zlib.crc32(body)).ljust(ALIGNMENT, b"\0") + body

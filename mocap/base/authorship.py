"""Telling a file that Footwork wrote from one that a person or another program wrote, or has changed since.

Where a format has room at its end, a file is signed there with a digest of its bytes. The others are known by their
writer's own layout. Labels, styles and creatures are meant to be edited by hand, and so never count as ours.
"""

import hashlib
import re
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HEAD, LONGEST_HIERARCHY = 1 << 16, 1 << 22  # bytes


class _Signed(NamedTuple):
    start: bytes  # a pattern
    trailer: Callable[[bytes], bytes]  # the file's end, with a signature in it
    replaces: int = 0  # so many of the unsigned file's last bytes


def _png_chunk(kind: bytes, data: bytes = b"") -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


_SIGNED = {
    "png": _Signed(rb"\x89PNG", lambda text: _png_chunk(b"tEXt", b"Software\0" + text) + _png_chunk(b"IEND"), 12),
    "gif": _Signed(rb"GIF89a", lambda text: b"!\xfe%c%s\0;" % (len(text), text), 1),
    "mp4": _Signed(rb"....ftyp", lambda text: struct.pack(">I4s", 8 + len(text), b"free") + text),
    "npz": _Signed(rb"PK\x03\x04", lambda text: struct.pack("<H", len(text)) + text, 2),  # the archive's comment
    "onnx": _Signed(rb"\x08.\x12\x08footwork", lambda text: b"\x32%c%s" % (len(text), text)),  # its doc_string
    "html": _Signed(rb"(?i)<!doctype html", lambda text: b"<!-- %s -->\n" % text),
    "xml": _Signed(rb"<\?xml", lambda text: b"<!-- %s -->\n" % text),
    "species": _Signed(rb"format_version = \d+\s+name = ", lambda text: b"\n# %s\n" % text),
}
_LAYOUTS = {
    "glb": rb'glTF.*?"asset":\{"version":"2\.0","generator":"Footwork"',
    "bvh": rb"HIERARCHY\nROOT [^\n]*\n\{\n\tOFFSET (0\.0{6}[ \n]){3}.*?\nMOTION\n[^\n]*\nFrame Time: \d+\.\d{10}\n",
    "runtime model": rb"FOOTWORK",
    "ONNX skeleton": rb'\{"format_version": \d+, "dt": [\d.]+, "gaits": ',
    "history of an evolution": rb"generation,best,mean,best_speed\r?\n",
    "learning curve": rb"minutes,samples,failures a minute,",
}


def sign(path: Path) -> None:
    """Sign a file that was just written, if its format has room."""
    if form := _SIGNED.get(_format(path) or ""):
        size = path.stat().st_size - form.replaces
        trailer = _trailer(path, size, form)
        with path.open("rb+") as stream:
            stream.seek(size)
            stream.write(trailer)


def own_kind(path: Path) -> str | None:
    """Which of Footwork's outputs the file is, if it is one."""
    if (kind := _format(path)) not in _SIGNED:
        return kind
    size = max(path.stat().st_size - len(_trailer(path, 0, _SIGNED[kind])), 0)
    with path.open("rb") as stream:
        stream.seek(size)
        return kind if stream.read() == _trailer(path, size, _SIGNED[kind]) else None


def _format(path: Path) -> str | None:
    with path.open("rb") as stream:
        head = stream.read(HEAD)
        if head.startswith(b"HIERARCHY") and b"\nFrame Time" not in head:
            head += stream.read(LONGEST_HIERARCHY)
    starts = _LAYOUTS | {kind: form.start for kind, form in _SIGNED.items()}
    return next((kind for kind, start in starts.items() if re.match(start, head, re.DOTALL)), None)


def _trailer(path: Path, size: int, form: _Signed) -> bytes:
    """For the file's first `size` bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        for start in range(0, size, HEAD):
            digest.update(stream.read(min(HEAD, size - start)))
    return form.trailer(b"Written by Footwork, " + digest.hexdigest()[:16].encode())

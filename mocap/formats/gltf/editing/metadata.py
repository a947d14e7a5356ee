"""Dropping what tools note in a file beside its content, such as an artist's paths and a photograph's place."""

import re
import struct
from pathlib import PureWindowsPath

from mocap.formats.gltf.document import Document

from .references import objects_in

_MORPH_NAMES = ("targetNames",)  # glTF has no other place for them
_OWN = ("events", "loop", "velocity", "from", "to", "turn")  # the extras of an animation that Footwork wrote
_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\|/[^/]+/|file:/")
_PNG_NOTES = (b"tEXt", b"zTXt", b"iTXt", b"eXIf")
_JPEG_NOTES, _JPEG_SCAN = (0xE1, 0xED, 0xFE), 0xDA  # Exif and XMP, Photoshop's, and comments


def drop_metadata(document: Document) -> None:
    """All `extras` but the names of morph targets, the folders in any text that is a path, and the notes in images."""
    own = _OWN if document.json["asset"].get("generator") == "Footwork" else ()
    for place, holder in objects_in(document.json):
        extras = holder.pop("extras", None)
        known = {"meshes": _MORPH_NAMES, "primitives": _MORPH_NAMES, "animations": own}.get(place, ())
        if isinstance(extras, dict) and (kept := {key: extras[key] for key in known if key in extras}):
            holder["extras"] = kept
        for key, text in holder.items():
            if type(text) is str and key != "pointer" and _PATH.match(text):  # a pointer leads within the file
                holder[key] = PureWindowsPath(text).name
    for image in document.json.get("images", []):
        bare = {"image/png": _bare_png, "image/jpeg": _bare_jpeg}.get(image.get("mimeType"))
        if (
            bare
            and "bufferView" in image
            and len(data := bare(whole := bytes(document.view(image["bufferView"])))) < len(whole)
        ):
            image["bufferView"] = document.add_view(data)


def _bare_png(data: bytes) -> bytes:
    parts, start, kind = [data[:8]], 8, b""
    while kind != b"IEND" and start + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, start)
        if kind not in _PNG_NOTES:
            parts.append(data[start : start + size + 12])
        start += size + 12
    return b"".join(parts)


def _bare_jpeg(data: bytes) -> bytes:
    parts, start = [data[:2]], 2
    while start + 4 <= len(data) and data[start] == 0xFF and data[start + 1] not in (_JPEG_SCAN, 0xFF):
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if data[start + 1] not in _JPEG_NOTES:
            parts.append(data[start:end])
        start = end
    return b"".join([*parts, data[start:]])

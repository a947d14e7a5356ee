"""A glTF file's JSON and its binary data: reading them, adding to them, and packing them as GLB."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from mocap.base.errors import FootworkError, at, printable, shown
from mocap.base.text import MAX_BYTES, as_text, read_bytes
from mocap.formats.limits import MAX_VERTICES
from mocap.formats.links import may_link, read_linked

Json = dict[str, Any]

VERTICES, INDICES = 34962, 34963  # what a buffer view is for
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_JSON, _BIN = b"JSON", b"BIN\0"


@contextmanager
def as_damage(path: Path, place: str) -> Iterator[None]:
    """JSON may hold anything anywhere. What does not fit the specification becomes one line that names the place."""
    try:
        with np.errstate(divide="raise", over="raise", invalid="raise"):
            yield
    except KeyError as error:
        raise FootworkError(at(path, f"{place}: {shown(str(error.args[0]))} is missing or unknown")) from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise FootworkError(at(path, f"{place}: a value of the wrong kind or size ({shown(str(error))})")) from error


def fractions(values: NDArray[Any]) -> NDArray[Any]:
    """Of normalised integers."""
    return np.maximum(values / np.iinfo(values.dtype).max, -1)


def element_size(component_type: int, shape: str = "SCALAR") -> int:
    """In bytes."""
    return _WIDTHS[shape] * np.dtype(_COMPONENTS[component_type]).itemsize


def take_extension(item: Json, name: str) -> Json | None:
    """Remove it from the item, and give what it held."""
    found = item.get("extensions", {}).pop(name, None)
    if not item.get("extensions", True):
        del item["extensions"]
    return found


class Document:
    """`json` is the file's own tree, but every buffer view lies in the one `binary`."""

    def __init__(self, path: Path, tree: Json | None = None, binary: bytes = b"") -> None:
        self.path, self.binary = path, bytearray(binary)
        self.json: Json = tree or {"asset": {"version": "2.0"}}
        self.metres, self.up = 1.0, np.array([0.0, 1, 0])  # glTF's own; a scene that came from FBX has its file's
        self.quantised = False  # whether its meshes were moved and scaled to fit integers

    def item(self, kind: str, index: Any) -> Json:
        items = self.json.get(kind, [])
        if type(index) is not int or not 0 <= index < len(items):
            raise FootworkError(at(self.path, f"refers to {kind}[{shown(str(index))}], and has {len(items)} {kind}"))
        return dict(items[index])

    def add(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def drop_extensions(self, *names: str) -> set[str]:
        """Stop declaring these, and give those that were declared."""
        declared = set()
        for key in {"extensionsUsed", "extensionsRequired"} & set(self.json):
            with as_damage(self.path, key):
                declared |= set(names) & set(self.json[key])
                self.json[key] = [name for name in self.json[key] if name not in names]
        return declared

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        return memoryview(self.binary)[view["byteOffset"] :][: view["byteLength"]]

    def array(self, index: int, width: int | None = None) -> NDArray[Any]:
        """An accessor as (count, width), its sparse values applied and its normalised integers made fractions."""
        accessor, place = self.item("accessors", index), f"accessors[{index}]"
        with as_damage(self.path, place):
            count, columns, kind = accessor["count"], _WIDTHS[accessor["type"]], accessor["componentType"]
            if columns != (width or columns):
                raise FootworkError(at(self.path, f"{place}: has {columns} numbers an element, and needs {width}"))
            if not 0 < count <= 3 * MAX_VERTICES:
                raise FootworkError(at(self.path, f"{place}: its count must be from 1 to {3 * MAX_VERTICES:,}"))
            if "bufferView" in accessor:
                values = self._elements(place, accessor, count, columns, kind)
            elif count > len(self.binary):
                raise FootworkError(at(self.path, f"{place}: has {count:,} elements, and no data to match"))
            else:
                values = np.zeros((count, columns), _COMPONENTS[kind])
            if sparse := accessor.get("sparse"):
                rows = self._elements(place, sparse["indices"], sparse["count"], 1, sparse["indices"]["componentType"])
                values[rows[:, 0]] = self._elements(place, sparse["values"], sparse["count"], columns, kind)
            if not np.isfinite(values).all():
                raise FootworkError(at(self.path, f"{place}: holds numbers that are not finite"))
            return fractions(values) if accessor.get("normalized") else values

    def _elements(self, place: str, source: Json, count: int, columns: int, kind: int) -> NDArray[Any]:
        data, dtype, start = self.view(source["bufferView"]), np.dtype(_COMPONENTS[kind]), source.get("byteOffset", 0)
        size = columns * dtype.itemsize
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or size
        if min(start, count - 1, stride - size) < 0 or start + (count - 1) * stride + size > len(data):
            raise FootworkError(at(self.path, f"{place}: its {count:,} elements do not fit in its buffer view"))
        return np.ndarray((count, columns), dtype, data, start, (stride, dtype.itemsize)).copy()

    def check_room(self, size: int) -> None:
        if len(self.binary) + size > MAX_BYTES:
            raise FootworkError(at(self.path, f"its buffers are too large: the limit is {MAX_BYTES >> 20:,} MB"))

    def append(self, data: bytes) -> Json:
        """Gives its place, as a buffer view spells that."""
        self.binary += bytes(-len(self.binary) % 4)
        place = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data
        return place

    def add_view(self, data: bytes, target: int | None = None) -> int:
        return self.add("bufferViews", self.append(data) | ({"target": target} if target else {}))

    def add_array(self, values: NDArray[Any], target: int | None = None, bounded: bool = False) -> int:
        """An accessor for (count, width) floats or unsigned integers. Positions and times must be `bounded`."""
        values = values.astype("<f4") if values.dtype.kind == "f" else values
        accessor = {
            "bufferView": self.add_view(values.tobytes(), target),
            "componentType": next(code for code, name in _COMPONENTS.items() if values.dtype == name),
            "count": len(values),
            "type": next(name for name, width in _WIDTHS.items() if width == values.shape[1]),
        }
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()} if bounded else {}
        return self.add("accessors", accessor | bounds)

    def linked(self, place: str, uri: str, image: bool = False) -> bytes:
        """The data in a `data:` address, or in a file named relative to this one. Nothing is ever downloaded."""
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if (file := _file_at(self.path, uri)) is None:
            raise FootworkError(at(self.path, f"{place}: {shown(uri)} must be a relative path; export again as .glb"))
        return read_linked(self.path, place, file, image)

    def glb(self) -> bytes:
        binary = bytes(self.binary) + bytes(-len(self.binary) % 4)
        tree = {"asset": self.json["asset"]} | self.json | {"buffers": [{"byteLength": len(binary)}] if binary else []}
        text = json.dumps({key: value for key, value in tree.items() if value != []}, separators=(",", ":")).encode()
        chunks = [(_JSON, text + b" " * (-len(text) % 4)), *([(_BIN, binary)] if binary else [])]
        body = [part for kind, data in chunks for part in (struct.pack("<I4s", len(data), kind), data)]
        return b"".join([struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, body))), *body])


def _file_at(path: Path, uri: str) -> Path | None:
    """None for an address that is no relative path."""
    name = unquote(uri).replace("\\", "/")
    return None if ":" in name or name.startswith("/") or name != printable(name) else path.parent / name


def buffer_files(path: Path) -> list[Path]:
    """Those that reading a glTF file would open. Of one that cannot be read, none."""
    try:
        if (raw := read_bytes(path)).startswith(b"glTF") and b'"uri"' not in raw:
            return []
        with as_damage(path, "buffers"):
            uris = [each.get("uri", "data:") for each in _parts(path, raw)[0].get("buffers", [])]
            files = [_file_at(path, uri) for uri in uris if not uri.startswith("data:")]
    except FootworkError:
        return []
    return [file for file in files if file and may_link(path, file, image=False)]


def parse_gltf(path: Path, raw: bytes) -> Document:
    """GLB or JSON, whatever the extension says."""
    tree, binary = _parts(path, raw)
    document = Document(path, tree)
    with as_damage(path, "buffers"):
        _gather(document, binary)
    return document


def _parts(path: Path, raw: bytes) -> tuple[Json, bytes]:
    chunks = _chunks(path, raw) if raw.startswith(b"glTF") else {_JSON: raw}
    try:
        tree = json.loads(as_text(path, chunks.get(_JSON, b"")), parse_float=_number)
    except json.JSONDecodeError as error:
        raise FootworkError(at(path, f"is not glTF: {error.msg.lower()}", error.lineno)) from None
    except (RecursionError, ValueError):
        raise FootworkError(at(path, "is not glTF: its JSON is nested too deeply, or has an endless number")) from None
    with as_damage(path, "asset"):
        if not str(tree["asset"]["version"]).startswith("2"):
            raise FootworkError(at(path, f"is glTF {shown(str(tree['asset']['version']))}; only 2.0 can be read"))
    return tree, chunks.get(_BIN, b"")


def _number(text: str) -> float:
    """glTF lets an index be spelled 3.0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _chunks(path: Path, raw: bytes) -> dict[bytes, bytes]:
    version, length = (int.from_bytes(raw[start : start + 4], "little") for start in (4, 8))
    if len(raw) < max(length, 20):
        raise FootworkError(at(path, f"is cut off: it has {len(raw):,} bytes, and needs {max(length, 20):,}"))
    if version != 2:
        raise FootworkError(at(path, f"is GLB version {version}; only 2 can be read"))
    chunks, start = {}, 12
    for _ in range(2):
        if start + 8 <= length:
            size, kind = struct.unpack_from("<I4s", raw, start)
            if start + 8 + size > length:
                raise FootworkError(at(path, f"the chunk at byte {start:,} runs past the end of the file"))
            chunks[kind], start = raw[start + 8 : start + 8 + size], start + 8 + size
    return chunks


def _gather(document: Document, own: bytes) -> None:
    """Put the buffers end to end, and point the views there: a view that meshopt has packed, at its packed bytes."""
    spans = []
    for index, buffer in enumerate(document.json.get("buffers", [])):
        if _meshopt(buffer).get("fallback"):
            data = b""
        else:
            data = document.linked(f"buffers[{index}]", buffer["uri"]) if "uri" in buffer else b"" if index else own
        document.check_room(len(data))
        spans.append((document.append(data)["byteOffset"], len(data)))
    for index, view in enumerate(document.json.get("bufferViews", [])):
        source = _meshopt(view) or view
        document.item("buffers", source["buffer"])
        (start, size), offset = spans[source["buffer"]], source.get("byteOffset", 0)
        if not 0 <= offset <= offset + source["byteLength"] <= size:
            raise FootworkError(at(document.path, f"bufferViews[{index}]: runs past its buffer's {size:,} bytes"))
        view.update(buffer=0, byteOffset=start + offset, byteLength=source["byteLength"])


def _meshopt(item: Json) -> Json:
    return next((found for name, found in item.get("extensions", {}).items() if name in MESHOPT), {})

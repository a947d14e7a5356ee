"""Unpacking meshopt, Draco and quantised geometry, so that what is read or written afterwards is plain glTF."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at

from .document import INDICES, MESHOPT, VERTICES, Document, Json, as_damage, fractions, take_extension

DRACO, QUANTIZATION = "KHR_draco_mesh_compression", "KHR_mesh_quantization"
_BEST_RATIO = 2048  # meshopt packs nothing tighter, so a larger claim is refused before memory is spent on it


def unpacked(document: Document) -> Document:
    """The same document. Its accessors keep their numbers."""
    used = document.drop_extensions(*MESHOPT, DRACO, QUANTIZATION)
    document.quantised = QUANTIZATION in used
    for index, view in enumerate(document.json.get("bufferViews", [])):
        with as_damage(document.path, f"bufferViews[{index}]"):
            for name in MESHOPT:
                if packed := take_extension(view, name):
                    view |= document.append(_decode_meshopt(document, index, packed))
    with as_damage(document.path, "meshes"):
        for index, mesh in enumerate(document.json.get("meshes", [])):
            for primitive in mesh["primitives"]:
                if packed := take_extension(primitive, DRACO):
                    _decode_draco(document, f"meshes[{index}]", primitive, packed)
                for attributes in [primitive["attributes"], *primitive.get("targets", [])] * document.quantised:
                    _dequantise(document, attributes, morph=attributes is not primitive["attributes"])
    return document


def _decode_meshopt(document: Document, index: int, packed: Json) -> bytes:
    import meshopt

    data, count, stride = bytes(document.view(index)), packed["count"], packed["byteStride"]
    damaged = FootworkError(at(document.path, f"bufferViews[{index}]: its meshopt data is damaged"))
    if not 0 < count * stride <= _BEST_RATIO * len(data):
        raise damaged
    document.check_room(count * stride)
    try:
        return meshopt.decode_gltf_buffer(data, count, stride, packed["mode"], packed.get("filter")).tobytes()
    except (RuntimeError, ValueError):
        raise damaged from None


def _decode_draco(document: Document, place: str, primitive: Json, packed: Json) -> None:
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(document.view(packed["bufferView"])))
        faces, found = mesh.faces, {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
        columns = {name: found[number] for name, number in packed["attributes"].items()}
    except (DracoPy.FileTypeException, AttributeError, KeyError, MemoryError, ValueError):
        raise FootworkError(at(document.path, f"{place}: its Draco data is damaged")) from None
    attributes = primitive["attributes"]
    for name, values in columns.items():
        if document.item("accessors", attributes[name]).get("normalized") and values.dtype.kind != "f":
            columns[name] = fractions(values)
    total = sum(values.sum(axis=1, keepdims=True) for name, values in columns.items() if name.startswith("WEIGHTS_"))
    for name, values in columns.items():
        if name.startswith("WEIGHTS_"):
            values = values / np.where(total > 0, total, 1)
        _store(document, attributes[name], name, _in_range(name, values))
    if "indices" not in primitive:
        primitive["indices"] = document.add("accessors", {})
    _replace(document, primitive["indices"], faces.reshape(-1, 1).astype("<u4"), INDICES)
    primitive.pop("mode", None)  # Draco gives a strip back as a list


def _dequantise(document: Document, attributes: Json, morph: bool) -> None:
    """Only the numbers' type changes: their scale and offset are in the nodes, bind matrices and texture transforms."""
    for name, index in attributes.items():
        if name.startswith(("POSITION", "NORMAL", "TANGENT", "TEXCOORD_")):
            values = document.array(index).astype(float)
            _store(document, index, name, values if morph else _in_range(name, values))


def _in_range(name: str, values: Floats) -> Floats:
    """What rounding has left a little outside what glTF allows."""
    if name in ("NORMAL", "TANGENT"):
        directions = np.where(rot.length(values[:, :3]) > 0, rot.unit(values[:, :3]), rot.UP)
        return np.c_[directions, np.where(values[:, 3:] < 0, -1, 1)]
    return values.clip(0, 1) if name.startswith("COLOR_") else values


def _store(document: Document, index: int, name: str, values: NDArray[Any]) -> None:
    kind = "<u2" if name.startswith("JOINTS_") else "<f4"
    _replace(document, index, values.astype(kind), VERTICES, bounded=name == "POSITION")


def _replace(document: Document, index: int, values: NDArray[Any], target: int, bounded: bool = False) -> None:
    document.item("accessors", index)
    document.check_room(values.nbytes)
    accessors = document.json["accessors"]
    accessors[index] = accessors.pop(document.add_array(values, target, bounded))

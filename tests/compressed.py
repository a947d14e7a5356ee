"""The characters of `scenes`, compressed as gltfpack and glTF-Transform do it."""

import io

import DracoPy
import meshopt
import numpy as np
from PIL import Image

from tests.scenes import KINDS, matrix


def _values(file, index):
    """Of a plain accessor."""
    accessor = file.json["accessors"][index]
    view = file.json["bufferViews"][accessor["bufferView"]]
    kind = next(kind for kind, code in KINDS.items() if code == accessor["componentType"])
    return np.frombuffer(file.data[view["byteOffset"] :][: view["byteLength"]], kind).reshape(accessor["count"], -1)


def _require(file, name):
    for key in ("extensionsUsed", "extensionsRequired"):
        file.json.setdefault(key, []).append(name)


def quantised(file):
    """A `character` as gltfpack leaves it: points as integers from a corner, and the way back in the bind matrices."""
    attributes, skin = file.json["meshes"][0]["primitives"][0]["attributes"], file.json["skins"][0]
    points, binds = _values(file, attributes["POSITION"]), _values(file, skin["inverseBindMatrices"])
    corner, step = points.min(axis=0), np.ptp(points, axis=0).max() / 65535
    attributes["POSITION"] = file.array(np.rint((points - corner) / step), "<u2")
    back = matrix(corner, scale=[step] * 3)
    skin["inverseBindMatrices"] = file.array(back.T @ binds.reshape(-1, 4, 4))
    _require(file, "KHR_mesh_quantization")
    return file


def with_draco(file):
    """A `character` whose mesh is packed by Draco, which numbers its vertices anew."""
    (primitive,) = file.json["meshes"][0]["primitives"]
    arrays = {name: _values(file, index).copy() for name, index in primitive["attributes"].items()}
    points, numbers = arrays.pop("POSITION"), {name: 5 + n for n, name in enumerate(arrays)}
    arrays["WEIGHTS_0"] *= 0.999  # as rounding leaves them
    generic = {numbers[name]: values for name, values in arrays.items()}
    data = DracoPy.encode(points, np.arange(len(points)).reshape(-1, 3), 18, generic_attributes=generic)
    numbers["POSITION"] = next(a["unique_id"] for a in DracoPy.decode(data).attributes if a["attribute_type"] == 0)
    for index in primitive["attributes"].values():
        del file.json["accessors"][index]["bufferView"]
    primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": file.view(data), "attributes": numbers}}
    _require(file, "KHR_draco_mesh_compression")
    return file


def with_meshopt(file, name="EXT_meshopt_compression"):
    """A `character` with all its accessors packed by meshopt, its keys through filters."""
    (primitive,) = file.json["meshes"][0]["primitives"]
    count = file.json["accessors"][primitive["attributes"]["POSITION"]]["count"]
    primitive["indices"] = file.array(np.arange(count), "<u2")
    keyed = {sampler["output"] for take in file.json["animations"] for sampler in take["samplers"]}
    arrays, plain_bytes = [_values(file, index) for index in range(len(file.json["accessors"]))], 0
    file.data, file.json["bufferViews"] = b"", []
    for index, (accessor, values) in enumerate(zip(file.json["accessors"], arrays, strict=True)):
        packed = {"mode": "TRIANGLES" if index == primitive["indices"] else "ATTRIBUTES", "count": len(values)}
        if index in keyed and values.shape[1] == 4:
            values, packed["filter"] = meshopt.encode_filter_quat(values, 8, 16), "QUATERNION"
            accessor.update(componentType=5122, normalized=True)
        elif index in keyed:
            values, packed["filter"] = meshopt.encode_filter_exp(values, 22), "EXPONENTIAL"
        elif values.shape[1] == 3 and values.itemsize == 2:
            values = np.pad(values, [(0, 0), (0, 1)])
        data = meshopt.encode_gltf_buffer(values, packed["mode"], version=int(name.startswith("KHR")))
        accessor["bufferView"] = file.view(data)
        packed |= file.json["bufferViews"][-1] | {"byteStride": values[0].nbytes}
        plain = {"buffer": 1, "byteOffset": plain_bytes, "byteLength": values.nbytes, "byteStride": values[0].nbytes}
        file.json["bufferViews"][-1], plain_bytes = plain | {"extensions": {name: packed}}, plain_bytes + values.nbytes
    file.more_buffers = [{"byteLength": plain_bytes, "extensions": {name: {"fallback": True}}}]
    _require(file, name)
    return file


def with_webp(file):
    """A `character` whose one image is WebP."""
    Image.new("RGB", (2, 2), "red").save(image := io.BytesIO(), "WEBP", lossless=True)
    file.json["images"] = [{"bufferView": file.view(image.getvalue()), "mimeType": "image/webp"}]
    file.json["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    _require(file, "EXT_texture_webp")
    return file

"""The materials of a ufbx scene, as glTF's: each one's base colour, or that colour's texture."""

from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote

import numpy as np
import ufbx

from mocap.formats.gltf.document import Document, Json
from mocap.formats.gltf.materials import CLAMP, REPEAT

_TRANSFORM = "KHR_texture_transform"


def add_material(document: Document, material: Any) -> int:
    base = material.pbr.base_color
    colour = np.clip(base.value_vec4[:3], 0, 1).tolist() if base.has_value else [0.8] * 3
    look: Json = {"metallicFactor": 0, "roughnessFactor": 0.7, "baseColorFactor": [*colour, 1]}
    made = {"name": material.name, "pbrMetallicRoughness": look}
    if base.texture is not None and (image := _image(document, base.texture)):
        look["baseColorTexture"] = _add_texture(document, base.texture, image)
        clear = (material.pbr.opacity, material.fbx.transparency_color, material.fbx.transparency_factor)
        if any(each.texture is not None for each in clear):
            made["alphaMode"] = "MASK"
    return document.add("materials", made)


def is_textured(document: Document, material: int) -> bool:
    return "baseColorTexture" in document.item("materials", material)["pbrMetallicRoughness"]


def _image(document: Document, texture: Any) -> Json | None:
    """Embedded, or a link as the file spells it, which `textures` follows."""
    if texture.content:
        return {"bufferView": document.add_view(texture.content)}
    name = PureWindowsPath(texture.relative_filename or texture.filename)
    return {"uri": quote(name.name if name.anchor else name.as_posix())} if name.name else None


def _add_texture(document: Document, texture: Any, image: Json) -> Json:
    wrap_u, wrap_v = (CLAMP if mode == ufbx.WrapMode.CLAMP else REPEAT for mode in (texture.wrap_u, texture.wrap_v))
    sampler = document.add("samplers", {"wrapS": wrap_u, "wrapT": wrap_v})
    use: Json = {"index": document.add("textures", {"source": document.add("images", image), "sampler": sampler})}
    (shift_u, shift_v, _), _, (scale_u, scale_v, _) = texture.uv_transform
    if texture.has_uv_transform:  # V runs up in FBX, and down in glTF
        use["extensions"] = {_TRANSFORM: {"offset": [shift_u, 1 - shift_v - scale_v], "scale": [scale_u, scale_v]}}
        document.json["extensionsUsed"] = [_TRANSFORM]
    return use

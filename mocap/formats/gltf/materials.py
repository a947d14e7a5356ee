"""The base colour of a glTF primitive: its factor, its vertex colours, its texture and its alpha."""

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.errors import at
from mocap.rig.mesh import Material, Texture

from .document import Document, Json
from .images import image_bytes

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
_NEAREST, _LINEAR, _TRILINEAR = 9728, 9729, 9987
_SAMPLING = {  # the values that each may have, the default first
    "wrapS": (REPEAT, CLAMP, MIRROR),
    "wrapT": (REPEAT, CLAMP, MIRROR),
    "minFilter": (_TRILINEAR, _NEAREST, _LINEAR, 9984, 9985, 9986),
    "magFilter": (_LINEAR, _NEAREST),
}


class Materials:
    """Those of a document's primitives. Many may share an image, which is then held once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._images: dict[int, bytes] = {}

    def read(self, primitive: Json, count: int) -> tuple[Material, Floats, Floats]:
        """With the colours (count, 4) and the texture coordinates (count, 2) of its vertices."""
        document, attributes = self._document, primitive["attributes"]
        material = document.item("materials", primitive["material"]) if "material" in primitive else {}
        metallic = material.get("pbrMetallicRoughness", {})
        glossy = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
        colours = np.ones((count, 4)) * metallic.get("baseColorFactor", glossy.get("diffuseFactor", 1))
        if "COLOR_0" in attributes:
            own = document.array(attributes["COLOR_0"])
            colours[:, : own.shape[1]] *= own
        use = metallic.get("baseColorTexture", glossy.get("diffuseTexture", {}))
        transform = use.get("extensions", {}).get("KHR_texture_transform", {})
        coordinates = attributes.get(f"TEXCOORD_{transform.get('texCoord', use.get('texCoord', 0))}")
        texture, uvs = None, np.zeros((count, 2))
        if use and coordinates is not None:
            texture = self._texture(use["index"])
            uvs += _transformed(document.array(coordinates, 2), transform)
        mode = material.get("alphaMode")
        cutoff = float(material.get("alphaCutoff", 0.5)) if mode == "MASK" else 0.0
        return Material(texture, cutoff, blended=mode == "BLEND"), colours, uvs

    def _texture(self, index: int) -> Texture | None:
        document, texture = self._document, self._document.item("textures", index)
        if (source := texture.get("source")) is None:
            return None
        if source not in self._images:
            self._images[source] = image_bytes(document, source)
        sampler = document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        settings = [sampler[name] if sampler.get(name) in known else known[0] for name, known in _SAMPLING.items()]
        return Texture(at(document.path, f"images[{source}]"), self._images[source], *settings)


def _transformed(uvs: Floats, transform: Json) -> Floats:
    cos, sin = np.cos(angle := float(transform.get("rotation", 0))), np.sin(angle)
    scale, offset = np.array([transform.get("scale", (1, 1)), transform.get("offset", (0, 0))], float)
    return (uvs * scale) @ np.array([[cos, -sin], [sin, cos]]) + offset

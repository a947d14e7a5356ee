"""A mesh's textures on the GPU, and its triangles in one batch for each material."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pyglet import gl

from mocap.base.arrays import Ints
from mocap.base.errors import warn
from mocap.formats.gltf.images import MOST_TEXELS, opened
from mocap.rig.mesh import Material, Texture, Texturing

from . import gpu

Uploader = Callable[[Texture | None], gpu.Texture]

_LARGEST = 4096  # texels across; every driver with OpenGL 3.3 takes this in practice, and a character needs no more


@dataclass(frozen=True)
class Batch:
    triangles: range
    material: Material
    texture: gpu.Texture

    @property
    def solid(self) -> bool:
        return _solid(self.material)


def upload(texture: Texture | None) -> gpu.Texture:
    """With none, plain white."""
    made = gpu.Texture("base_colour")
    if texture is None:
        made.load(np.full((1, 1, 4), 255, np.uint8), gl.GL_SRGB8_ALPHA8, gl.GL_RGBA)
        return made
    with opened(texture.name, texture.image) as picture:
        if picture.format != "JPEG" and picture.width * picture.height > MOST_TEXELS:  # a JPEG decodes at any scale
            warn([f"{texture.name}: is too large to draw; used plain white"])
            return upload(None)
        picture.thumbnail((_LARGEST, _LARGEST))
        made.load(np.asarray(picture.convert("RGBA")), gl.GL_SRGB8_ALPHA8, gl.GL_RGBA)
    gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_S, texture.wrap_u)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_T, texture.wrap_v)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, texture.min_filter)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER, texture.mag_filter)
    return made


def batched(texturing: Texturing, uploaded: Uploader) -> tuple[Ints, list[Batch]]:
    """The order to put the triangles in, and the batches in that order. The solid ones come first."""
    order, batches, start = [], [], 0
    for number, material in sorted(enumerate(texturing.materials), key=lambda each: not _solid(each[1])):
        order.append(np.flatnonzero(texturing.triangle_materials == number))
        batches.append(Batch(range(start, start := start + len(order[-1])), material, uploaded(material.texture)))
    return np.concatenate(order), batches


def _solid(material: Material) -> bool:
    return not (material.alpha_cutoff or material.blended)

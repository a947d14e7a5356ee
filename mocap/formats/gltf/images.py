"""A glTF document's images: embedding each as PNG or JPEG, which every reader takes, and decoding one."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from mocap.base.errors import FootworkError, at

from .document import Document, Json, as_damage, take_extension

_WEBP, _KTX2 = "EXT_texture_webp", "image/ktx2"
_PLAIN = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg"}
_FORMATS = ["PNG", "JPEG", "WEBP", "BMP", "TIFF", "DDS", "GIF", "TGA"]  # the last five come with FBX


def image_bytes(document: Document, index: int) -> bytes:
    image = document.item("images", index)
    if "uri" in image:
        return document.linked(f"images[{index}]", image["uri"])
    return bytes(document.view(image["bufferView"]))


@contextmanager
def opened(name: str, data: bytes) -> Iterator[Image.Image]:
    try:
        yield Image.open(io.BytesIO(data), formats=_FORMATS)
    except (OSError, SyntaxError, ValueError, NotImplementedError, Image.DecompressionBombError):
        raise FootworkError(f"{name}: cannot be decoded") from None


def embed_images(document: Document) -> list[str]:
    """One that cannot be had becomes plain white, and gets a note."""
    notes = []
    document.drop_extensions(_WEBP)
    with as_damage(document.path, "images"):
        for texture in document.json.get("textures", []):
            if webp := take_extension(texture, _WEBP):
                texture.setdefault("source", webp["source"])
        for index, image in enumerate(document.json.get("images", [])):
            try:
                _embed(document, index, image)
            except FootworkError as error:
                notes.append(f"{error}; used plain white")
                _store(document, image, _png(Image.new("RGB", (1, 1), "white")), "image/png")
        if any(image["mimeType"] == _KTX2 for image in document.json.get("images", [])):
            notes.append(at(document.path, "has KTX2 textures, which are kept in a GLB but are not drawn"))
    return notes


def _embed(document: Document, index: int, image: Json) -> None:
    data = image_bytes(document, index)
    if data.startswith(b"\xabKTX 20"):
        kind = _KTX2
    else:
        with opened(at(document.path, f"images[{index}]"), data) as picture:
            if picture.format not in _PLAIN:
                return _store(document, image, _png(picture), "image/png")
            kind = _PLAIN[picture.format]
            picture.verify()
    if "uri" in image:
        _store(document, image, data, kind)
    image["mimeType"] = kind


def _png(picture: Image.Image) -> bytes:
    plain = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    plain.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def _store(document: Document, image: Json, data: bytes, kind: str) -> None:
    image.pop("uri", None)
    image.update(bufferView=document.add_view(data), mimeType=kind)

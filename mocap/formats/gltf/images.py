"""A glTF document's images: embedding each as PNG or JPEG, which every reader takes, and decoding one."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from mocap.base.errors import FootworkError, at

from .document import Document, Json, as_damage, take_extension
from .editing.references import in_use

MOST_TEXELS = 8192**2  # of an image that is decoded
MOST_PACKED_TEXELS = 4096**2  # of WebP or AVIF, whose decoders take 17 bytes for each
_KTX2 = "image/ktx2"
_PLAIN = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg"}
_PACKED = {"WEBP": "image/webp", "AVIF": "image/avif"}
_EXTENSIONS = {_KTX2: "KHR_texture_basisu", "image/webp": "EXT_texture_webp", "image/avif": "EXT_texture_avif"}
_FORMATS = ["PNG", "JPEG", "WEBP", "AVIF", "BMP", "TIFF", "DDS", "GIF", "TGA"]  # the last five come with FBX


def image_bytes(document: Document, index: int) -> bytes:
    image = document.item("images", index)
    if "uri" in image:
        return document.linked(f"images[{index}]", image["uri"], image=True)
    return bytes(document.view(image["bufferView"]))


@contextmanager
def opened(name: str, data: bytes) -> Iterator[Image.Image]:
    """Not yet decoded, so its size can be checked."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        yield picture
    except Image.DecompressionBombError:
        raise FootworkError(f"{name}: is too large to decode") from None
    except (OSError, SyntaxError, ValueError, RuntimeError):
        raise FootworkError(f"{name}: cannot be decoded") from None


def embed_images(document: Document) -> list[str]:
    """Those that the scene uses. One that cannot be had becomes plain white, and gets a note.

    One that we do not decode stays for the readers that do, as an optional extension, with a plain one for the rest.
    """
    notes, kinds = [], dict[int, str]()
    with as_damage(document.path, "images"):
        used = sorted(in_use(document.json, "textures"))
        for texture in (document.json["textures"][index] for index in used):
            sources = [texture["source"]] if "source" in texture else []
            for name in [name for name, held in texture.get("extensions", {}).items() if "source" in held]:
                sources.append(texture["extensions"][name]["source"])
                take_extension(texture, name)
                document.drop_extensions(name)
            for index in (index for index in sources if index not in kinds):
                document.item("images", index)
                kinds[index], note = _embed(document, index)
                notes += note
            if sources:
                plain = [index for index in sources if kinds[index] not in _EXTENSIONS]
                texture["source"] = plain[0] if plain else document.add("images", _white(document))
            for index in (index for index in sources if kinds[index] in _EXTENSIONS):
                texture.setdefault("extensions", {})[_EXTENSIONS[kinds[index]]] = {"source": index}
        kept = {_EXTENSIONS[kind] for kind in kinds.values() if kind in _EXTENSIONS}
        document.json["extensionsUsed"] = sorted({*document.json.get("extensionsUsed", []), *kept})
        if kept:
            cause = "KTX2" if _KTX2 in kinds.values() else f"WebP or AVIF of over {MOST_PACKED_TEXELS:,} texels as"
            notes.append(at(document.path, f"has {cause} textures, which are kept in a GLB but are not drawn"))
        for index in in_use(document.json, "images") - kinds.keys():  # those of no texture: VRM's thumbnail
            notes += _embed(document, index)[1]
    return notes


def _embed(document: Document, index: int) -> tuple[str, list[str]]:
    """Gives the image's media type, and any note."""
    image, notes = document.json["images"][index], []
    try:
        data = image_bytes(document, index)
        stored, kind = _converted(at(document.path, f"images[{index}]"), data)
    except FootworkError as error:
        image.update(_white(document))
        notes.append(f"{error}; used plain white")
    else:
        if "uri" in image or stored is not data:
            document.check_room(len(stored))
            image["bufferView"] = document.add_view(stored)
        image["mimeType"] = kind
    image.pop("uri", None)
    return image["mimeType"], notes


def _converted(name: str, data: bytes) -> tuple[bytes, str]:
    """With its media type."""
    if data.startswith(b"\xabKTX 20"):
        return data, _KTX2
    with opened(name, data) as picture:
        kind, texels = picture.format or "", picture.width * picture.height
        if kind in _PLAIN:
            picture.verify()
            return data, _PLAIN[kind]
        if kind in _PACKED and texels > MOST_PACKED_TEXELS:
            return data, _PACKED[kind]
        if texels > MOST_TEXELS:
            raise FootworkError(f"{name}: has over {MOST_TEXELS:,} texels; make it smaller, or save it as PNG")
        return _png(picture), "image/png"


def _png(picture: Image.Image) -> bytes:
    plain = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    plain.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def _white(document: Document) -> Json:
    return {"bufferView": document.add_view(_png(Image.new("RGB", (1, 1), "white"))), "mimeType": "image/png"}

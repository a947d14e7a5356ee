"""Finding the images that an FBX names, often by where they lay on the artist's machine."""

import os
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from mocap.base.errors import printable
from mocap.formats.gltf.document import Document, Json
from mocap.formats.links import allowed_folders, may_link, read_linked


def find_textures(document: Document) -> None:
    """Embed those that are near. The others stay links, so that `embed_images` says why each cannot be had."""
    images = document.json.get("images", [])
    for index, image in enumerate(images):
        if "uri" in image:
            _find(document, f"images[{index}]", image)
    for look in (material["pbrMetallicRoughness"] for material in document.json.get("materials", [])):
        use = look.get("baseColorTexture")
        if use and "bufferView" in images[document.item("textures", use["index"])["source"]]:
            del look["baseColorFactor"]  # in FBX a texture replaces the colour, and in glTF it would multiply it


def _find(document: Document, place: str, image: Json) -> None:
    source, name = document.path, PurePosixPath(printable(unquote(image["uri"])))
    usual = ("", source.with_suffix(".fbm").name, "textures", "Textures", "../textures", "../Textures")
    folders = [*(source.parent / each for each in usual), *allowed_folders()]
    found = [file for file in (source.parent / name, *(each / name.name for each in folders)) if os.path.isfile(file)]
    if file := next((file for file in found if may_link(source, file, image=True)), None):
        del image["uri"]
        image["bufferView"] = document.add_view(read_linked(source, place, file, image=True))
    else:
        image["uri"] = quote(Path(os.path.relpath(found[0], source.parent)).as_posix() if found else name.name)

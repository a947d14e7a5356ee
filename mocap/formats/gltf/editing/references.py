"""Which of a document's meshes, materials, images and data are in use, and where each is referred to.

References are known by their keys, which extensions name as the core specification does.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mocap.formats.gltf.document import Json

_KINDS = {
    **dict.fromkeys(("indices", "mergeIndices", "inverseBindMatrices", "accessor"), "accessors"),
    **dict.fromkeys(("image", "thumbnailImage"), "images"),
    **{"mesh": "meshes", "material": "materials", "texture": "textures", "camera": "cameras", "light": "lights"},
    "bufferView": "bufferViews",
}
_KINDS_WITHIN = {  # keys that mean something else elsewhere
    "textures": {"source": "images", "sampler": "samplers"},
    "animations": {"input": "accessors", "output": "accessors"},
}
_MAPS = {"attributes": "accessors", "targets": "accessors", "textureProperties": "textures"}  # of names to references
_POINTER = re.compile(r"(?:/extensions/KHR_lights_punctual)?/(meshes|materials|cameras|lights)/(\d{1,9})(?=/)")


class Reference(NamedTuple):
    holder: Json
    key: str
    kind: str
    number: int

    def point_to(self, number: int) -> None:
        if isinstance(pointer := self.holder[self.key], str):  # KHR_animation_pointer's
            self.holder[self.key] = pointer.replace(f"/{self.number}/", f"/{number}/", 1)
        else:
            self.holder[self.key] = number


def items_of(tree: Json, kind: str) -> list[Json]:
    holder = tree.get("extensions", {}).get("KHR_lights_punctual", {}) if kind == "lights" else tree
    items: list[Json] = holder.get(kind, [])
    return items


def objects_in(value: Any) -> Iterator[tuple[str, Json]]:
    """Every object at or under `value`, but those in `extras`, with the key that it or its list stands at."""
    waiting = [("", value)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, list):
            waiting += [(key, each) for each in value if isinstance(each, dict | list)]
        elif isinstance(value, dict):
            yield key, value
            waiting += [each for each in value.items() if each[0] != "extras" and isinstance(each[1], dict | list)]


def references(tree: Json, keys: bool = True) -> Iterator[Reference]:
    """All that lead on from the nodes, skins, extensions and animations. It is faster without the last's `keys`."""
    roots = ["nodes", "scenes", "skins", "extensions"]
    if keys or "KHR_animation_pointer" in tree.get("extensionsUsed", ()):
        roots.append("animations")
    if keeps_materials(tree):
        roots.append("materials")
    waiting: list[tuple[str, Any]] = [(kind, tree.get(kind)) for kind in roots]
    seen = set()
    while waiting:
        for found in _within(*waiting.pop()):
            if 0 <= found.number < len(items := items_of(tree, found.kind)):
                yield found
                if (found.kind, found.number) not in seen:
                    seen.add((found.kind, found.number))
                    waiting.append((found.kind, items[found.number]))


def keeps_materials(tree: Json) -> bool:
    """VRM 0 describes them all again, in their order."""
    return "VRM" in tree.get("extensions", {})


def in_use(tree: Json, kind: str) -> set[int]:
    """Of "textures" or "images"."""
    return {found.number for found in references(tree, keys=False) if found.kind == kind}


def _within(kind: str, item: Any) -> Iterator[Reference]:
    kinds = _KINDS | _KINDS_WITHIN.get(kind, {})
    for place, holder in objects_in(item):
        for key, value in holder.items():
            if type(value) is int:
                texture = "textures" if key == "index" and "texture" in place.lower() else None
                if target := _MAPS.get(place) or texture or kinds.get(key):
                    yield Reference(holder, key, target, value)
            elif key == "pointer" and (found := _POINTER.match(str(value))):
                yield Reference(holder, key, found[1], int(found[2]))

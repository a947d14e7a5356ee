"""Leaving in a document only what its nodes and animations use, down to the byte."""

from mocap.formats.gltf.document import Document, Json, element_size

from .references import items_of, keeps_materials, objects_in, references

_PRUNED = ("meshes", "textures", "images", "samplers", "cameras", "lights", "accessors")


def prune(document: Document) -> None:
    tree = document.json
    found = list({(id(each.holder), each.key): each for each in references(tree)}.values())
    for kind in _PRUNED + ("materials",) * (not keeps_materials(tree)):
        own, items = [each for each in found if each.kind == kind], items_of(tree, kind)
        numbers = {old: new for new, old in enumerate(sorted({each.number for each in own}))}
        items[:] = [items[old] for old in numbers]
        for each in own:
            each.point_to(numbers[each.number])
    if not items_of(tree, "lights"):
        tree.get("extensions", {}).pop("KHR_lights_punctual", None)
    _repack(document, [each.holder for each in found if each.kind == "bufferViews"])
    present = {name for _, holder in objects_in(tree) for name in holder.get("extensions", ())}
    document.drop_extensions(*{*tree.get("extensionsUsed", ()), *tree.get("extensionsRequired", ())} - present)


def _repack(document: Document, users: list[Json]) -> None:
    """Give each of a view's `users` a view of its own bytes alone. Many exporters put all their keys in one."""
    sizes = _sizes(document)
    views: dict[tuple[int, int, int], Json] = {}
    old = document.json.get("bufferViews", [])
    places = []
    for user in users:
        view = old[user["bufferView"]]
        start, end = _span(view, user.get("byteOffset", 0), *sizes.get(id(user), (None, 0)))
        places.append(place := (user["bufferView"], start, end))
        views[place] = view | {"byteOffset": view["byteOffset"] + start, "byteLength": end - start}
    numbers = {place: number for number, place in enumerate(views)}
    for user, place in zip(users, places, strict=True):
        user["bufferView"] = numbers[place]
        if id(user) in sizes and (offset := user.pop("byteOffset", 0) - place[1]):
            user["byteOffset"] = offset
    document.json["bufferViews"] = list(views.values())
    _drop_unviewed_bytes(document)


def _sizes(document: Document) -> dict[int, tuple[int, int]]:
    """The count and the bytes of an element, by the `id` of each accessor and of each part of a sparse one."""
    sizes = {}
    for accessor in document.json.get("accessors", []):
        size = element_size(accessor["componentType"], accessor["type"])
        sizes[id(accessor)] = accessor["count"], size
        if sparse := accessor.get("sparse"):
            sizes[id(sparse["values"])] = sparse["count"], size
            sizes[id(sparse["indices"])] = sparse["count"], element_size(sparse["indices"]["componentType"])
    return sizes


def _span(view: Json, offset: int, count: int | None, size: int) -> tuple[int, int]:
    """Of the view's bytes. Interleaved attributes take whole rows, and so go on sharing a view."""
    if count is None:
        return 0, view["byteLength"]
    stride = view.get("byteStride") or size
    start = offset - offset % stride if "byteStride" in view else offset
    end = max(start + count * stride, offset + (count - 1) * stride + size)
    return min(max(start, 0), view["byteLength"]), min(max(end, start, 0), view["byteLength"])


def _drop_unviewed_bytes(document: Document) -> None:
    """Views that overlap still do, so the data never grows."""
    old, document.binary = memoryview(document.binary), bytearray()
    copied = shift = -1
    for view in sorted(document.json["bufferViews"], key=lambda view: view["byteOffset"]):
        start, end = view["byteOffset"], view["byteOffset"] + view["byteLength"]
        if start >= copied:
            document.binary += bytes((start - len(document.binary)) % 4)
            copied, shift = start, len(document.binary) - start
        document.binary += old[copied:end]
        copied = max(copied, end)
        view["byteOffset"] += shift

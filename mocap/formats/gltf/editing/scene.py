"""Keeping only what a viewer would show of a file: its default scene, at the finest level of detail."""

from collections.abc import Iterable

from mocap.formats.gltf.armature import line_to, parents_of
from mocap.formats.gltf.document import Document, Json, as_damage, take_extension
from mocap.formats.gltf.transforms import PARTS

_LEVELS = "MSFT_lod"


def keep_shown_scene(document: Document) -> None:
    """Every other node is left blank, and loses its animation. One that a shown node needs keeps only its place."""
    tree = document.json
    with as_damage(document.path, "nodes"):
        parents, nodes = parents_of(document), tree["nodes"]
        coarser = {node for own in nodes for node in (take_extension(own, _LEVELS) or {}).get("ids", [])}
    with as_damage(document.path, "materials"):
        for material in tree.get("materials", []):
            take_extension(material, _LEVELS)
    with as_damage(document.path, "scenes"):
        shown = _shown(document, [node for node in range(len(nodes)) if parents[node] < 0], coarser)
    if len(shown) == len(nodes):
        return
    with as_damage(document.path, "skins"):
        _keep_skins(document, shown)
        joints = {joint for skin in tree.get("skins", []) for joint in skin["joints"] if document.item("nodes", joint)}
        needed = {above for node in shown | joints for above in line_to(parents, node)}
        for index, node in enumerate(nodes):
            node["children"] = [child for child in node.get("children", []) if child in needed]
            kept = node.keys() if index in shown else ("name", "children", "matrix", *PARTS) * (index in needed)
            nodes[index] = {key: value for key, value in node.items() if key in kept and value != []}
    with as_damage(document.path, "animations"):
        for animation in tree.get("animations", []):
            _keep_channels(animation, set(range(len(nodes))) - needed)
        tree["animations"] = [animation for animation in tree.get("animations", []) if animation["channels"]]


def _shown(document: Document, tops: list[int], coarser: set[int]) -> set[int]:
    """The default scene's nodes or, if it has no skeleton, those of the first that has. With none, the whole file's."""
    tree = document.json
    scenes = tree.get("scenes") or []
    scenes = scenes and [document.item("scenes", tree.get("scene", 0)), *scenes]
    skinned = {index for index, node in enumerate(tree["nodes"]) if "skin" in node}
    jointed = {joint for skin in tree.get("skins", []) for joint in skin["joints"]}
    animated = {channel["target"].get("node") for take in tree.get("animations", []) for channel in take["channels"]}
    skeletal = skinned | jointed or animated or set(range(len(tree["nodes"])))
    for scene in scenes:
        if (below := _below(document, scene.get("nodes", []), coarser)) & skeletal:
            return below
    return _below(document, tops, coarser)


def _below(document: Document, tops: Iterable[int], without: set[int]) -> set[int]:
    found, waiting = set[int](), list(tops)
    while waiting:
        if (node := waiting.pop()) not in found and node not in without:
            found.add(node)
            waiting += document.item("nodes", node).get("children", [])
    return found


def _keep_skins(document: Document, shown: set[int]) -> None:
    """Those of the shown meshes. If a skeleton is shown bare, any skin of it gives its joints and bind pose."""
    skins, nodes = document.json.get("skins", []), document.json["nodes"]
    wearers = [nodes[node] for node in shown if "skin" in nodes[node] and document.item("skins", nodes[node]["skin"])]
    worn = {node["skin"] for node in wearers}
    hidden = {node["skin"] for node in nodes if "skin" in node} if worn else set()
    kept = [n for n, skin in enumerate(skins) if n in worn or (n not in hidden and shown.issuperset(skin["joints"]))]
    skins[:] = [skins[index] for index in kept]
    for node in wearers:
        node["skin"] = kept.index(node["skin"])


def _keep_channels(animation: Json, blank: set[int]) -> None:
    channels = [channel for channel in animation["channels"] if channel["target"].get("node") not in blank]
    numbers = {old: new for new, old in enumerate(sorted({channel["sampler"] for channel in channels}))}
    animation["samplers"] = [animation["samplers"][old] for old in numbers]
    animation["channels"] = [channel | {"sampler": numbers[channel["sampler"]]} for channel in channels]

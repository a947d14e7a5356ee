"""Making a document's animations fit to share a file: a name each, and no channel left stale by a switch."""

from collections.abc import Iterable
from itertools import count

import numpy as np

from mocap.base.arrays import Floats

from .document import Document, Json
from .transforms import PARTS, UNMOVED

Channel = tuple[int, str]  # a node, and which of its parts, or "weights"


def unused_names(wanted: Iterable[str], taken: Iterable[str]) -> list[str]:
    """A name that is in use gets a number. Case does not tell two apart, as it does not for an engine's assets."""
    wanted, used, names = list(wanted), {name.casefold() for name in taken}, []
    reserved = used | {name.casefold() for name in wanted}
    for name in wanted:
        if name.casefold() in used:
            name = next(other for n in count(2) if (other := f"{name}_{n}").casefold() not in reserved | used)
        used.add(name.casefold())
        names.append(name)
    return names


def animation_names(document: Document) -> list[str]:
    """Their own, but for one that has none or repeats another's exactly."""
    given = [str(animation.get("name") or "") for animation in document.json.get("animations", [])]
    odd = [index for index, name in enumerate(given) if not name or name in given[:index]]
    renamed = dict(zip(odd, unused_names((given[index] or f"animation_{index}" for index in odd), given), strict=True))
    return [renamed.get(index, name) for index, name in enumerate(given)]


def channels_of(animation: Json) -> set[Channel]:
    targets = (channel["target"] for channel in animation["channels"])
    return {(target["node"], target["path"]) for target in targets if "node" in target}


def hold(document: Document, animation: Json, values: dict[Channel, int]) -> None:
    """Give each channel one key, from the accessor in `values`. It is at the first time, so the length is unchanged."""
    if not values:
        return
    first = min(document.array(times, 1).min() for times in {sampler["input"] for sampler in animation["samplers"]})
    time = document.add_array(np.full((1, 1), first, float), bounded=True)
    for (node, part), output in values.items():
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": part}})
        animation["samplers"].append({"input": time, "output": output, "interpolation": "STEP"})


def key_alike(document: Document, animations: list[Json]) -> None:
    """What any of these keys, the others hold at the node's own value. An engine would leave it as last played."""
    keyed = [channels_of(animation) for animation in animations]
    lacking = [sorted(set().union(*keyed) - channels) for channels in keyed]
    values = {channel: document.add_array(_own_value(document, *channel)) for channel in sorted(set().union(*lacking))}
    for animation, channels in zip(animations, lacking, strict=True):
        hold(document, animation, {channel: values[channel] for channel in channels})


def _own_value(document: Document, index: int, part: str) -> Floats:
    node = document.item("nodes", index)
    if part in PARTS:
        return np.array([node.get(part, UNMOVED[PARTS[part]])], float)
    mesh = document.item("meshes", node["mesh"])
    unmorphed = [0] * len(mesh["primitives"][0]["targets"])
    return np.array(node.get("weights", mesh.get("weights", unmorphed)), float)[:, None]

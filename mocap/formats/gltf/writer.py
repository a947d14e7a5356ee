"""Putting nodes and animations into a glTF document."""

from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.skeleton import Skeleton

from .document import Document, Json
from .transforms import PARTS, UNMOVED


def set_parts(node: Json, parts: Floats) -> Json:
    """Give a node this transform, spelled in parts, as an animated one must be."""
    parts = np.r_[parts[:3], rot.unit(parts[3:7]), parts[7:]]
    for name in ("matrix", *PARTS):
        node.pop(name, None)
    node.update({name: parts[span].tolist() for name, span in PARTS.items() if (parts != UNMOVED)[span].any()})
    return node


def skeleton_document(path: Path, skeleton: Skeleton) -> Document:
    """A node for each joint, in the same order."""
    document = Document(path)
    for joint, name in enumerate(skeleton.names):
        children = np.flatnonzero(skeleton.parents == joint).tolist()
        node = {"name": name} | ({"children": children} if children else {})
        document.add("nodes", set_parts(node, np.r_[skeleton.offsets[joint], UNMOVED[3:]]))
    document.add("skins", {"joints": list(range(len(skeleton)))})
    return document


class Animation:
    """A new animation in the document, with a key at each of `times`."""

    def __init__(self, document: Document, name: str, times: Floats) -> None:
        self._document, self._times = document, document.add_array(times[:, None], bounded=True)
        self.json: Json = {"name": name, "samplers": [], "channels": []}
        document.add("animations", self.json)

    def key(self, node: int, part: str, values: Floats, interpolation: str = "LINEAR") -> None:
        self.json["channels"].append({"sampler": len(self.json["samplers"]), "target": {"node": node, "path": part}})
        output = self._document.add_array(values)
        self.json["samplers"].append({"input": self._times, "output": output, "interpolation": interpolation})

    def move(self, node: int, parts: Floats, rounding: float = 0) -> None:
        """Key the rotation of `parts` (frames, 10), and the others if they leave the node's own by over `rounding`."""
        self.key(node, "rotation", rot.continuous(rot.unit(parts[:, 3:7])))
        for part, within in (("translation", rounding), ("scale", 1e-4 * np.abs(parts[:, 7:]).max())):
            own = self._document.json["nodes"][node].get(part, UNMOVED[PARTS[part]])
            if not np.abs(parts[:, PARTS[part]] - own).max() <= within:
                self.key(node, part, parts[:, PARTS[part]])

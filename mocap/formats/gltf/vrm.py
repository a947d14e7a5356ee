"""What VRM and VRM animation files, which are GLB with an extension, say about a humanoid."""

import numpy as np

from mocap.base.arrays import Floats

from .document import Document, as_damage


def read_humanoid(document: Document) -> tuple[dict[str, int], Floats | None]:
    """The node of each humanoid bone, and the way that the character faces. Other files say neither."""
    with as_damage(document.path, "the VRM humanoid"):
        extensions = document.json.get("extensions", {})
        if name := next((name for name in ("VRMC_vrm", "VRMC_vrm_animation") if name in extensions), None):
            bones, ahead = extensions[name].get("humanoid", {}).get("humanBones", {}), 1
        elif "VRM" in extensions:
            listed = extensions["VRM"].get("humanoid", {}).get("humanBones", [])
            bones, ahead = {_current_name(str(bone.get("bone"))): bone for bone in listed}, -1
        else:
            return {}, None
        nodes = {name: bone["node"] for name, bone in bones.items() if bone.get("node", -1) != -1}
        for node in nodes.values():
            document.item("nodes", node)
    return nodes, np.array([0.0, 0, ahead])


def _current_name(bone: str) -> str:
    """VRM 1.0 renamed the thumb's bones."""
    return bone.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")

"""Mending slips of common exporters, which readers put up with but which would make a GLB that we write invalid."""

from mocap.formats.gltf.armature import Armature, line_to
from mocap.formats.gltf.document import as_damage


def repair(armature: Armature) -> None:
    document = armature.document
    with as_damage(document.path, "skins"):
        for skin in document.json.get("skins", []):
            if not all(skin.get("skeleton") in line_to(armature.parents, joint) for joint in skin["joints"]):
                skin.pop("skeleton", None)  # FBX2glTF names a joint that is not above all the others
    with as_damage(document.path, "meshes"):
        for mesh in document.json.get("meshes", []):
            for attributes in (primitive["attributes"] for primitive in mesh["primitives"]):
                if "COLOR_0" not in attributes:  # gltfpack drops a white one, and keeps those after it
                    for name in [name for name in attributes if name.startswith("COLOR_")]:
                        del attributes[name]

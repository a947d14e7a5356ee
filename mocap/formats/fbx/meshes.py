"""The skins and meshes of a ufbx scene, as glTF's. `index` takes a node's `typed_id` to its glTF node."""

from itertools import chain
from typing import Any

import numpy as np

from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError, at
from mocap.formats.gltf.document import Document
from mocap.formats.gltf.meshes import add_primitive, add_skin, strongest
from mocap.formats.gltf.transforms import UNMOVED, affine
from mocap.formats.gltf.writer import set_parts
from mocap.formats.limits import MAX_VERTICES

from .materials import add_material, is_textured
from .polygons import triangulated


def _matrix(columns: Any) -> Floats:
    return affine(np.array(columns[:3]).T, np.array(columns[3]))


def _floats(vectors: Any, width: int) -> Floats:
    return np.fromiter(chain.from_iterable(vectors), float).reshape(-1, width)


def _bind_shape(deformer: Any) -> Floats:
    """From a skinned mesh's own space to the scene's, as it was when bound. Its node may stand anywhere now.

    It is baked into the vertices, as glTF's bind pose lies in the mesh's space, which posed joints cannot locate.
    """
    cluster = deformer.clusters[0]
    matrix = _matrix(cluster.bind_to_world) @ _matrix(cluster.geometry_to_bone)
    return matrix if np.linalg.det(matrix) else np.eye(4)


def add_skins(document: Document, scene: Any, index: dict[int, int]) -> dict[int, int]:
    """Gives each deformer's skin by its `typed_id`. One more skin, with no mesh, lists every bone."""
    skins = {}
    for deformer in scene.skin_deformers:
        if clusters := list(deformer.clusters):
            binds = {index[cluster.bone_node.typed_id]: _matrix(cluster.geometry_to_bone) for cluster in clusters}
            from_scene = np.array(list(binds.values())) @ np.linalg.inv(_bind_shape(deformer))
            skins[deformer.typed_id] = add_skin(document, list(binds), from_scene)
    bones = [node for node in scene.nodes if node.bone is not None and not node.is_root]
    if not bones and not skins:  # some capture is exported as a tree of nulls
        bones = [node for node in scene.nodes if node.attrib_type.name in ("EMPTY", "UNKNOWN") and not node.is_root]
    if bones:
        document.add("skins", {"joints": [index[node.typed_id] for node in bones]})
    return skins


def add_meshes(document: Document, scene: Any, index: dict[int, int], skins: dict[int, int]) -> None:
    if sum(node.mesh.num_triangles for node in scene.nodes if node.mesh is not None) > MAX_VERTICES:
        raise FootworkError(at(document.path, f"has too many triangles: the limit is {MAX_VERTICES:,}"))
    materials = {material.typed_id: add_material(document, material) for material in scene.materials}
    for node in scene.nodes:
        if (mesh := node.mesh) is None or not mesh.num_triangles or _is_coarser_level(node):
            continue
        made, corners = document.json["nodes"][index[node.typed_id]], _corners(mesh)
        deformer = next((found for found in mesh.skin_deformers if found.typed_id in skins), None)
        move = _matrix(node.geometry_to_node) if deformer is None else _bind_shape(deformer)
        corners["POSITION"] = corners["POSITION"] @ move[:3, :3].T + move[:3, 3]
        corners["NORMAL"] = corners["NORMAL"] @ np.linalg.pinv(move[:3, :3])
        if deformer is not None:
            made["skin"] = skins[deformer.typed_id]
            if "children" not in made:
                set_parts(made, UNMOVED)  # a skinned mesh is placed by its joints alone
            joints = document.json["skins"][made["skin"]]["joints"]
            slots = [joints.index(index[cluster.bone_node.typed_id]) for cluster in deformer.clusters]
            bound = _influences(deformer, np.array(slots), mesh.num_vertices)
            vertices = np.fromiter(mesh.vertex_indices, int)
            corners["JOINTS_0"], corners["WEIGHTS_0"] = (values[vertices] for values in bound)
        triangles, faces = triangulated(corners["POSITION"], *_floats(mesh.faces, 2).astype(int).T)
        own = [materials[material.typed_id] for material in node.materials]
        paints = np.fromiter(mesh.face_material, int)[faces] if len(mesh.face_material) else 0 * faces
        primitives = []
        for paint in np.unique(paints):
            used, kept = triangles[paints == paint].ravel(), dict(corners)
            if paint < len(own) and is_textured(document, own[paint]):
                kept.pop("COLOR_0", None)  # beside a texture they are a shader's masks, and often black
            rows = np.hstack([values[used] for values in kept.values()])
            _, first, again = np.unique(rows, axis=0, return_index=True, return_inverse=True)
            primitive = add_primitive(document, {name: values[used[first]] for name, values in kept.items()}, again)
            primitives.append(primitive | ({"material": own[paint]} if paint < len(own) else {}))
        made["mesh"] = document.add("meshes", {"name": node.name, "primitives": primitives})


def _is_coarser_level(node: Any) -> bool:
    """The first child of a group of levels of detail is the finest."""
    while not node.is_root:
        if node.parent.attrib_type.name == "LOD_GROUP" and node.parent.children[0].typed_id != node.typed_id:
            return True
        node = node.parent
    return False


def _corners(mesh: Any) -> dict[str, Any]:
    """What each corner of each face has."""

    def spread(attribute: Any, width: int) -> Floats:
        return _floats(attribute.values, width)[np.fromiter(attribute.indices, int)]

    corners = {"POSITION": spread(mesh.vertex_position, 3), "NORMAL": spread(mesh.vertex_normal, 3)}
    if mesh.vertex_color.exists:
        corners["COLOR_0"] = spread(mesh.vertex_color, 4)[:, :3].clip(0, 1)
    places = spread(mesh.vertex_uv, 2) if mesh.vertex_uv.exists else np.zeros((mesh.num_indices, 2))
    return corners | {"TEXCOORD_0": places * [1, -1] + [0, 1]}


def _influences(deformer: Any, slots: Ints, vertices: int) -> tuple[Ints, Floats]:
    """ufbx lists each vertex's weights from the strongest down."""
    spans, listed = np.zeros((vertices, 2), int), np.vstack([_floats(deformer.weights, 2), [0, 0]])
    found = _floats(deformer.vertices, 3)[:vertices, :2]
    spans[: len(found)] = found
    rows = np.where(np.arange(4) < spans[:, 1:], spans[:, :1] + np.arange(4), -1)
    return strongest(slots[listed[rows, 0].astype(int)], listed[rows, 1])

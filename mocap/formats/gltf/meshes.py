"""Meshes and skins in a glTF document: reading them as one skinned mesh, and adding them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError, at
from mocap.formats.limits import MAX_VERTICES
from mocap.rig.mesh import Material, SkinnedMesh, Texturing

from .armature import Armature, inverse_binds, line_to, world_of
from .document import INDICES, VERTICES, Document, Json, as_damage
from .materials import Materials

_LIST, _STRIP, _FAN = 4, 5, 6  # a primitive's modes that draw triangles


def strongest(joints: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """The four strongest of each vertex's (vertices, n) influences, adding up to one. With none, joint 0 has it all."""
    order = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1).clip(0).astype(float)
    weights[:, 0] += weights[:, 0] == 0
    return np.where(weights > 0, joints, 0), weights / weights.sum(axis=1, keepdims=True)


def add_skin(document: Document, nodes: list[int], binds: Floats) -> int:
    """`binds` are the inverse bind matrices, (nodes, 4, 4)."""
    matrices = document.add_array(binds.swapaxes(1, 2).reshape(-1, 16))
    return document.add("skins", {"joints": nodes, "inverseBindMatrices": matrices})


def add_primitive(document: Document, attributes: dict[str, Any], triangles: Ints) -> Json:
    normals = attributes["NORMAL"]
    attributes = attributes | {"NORMAL": np.where(rot.length(normals) > 1e-6, rot.unit(normals), rot.UP)}
    made = {
        name: document.add_array(values.astype("<u2" if "JOINTS" in name else "<f4"), VERTICES, name == "POSITION")
        for name, values in attributes.items()
    }
    return {"attributes": made, "indices": document.add_array(triangles.reshape(-1, 1).astype("<u4"), INDICES)}


def worn_meshes(armature: Armature) -> list[int]:
    """The nodes whose meshes the skeleton moves: those skinned to it alone, and those that hang from a joint."""
    document, joints = armature.document, set(armature.nodes)

    def worn(index: int, node: Json) -> bool:
        if "skin" in node:
            return set(document.item("skins", node["skin"])["joints"]) <= joints
        return armature.nodes[0] in line_to(armature.parents, index)

    with as_damage(document.path, "nodes"):
        return [index for index, node in enumerate(document.json["nodes"]) if "mesh" in node and worn(index, node)]


class _Piece(NamedTuple):
    """A primitive, in the terms of `SkinnedMesh` and `Texturing`."""

    points: Floats
    normals: Floats
    triangles: Ints
    joints: Ints
    weights: Floats
    colours: Floats  # with alpha
    uvs: Floats
    material: Material


def read_mesh(armature: Armature) -> SkinnedMesh | None:
    """All that the skeleton wears, around its rest pose, in the file's units and axes."""
    document, pieces, count = armature.document, [], 0
    materials = Materials(document)
    for node in worn_meshes(armature):
        with as_damage(document.path, f"the mesh of nodes[{node}]"):
            for piece in _pieces(armature, materials, node, count):
                pieces.append(piece)
                if (count := count + len(piece.points)) > MAX_VERTICES:
                    raise FootworkError(at(document.path, f"has too many vertices: the limit is {MAX_VERTICES:,}"))
    if not pieces:
        return None
    *columns, used = zip(*pieces, strict=True)
    points, normals, triangles, joints, weights, colours, uvs = map(np.concatenate, columns)
    numbers = {material: number for number, material in enumerate(dict.fromkeys(used))}
    each = np.repeat([numbers[material] for material in used], [len(piece.triangles) for piece in pieces])
    texturing = None if set(used) == {Material()} else Texturing(uvs, colours[:, 3], tuple(numbers), each)
    return SkinnedMesh(points, normals, triangles, joints, weights, colours[:, :3], texturing)


def _pieces(armature: Armature, materials: Materials, index: int, start: int) -> Iterator[_Piece]:
    """Their triangles count vertices on from `start`."""
    document, node = armature.document, armature.document.item("nodes", index)
    if "skin" in node:
        leaders, binds = document.item("skins", node["skin"])["joints"], inverse_binds(document, node["skin"])
    else:
        line = line_to(armature.parents, index)
        depth = max(depth for depth, above in enumerate(line) if above in armature.nodes)
        leaders, binds = [line[depth]], world_of(armature.parts, line[depth + 1 :])[None]
    owners = np.array([armature.nodes.index(leader) for leader in leaders])
    to_rest = (armature.rest[owners] @ binds)[:, :3]
    for primitive in document.item("meshes", node["mesh"])["primitives"]:
        if primitive.get("mode", _LIST) < _LIST:
            continue
        attributes = primitive["attributes"]
        points = document.array(attributes["POSITION"], 3)
        slots: Ints
        weights: Floats
        slots, weights = np.zeros((len(points), 4), int), np.zeros((len(points), 4))
        if "skin" in node:
            sets = [name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_")]
            slots, weights = (
                np.hstack([document.array(attributes[f"{name}_{number}"], 4) for number in sets])
                for name in ("JOINTS", "WEIGHTS")
            )
        slots, weights = strongest(slots.astype(int), weights)
        moves = sum(to_rest[slots[:, column]] * weights[:, column, None, None] for column in range(4))
        points, triangles = (
            np.einsum("vab,vb->va", moves, np.c_[points, np.ones(len(points))]),
            _faces(document, primitive),
        )
        a, b, c = points[triangles.T]
        normals = np.zeros_like(points)
        if "NORMAL" in attributes:
            normals = np.einsum("vab,vb->va", moves, np.c_[document.array(attributes["NORMAL"], 3), normals[:, 0]])
        else:
            np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
        material, colours, uvs = materials.read(primitive, len(points))
        yield _Piece(points, rot.unit(normals), triangles + start, owners[slots], weights, colours, uvs, material)
        start += len(points)


def _faces(document: Document, primitive: Json) -> Ints:
    if "indices" in primitive:
        corners = document.array(primitive["indices"], 1)[:, 0].astype(int)
    else:
        corners = np.arange(document.item("accessors", primitive["attributes"]["POSITION"])["count"])
    first = np.arange(len(corners) - 2)
    if primitive.get("mode") == _STRIP:
        return corners[np.c_[first, first + 1 + first % 2, first + 2 - first % 2]]
    if primitive.get("mode") == _FAN:
        return corners[np.c_[first + 1, first + 2, 0 * first]]
    return corners.reshape(-1, 3)

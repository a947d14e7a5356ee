"""Meshes and skins in a glTF document: reading them as one skinned mesh, and adding them."""

import io
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
from PIL import Image

from .. import rotations as rot
from ..arrays import Floats, Ints
from ..errors import FootworkError, at
from ..mesh import SkinnedMesh
from .armature import Armature, inverse_binds, line_to, world_of
from .gltf_document import INDICES, VERTICES, Document, Json, as_damage
from .limits import MAX_VERTICES

_IMAGES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
_LIST, _STRIP, _FAN = 4, 5, 6  # a primitive's modes that draw triangles


def image_type(data: bytes) -> str | None:
    return next((kind for start, kind in _IMAGES.items() if data.startswith(start)), None)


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


def read_mesh(armature: Armature) -> SkinnedMesh | None:
    """All that the skeleton wears, around its rest pose, in the file's units and axes."""
    document, pieces, count = armature.document, [], 0
    if "KHR_draco_mesh_compression" in document.json.get("extensionsRequired", []):
        raise FootworkError(at(document.path, "its meshes are compressed with Draco; export it again without"))
    for node in worn_meshes(armature):
        with as_damage(document.path, f"the mesh of nodes[{node}]"):
            for piece in _pieces(armature, node, count):
                pieces.append(piece)
                if (count := count + len(piece.points)) > MAX_VERTICES:
                    raise FootworkError(at(document.path, f"has too many vertices: the limit is {MAX_VERTICES:,}"))
    columns = ([getattr(piece, field.name) for piece in pieces] for field in fields(SkinnedMesh))
    return SkinnedMesh(*map(np.concatenate, columns)) if pieces else None


def _pieces(armature: Armature, index: int, start: int) -> Iterator[SkinnedMesh]:
    """A mesh for each primitive, whose triangles count vertices on from `start`."""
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
        colours = np.ones_like(points) * _colours(document, primitive)
        yield SkinnedMesh(points, rot.unit(normals), triangles + start, owners[slots], weights, colours)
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


def _colours(document: Document, primitive: Json) -> Floats:
    """The base colour at each vertex, its texture included."""
    attributes = primitive["attributes"]
    material = document.item("materials", primitive["material"]) if "material" in primitive else {}
    look = material.get("pbrMetallicRoughness", {})
    colours = np.array(look.get("baseColorFactor", [1.0] * 3)[:3])
    if "COLOR_0" in attributes:
        colours = colours * document.array(attributes["COLOR_0"])[:, :3]
    use = look.get("baseColorTexture")
    if use and "source" in (texture := document.item("textures", use["index"])):
        data = io.BytesIO(document.view(document.item("images", texture["source"])["bufferView"]))
        try:
            pixels = np.asarray(Image.open(data, formats=["PNG", "JPEG"]).convert("RGB"))
        except (OSError, SyntaxError, Image.DecompressionBombError):
            raise FootworkError(at(document.path, f"images[{texture['source']}]: cannot be decoded")) from None
        places = document.array(attributes[f"TEXCOORD_{use.get('texCoord', 0)}"], 2)
        columns, rows = (np.floor(places * pixels.shape[1::-1]).astype(int) % pixels.shape[1::-1]).T
        colours = colours * (pixels[rows, columns] / 255) ** 2.2
    return colours


def embed_images(document: Document) -> list[str]:
    """Bring linked images into the binary data. One that cannot be had becomes plain white, and gets a note."""
    notes = []
    with as_damage(document.path, "images"):
        for index, image in enumerate(document.json.get("images", [])):
            if "uri" not in image:
                continue
            try:
                data = document.linked(f"images[{index}]", image.pop("uri"))
                if not image_type(data):
                    raise FootworkError(at(document.path, f"images[{index}]: is neither PNG nor JPEG"))
            except FootworkError as error:
                notes.append(f"{error}; used plain white")
                Image.new("RGB", (1, 1), "white").save(white := io.BytesIO(), "PNG")
                data = white.getvalue()
            image.update(bufferView=document.add_view(data), mimeType=image_type(data))
    return notes

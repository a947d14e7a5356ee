"""A VRM's own spring bones, of version 0.x or 1.0, by the file's nodes and in its own terms."""

from dataclasses import dataclass

import numpy as np

from mocap.base.arrays import Floats

from .document import Document, Json, as_damage

LARGEST = 1e6
FROM_UNITY = np.array([1, 1, -1])  # 0.x left its colliders in those axes


@dataclass(frozen=True, eq=False)
class VrmCollider:
    node: int
    ends: Floats  # (2, 3), in its frame; a sphere's are the same
    radius: float


@dataclass(frozen=True, eq=False)
class VrmSpring:
    node: int
    tail: int | None  # the node that it points at; the last of a 0.x chain has none
    stiffness: float
    drag: float  # the share of its speed that it loses in a frame
    gravity: Floats  # (3,)
    radius: float
    centred: bool  # whether its motion is measured from a node, and not in the world
    colliders: list[VrmCollider]


def read_springs(document: Document) -> list[VrmSpring]:
    """Other files have none."""
    with as_damage(document.path, "the VRM's spring bones"):
        extensions = document.json.get("extensions", {})
        if "VRMC_springBone" in extensions:
            return _version_1(document, extensions["VRMC_springBone"])
        return _version_0(document, extensions.get("VRM", {}).get("secondaryAnimation") or {})


def _vector(given: Json | list[float]) -> Floats:
    vector = np.array([given.get(axis, 0) for axis in "xyz"] if isinstance(given, dict) else given, float).reshape(3)
    if not np.abs(vector).max() < LARGEST:
        raise ValueError
    return vector


def _amount(table: Json, key: str, default: float) -> float:
    if not abs(value := float(table.get(key, default))) < LARGEST:
        raise ValueError
    return max(value, 0.0)


def _spring(
    document: Document, node: int, tail: int | None, own: Json, group: Json, colliders: list[VrmCollider]
) -> VrmSpring:
    document.item("nodes", node)
    stiffness = _amount(own, "stiffiness" if "stiffiness" in own else "stiffness", 1)  # as 0.x spells it
    gravity = _vector(own.get("gravityDir", [0, -1, 0])) * _amount(own, "gravityPower", 0)
    drag, radius, centred = _amount(own, "dragForce", 0.5), _amount(own, "hitRadius", 0), group.get("center", -1) != -1
    return VrmSpring(node, tail, stiffness, drag, gravity, radius, centred, colliders)


def _version_0(document: Document, table: Json) -> list[VrmSpring]:
    """A group names the top of each chain, and all below that swings."""
    groups = [
        [
            VrmCollider(int(group["node"]), np.tile(_vector(ball.get("offset", {})) * FROM_UNITY, (2, 1)), radius)
            for ball in group.get("colliders", [])
            if (radius := _amount(ball, "radius", 0))
        ]
        for group in table.get("colliderGroups", [])
    ]
    springs: dict[int, VrmSpring] = {}
    for group in table.get("boneGroups", []):
        colliders = [each for number in group.get("colliderGroups", []) if number != -1 for each in groups[number]]
        waiting = [node for node in group.get("bones", []) if node != -1]
        while waiting:
            if (node := waiting.pop()) not in springs:
                waiting += (children := document.item("nodes", node).get("children", []))
                springs[node] = _spring(document, node, children[0] if children else None, group, group, colliders)
    return list(springs.values())


def _version_1(document: Document, table: Json) -> list[VrmSpring]:
    """A chain lists its joints, of which the last is only the end."""
    listed = []
    for collider in table.get("colliders", []):
        shape = collider["shape"].get("capsule") or collider["shape"].get("sphere", {})
        start = shape.get("offset", [0, 0, 0])
        end = shape.get("tail", [0, 0, 0]) if "capsule" in collider["shape"] else start
        ends = np.array([_vector(start), _vector(end)])
        listed.append(VrmCollider(int(collider["node"]), ends, _amount(shape, "radius", 0)))
    groups = [[listed[number] for number in group["colliders"]] for group in table.get("colliderGroups", [])]
    springs = []
    for chain in table.get("springs", []):
        colliders = [each for number in chain.get("colliderGroups", []) for each in groups[number]]
        for joint, below in zip(chain["joints"], chain["joints"][1:], strict=False):
            springs.append(_spring(document, joint["node"], int(below["node"]), joint, chain, colliders))
    return springs

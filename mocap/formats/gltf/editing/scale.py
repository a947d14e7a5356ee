"""Applying a skeleton's uneven scales, as a modelling tool does: it looks the same, and its joints turn rigidly."""

from dataclasses import replace

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.formats.gltf.armature import Armature, inverse_binds, line_to, world_of
from mocap.formats.gltf.transforms import UNMOVED, affine, decomposed
from mocap.formats.gltf.writer import set_parts


def most_sheared(armature: Armature) -> tuple[int, float]:
    """The node whose uneven scale would put turned joints furthest out of place, and about how far."""
    places, below = armature.rest[:, :3, 3], armature.skeleton.ancestry > 0
    frames = np.r_[world_of(armature.parts, armature.ancestors)[None], armature.rest]
    sizes = np.linalg.svd(frames[:, :3, :3], compute_uv=False)
    reaches = np.array([rot.length(places[below[:, joint]] - place).max() for joint, place in enumerate(places)])
    distances = (1 - sizes[:, 2] / sizes[:, 0]) * np.r_[reaches[0], reaches]
    line = line_to(armature.parents, armature.nodes[max(int(distances.argmax()) - 1, 0)])
    return max(line, key=lambda node: np.ptp(np.log(np.abs(armature.parts[node, 7:])))), float(distances.max())


def apply_uneven_scale(armature: Armature) -> Armature:
    """Changes its document. The skins take the stretch into their bind matrices, and what hangs from it into a node."""
    document, nodes = armature.document, armature.document.json["nodes"]
    changed = [*armature.ancestors, *armature.nodes]
    standing = {node: world_of(armature.parts, line_to(armature.parents, node)) for node in changed}
    resting = standing | dict(zip(armature.nodes, armature.rest, strict=True))
    stretches = {node: np.linalg.inv(_even(world)) @ world for node, world in resting.items()}
    parts, parents = armature.parts.copy(), armature.parents.tolist()
    for node in changed:
        above = _even(standing[parents[node]]) if parents[node] >= 0 else np.eye(4)
        parts[node] = decomposed(np.linalg.inv(above) @ _even(standing[node]))
        set_parts(nodes[node], parts[node])
    for index, skin in enumerate(document.json.get("skins", [])):
        binds = [stretches.get(joint, np.eye(4)) for joint in skin["joints"]] @ inverse_binds(document, index)
        skin["inverseBindMatrices"] = document.add_array(binds.swapaxes(1, 2).reshape(-1, 16))
    added = []
    for node in changed:
        own = nodes[node]
        hung = [child for child in own.get("children", []) if child not in stretches and "skin" not in nodes[child]]
        held = {key: own.pop(key) for key in ("mesh", "weights") if key in own and "skin" not in own}
        if hung or held:
            outer, inner = _as_two_nodes(stretches[node])
            first = document.add("nodes", set_parts({"children": [len(nodes) + 1]}, outer))
            document.add("nodes", set_parts(held | ({"children": hung} if hung else {}), inner))
            own["children"] = [*(child for child in own.get("children", []) if child not in hung), first]
            added += [outer, inner]
            parents += [node, first]
            for child in hung:
                parents[child] = first + 1
    rest = np.array([_even(world) for world in armature.rest])
    return replace(armature, parents=np.array(parents), parts=np.vstack([parts, *added]), rest=rest)


def _even(world: Floats) -> Floats:
    """The nearest transform that is scaled alike along every axis."""
    left, sizes, right = np.linalg.svd(world[:3, :3])
    return affine(left @ right * np.cbrt(sizes.prod()), world[:3, 3])


def _as_two_nodes(stretch: Floats) -> tuple[Floats, Floats]:
    """A node cannot hold a shear, but a turned and scaled one over another that turns back can."""
    sizes, axes = np.linalg.eigh(stretch[:3, :3])
    turn = rot.from_matrix(axes * np.sign(np.linalg.det(axes)))
    return np.r_[UNMOVED[:3], turn, sizes], np.r_[UNMOVED[:3], rot.inverse(turn), UNMOVED[7:]]

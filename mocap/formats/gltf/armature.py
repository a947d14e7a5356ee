"""The skeleton among a glTF scene's nodes, and the pose that it rests in."""

import re
from dataclasses import dataclass

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError, at
from mocap.base.numerals import MAX_VALUE
from mocap.formats.limits import MAX_NODES, check_tree
from mocap.rig.names import HANGING, says
from mocap.skeleton import Skeleton, unique_names

from .document import Document, Json, as_damage
from .transforms import PARTS, UNMOVED, affine, composed, decomposed
from .vrm import read_humanoid


@dataclass(frozen=True, eq=False)
class Armature:
    """In the file's units and axes. The `skeleton` rests in the bind pose or, with no skin, as the nodes stand."""

    document: Document
    parents: Ints  # (nodes,), -1 at the top of the scene
    parts: Floats  # (nodes, 10): each node's own transform
    nodes: list[int]  # of the skeleton's joints
    rest: Floats  # (joints, 4, 4), in the world
    skeleton: Skeleton
    notes: tuple[str, ...]
    humanoid: dict[str, int]  # VRM's bones, such as hips and leftUpperLeg, as joints; empty for other files
    forward: Floats | None  # (3,): the way that the character faces, if the format says

    @property
    def ancestors(self) -> list[int]:
        """The nodes above the skeleton, from the top down."""
        return line_to(self.parents, self.nodes[0])[:-1]


def line_to(parents: Ints, node: int) -> list[int]:
    """From the top of the scene down to `node`."""
    line = []
    while node >= 0:
        line.append(node)
        node = int(parents[node])
    return line[::-1]


def world_of(parts: Floats, line: list[int]) -> Floats:
    """The product of the nodes' own transforms."""
    world = np.eye(4)
    for node in line:
        world = world @ composed(parts[node])
    return world


def inverse_binds(document: Document, skin: int) -> Floats:
    """(the skin's joints, 4, 4)."""
    found = document.item("skins", skin)
    if "inverseBindMatrices" not in found:
        return np.tile(np.eye(4), (len(found["joints"]), 1, 1))
    matrices = document.array(found["inverseBindMatrices"], 16)[: len(found["joints"])].astype(float)
    return matrices.reshape(len(found["joints"]), 4, 4).swapaxes(1, 2)


def find_armature(document: Document) -> Armature:
    path, notes = document.path, list[str]()
    with as_damage(path, "nodes"):
        parents = parents_of(document)
        parts = np.array([_own_parts(document, node) for node in range(len(parents))])
    bones, forward = read_humanoid(document)
    with as_damage(path, "skins"):
        nodes = _joints(document, parents, list(bones.values()), notes)
        index = {node: joint for joint, node in enumerate(nodes)}
        above = np.array([index.get(parents[node], -1) for node in nodes])
        rest = _rest(document, parts, index, above, world_of(parts, line_to(parents, nodes[0])[:-1]))
        if not np.abs(rest).max() < MAX_VALUE:
            raise FootworkError(at(path, f"its joints are placed or scaled beyond {MAX_VALUE:g}"))
        places = rest[:, :3, 3]
        offsets = (places - places[above] * (above >= 0)[:, None]).astype(np.float32)
        names = unique_names([_plain(document.item("nodes", node).get("name") or "") for node in nodes])
    skeleton = Skeleton(names, above, offsets, 0 * offsets)
    humanoid = {name: index[node] for name, node in bones.items() if node in index}
    return Armature(document, parents, parts, nodes, rest, skeleton, tuple(notes), humanoid, forward)


def _plain(name: object) -> str:
    """With no line breaks, control characters or halves of characters, which no other format could hold."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", " ", str(name)).split())


def parents_of(document: Document) -> Ints:
    path, nodes = document.path, document.json.get("nodes", [])
    if not 0 < len(nodes) <= MAX_NODES:
        raise FootworkError(at(path, f"has {len(nodes):,} nodes; it needs from 1 to {MAX_NODES:,}"))
    parents = np.full(len(nodes), -1)
    for parent, node in enumerate(nodes):
        for child in node.get("children", []):
            document.item("nodes", child)
            if parents[child] >= 0:
                raise FootworkError(at(path, f"nodes[{child}]: has two parents"))
            parents[child] = parent
    above, depth = parents, 1
    while (above := above[above >= 0]).size:
        if depth > len(nodes):
            raise FootworkError(at(path, f"nodes[{above[0]}]: is its own ancestor"))
        above, depth = parents[above], depth + 1
        check_tree(path, 0, depth)
    return parents


def _own_parts(document: Document, index: int) -> Floats:
    node, parts = document.item("nodes", index), UNMOVED.copy()
    with as_damage(document.path, f"nodes[{index}]"):
        if "matrix" in node:
            parts = decomposed(np.array(node["matrix"], float).reshape(4, 4).T)
        for name, span in PARTS.items():
            parts[span] = np.reshape(node.get(name, parts[span]), parts[span].shape)
    if not (np.abs(parts) < MAX_VALUE).all():
        raise FootworkError(at(document.path, f"nodes[{index}]: its transform is not finite"))
    if not parts[3:7].any():
        parts[3:7] = UNMOVED[3:7]
    return parts


def _joints(document: Document, parents: Ints, humanoid: list[int], notes: list[str]) -> list[int]:
    """Depth first: the largest skin's joints or, with no skin, the animated nodes, with what joins and ends them.

    The nodes of a `humanoid` count as a skin.
    """
    nodes, skins = document.json["nodes"], [skin["joints"] for skin in document.json.get("skins", [])]
    skins += [humanoid] if humanoid else []
    targets = [channel["target"] for take in document.json.get("animations", []) for channel in take["channels"]]
    bare = [index for index, node in enumerate(nodes) if not {"mesh", "camera", "extensions"} & set(node)]
    animated = [target["node"] for target in targets if target["path"] in PARTS and "node" in target]
    groups = skins or [animated or bare]
    marked = {node for group in groups for node in group if document.item("nodes", node) is not None}
    if not marked:
        raise FootworkError(at(document.path, "holds no skeleton"))
    trees: dict[int, list[list[int]]] = {}
    for line in (line_to(parents, node) for node in sorted(set(max(groups, key=len)))):
        trees.setdefault(line[0], []).append(line)
    lines = max(trees.values(), key=len)
    root = [level[0] for level in zip(*lines, strict=False) if len(set(level)) == 1][-1]
    root = next((node for node in line_to(parents, root) if node in marked), root)
    root = _with_other_skins(nodes, parents, root, marked, set(animated))
    wanted = (
        {above for node in marked for above in line_to(parents, node)} | set(bare) | _hanging(nodes, parents, marked)
    )
    joints, waiting = [], [root]
    while waiting:
        joints.append(waiting.pop())
        waiting += [child for child in reversed(nodes[joints[-1]].get("children", [])) if child in wanted]
    check_tree(document.path, len(joints), 0)
    if len(marked - set(joints)) > len(joints) / 4 and skins:
        name = str(nodes[root].get("name", root))
        notes.append(at(document.path, f"has several skeletons; read only the largest, under {name!r}"))
    return joints


def _hanging(nodes: list[Json], parents: Ints, joints: set[int]) -> set[int]:
    """A cape or a tail that is one stiff mesh on a joint. It counts as a joint itself, so that it can swing."""
    return {
        index
        for index, node in enumerate(nodes)
        if parents[index] in joints
        and not {"skin", "children", "matrix"} & set(node)
        and says(str(node.get("name")), f"{HANGING}|tail")
        and min(node.get("scale", [1])) > 0
    }


def _with_other_skins(nodes: list[Json], parents: Ints, root: int, marked: set[int], animated: set[int]) -> int:
    """Hips that move no skin may be in none, and join the skins of a body's parts. Two characters share names."""
    top = root
    while (top := int(parents[top])) in animated:
        own, joined = ({node for node in marked if each in line_to(parents, node)} for each in (root, top))
        if joined - own and {nodes[n].get("name") for n in joined - own}.isdisjoint(nodes[n].get("name") for n in own):
            root = top
    return root


def _rest(document: Document, parts: Floats, index: dict[int, int], above: Ints, top: Floats) -> Floats:
    """The bind pose where a skin gives it. The nodes often stand in some frame of an animation instead."""
    skins = [
        (len(set(skin["joints"]) & set(index)), number)
        for number, skin in enumerate(document.json.get("skins", []))
        if "inverseBindMatrices" in skin
    ]

    def standing(known: dict[int, Floats]) -> Floats:
        """Joints keep their nodes' scales, which is how they are shown: some are resized after they were bound."""
        bound, shown = np.empty((2, len(index), 4, 4))
        for node, joint in index.items():
            before, own = bound[above[joint]] if joint else top, parts[node].copy()
            bound[joint] = known.get(joint, before @ composed(own))
            if not np.linalg.det(bound[joint]) * own[7:].prod():
                raise FootworkError(at(document.path, f"nodes[{node}]: is a joint, and is scaled to nothing"))
            own[:7] = decomposed(np.linalg.inv(before) @ bound[joint], own)[:7]
            shown[joint] = (shown[above[joint]] if joint else top) @ composed(own)
        return shown

    known: dict[int, Floats] = {}
    for _, skin in sorted(skins, reverse=True):
        pairs = zip(document.item("skins", skin)["joints"], inverse_binds(document, skin), strict=True)
        binds = {index[node]: np.linalg.inv(bind) for node, bind in pairs if node in index and np.linalg.det(bind)}
        if set(binds) - set(known):
            joints = sorted(set(binds) & set(known) or binds)
            into_scene = _into_scene(standing(known)[joints], np.array([binds[joint] for joint in joints]), document.up)
            known = {joint: into_scene @ bind for joint, bind in binds.items()} | known
    if document.quantised and known:
        shift = affine(np.eye(3), _lost_origin(document, index, known, standing({})))
        known = {joint: shift @ bind for joint, bind in known.items()}
    return standing(known)


def _lost_origin(document: Document, index: dict[int, int], binds: dict[int, Floats], standing: Floats) -> Floats:
    """The shift of a bind pose whose mesh was moved to be quantised, where posed nodes do not show by how much.

    Its top joint goes where its node stands. One that is off the floor may be crouched, so the mesh gives the height.
    """
    places, joints = standing[:, :3, 3], sorted(binds)
    shifts, rounding = places[joints] - [binds[joint][:3, 3] for joint in joints], 1e-3 * np.ptp(places, axis=0).max()
    shift = shifts[0]
    if np.abs(shifts).max() < rounding or abs(places[joints[0], 1]) < rounding:
        return shift
    heights = []
    for node in (node for node in document.json["nodes"] if "skin" in node and "mesh" in node):
        if (first := index.get(document.item("skins", node["skin"])["joints"][0], -1)) in binds:
            up = (binds[first] @ inverse_binds(document, node["skin"])[0])[1]
            for primitive in document.item("meshes", node["mesh"])["primitives"]:
                heights.append((document.array(primitive["attributes"]["POSITION"], 3) @ up[:3]).min() + up[3])
    return np.array([shift[0], -min(heights, default=-shift[1]), shift[2]])


def _into_scene(standing: Floats, binds: Floats, up: Floats) -> Floats:
    """A bind pose lies in its mesh's space, which may have other axes and another unit than the scene."""
    moves = standing @ np.linalg.inv(binds)
    scale = np.cbrt(np.linalg.det(moves[0]))
    size = np.ptp(standing[:, :3, 3], axis=0).max()
    if np.allclose((moves[0] @ binds)[:, :3, 3], standing[:, :3, 3], rtol=0, atol=1e-3 * size):
        return moves[0]
    # The nodes are posed, so they show only which of the mesh's axes is up.
    lean = up @ moves[0, :3, :3]
    own_up = np.eye(3)[np.abs(lean).argmax()] * np.sign(lean[np.abs(lean).argmax()] * scale)
    return affine(scale * rot.to_matrix(rot.between(own_up, up)))

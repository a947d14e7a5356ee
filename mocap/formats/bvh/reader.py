"""Reading BVH."""

from pathlib import Path

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.errors import at
from mocap.base.text import read_text
from mocap.clip import Clip
from mocap.formats.kinematics import euler_turns, world_poses
from mocap.formats.limits import check_length
from mocap.skeleton import Skeleton, unique_names

from .hierarchy import Node, read_hierarchy
from .motion import read_motion


def read_bvh(path: Path) -> Clip:
    text = read_text(path)
    notes: list[str] = []
    nodes, start = read_hierarchy(path, text)
    rows, fps = read_motion(path, text, start, sum(len(node.channels) for node in nodes), notes)
    del text
    kept = _largest_tree(path, nodes, notes)
    check_length(path, len(rows), len(kept))
    index = {node: joint for joint, node in enumerate(kept)}
    joints = [nodes[node] for node in kept]
    parents = np.array([index.get(joint.parent, -1) for joint in joints])
    offsets = np.array([joint.offset or [0, 0, 0] for joint in joints], np.float32)
    tips = np.zeros_like(offsets)
    for node in reversed(nodes):
        if node.is_site and node.parent in index:
            tips[index[node.parent]] = node.offset or 0
    shifts = np.repeat(offsets[:, :, None], len(rows), axis=2)
    turns = np.empty((len(joints), 4, len(rows)), np.float32)
    for number, joint in enumerate(joints):
        angles = [(axis, column) for kind, axis, column in joint.channels if kind == "rotation"]
        turns[number] = euler_turns([axis for axis, _ in angles], rows.T[[column for _, column in angles]])
    _apply_positions(path, joints, rows, offsets, shifts, notes)
    scales = [column for joint in joints for kind, _, column in joint.channels if kind == "scale"]
    if (np.abs(rows[:, scales] - 1) > 1e-3).any():
        notes.append(at(path, "its scale channels were ignored"))
    skeleton = Skeleton(unique_names([joint.name for joint in joints]), parents, offsets, tips)
    return Clip(path.stem, skeleton, world_poses(parents, shifts, turns), fps, notes=tuple(notes))


def _largest_tree(path: Path, nodes: list[Node], notes: list[str]) -> list[int]:
    """The joints of the ROOT that has the most. The others are props, cameras or further actors."""
    trees: list[list[int]] = []
    for number, node in enumerate(nodes):
        if node.parent < 0:
            trees.append([])
        if not node.is_site:
            trees[-1].append(number)
    largest = max(trees, key=len)
    if len(trees) > 1:
        notes.append(at(path, f"has {len(trees)} ROOTs; read only {nodes[largest[0]].name}, the largest"))
    return largest


def _apply_positions(
    path: Path, joints: list[Node], rows: Floats, offsets: Floats, shifts: Floats, notes: list[str]
) -> None:
    """Position channels replace OFFSET in `shifts`; below the root, their median replaces it in `offsets` too."""
    places = [
        (number, axis, column)
        for number, joint in enumerate(joints)
        for kind, axis, column in joint.channels
        if kind == "position" and np.isfinite(rows[:, column]).any()
    ]
    bones = [(number, column) for number, _, column in places if number and offsets[number].any()]
    if len({number for number, _ in bones}) > 1 and not np.nan_to_num(rows[:, [column for _, column in bones]]).any():
        notes.append(at(path, "the position channels below the root are all zero; kept the OFFSETs"))
        places = [place for place in places if place[0] == 0]
    for number, axis, column in places:
        values = shifts[number, axis]
        values[:] = rows[:, column]
        if number and not (values == offsets[number, axis]).all():
            offsets[number, axis] = np.median(values[np.isfinite(values)])

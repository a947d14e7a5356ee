"""The process that `reader` starts: FBX on standard input, and its bones and animations as GLB on standard output.

ufbx's Python binding (0.0.5) hands out each element without counting the reference, so every look at one brings it
nearer to being freed while in use. Each is therefore made immortal at the start, and the process never tidies up.
"""

import ctypes
import os
import sys
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import ufbx

from mocap.base import rotations as rot
from mocap.base.errors import FootworkError, at
from mocap.formats.gltf.document import Document
from mocap.formats.gltf.writer import Animation, set_parts
from mocap.formats.limits import MAX_DEPTH, MAX_NODES, check_length, check_tree
from mocap.formats.rates import BUSIEST, RATES, frame_count, keyed_rate

from .meshes import add_meshes, add_skins
from .reader import REFUSED


def _immortal(thing: Any) -> Any:
    ctypes.c_ssize_t.from_address(id(thing)).value += 1 << 29  # CPython keeps the reference count first
    return thing


def _load(path: Path, raw: bytes, meshes: bool) -> Any:
    try:
        scene = ufbx.load_memory(
            raw,
            file_format=ufbx.FileFormat.FBX,
            ignore_geometry=not meshes,
            ignore_embedded=not meshes,
            generate_missing_normals=True,
            node_depth_limit=MAX_DEPTH,
            inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
        )
    except ufbx.NodeDepthLimitError:
        check_tree(path, 0, MAX_DEPTH + 1)
        raise
    except ufbx.UfbxError as error:
        cause = " ".join(str(error).split())[:200]
        raise FootworkError(at(path, f"is damaged, cut off or not FBX: {cause}")) from None
    for element in _immortal(scene).elements:
        _immortal(element)
    if len(scene.nodes) > MAX_NODES:
        raise FootworkError(at(path, f"has {len(scene.nodes):,} nodes; the limit is {MAX_NODES:,}"))
    return scene


def _frames(path: Path, scene: Any, stack: Any, joints: int) -> tuple[list[float], float]:
    """An animation's times, if it has keys, and their rate. Capture is often keyed faster than the scene's rate."""
    stated = scene.settings.frames_per_second
    stated = stated if RATES[0] <= stated <= RATES[1] else 30
    values = [value for layer in stack.layers for value in layer.anim_values]
    curves = [curve for value in values for curve in value.curves if curve is not None and len(curve.keyframes)]
    if not curves:
        return [], stated
    start, end = min(curve.min_time for curve in curves), max(curve.max_time for curve in curves)
    if max(start, stack.time_begin) < min(end, stack.time_end):
        start, end = max(start, stack.time_begin), min(end, stack.time_end)
    busiest = sorted(curves, key=lambda curve: len(curve.keyframes), reverse=True)[:BUSIEST]
    keys = [np.array([key.time for key in curve.keyframes]) for curve in busiest]
    keyed = keyed_rate(keys) or (len(keys[0]) - 1) / max(np.ptp(keys[0]), 1e-9)
    dense = len(keys[0]) > max(8, stated * np.ptp(keys[0]))
    fps = keyed if dense and 1.01 * stated < keyed <= RATES[1] else stated
    check_length(path, frames := frame_count(end - start, fps), joints)
    return np.linspace(start, end, frames).tolist(), fps


def _convert(path: Path, raw: bytes, meshes: bool) -> Document:
    scene, document = _load(path, raw, meshes), Document(path)
    axis, negative = divmod(int(scene.settings.axes.up), 2)
    up = np.eye(3)[axis] * (1 - 2 * negative) if axis < 3 else rot.UP
    metres = scene.settings.unit_meters
    document.json["asset"]["extras"] = {"metres": metres if 1e-9 < metres < 1e9 else 0.01, "up": up.tolist()}
    unwanted = {"CAMERA", "LIGHT"} | (set() if meshes else {"MESH"})
    nodes = [n for n in scene.nodes if not n.is_root and (len(n.children) or n.attrib_type.name not in unwanted)]
    index = {node.typed_id: number for number, node in enumerate(nodes)}
    for node in nodes:
        children = [index[child.typed_id] for child in node.children if child.typed_id in index]
        made = {"name": node.name} | ({"children": children} if children else {})
        document.add("nodes", set_parts(made, np.array([*chain(*node.local_transform)])))
    skins = add_skins(document, scene, index)
    if meshes:
        add_meshes(document, scene, index, skins)
    joints = {joint for skin in document.json.get("skins", []) for joint in skin["joints"]}
    if not joints:
        raise FootworkError(at(path, "holds no skeleton"))
    moving = {}
    for node in (nodes[joint] for joint in joints):
        while not node.is_root and node.typed_id not in moving:
            moving[node.typed_id], node = node, node.parent
    check_tree(path, len(moving), 0)
    sampled = 0
    for stack in scene.anim_stacks:
        times, fps = _frames(path, scene, stack, len(moving))
        if times:
            check_length(path, sampled := sampled + len(times), len(moving))
            animation = Animation(document, stack.name, np.arange(len(times)) / fps)
            take = _immortal(stack.anim)
            for node in moving.values():
                keys = (chain(*ufbx.evaluate_transform(take, node, time)) for time in times)
                animation.move(index[node.typed_id], np.fromiter(chain.from_iterable(keys), float).reshape(-1, 10))
    return document


def main() -> None:
    try:
        output, status = _convert(Path(sys.argv[1]), sys.stdin.buffer.read(), "meshes" in sys.argv[2:]).glb(), 0
    except FootworkError as error:
        output, status = str(error).encode(errors="replace"), REFUSED
    except Exception as error:
        print(" ".join(repr(error).split()), file=sys.stderr, flush=True)
        output, status = b"", 1
    sys.stdout.buffer.write(output)
    sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    main()

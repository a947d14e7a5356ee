"""Skinned characters made of boxes, as artists rig them, with none of the code under test. Metres, facing +Z."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from tests.scenes import Gltf, Played, matrix, parts

CORNERS = np.array(list(product((0, 1), repeat=3)))
FACES = [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3]


@dataclass(frozen=True)
class Bone:
    parent: str | None
    start: tuple
    end: tuple | None = None  # None for a joint that moves no skin
    radius: float = 0.04


def chain(parent, names, places, radius=0.04):
    """One more place than names, the last being where the last bone ends."""
    above = [parent, *names]
    return {name: Bone(above[i], places[i], places[i + 1], radius) for i, name in enumerate(names)}


def both_sides(bones):
    """With a twin `.R` for each bone `.L`."""

    def mirrored(place):
        return place and (-place[0], *place[1:])

    twins = {
        name.replace(".L", ".R"): Bone(
            b.parent and b.parent.replace(".L", ".R"), *map(mirrored, (b.start, b.end)), b.radius
        )
        for name, b in bones.items()
        if ".L" in name
    }
    return bones | twins


def biped(changes=(), hip=0.1, trunk=0.1):
    """In a T. `changes` replaces bones of the trunk or the left side, and leaves out those that are None."""
    bones = chain(None, ["hips", "spine", "chest"], [(0, 0.95, 0), (0, 1.1, 0), (0, 1.28, 0), (0, 1.45, 0)], trunk)
    bones |= chain("chest", ["neck", "head"], [(0, 1.48, 0), (0, 1.58, 0), (0, 1.75, 0)], 0.06)
    leg = [(hip, 0.92, 0), (hip, 0.5, 0.01), (hip, 0.09, -0.01), (hip, 0.04, 0.12), (hip, 0.04, 0.17)]
    bones |= chain("hips", ["thigh.L", "shin.L", "foot.L", "toe.L"], leg)
    arm = [(x, 1.43, 0) for x in (0.03, 0.19, 0.47, 0.73, 0.85)]
    bones |= chain("chest", ["shoulder.L", "upper_arm.L", "forearm.L", "hand.L"], arm)
    return both_sides({name: bone for name, bone in (bones | dict(changes)).items() if bone})


def quadruped(changes=()):
    """A hoofed one, whose front knees bend forwards."""
    bones = chain(None, ["hips", "spine", "chest"], [(0, 0.95, z) for z in (-0.45, -0.1, 0.3, 0.5)], 0.13)
    bones |= chain("chest", ["neck", "head"], [(0, 1.05, 0.5), (0, 1.35, 0.7), (0, 1.3, 0.95)], 0.07)
    bones |= chain("hips", ["tail"], [(0, 1, -0.58), (0, 0.7, -0.7)], 0.02)
    hind = [(0.14, 0.88, -0.45), (0.14, 0.48, -0.33), (0.14, 0.09, -0.47), (0.14, 0.04, -0.43)]
    bones |= chain("hips", ["thigh.L", "shin.L", "hoof.L"], hind)
    front = [(0.14, 0.88, 0.4), (0.14, 0.47, 0.46), (0.14, 0.09, 0.4), (0.14, 0.04, 0.44)]
    bones |= chain("chest", ["front_thigh.L", "front_shin.L", "front_hoof.L"], front)
    return both_sides({name: bone for name, bone in (bones | dict(changes)).items() if bone})


def under_root(bones, loose=()):
    """With a root on the floor that holds the top bone, and those whose names start as any in `loose`."""
    hung = {name: replace(b, parent="root") for name, b in bones.items() if not b.parent or name.startswith(loose)}
    return {"root": Bone(None, (0, 0, 0))} | bones | hung


def renamed(bones, rename):
    return {rename(name): replace(bone, parent=bone.parent and rename(bone.parent)) for name, bone in bones.items()}


def moved(bones, move, size=1.0):
    """With every place put through `move`."""
    return {
        name: Bone(b.parent, tuple(size * move(b.start)), b.end and tuple(size * move(b.end)), size * b.radius)
        for name, b in bones.items()
    }


def box(bone):
    ends = np.array([bone.start, bone.end])
    low, high = ends.min(axis=0) - bone.radius, ends.max(axis=0) + bone.radius
    return low + CORNERS * (high - low)


def figure(bones, takes=None, fps=30, mesh=True):
    """Each joint has axes of its own. A take is, by bone, world places (frames, 3) and turns from rest (frames)."""
    names = list(bones)
    axes = dict(zip(names, Rotation.random(len(names), 1), strict=True))
    rest = {name: matrix(bones[name].start, axes[name].as_quat()) for name in names}

    def local(worlds, name):
        return parts(np.linalg.inv(worlds.get(bones[name].parent, np.eye(4))) @ worlds[name])

    nodes = [{"name": name, **local(rest, name)} for name in names]
    for index, bone in enumerate(bones.values()):
        if bone.parent:
            nodes[names.index(bone.parent)].setdefault("children", []).append(index)
    file = Gltf(nodes + [{"name": "Body", "mesh": 0, "skin": 0}] * mesh)
    file.json["skins"] = [{"joints": list(range(len(names)))}]
    file.json["skins"][0]["inverseBindMatrices"] = file.array(np.linalg.inv(list(rest.values())).swapaxes(1, 2))
    if mesh:
        skinned = [index for index, bone in enumerate(bones.values()) if bone.end]
        attributes = {
            "POSITION": file.array(np.concatenate([box(bones[names[joint]]) for joint in skinned])),
            "JOINTS_0": file.array(np.outer(np.repeat(skinned, 8), [1, 0, 0, 0]), "<u2"),
            "WEIGHTS_0": file.array(np.tile([1, 0, 0, 0], (8 * len(skinned), 1))),
        }
        indices = file.array(np.add.outer(8 * np.arange(len(skinned)), FACES).ravel(), "<u2")
        file.json["meshes"] = [{"primitives": [{"attributes": attributes, "indices": indices}]}]
    for title, take in (takes or {}).items():
        worlds, curves = {name: matrix(take[name][0], (take[name][1] * axes[name]).as_quat()) for name in names}, {}
        for joint, name in enumerate(names):
            keys = np.linalg.inv(worlds.get(bones[name].parent, np.eye(4))) @ worlds[name]
            curves[joint, "translation"] = keys[:, :3, 3]
            curves[joint, "rotation"] = Rotation.from_matrix(keys[:, :3, :3]).as_quat()
        file.animate(title, np.arange(len(keys)) / fps, curves)
    return file


class Film:
    """What a GLB shows of a figure: `joints` (frames, 3), `turns` from rest and `skin` (frames, 8, 3) by bone."""

    def __init__(self, path, bones, frames):
        played, names = Played(path), list(bones)
        worlds = [played.worlds(frame) for frame in frames]
        each = {name: np.array([world[played.named[name]] for world in worlds]) for name in names}
        axes = dict(zip(names, Rotation.random(len(names), 1), strict=True))
        self.joints = {name: each[name][:, :3, 3] for name in names}
        self.turns = {name: Rotation.from_matrix(each[name][:, :3, :3]) * axes[name].inv() for name in names}
        self.skin = {
            name: (box(bone) - bone.start) @ self.turns[name].as_matrix().swapaxes(1, 2) + self.joints[name][:, None]
            for name, bone in bones.items()
            if bone.end
        }

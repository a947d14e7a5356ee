"""FBX and glTF files, grouped by the character that they move."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocap.clip import Clip
from mocap.dataset.sources import Source
from mocap.formats import read_armature
from mocap.formats.gltf.animations import channels_of
from mocap.formats.gltf.armature import Armature, find_armature, line_to
from mocap.formats.gltf.document import as_damage
from mocap.formats.gltf.reader import read_takes
from mocap.rig.model import Rig, stated_model
from mocap.rig.reading import Takes, find_rig, read_rig

from .transfer import Joints, Transfer, match_joints

SHARED_JOINTS = 0.8  # of the smaller of two skeletons, for them to be one character's
WHOLE_SKIN = 0.75  # of the most joints that any of a character's files has skin on; less is a part of the body
PART_HEIGHT = 0.75  # of the height of all animated joints, under which a skin's joints are a part of the body
MANY_TAKES = 8
POSE = 3  # frames; Mixamo gives a character a take that is no longer
STILL = 1e-3  # of the body's size


@dataclass(frozen=True, eq=False)
class Scene:
    """What is kept of a file: as a rule without its meshes, which may be large."""

    source: Source
    joints: Joints
    skinned: int  # how many joints move its skin
    clips: list[Clip]
    armature: Armature | None = None  # kept of a file with many takes, which is slow to read again

    @classmethod
    def of(cls, source: Source, armature: Armature, clips: list[Clip]) -> "Scene":
        return cls(source, Joints.of(armature), _skinned(armature), clips)

    def rig(self, other_takes: Takes = list) -> Rig:
        file, settings = self.source.file, self.source.settings
        if self.armature is None:
            return read_rig(file, settings, other_takes)
        longest = max(self.clips, key=lambda clip: (len(clip) - 1) / clip.fps)
        return find_rig(longest, stated_model(longest, self.armature), file, settings, other_takes)[0]

    @cached_property
    def moves(self) -> bool:
        return not all(map(is_pose, self.clips))


def rig_of(scenes: list[Scene]) -> Rig:
    """Of the first. Where its shape leaves a doubt, what steps in the others' takes shows its legs too."""

    def other_takes() -> list[Clip]:
        guess, found = scenes[0].rig(), []
        for scene in scenes[1:]:
            transfer = Transfer(scene.joints, guess, own_file=False)
            for clip in (clip for clip in scene.clips if not is_pose(clip)):
                name = f"{scene.source.file.stem} {clip.take}"
                found.append(replace(clip, poses=transfer.as_if_own(clip.poses), take=name))
        return found

    return scenes[0].rig(other_takes if scenes[1:] else list)


def is_pose(clip: Clip) -> bool:
    """Whether nothing moves in it."""
    places = clip.poses.positions
    return len(clip) <= POSE or bool(np.ptp(places, axis=0).max() <= STILL * np.ptp(places[0], axis=0).max())


def read_scene(source: Source) -> Scene:
    armature = _whole_body(read := read_armature(source.file, meshes=True))
    scene = Scene.of(source, armature, [replace(clip, name=source.name) for clip in read_takes(armature)])
    return replace(scene, armature=read) if armature is read and len(scene.clips) > MANY_TAKES else scene


def _skinned(armature: Armature) -> int:
    document, nodes = armature.document, set[int]()
    with as_damage(document.path, "meshes"):
        for node in (node for node in document.json["nodes"] if "skin" in node and "mesh" in node):
            joints = np.array(document.item("skins", node["skin"])["joints"])
            for attributes in (part["attributes"] for part in document.item("meshes", node["mesh"])["primitives"]):
                if {"JOINTS_0", "WEIGHTS_0"} <= attributes.keys():
                    weighted = document.array(attributes["JOINTS_0"])[document.array(attributes["WEIGHTS_0"]) > 0]
                    nodes.update(joints[np.isin(np.arange(len(joints)), weighted)].tolist())
    return len(nodes)


def _whole_body(armature: Armature) -> Armature:
    """With all that is animated, where the file's skin is only a head or a shirt."""
    document, own = armature.document, {*armature.nodes, *armature.ancestors}
    if not armature.ancestors:
        return armature
    with as_damage(document.path, "animations"):
        animated = {node for take in document.json.get("animations", []) for node, _ in channels_of(take)}
    beside = [node for node in animated - own if line_to(armature.parents, node)[0] == armature.ancestors[0]]
    if len(beside) < 4:
        return armature
    wider = copy(document)
    wider.json = document.json | {"skins": [*document.json.get("skins", []), {"joints": [*armature.nodes, *beside]}]}
    whole = find_armature(wider)
    part, full = (np.ptp(each.rest[:, :3, 3] @ document.up) for each in (armature, whole))
    return whole if part < PART_HEIGHT * full else armature


def by_character(scenes: list[Scene]) -> list[list[Scene]]:
    """Each group begins with its character: one with a whole skin, and of those one that has no motion of its own."""
    groups: list[list[Scene]] = []
    for scene in sorted(scenes, key=lambda scene: (not scene.skinned, scene.moves)):
        if group := next((group for group in groups if _same_rig(group[0], scene)), None):
            group.append(scene)
        else:
            groups.append([scene])
    for group in groups:
        most = max(scene.skinned for scene in group)
        group.sort(key=lambda scene: scene.skinned < WHOLE_SKIN * most)
    return groups


def _same_rig(first: Scene, second: Scene) -> bool:
    """Two with a skin and motion of their own are one character only if they name their joints alike."""
    own, other = first.joints, second.joints
    complete = first.moves and second.moves and second.skinned > WHOLE_SKIN * first.skinned
    fewest = min(len(own.skeleton), len(other.skeleton))
    return (
        bool(own.humanoid and other.humanoid) or len(match_joints(own, other, not complete)) >= SHARED_JOINTS * fewest
    )

"""The takes in FBX and glTF files, grouped by the character that they move."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import Clip
from mocap.dataset.settings import Settings
from mocap.dataset.sources import Source
from mocap.formats import read_armature
from mocap.formats.gltf.armature import Armature
from mocap.formats.gltf.reader import read_takes
from mocap.formats.gltf.transforms import decomposed
from mocap.pose import Pose
from mocap.rig.model import Rig, rebased_poses
from mocap.skeleton import Skeleton

from .titles import Title, read_title, short

SHARED_JOINTS = 0.8  # of the smaller of two skeletons, for them to be one character's
POSE = 3  # frames; Mixamo gives a character a take that is no longer


@dataclass(frozen=True, eq=False)
class Scene:
    """What is kept of a file: without its meshes, which may be large."""

    source: Source
    skeleton: Skeleton
    axes: Floats  # (joints, 4): each joint's own, at rest
    basis: Floats  # (3, 3): to metres with Y up, as the file states it
    skinned: bool
    clips: list[Clip]

    @classmethod
    def of(cls, source: Source, armature: Armature, clips: list[Clip]) -> "Scene":
        document = armature.document
        basis = document.metres * rot.to_matrix(rot.between(document.up, rot.UP))
        skinned = any("skin" in node and "mesh" in node for node in document.json["nodes"])
        return cls(source, armature.skeleton, decomposed(armature.rest)[:, 3:7], basis, skinned, clips)

    @cached_property
    def joints(self) -> dict[str, int]:
        """By name. Mixamo numbers the namespace differently for each character."""
        plain = {name.rsplit(":", 1)[-1]: joint for joint, name in enumerate(self.skeleton.names)}
        return plain if len(plain) == len(self.skeleton) else {n: j for j, n in enumerate(self.skeleton.names)}

    @cached_property
    def takes(self) -> list["Take"]:
        """A file's only take goes by the file's name."""
        source = self.source
        moving = [clip for clip in self.clips if len(clip) > POSE]
        if len(moving) == 1:
            return [Take(self, moving[0], source.name)]
        return [Take(self, clip, f"{source.name}/{short(clip.take)}") for clip in moving]


@dataclass(frozen=True, eq=False)
class Take:
    scene: Scene
    clip: Clip  # as it was read
    name: str

    @cached_property
    def settings(self) -> Settings:
        return self.scene.source.settings_of(self.clip.take)

    @cached_property
    def title(self) -> Title:
        own, file = read_title(short(self.clip.take)), read_title(self.scene.source.file.stem)
        alone = len(self.scene.takes) == 1
        return file if alone and (file.kind or file.other_act or not (own.kind or own.other_act)) else own

    def poses_on(self, character: Scene, rig: Rig) -> Pose:
        """Of the rig's `body`. A file with no skin rests in whatever frame it was saved in, so its joints' own axes are
        carried over, and not their turns from rest. A joint that it lacks follows its parent.
        """
        scene, model = self.scene, character.skeleton
        into = np.linalg.inv(character.basis) @ scene.basis
        turn = rot.from_matrix(rot.unit(into))
        theirs = self.clip.poses
        places = np.zeros((len(theirs), len(model), 3), np.float32)
        turns = np.tile(rot.IDENTITY, (len(theirs), len(model), 1))
        for name, joint in character.joints.items():
            if (own := scene.joints.get(name)) is not None:
                places[:, joint] = theirs.positions[:, own] @ into.T
                axes = rot.multiply(scene.axes[own], rot.inverse(character.axes[joint]))
                turns[:, joint] = rot.multiply(turn, rot.multiply(theirs.rotations[:, own], axes))
            elif (parent := model.parents[joint]) >= 0:
                places[:, joint] = places[:, parent] + rot.rotate(turns[:, parent], model.offsets[joint])
                turns[:, joint] = turns[:, parent]
        basis = rot.unit(character.basis) * np.linalg.norm(rig.model.basis[0])
        return rig.body_poses(rebased_poses(Pose(places, turns), basis, rig.model.basis))


def read_scene(source: Source) -> Scene:
    armature = read_armature(source.file, meshes=True)
    return Scene.of(source, armature, [replace(clip, name=source.name) for clip in read_takes(armature)])


def by_character(scenes: list[Scene]) -> list[list[Scene]]:
    """Each group begins with its character: one with a skin, and of those one that has no motion of its own."""
    groups: list[list[Scene]] = []
    for scene in sorted(scenes, key=lambda scene: (not scene.skinned, bool(scene.takes))):
        if group := next((group for group in groups if _same_rig(group[0], scene)), None):
            group.append(scene)
        else:
            groups.append([scene])
    return groups


def _same_rig(first: Scene, second: Scene) -> bool:
    shared = first.joints.keys() & second.joints.keys()
    return len(shared) >= SHARED_JOINTS * min(len(first.joints), len(second.joints))

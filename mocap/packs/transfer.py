"""An animation file's motion on the character beside it, whatever its prefixes, size and joint axes."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.formats.gltf.armature import Armature
from mocap.formats.gltf.transforms import decomposed
from mocap.pose import Pose
from mocap.rig.model import Rig, rebased_poses, rebased_skeleton
from mocap.root_motion import centre
from mocap.skeleton import Skeleton

VOTERS = 200  # of a skeleton's first joints, whose names show its prefix
SAME_LENGTH = 0.02  # of a bone's length
SAME_AXES = 0.8  # the cosine between a bone in its joint's own axes in one file and in the other
SAME_REST = np.cos(np.radians(20))  # between a limb's bone at rest in one file and in the other: not a T and an A


@dataclass(frozen=True, eq=False)
class Joints:
    """A file's skeleton, without its meshes."""

    skeleton: Skeleton  # at rest, in metres with Y up
    nodes: list[int]
    axes: Floats  # (joints, 4): each one's own, at rest
    basis: Floats  # (3, 3): from the file's unit and axes, as it states them
    humanoid: dict[str, int]

    @classmethod
    def of(cls, armature: Armature) -> "Joints":
        turn = rot.between(armature.document.up, rot.UP)
        basis, axes = armature.document.metres * rot.to_matrix(turn), decomposed(armature.rest)[:, 3:7]
        skeleton = rebased_skeleton(armature.skeleton, basis)
        return cls(skeleton, armature.nodes, rot.multiply(turn, axes), basis, armature.humanoid)


def match_joints(ours: Joints, theirs: Joints, any_prefix: bool = True) -> dict[int, int]:
    """Their joint for each of ours that has one: by VRM's humanoid, or else by name."""
    if ours.humanoid and theirs.humanoid:
        return _common(ours.humanoid, theirs.humanoid)
    best: dict[int, int] = {}
    # The name itself; then without a namespace or marks; then also without the number that some exporters append.
    for unwanted in ("$^", r".*[:|]|[\W_]", r".*[:|]|_\d+$|[\W_]"):
        ourselves, others = (
            {re.sub(unwanted, "", name.casefold()): joint for joint, name in enumerate(each.skeleton.names)}
            for each in (ours, theirs)
        )
        own, other = _prefixes(list(ourselves), list(others)) if any_prefix else ("", "")
        renamed = {own + name.removeprefix(other): joint for name, joint in others.items() if name.startswith(other)}
        best = max(best, _common(ourselves, others | renamed), key=len)
    return best


def _common(ours: dict[str, int], theirs: dict[str, int]) -> dict[int, int]:
    return {joint: theirs[name] for name, joint in ours.items() if name in theirs}


def _prefixes(ours: list[str], theirs: list[str]) -> tuple[str, str]:
    """What most often goes before the same ending in our names and in theirs."""
    by_ending, votes = defaultdict(list), Counter({("", ""): len(set(ours[:VOTERS]) & set(theirs))})
    for name in theirs[:VOTERS]:
        by_ending[name[-3:]].append(name)
    for own in ours[:VOTERS]:
        for other in by_ending[own[-3:]]:
            same = next((n for n in range(len(own)) if not other.endswith(own[-n - 1 :])), len(own))
            if own != other and sum(map(str.isalpha, own[-same:])) >= 3:
                votes[own[:-same], other[:-same]] += 1
    return votes.most_common(1)[0][0]


class Transfer:
    """From one file's poses to those of a rig's `body`. A joint that the file lacks follows its parent."""

    def __init__(self, theirs: Joints, rig: Rig, own_file: bool) -> None:
        assert rig.model.armature
        self._theirs, self._ours, self._rig, self._own_file = theirs, Joints.of(rig.model.armature), rig, own_file
        ours = self._ours
        if own_file:
            nodes = {node: joint for joint, node in enumerate(theirs.nodes)}
            self._pairs = {joint: nodes[node] for joint, node in enumerate(ours.nodes) if node in nodes}
        else:
            self._pairs = match_joints(ours, theirs)
        self._others = others = np.array([self._pairs.get(joint, -1) for joint in range(len(ours.skeleton))])
        self._heading: Floats = rot.IDENTITY
        self._rests = rot.multiply(theirs.axes[others], rot.inverse(ours.axes))
        if not own_file and not self.lacking and ((ours.humanoid and theirs.humanoid) or not self._same_axes()):
            self._align_rests()

    @property
    def lacking(self) -> list[str]:
        """The names of the character's leg joints that the file has not."""
        rig = self._rig
        joints = [rig.joints[joint] for leg in rig.body.roles.legs for joint in (leg.upper, leg.lower)]
        return [rig.model.skeleton.names[joint] for joint in joints if joint not in self._pairs]

    def _limb_bones(self) -> tuple[Ints, Floats, Floats]:
        """The model's joint at the start of each, and the bone at rest in our file and in theirs."""
        roles, others = self._rig.body.roles, self._others
        limbs = self._rig.joints[np.array([[limb.upper, limb.lower, limb.end] for limb in roles.legs + roles.arms])]
        starts, ends = limbs[:, :2].ravel(), limbs[:, 1:].ravel()
        joined = (others[starts] >= 0) & (others[ends] >= 0) & (self._ours.skeleton.ancestry[ends, starts] > 0)
        starts, ends = starts[joined & (starts != ends)], ends[joined & (starts != ends)]
        own, other = self._ours.skeleton.rest.positions, self._theirs.skeleton.rest.positions[others]
        return starts, rot.unit(own[ends] - own[starts]), rot.unit(other[ends] - other[starts])

    def _same_axes(self) -> bool:
        """Then the file may rest in any pose, as one with no skin does."""
        starts, own, other = self._limb_bones()
        return not len(starts) or rot.dot(rot.rotate(self._rests[starts], own), other).mean() > SAME_AXES

    def _align_rests(self) -> None:
        """Carry over the turns from rest. The file's rest may face another way, and hold its arms otherwise."""
        left, right = (self._rig.joints[leg.upper] for leg in self._rig.body.roles.legs[:2])
        own, other = self._ours.skeleton.rest.positions, self._theirs.skeleton.rest.positions[self._others]
        angle = np.arctan2(*(own[left] - own[right])[::2]) - np.arctan2(*(other[left] - other[right])[::2])
        self._heading = rot.about_y(np.round(angle * 2 / np.pi) * np.pi / 2)
        self._rests = np.tile(rot.IDENTITY, (len(own), 1))
        for start, ours, theirs in zip(*self._limb_bones(), strict=True):
            if ours @ (theirs := rot.rotate(self._heading, theirs)) < SAME_REST:
                self._rests[self._ours.skeleton.ancestry[:, start] > 0] = rot.between(ours, theirs)

    def __call__(self, read: Pose) -> Pose:
        into_model = self._rig.model.basis @ np.linalg.inv(self._ours.basis)
        upright = np.linalg.norm(into_model[0]) * np.eye(3)
        poses = self._rig.body_poses(rebased_poses(self._on_model(read), upright, into_model))
        return poses if self._own_file else self._at_own_size(poses)

    def as_if_own(self, read: Pose) -> Pose:
        """As the character's own file would give that motion: on its joints, in its unit and axes."""
        poses, back = self._on_model(read), np.linalg.inv(self._ours.basis)
        return rebased_poses(poses, back, back)

    def _on_model(self, read: Pose) -> Pose:
        model, basis = self._ours.skeleton, rot.to_matrix(self._heading) @ self._theirs.basis
        theirs = rebased_poses(read[:, self._others], basis, basis)
        places, turns = theirs.positions, rot.multiply(theirs.rotations, self._rests).astype(np.float32)
        for joint in np.flatnonzero(self._others < 0):
            if (parent := model.parents[joint]) < 0:
                places[:, joint], turns[:, joint] = 0, rot.IDENTITY
            else:
                places[:, joint] = places[:, parent] + rot.rotate(turns[:, parent], model.offsets[joint])
                turns[:, joint] = turns[:, parent]
        return Pose(places, turns)

    def _at_own_size(self, poses: Pose) -> Pose:
        """From a body of another build, only the rotations and the hips' travel are taken. One that is only larger or
        smaller keeps its joints' own moves, such as those of feet that are keyed apart from their shins.
        """
        rig, body = self._rig, self._rig.body
        own = np.linalg.norm(body.offsets, axis=1)
        other = np.median(np.linalg.norm(poses.positions - poses.positions[:, body.parents], axis=-1), axis=0)
        known = (self._others[rig.joints] >= 0) & ~rig.added
        known &= known[body.parents] & (body.parents >= 0)
        legs = known & np.any([body.ancestry[leg.end] > body.ancestry[leg.upper] for leg in body.roles.legs], axis=0)
        scale = own[legs].sum() / other[legs].sum()
        size = np.median(own[known] / np.maximum(other[known], 1e-9))
        differs = known & (np.abs(size * other - own) > SAME_LENGTH * np.maximum(own, 0.1 * body.leg_length))
        arms = [joint for arm in body.roles.arms for joint in (arm.lower, arm.end)]
        if abs(scale / size - 1) < SAME_LENGTH and not differs[arms].any() and differs.sum() < 0.2 * known.sum():
            return Pose(poses.positions * np.float32(size), poses.rotations)
        posed = body.pose(np.zeros(3, np.float32), poses.rotations)
        shift = scale * centre(body.roles, poses) - centre(body.roles, posed)
        return Pose((posed.positions + shift[:, None]).astype(np.float32), poses.rotations)

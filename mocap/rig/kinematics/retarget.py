"""Moving poses from one calibrated skeleton to another, and to their own mirror image."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mocap.base.arrays import Ints
from mocap.clip import Clip, Labels
from mocap.pose import Pose
from mocap.root_motion import centre
from mocap.skeleton import Limb, Skeleton


def role_ancestors(skeleton: Skeleton) -> Ints:
    """(joints,): for each joint, the nearest one with a role at or above it."""
    leaders, with_role = np.arange(len(skeleton)), set(skeleton.roles.joints)
    for joint in range(1, len(skeleton)):
        if joint not in with_role:
            leaders[joint] = leaders[skeleton.parents[joint]]
    return leaders


def _matched(target: Sequence[int], source: Sequence[int], otherwise: int) -> dict[int, int]:
    """Chains of any two lengths, paired in proportion, the last joints together."""
    if not source:
        return dict.fromkeys(target, otherwise)
    return {joint: source[-1 - (len(target) - 1 - i) * len(source) // len(target)] for i, joint in enumerate(target)}


def _parts(limb: Limb) -> list[tuple[int, ...]]:
    upper, lower, end = (limb.chain.index(joint) for joint in (limb.upper, limb.lower, limb.end))
    chain = limb.chain
    return [chain[:upper], chain[upper:lower], chain[lower : lower + 1], chain[lower + 1 : end], chain[end:][:1]]


def source_joints(source: Skeleton, target: Skeleton) -> Ints:
    """(target joints,): the source joint whose rotation each takes. Toes, which capture badly, take the foot's."""
    theirs, ours = source.roles, target.roles
    chest = (theirs.hips, *theirs.spine)[-1]
    pairs = {ours.hips: theirs.hips} | _matched(ours.spine, theirs.spine, chest)
    pairs |= _matched(ours.neck, theirs.neck, chest) | _matched(ours.tail, theirs.tail, theirs.hips)
    pairs |= {joint: chest for arm in ours.arms for joint in arm.chain}  # for a source that has none
    for index, (limb, other) in enumerate(zip(ours.legs + ours.arms, theirs.legs + theirs.arms, strict=False)):
        fallbacks = (theirs.hips if index < 2 else chest, other.upper, other.lower, other.lower, other.end)
        pairs[limb.chain[-1]] = other.end
        for part in zip(_parts(limb), _parts(other), fallbacks, strict=True):
            pairs |= _matched(*part)
    # An artist's own joints are known by their names alone.
    extras = {source.names[joint]: joint for joint in theirs.extras}
    sources = np.zeros(len(target), int)
    for joint, (name, parent) in enumerate(zip(target.names, target.parents, strict=True)):
        sources[joint] = pairs.get(joint, extras.get(name, sources[parent]))
    return sources


def retarget(poses: Pose, source: Skeleton, target: Skeleton) -> Pose:
    """The same motion on the target, its travel scaled with the legs. The feet then need planting again."""
    moved = target.pose(np.zeros((len(poses), 3), np.float32), poses.rotations[:, source_joints(source, target)])
    place = centre(source.roles, poses) * np.float32(target.leg_length / source.leg_length)
    return Pose(moved.positions + (place - centre(target.roles, moved))[:, None], moved.rotations)


def with_mirrors(clips: Sequence[Clip]) -> list[Clip]:
    """As a `DataSet` holds them."""
    return [each for clip in clips for each in ([clip] if clip.sided else [clip, mirror(clip)])]


def mirror(clip: Clip) -> Clip:
    """A prepared clip with left and right exchanged."""
    skeleton, labels, twin = clip.skeleton, clip.labels, np.arange(len(clip.skeleton))
    for left, right in skeleton.roles.mirror_pairs:
        twin[[left, right]] = right, left
    turns = clip.poses.rotations[:, twin[role_ancestors(skeleton)]] * np.array([1, -1, -1, 1], "f4")
    poses = skeleton.pose(clip.poses.positions[:, 0] * np.array([-1, 1, 1], "f4"), turns)
    contacts = labels.contacts[:, np.arange(labels.contacts.shape[1]) ^ 1]
    swapped = Labels(contacts, (labels.phase + np.float32(0.5)) % 1, labels.gait)
    return replace(clip, poses=poses, known_labels=swapped, mirrored=not clip.mirrored)

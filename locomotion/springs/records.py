"""The springs of a rig, under a controller's motion."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from locomotion.step.rig.spring_records import NO_SPRINGS, Collider, Spring, Springs
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, blaming, shown, warn
from mocap.base.kernels.records import Vec
from mocap.base.kernels.vectors import ZERO
from mocap.rig.model import Rig
from mocap.rig.skin import Skin
from mocap.skeleton import Skeleton

from .chains import find_chains, trunk_and_limbs
from .shapes import resting_skin, with_backstops, with_hull
from .tuning import RIGID, tuned
from .vrm import vrm_springs


def springs_of(rig: Rig, source: Skeleton, averaged: bool) -> Springs:
    """`source` is the controller's skeleton. Motion that is `averaged`, as a network's is, has lost the swing of a
    captured tail, which never repeats; it keeps that of an artist's loop.
    """
    body, given = rig.body, rig.fit.springs
    if given is False or (rig.file is None and body.capsules is not None):  # a creature's tail is simulated
        return NO_SPRINGS
    skin, tops = resting_skin(rig), _named(rig, "springs", given) if isinstance(given, tuple) else None
    found = (_from_vrm(rig) if tops is None else []) or [
        (bone, []) for chain in find_chains(body, skin, tops) for bone in tuned(body, skin, chain)
    ]
    held = body.ancestry[:, _named(rig, "no_springs", rig.fit.no_springs)].sum(axis=1)
    bones = {bone.joint: bone for bone, _ in sorted(found, key=lambda pair: pair[0].joint) if not held[bone.joint]}
    for chain in _chains(body, list(bones)):
        keyed = _is_keyed(rig, source, chain, averaged)
        for bone in with_backstops(body, skin, [bones[joint] for joint in chain]):
            bones[bone.joint] = replace(bone, keyed=True, drag=0.0, gravity=ZERO, support=0.0) if keyed else bone
    return _record(body, skin, bones, {bone.joint: colliders for bone, colliders in found})


def _from_vrm(rig: Rig) -> list[tuple[Spring, list[Collider]]]:
    try:
        return vrm_springs(rig)
    except FootworkError as error:
        warn([f"{error}; guessed them instead"])
        return []


def _named(rig: Rig, setting: str, names: Sequence[str]) -> list[int]:
    body = rig.body
    for name in names:
        if name not in body.names or trunk_and_limbs(body)[body.names.index(name)]:
            assert rig.file
            cause = "is part of the trunk or a limb" if name in body.names else "is no joint that moves its skin"
            with blaming(rig.file):
                raise FootworkError(f"{setting} names {shown(name)}, which {cause}")
    return [body.names.index(name) for name in names]


def _chains(body: Skeleton, joints: list[int]) -> list[list[int]]:
    """Joints in order, as lines in which each is the parent of the next."""
    by_last: dict[int, list[int]] = {}
    for joint in joints:
        by_last[joint] = [*by_last.pop(int(body.parents[joint]), []), joint]
    return list(by_last.values())


def _is_keyed(rig: Rig, source: Skeleton, chain: list[int], averaged: bool) -> bool:
    body, theirs = rig.body, source.roles
    if chain[0] in body.roles.tail and theirs.tail:
        by_artist = bool(theirs.extras) or (rig.mesh is not None and set(source.names) <= set(body.names))
        return by_artist or not averaged
    return not {body.names[joint] for joint in chain}.isdisjoint(source.names[joint] for joint in theirs.extras)


def _record(
    body: Skeleton, skin: Skin | None, bones: dict[int, Spring], colliders: dict[int, list[Collider]]
) -> Springs:
    """With all else that hangs from the `bones`."""
    joints = np.flatnonzero(body.ancestry[:, list(bones)].any(axis=1)).tolist()
    numbers = {joint: number for number, joint in enumerate(joints)}
    made, hull, listed = [], list[Vec](), list[Collider]()
    for joint in joints:
        points: Floats
        bone, points, own = replace(RIGID, joint=joint), np.zeros((0, 3)), list[Collider]()
        if joint in bones:
            below = [child for child in np.flatnonzero(body.parents == joint).tolist() if child in bones]
            (bone, points), own = with_hull(body, skin, bones[joint], below), colliders[joint]
        bone = replace(bone, parent=numbers.get(body.parents[joint], -1), hull=len(hull), colliders=len(listed))
        hull += map(tuple, points)
        listed += own
        made.append(replace(bone, hull_stop=len(hull), colliders_stop=len(listed)))
    return Springs(bones=made, hull=hull, colliders=listed)

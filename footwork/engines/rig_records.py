"""What the runtime needs to put a pose on a rig's body, and from there on the bones of the rig's file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from locomotion import retargeting
from locomotion.retargeting import Retargeter
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.formats.gltf.armature import Armature, find_armature, world_of
from mocap.formats.gltf.transforms import affine, decomposed
from mocap.formats.gltf.writer import skeleton_document
from mocap.pose import Pose
from mocap.rig.fit import Hull
from mocap.rig.kinematics import retarget
from mocap.rig.model import Rig

from .controller_records import skeleton_records, subtree
from .records import Records, doubles, floats, integers, under

UNEVEN = 0.02  # by which the scales of a bone's three axes may differ


def _hull(hull: Hull | None) -> Records:
    return integers(joints=hull.joints if hull else []) | floats(offsets=hull.offsets if hull else [])


def retargeter_records(retargeter: Retargeter | None) -> Records:
    records = floats(stiffest_toe=retarget.STIFFEST_TOE, toe_lift=retarget.TOE_LIFT, soft=retargeting.SOFT)
    records |= floats(shortest_foot=retargeting.SHORTEST_FOOT, steepest_foot=retargeting.STEEPEST_FOOT)
    if retargeter is None:
        return records | floats(belly_clearance=0) | doubles(scale=1) | under("retarget", integers(fits=0))
    ours, theirs, fit, body = retargeter.ours, retargeter.theirs, retargeter.rig.fit, retargeter.rig.body
    arms = [[subtree(ours, body.parents[arm.chain[0]]), subtree(ours, arm.upper)] for arm in body.roles.arms]
    taller = [our.ball_height - their.ball_height for our, their in zip(ours.each, theirs.each, strict=True)]
    unturned = np.tile(rot.IDENTITY, (len(theirs.skeleton), 1))
    own = integers(fits=1, own_motion=retargeter.own_motion, arms=len(arms), arm_joints=arms)
    own |= integers(sources=retarget.source_joints(retargeter.source, body), reversed=retargeter.reversed)
    own |= floats(spreads=retargeter.spreads[: len(arms)], bends=retargeter.bends)
    own |= floats(from_usual=unturned if retargeter.from_usual is None else retargeter.from_usual)
    own |= floats(stances=np.c_[retargeter.aside, taller, retargeter.ahead])
    records |= floats(belly_clearance=fit.belly_clearance) | doubles(scale=retargeter.scale) | under("retarget", own)
    records |= under("source", skeleton_records(theirs)) | under("body", skeleton_records(ours))
    for leg in range(len(ours.each)):
        records |= under(f"sole{leg}", _hull(fit.soles[leg] if fit.soles else None))
    return records | under("belly", _hull(fit.belly))


def armature_of(rig: Rig) -> Armature:
    """Of the GLB that Footwork writes of it."""
    return rig.model.armature or find_armature(skeleton_document(Path("skeleton"), rig.model.skeleton))


def _frames(matrices: Floats, names: Sequence[str], has_children: Sequence[bool]) -> tuple[Floats, Floats]:
    """The rotations and the scales of (n, 4, 4)."""
    parts = decomposed(matrices)
    scales = parts[:, 7:]
    uneven = np.ptp(scales, axis=1) > UNEVEN * np.abs(scales).max(axis=1)
    for name in np.array(names)[uneven & has_children][:1]:
        raise FootworkError(f"its bone {str(name)!r} is scaled unevenly, or mirrored; apply its scale first")
    return parts[:, 3:7], scales.mean(axis=1)


def bone_records(rig: Rig, styles: Sequence[str]) -> Records:
    """Each bone moves rigidly with one joint of the body, or with the root. Their rest pose shows how."""
    model, armature = rig.model.skeleton, armature_of(rig)
    basis = affine(rig.model.basis if rig.model.armature else np.eye(3))
    above = basis @ world_of(armature.parts, armature.ancestors)
    has_children = [True, *np.isin(range(len(model)), model.parents)]
    turns, scales = _frames(np.r_[above[None], basis @ armature.rest], ["armature", *model.names], has_children)
    unturned = np.tile(rot.IDENTITY, (1, len(rig.body), 1))
    at_origin = rig.model_poses(Pose(np.zeros((1, len(rig.body), 3), np.float32), unturned), np.zeros((1, 4)))[0]
    bones = np.c_[at_origin.positions, rot.multiply(at_origin.rotations, turns[1:]), scales[1:]]
    names = [name.encode(errors="replace").replace(b"\0", b"?") + b"\0" for name in (*model.names, *styles)]
    records = integers(joints=len(model), parents=model.parents, leaders=rig.leaders)
    records |= floats(bones=bones, above=np.r_[above[:3, 3], turns[0], scales[0]])
    records |= integers(name_starts=np.cumsum([0, *map(len, names[:-1])]))
    return under("rig", records | {"names": np.frombuffer(b"".join(names), np.uint8)})

"""One rest pose for every actor, found from how they move and not from what their file calls rest.

People rest in a T on flat feet; animals, and any that stoop, as they stand on average. Once two actors'
rotations are measured from that pose, retargeting is a copy, and mirroring a change of signs.
"""

from dataclasses import replace

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.errors import FootworkError
from mocap.cleanup.units import leg_length
from mocap.pose import Pose
from mocap.root_motion import back_line, centre, facing
from mocap.skeleton import Limb, Roles, Skeleton

from .kinematics.legs import Legs

X, Y, Z = np.eye(3, dtype=np.float32)


def _frame(first: Floats, second: Floats) -> Floats:
    """The rotation that takes X to `first`, and Y as near to `second` as it can."""
    x, z = rot.unit(first), rot.unit(rot.cross(first, second))
    return rot.from_matrix(np.stack([x, rot.cross(z, x), z], axis=-1))


def _aligning(source: tuple[Floats, Floats], target: tuple[Floats, Floats]) -> Floats:
    return rot.multiply(_frame(*target), rot.inverse(_frame(*source)))


def _inside(turns: Floats, vectors: Floats) -> Floats:
    """The mean of world vectors as a joint sees them."""
    return rot.rotate(rot.inverse(turns), vectors).mean(axis=0)


def _straightened(poses: Pose, limb: Limb, along: Floats, hinge: Floats, usual_hinge: Floats) -> dict[int, Floats]:
    top, middle, end = (poses.positions[:, joint] for joint in (limb.upper, limb.lower, limb.end))
    bones = rot.unit(middle - top), rot.unit(end - middle)
    axes = rot.cross(*bones) + 0.03 * usual_hinge  # a limb that never bends shows no axis of its own
    turns = poses.rotations
    return {
        joint: _aligning((_inside(turns[:, joint], bone), _inside(turns[:, joint], axes)), (along, hinge))
        for joint, bone in zip((limb.upper, limb.lower), bones, strict=True)
    }


def _flattened(poses: Pose, leg: Limb, has_heel: bool) -> Floats:
    """A foot's rest rotation, from poses in which it is flat."""
    turns = poses.rotations[:, leg.end]
    if not has_heel:
        return rot.mean(turns)
    toe = poses.positions[:, leg.chain[-1]] - poses.positions[:, leg.end]
    return _aligning((_inside(turns, Y), _inside(turns, toe + 1e-3 * Z)), (Y, Z))


def _rest_rotations(skeleton: Skeleton, poses: Pose, flat: Bools) -> Floats:
    """(joints, 4): each joint's world rotation in the rest pose. `poses` are upright, and face +Z."""
    roles, usual = skeleton.roles, rot.mean(poses.rotations)
    rest = {joint: usual[joint] for joint in roles.joints}
    if len(roles.legs) == 2 and not stoops(roles, back_line(roles, poses.positions)[:, 1].mean()):
        upright = rot.between(back_line(roles, poses.positions).mean(axis=0), Y)
        rest |= {joint: rot.multiply(upright, usual[joint]) for joint in rest if joint not in roles.neck}
        shapes = [(-Y, X, X), (-Y, X, X), (X, -Y, -X), (-X, Y, -X)]
        for limb, shape in zip(roles.legs + roles.arms, shapes, strict=False):
            for joint in limb.chain[limb.chain.index(limb.upper) :]:
                del rest[joint]
            rest |= _straightened(poses, limb, *shape)
    for index, leg in enumerate(roles.legs):
        rest.pop(leg.chain[-1], None)
        rest[leg.end] = _flattened(poses[flat[:, index]], leg, len(roles.legs) == 2)
    local, turns = rot.mean(skeleton.local_rotations(poses)), usual.copy()
    for joint, parent in enumerate(skeleton.parents):
        turns[joint] = rest[joint] if joint in rest else rot.multiply(turns[parent], local[joint])
    return turns


def _symmetric(roles: Roles, vectors: Floats) -> Floats:
    vectors = vectors.copy()
    vectors[[roles.hips, *roles.spine, *roles.neck, *roles.tail], 0] = 0
    for left, right in roles.mirror_pairs:
        vectors[left] = (vectors[left] + vectors[right] * [-1, 1, 1]) / 2
        vectors[right] = vectors[left] * [-1, 1, 1]
    return vectors


def stoops(roles: Roles, back: Floats) -> Bools:
    """Whether a back that rises by so much of its length is not carried as a person's or a dog's is."""
    return ~(back > 0.9 if len(roles.legs) == 2 else np.abs(back) < 0.35)


def _built_to_stoop(roles: Roles, poses: Pose) -> bool:
    """Two legs and a tail, as a raptor has; or four of very unlike lengths, as an ape has."""
    if len(roles.legs) == 2:
        return bool(roles.tail)
    hind, front = (leg_length(replace(roles, legs=roles.legs[pair:][:2]), poses.positions) for pair in (0, 2))
    return max(hind, front) > 1.5 * min(hind, front)


def upright_frames(roles: Roles, poses: Pose) -> Bools:
    """Frames in which the body is about as high over its lowest foot as it gets, with its back in the usual line."""
    height = centre(roles, poses)[:, 1] - poses.positions[:, [leg.end for leg in roles.legs], 1].min(axis=1)
    back = back_line(roles, poses.positions)[:, 1]
    tall = height > 0.85 * np.percentile(height, 90)
    upright = tall & ~stoops(roles, back)
    if not upright.any() and _built_to_stoop(roles, poses):
        return tall
    if not upright.any():
        raise FootworkError("the actor is never upright, so there is no telling how the body rests")
    return upright


def calibrate(skeleton: Skeleton, poses: Pose, flat: Bools) -> tuple[Skeleton, Floats]:
    """The actor's skeleton at rest and symmetric, and for each joint the rotation that its file has in that pose.

    `poses` are upright ones, in metres with Y up, and `flat` (frames, legs) says which feet are flat on the ground.
    """
    roles, heading = skeleton.roles, -facing(skeleton.roles, poses)[:, None]
    poses = Pose(rot.turn(poses.positions, heading), rot.multiply(rot.about_y(heading), poses.rotations))
    rest, parents = _rest_rotations(skeleton, poses, flat), skeleton.parents
    bones = _inside(poses.rotations[:, parents], poses.positions - poses.positions[:, parents])
    offsets = _symmetric(roles, rot.rotate(rest[parents], bones))
    tips = _symmetric(roles, rot.rotate(rest, skeleton.tips))
    offsets[0] = 0
    for leg in roles.legs:
        reach = tips[leg.end, 2] if len(roles.legs) == 2 else np.linalg.norm(tips[leg.end])  # a paw may point down
        if leg.chain[-1] == leg.end and reach < 0.05 * skeleton.leg_length:
            tips[leg.end] = np.array([0, -0.06, 0.15]) * skeleton.leg_length
    floating = replace(skeleton, offsets=offsets.copy(), tips=tips)
    offsets[0, 1] = -Legs(floating).soles(floating.rest)[..., 1].min()
    return replace(floating, offsets=offsets), rest

"""What a swinging bone must keep out of the ground and the trunk, measured on the skin at rest."""

from dataclasses import replace

import numpy as np

from locomotion.step.rig.spring_records import Spring
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.rig.model import Rig
from mocap.rig.skin import Skin
from mocap.skeleton import Skeleton

NEAR = 0.3  # of a bone's length. Turning it does little for skin that is nearer to its start
FAR = 0.5  # of a chain's length. Nearer than that, its skin may join the trunk's
MARGIN = 0.15  # of a chain's length, beside it, within which the trunk is in its way
FREE = np.radians(75)  # the backstop of a chain that has nothing in its way
BARE_RADIUS = 0.04  # leg lengths, of a bone with no skin
_AROUND = np.arange(8) * np.pi / 4
_OUTERMOST = np.array([(np.cos(a), along, np.sin(a)) for a in _AROUND for along in (0, 1.5)] + [(0, 1, 0)])


def resting_skin(rig: Rig) -> Skin | None:
    """Around the rest pose of its body."""
    if rig.mesh is None:
        return None
    skin = Skin.of(rig.mesh, len(rig.body))
    binds = rig.inverse_binds[skin.owners]
    local = np.einsum("vab,vb->va", binds[:, :3, :3], skin.points) + binds[:, :3, 3]
    return replace(skin, points=local + rig.body.rest.positions[skin.owners])


def with_hull(body: Skeleton, skin: Skin | None, bone: Spring, below: list[int]) -> tuple[Spring, Floats]:
    """And its hull: its tip and its outermost vertices. It also carries the near skin of the springs `below` it."""
    rest, direction = body.rest.positions, np.array(bone.direction)
    tip = direction[None] * bone.length
    if skin is None:
        return replace(bone, radius=max(bone.radius, BARE_RADIUS * body.leg_length)), tip
    carried = (body.ancestry[:, bone.joint] > 0) & ~body.ancestry[:, below].any(axis=1)
    own, next_ones = (skin.of_joints(joints) - rest[bone.joint] for joints in (np.flatnonzero(carried), below))
    near = next_ones @ direction < (1 + NEAR) * bone.length
    points = np.r_[tip, own[own @ direction > NEAR * bone.length], next_ones[near]]
    ways = rot.rotate(rot.between(rot.UP, direction), _OUTERMOST)
    if below and len(ring := points[points @ direction > (1 - NEAR) * bone.length]):
        # The skin around the next joint turns with the next bone, so room is kept for a ball of its thickness.
        around = ring - np.outer(ring @ direction, direction)
        thickness = max(np.ptp(around @ ways[:-1:2].T, axis=0).min() / 2, np.abs(around @ bone.outward).max())
        points = np.r_[points, tip + direction * thickness, tip + (around + direction * thickness) * np.sqrt(0.5)]
    hull = points[np.unique((points @ ways.T).argmax(axis=0))]
    nearest = np.outer((hull @ direction).clip(0, bone.length), direction)
    return replace(bone, width=float(rot.length(hull - nearest).max())), hull


def with_backstops(body: Skeleton, skin: Skin | None, chain: list[Spring]) -> list[Spring]:
    """Each of a chain's bones may swing towards the trunk as far as the whole chain could, before they touch."""
    roles, rest = body.roles, body.rest.positions
    start, joints = rest[chain[0].joint], [bone.joint for bone in chain]
    solid = [roles.hips, *roles.spine, *roles.neck, *(j for leg in roles.legs for j in (leg.upper, leg.lower))]
    own = np.array([rest[bone.joint] + np.multiply(bone.direction, bone.length) for bone in chain]) - start
    reach, axis, trunk = float(rot.length(own).max()), rot.unit(own[-1]), rest[solid] - start
    if skin is not None:
        own, trunk = np.r_[own, skin.of_joints(joints) - start], np.r_[trunk, skin.of_joints(solid) - start]
    own, distances = own[rot.length(own)[:, 0] > FAR * reach], rot.length(trunk)[:, 0] / reach
    trunk = trunk[(distances > FAR) & (distances < 1 + MARGIN)]
    if not len(trunk):
        return chain
    # The trunk's part beside the chain counts for more than its part behind the chain's start.
    middle = np.average(trunk, axis=0, weights=(1.01 + rot.unit(trunk) @ axis) ** 2)
    inward = rot.unit(middle - axis * (middle @ axis))
    side = np.cross(axis, inward)
    in_way = trunk[np.abs(trunk @ side) < np.abs(own @ side).max() + MARGIN * reach]
    theirs, ours = (np.arctan2(points @ inward, points @ axis) for points in (in_way, own))
    gap = np.clip(np.abs(theirs).min(initial=np.pi) - ours.max(), 0, FREE)
    outwards = (np.cross(np.cross(bone.direction, -inward), bone.direction) for bone in chain)
    return [
        replace(bone, outward=tuple(rot.unit(outward)), backstop=float(np.tan(gap)))
        for bone, outward in zip(chain, outwards, strict=True)
    ]

"""The turn of each joint of a rig, from its file's rest pose to the one that controllers use: a T on flat feet."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.pose import Pose
from mocap.root_motion import back_line, facing
from mocap.skeleton import Roles, Skeleton

from .calibration import X, Y, Z

SPLAYED = 0.2  # radians; legs that rest further apart than this were turned out at the hip, with their feet
HANGING = 0.55  # the least cosine between a standing leg's bones and straight down
CROOKED = np.cos(np.radians(35))  # a leg that rests more bent than this is built so, as a bird's is, and stays so
USUAL_PITCH, POINTED = 0.45, 0.7  # radians by which a flat foot slopes from ankle to ball, and one that is not flat


def standing_up(roles: Roles, rest: Floats) -> Floats | None:
    """The axis that is up in a rest pose (joints, 3), or None if it is no stand: some files rest all in a line."""
    hips, knees, ankles = (rest[[getattr(leg, part) for leg in roles.legs]] for part in ("upper", "lower", "end"))
    legs = rot.unit(hips - ankles).mean(axis=0)
    up = np.eye(3)[np.abs(legs).argmax()] * np.sign(legs[np.abs(legs).argmax()])
    tops = rest[[limb.upper for limb in roles.legs + roles.arms]]
    back, across, biped = back_line(roles, rest[None])[0], rot.unit(tops[::2] - tops[1::2]), len(roles.legs) == 2
    hanging = rot.unit(np.r_[hips - knees, knees - ankles] if biped else hips - ankles) @ up
    carried = back @ up > 0.8 if biped else abs(back @ up) < 0.5
    square = across[0] @ across[-1] > 0.8 and abs(across[0] @ up) < 0.3
    return up if hanging.min() > HANGING and carried and square else None


def stance_from_rest(skeleton: Skeleton, up: Floats) -> Floats:
    """(joints, 4), for a skeleton that rests in a stand along `up`. The trunk and hands keep their shape."""
    roles, level = skeleton.roles, rot.between(up, Y)
    levelled = Pose(rot.rotate(level, skeleton.rest.positions), skeleton.rest.rotations)
    forward = rot.multiply(rot.about_y(-facing(roles, levelled)), level)
    rest, turns = rot.rotate(forward, skeleton.rest.positions), np.tile(rot.IDENTITY, (len(skeleton), 1))

    def turn(joint: int, by: Floats) -> None:
        turns[skeleton.ancestry[:, joint] > 0] = by

    for limb, along in zip(roles.legs + roles.arms, (-Y, -Y, X, -X) if len(roles.legs) == 2 else (), strict=False):
        thigh, shin = rot.unit(np.diff(rest[[limb.upper, limb.lower, limb.end]], axis=0))
        if limb in roles.legs and thigh @ shin < CROOKED:
            continue
        for start, end in ((limb.upper, limb.lower), (limb.lower, limb.end)):
            bone = rot.rotate(turns[start], rest[end] - rest[start])
            turn(start, rot.multiply(rot.between(bone, along), turns[start]))
        if limb in roles.legs:
            leg = (rest[limb.end] - rest[limb.upper]) * (X + Y)
            level = rot.between(leg, -Y) if abs(rot.unit(leg)[0]) > SPLAYED else rot.IDENTITY
            toe = rot.rotate(level, rest[limb.chain[-1]] - rest[limb.end]) * (X + Z)
            turn(limb.end, rot.multiply(rot.between(toe + 1e-3 * Z, -Z if toe[2] < -abs(toe[0]) else Z), level))
    return rot.multiply(turns, forward).astype(np.float32)


def with_heels_down(skeleton: Skeleton, stance: Floats) -> Floats:
    """A rest pose with pointed toes, or a clip that is danced on them, does not show a flat foot."""
    stance = stance.copy()
    for leg in skeleton.roles.legs if len(skeleton.roles.legs) == 2 else ():
        _, drop, ahead = rot.rotate(
            stance[leg.end], np.diff(skeleton.rest.positions[[leg.end, leg.chain[-1]]], axis=0)[0]
        )
        if (pitch := np.arctan2(-drop, abs(ahead))) > POINTED:
            foot = skeleton.ancestry[:, leg.end] > 0
            stance[foot] = rot.multiply(rot.from_vector(X * (USUAL_PITCH - pitch)), stance[foot])
    return stance

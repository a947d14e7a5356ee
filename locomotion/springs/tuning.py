"""How each kind of chain swings. Times are in periods of a pendulum as long as the chain, so that any size suits."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from locomotion.step.rig.spring_records import Spring
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.kernels.vectors import UP, ZERO
from mocap.clip import GRAVITY
from mocap.rig.skin import Skin
from mocap.skeleton import Skeleton

from .chains import Chain


class Tuning(NamedTuple):
    base_period: float
    tip_period: float  # a longer one makes the chain curve, and a wave run down it
    half_life: float
    inertia: float  # swing for a sudden move by the chain's length
    drag: float  # swing at the speed of a fall from half that height
    weight: float  # how nearly it keeps hanging as it was modelled, when what it hangs from tilts
    limit: float  # degrees


TUNINGS = {
    "tail": Tuning(0.2, 0.36, 0.16, 3.5, 0.0, 0.0, 45),
    "cloth": Tuning(0.35, 0.5, 0.08, 1.2, 0.55, 0.7, 65),
    "ear": Tuning(0.2, 0.35, 0.08, 0.5, 0.02, 0.0, 30),
}
SLENDER = 0.04  # a tail's radius over its length
_STILL: dict[str, Any] = {
    **dict.fromkeys(("joint", "hull", "hull_stop", "colliders", "colliders_stop"), 0),
    **dict.fromkeys(("length", "inertia", "drag", "support", "backstop", "radius", "width"), 0.0),
    **dict.fromkeys(("period", "half_life", "limit"), 1.0),
    **dict.fromkeys(("place", "gravity", "outward"), ZERO),
}
RIGID = Spring(parent=-1, direction=UP, keyed=False, **_STILL)


def bone_to(body: Skeleton, joint: int, tip: Floats) -> Spring:
    """With its shape alone. `tip` is in the body's rest pose."""
    rest = body.rest.positions
    middle = rest[[leg.upper for leg in body.roles.legs] or [0]].mean(axis=0) * (1, 0, 1)
    line = tip - rest[joint]
    length = float(np.linalg.norm(line))
    return replace(RIGID, joint=joint, direction=tuple(rot.unit(line)), length=length, place=tuple(tip - middle))


def _slenderness(body: Skeleton, skin: Skin, bones: list[Spring]) -> float:
    """1, or less for a tail that is too bushy or heavy to be flung about."""
    rest, slender = body.rest.positions, SLENDER * sum(bone.length for bone in bones)
    across = np.concatenate([np.cross(skin.of_joints([b.joint]) - rest[b.joint], b.direction) for b in bones])
    return slender / max(float(np.median(rot.length(across))), slender) if len(across) else 1.0


def tuned(body: Skeleton, skin: Skin | None, chain: Chain) -> list[Spring]:
    bones = [bone_to(body, joint, tip) for joint, tip in zip(chain.joints, chain.tips, strict=True)]
    bones = [bone for bone in bones if bone.length > 1e-3 * body.leg_length]
    if not bones:
        return []
    tuning, lengths = TUNINGS[chain.kind], np.array([bone.length for bone in bones])
    total = float(lengths.sum())
    inertia = tuning.inertia * (_slenderness(body, skin, bones) if skin and chain.kind == "tail" else 1)
    seconds, shares = 2 * np.pi * np.sqrt(total / GRAVITY), (np.cumsum(lengths) - lengths / 2) / total
    return [
        replace(
            bone,
            period=seconds * (tuning.base_period + share * (tuning.tip_period - tuning.base_period)),
            half_life=seconds * tuning.half_life,
            inertia=inertia / total,
            drag=tuning.drag * (0.5 + share) / np.sqrt(GRAVITY * total),
            gravity=(0.0, -tuning.weight, 0.0),
            support=tuning.weight,
            limit=np.tan(np.radians(tuning.limit)),
        )
        for bone, share in zip(bones, shares, strict=True)
    ]

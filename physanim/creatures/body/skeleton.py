"""A creature's skeleton, for the viewer and the exporters: a joint for each limb, and a tip under each paired foot."""

from dataclasses import replace

import numpy as np

from mocap.base.arrays import Ints
from mocap.base.errors import FootworkError
from mocap.dataset.settings import Body
from mocap.rig.roles import find_roles
from mocap.skeleton import Roles, Skeleton, unique_names

from .limbs import Limbs


def skeleton_of(limbs: Limbs) -> tuple[Skeleton, Ints]:
    """With each joint's limb. Its roles have legs only where it has two or four, of two bones or more."""
    joints = []
    for index, name in enumerate(limbs.names):
        joints.append((name, index, False))
        if limbs.feet[index] and limbs.sides[index] and index not in limbs.parents:
            joints.append((f"{name}_tip", index, True))
    names, limb_of, tips = map(np.array, zip(*joints, strict=True))
    joint_of = np.flatnonzero(~tips)
    places = limbs.spans[limb_of, tips.astype(int)]
    places[tips, 1] -= limbs.radii[limb_of[tips]]
    parents = np.r_[-1, joint_of[np.where(tips, limb_of, limbs.parents[limb_of])[1:]]]
    offsets = places - np.r_[[np.zeros(3)], places[parents[1:]]]
    capsules = (np.c_[limbs.bones, limbs.radii][limb_of] * ~tips[:, None]).astype(np.float32)
    ends = capsules[:, :3] * ~np.isin(np.arange(len(joints)), parents)[:, None]
    bare = Skeleton(unique_names(names.tolist()), parents, offsets.astype(np.float32), ends, None, capsules)
    return replace(bare, known_roles=_roles(limbs, bare, joint_of) or Roles(0, (), (), (), (), ())), limb_of


def _roles(limbs: Limbs, skeleton: Skeleton, joint_of: Ints) -> Roles | None:
    given: dict[str, tuple[str, ...]] = {}
    for key, feet in zip(("left_leg", "right_leg", "left_arm", "right_arm"), limbs.legs, strict=False):
        chain = joint_of[limbs.chain(feet[-1])].tolist()
        given[key] = tuple(skeleton.names[joint] for joint in [*chain, chain[-1] + 1][:3])
    if len(limbs.legs) not in (2, 4) or any(len(chain) < 3 for chain in given.values()):
        return None
    body = replace(Body(legs=len(limbs.legs)), **given)  # type: ignore[arg-type]
    try:
        roles = find_roles(skeleton, skeleton.rest.positions[None], body)
    except FootworkError:
        return None
    return roles if roles.hips == 0 else None

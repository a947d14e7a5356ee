"""A skeleton as every stored file holds it, and as `footwork inspect` describes it."""

import json
from dataclasses import asdict, replace
from typing import Any

from .base.store import Group
from .skeleton import Limb, Roles, Skeleton


def roles_text(roles: Roles) -> str:
    return json.dumps(asdict(roles))


def roles_from(text: str) -> Roles:
    stored = json.loads(text)

    def limbs(entries: list[dict[str, Any]]) -> tuple[Limb, ...]:
        return tuple(replace(Limb(**entry), chain=tuple(entry["chain"])) for entry in entries)

    spine, neck, tail = (tuple(stored[part]) for part in ("spine", "neck", "tail"))
    keyed = (tuple(stored.get(part, ())) for part in ("extras", "translated"))
    return Roles(stored["hips"], spine, neck, tail, limbs(stored["legs"]), limbs(stored["arms"]), *keyed)


def write_skeleton(file: Group, skeleton: Skeleton) -> None:
    group = file.create_group("skeleton")
    group["names"], group["roles"] = json.dumps(skeleton.names), roles_text(skeleton.roles)
    for name in ("parents", "offsets", "tips"):
        group.create_dataset(name, data=getattr(skeleton, name), fletcher32=True)


def read_skeleton(file: Group) -> Skeleton:
    group = file["skeleton"]
    roles = roles_from(group["roles"][()])
    names = tuple(json.loads(group["names"][()]))
    parents, offsets, tips = (group[name][()] for name in ("parents", "offsets", "tips"))
    tree = len(parents) == len(names) and all(0 <= parents[joint] < joint for joint in range(1, len(names)))
    if not (
        tree
        and offsets.shape == tips.shape == (len(names), 3)
        and {*roles.joints, *roles.translated} <= set(range(len(names)))
    ):
        raise ValueError("its skeleton's parts do not fit together")
    return Skeleton(names, parents, offsets, tips, roles)


def describe_body(skeleton: Skeleton) -> dict[str, Any]:
    """A prepared skeleton's size, and the names of the joints in each role."""
    roles = skeleton.roles
    chains = {
        "hips": (roles.hips,),
        "spine": roles.spine,
        "neck": roles.neck,
        "tail": roles.tail,
        "other": roles.extras,
    }
    chains |= {f"{leg.name}_leg": leg.chain for leg in roles.legs}
    chains |= {f"{arm.name}_arm": arm.chain for arm in roles.arms}
    named = {role: [skeleton.names[joint] for joint in chain] for role, chain in chains.items() if chain}
    return {"legs": len(roles.legs), "leg_length_m": round(skeleton.leg_length, 3), "roles": named}

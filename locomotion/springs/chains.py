"""Which of a body's joints are tails, capes, hair and ears: by its structure and skin, with names as evidence."""

from dataclasses import dataclass

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.rig.names import ARMS, HANGING, HELPERS, PROPS, says
from mocap.rig.skin import Skin
from mocap.skeleton import Skeleton

KINDS = {
    "ear": "ears?|antenna|antennae",
    "cloth": f"{HANGING}|skirt|coat|robe|dress|cloth|hair|bangs?|ribbon|tassel|sash",
    "tail": "tail",
}
RIGID = (
    f"{PROPS}|{HELPERS}|{ARMS}|finger|thumb|leg|thigh|shin|foot|toe|claw|wings?|horns?|antlers?|tusk|jaw|tongue|mouth"
    "|lips?|nose|eyes?|brow|spine|neck|breast|belly|scabbard|sheath|holster|quiver|bow|axe|staff|spear|armou?r"
)
LEAST_BONES = 3  # of a chain that no name tells of
DROOPING = 0.5  # the least that such a chain points down or back
BEHIND = 0.4  # of a chain's length, that its skin may reach the other way: more is a cap or a shell
# In leg lengths.
SHORTEST, SHORTEST_UNNAMED = 0.02, 0.25
FOOTING = 0.1  # a chain that comes so near to the floor, and is so far to one side, is one more leg


@dataclass(frozen=True, eq=False)
class Chain:
    kind: str  # of KINDS
    joints: list[int]  # each the parent of the next
    tips: Floats  # (joints, 3), where each one's bone ends at rest


def trunk_and_limbs(body: Skeleton) -> Bools:
    """(joints,), with whatever they hang from."""
    roles = body.roles
    limbs = [joint for limb in roles.legs + roles.arms for joint in limb.chain]
    return body.ancestry[[roles.hips, *roles.spine, *roles.neck, *limbs]].sum(axis=0) > 0


def _kind(body: Skeleton, joint: int) -> str | None:
    """By its own name, or that of a joint that it hangs from."""
    for above in np.flatnonzero(body.ancestry[joint] * ~trunk_and_limbs(body))[::-1]:
        if found := [kind for kind, words in KINDS.items() if says(body.names[above], words)]:
            return found[0]
    return "tail" if joint in body.roles.tail else None


def _runs(body: Skeleton, free: Bools) -> list[list[int]]:
    """Each line of `free` joints up to a fork. The fork itself only holds what hangs from it, unless it is a tail's."""
    tail, joints = body.roles.tail, np.flatnonzero(free).tolist()
    children = {joint: np.flatnonzero((body.parents == joint) & free).tolist() for joint in joints}
    children |= {joint: [child for child in children[joint] if child in tail] for joint in tail if free[joint]}
    runs, waiting = [], [joint for joint in joints if not free[body.parents[joint]]]
    while waiting:
        run = [waiting.pop()]
        while len(children[run[-1]]) == 1:
            run += children[run[-1]]
        if children[run[-1]]:
            waiting += children[run.pop()]
        runs += [run] * bool(run)
    return runs


def last_tip(body: Skeleton, skin: Skin | None, joint: int) -> Floats:
    """Where a chain's last bone ends: at the far end of its skin, or else at the joint that follows it."""
    rest = body.rest.positions
    if skin is not None and len(points := skin.of_joints(np.flatnonzero(body.ancestry[:, joint])) - rest[joint]):
        along = rot.unit(points.min(axis=0) + points.max(axis=0))
        return rest[joint] + along * (points @ along).max()
    children = body.parents == joint
    return rest[children].mean(axis=0) if children.any() else rest[joint] + body.tips[joint]


def _is_loose(body: Skeleton, skin: Skin | None, chain: Chain, named: bool) -> bool:
    start, leg = body.rest.positions[chain.joints[0]], body.leg_length
    span = chain.tips[-1] - start
    reach = float(np.linalg.norm(span))
    points = chain.tips if skin is None else np.r_[chain.tips, skin.of_joints(chain.joints)]
    if reach < SHORTEST * leg or ((points - start) @ span).min() < -BEHIND * reach**2:
        return False
    if named:
        return True
    stands = points[:, 1].min() < FOOTING * leg < abs(chain.tips[-1, 0] - body.rest.positions[0, 0])
    droops = max(-span[1], -span[2]) > DROOPING * reach and span[2] < DROOPING * reach
    on_trunk = body.parents[chain.joints[0]] not in [
        j for limb in body.roles.legs + body.roles.arms for j in limb.chain
    ]
    long = len(chain.joints) >= LEAST_BONES and reach > SHORTEST_UNNAMED * leg
    return bool(skin is not None and long and droops and on_trunk and not stands)


def find_chains(body: Skeleton, skin: Skin | None, tops: list[int] | None = None) -> list[Chain]:
    """`skin` rests as the body does. With `tops`, all that hangs from those joints swings, and nothing else."""
    roles, free = body.roles, ~trunk_and_limbs(body)
    if tops is None:
        rigid = [joint for joint in np.flatnonzero(free) if says(body.names[joint], RIGID)]
        lower_limbs = [limb.lower for limb in roles.legs + roles.arms]
        free &= ~body.ancestry[:, rigid + lower_limbs].any(axis=1)
    else:
        free &= body.ancestry[:, tops].any(axis=1)
    if skin is not None:
        free &= body.ancestry[skin.deforming].any(axis=0)
    chains = []
    for run in _runs(body, free):
        kind, tips = _kind(body, run[0]), np.array([*body.rest.positions[run[1:]], last_tip(body, skin, run[-1])])
        chain = Chain(kind or "cloth", run, tips)
        if tops is not None or _is_loose(body, skin, chain, kind is not None):
            chains.append(chain)
    return chains

"""Which joint is which: from names where they tell, otherwise from the skeleton's shape and motion."""

import difflib
from dataclasses import replace
from itertools import combinations

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.dataset.settings import GUESSED, Body
from mocap.skeleton import Limb, Roles, Skeleton

from .names import HELPERS, says, side_of

POINTING = 0.3  # the cosine by which toes must point forward or back, to show which way a body faces
BROAD_SHOULDERS = 0.5  # as a share of the back's length: about 0.7 in people, and 0.3 in dogs


class JointTree:
    """A skeleton, with some of its poses (frames, joints, 3)."""

    def __init__(self, skeleton: Skeleton, positions: Floats) -> None:
        self.parents, self.positions = skeleton.parents, positions
        self.names = skeleton.names
        self.children = [np.flatnonzero(self.parents == joint).tolist() for joint in range(len(skeleton))]
        self.bones = np.median(np.linalg.norm(positions - positions[:, self.parents], axis=-1), axis=0)
        self.bones[0] = 0
        self.reach = self.bones.copy()  # of the longest way from the parent down to a leaf
        for joint in reversed(range(len(skeleton))):
            self.reach[joint] += max(self.reach[self.children[joint]], default=0)

    def path(self, joint: int, below: int = -1) -> list[int]:
        """From just under `below` down to `joint`."""
        chain = []
        while joint != below:
            chain.append(joint)
            joint = int(self.parents[joint])
        return chain[::-1]

    def fork(self, *joints: int) -> int:
        return max(set.intersection(*(set(self.path(joint)) for joint in joints)))

    def longest(self, joint: int) -> list[int]:
        chain = [joint]
        while self.children[chain[-1]]:
            chain.append(max(self.children[chain[-1]], key=lambda child: self.reach[child]))
        return chain

    def find(self, name: str, setting: str) -> int:
        if name not in self.names:
            meant = difflib.get_close_matches(name, self.names, 1, 0)
            raise FootworkError(f"{setting} names {name!r}, which is no joint from its hips on; is it {meant[0]!r}?")
        return self.names.index(name)

    def says(self, joint: int, pattern: str) -> bool:
        return says(self.names[joint], pattern)


def _named_chains(tree: JointTree, pattern: str, front: bool) -> list[list[int]]:
    """The left and right chains that end in a joint so named, or nothing."""
    ends = []
    for side in ("left|l", "right|r"):
        named = [j for j in range(len(tree.names)) if tree.says(j, side) and tree.says(j, pattern)]
        named = [j for j in named if tree.says(j, "hand|wrist") or tree.says(j, "front|fore|f") == front]
        ends += [j for j in named if len(tree.path(j)) >= 4 and not tree.says(j, HELPERS)][:1]
    if len(ends) < 2:
        return []
    chains = [tree.path(end, tree.fork(*ends)) for end in ends]
    return chains if len(chains[0]) == len(chains[1]) >= 3 else []


def _twin_chains(tree: JointTree) -> list[list[list[int]]]:
    """Pairs of long, like chains that leave one joint, the pair nearest the root first."""
    twins = []
    for children in tree.children:
        for pair in combinations([joint for joint in children if tree.children[joint]], 2):
            chains, reach = [tree.longest(joint) for joint in pair], tree.reach[list(pair)]
            if len(chains[0]) == len(chains[1]) >= 3 and reach.min() > 0:
                unlike = np.abs(tree.bones[chains[0]] - tree.bones[chains[1]]).sum() / reach.max()
                if unlike < 0.15:
                    twins.append((len(tree.path(pair[0])), unlike, reach.min(), chains))
    longest = max((twin[2] for twin in twins), default=0)
    return [chains for _, _, reach, chains in sorted(twins) if reach > 0.35 * longest]


def _lengths(tree: JointTree, joints: list[int]) -> Floats:
    return np.median(np.linalg.norm(np.diff(tree.positions[:, joints], axis=1), axis=-1), axis=0)


def _corners(tree: JointTree, chain: list[int]) -> list[int]:
    """The places in the chain that are not twist joints. Those say so, or lie along a bone and never bend."""
    corners = [i for i, joint in enumerate(chain) if not tree.says(joint, "twist|roll")]
    bones = rot.unit(np.diff(tree.positions[:, [chain[i] for i in corners]], axis=1))
    straight = np.r_[False, np.percentile(rot.dot(bones[:, 1:], bones[:, :-1]), 2, axis=0)[:, 0] > 0.9995, False]
    last = _lengths(tree, [chain[i] for i in corners[-3:]])
    straight[-2] &= last[-1] > 0.7 * last[0]  # or it is a stiff wrist
    bending = [corner for corner, twist in zip(corners, straight, strict=False) if not twist]
    longest = np.sort(_lengths(tree, [chain[i] for i in bending]))[-2:]
    return bending if len(longest) == 2 and longest[0] > 0.65 * longest[1] else corners  # a knee too may stay straight


def _long_bones(tree: JointTree, chain: list[int], twin: list[int]) -> tuple[int, int, int]:
    """Where in the chain its two long bones start, meet and end."""
    corners = _corners(tree, chain)
    places, lengths = (
        tree.positions[:, [chain[i] for i in corners]],
        np.r_[0, _lengths(tree, [chain[i] for i in corners]), 0],
    )
    longest = int(lengths.argmax())
    apart = np.median(np.linalg.norm(places - tree.positions[:, [twin[i] for i in corners]], axis=-1), axis=0)
    # A collarbone may be longer than the forearm, but it starts beside its twin.
    collar = apart[longest - 2] < 0.35 * apart[longest - 1] and lengths[longest + 1] > 0.4 * lengths[longest]
    first = longest - (2 if lengths[longest - 1] > 1.25 * lengths[longest + 1] and not collar else 1)
    if first < 0 or first + 2 >= len(corners) or not lengths[first + 1 : first + 3].all():
        raise FootworkError("a limb has fewer than two bones; set left_leg and right_leg, or left_arm and right_arm")
    return corners[first], corners[first + 1], corners[first + 2]


def _given_limbs(tree: JointTree, body: Body, part: str) -> list[Limb]:
    """The pair that the user's settings name, or nothing."""
    given = {side: getattr(body, f"{side}_{part}") for side in ("left", "right")}
    if not any(given.values()):
        return []
    if not all(given.values()):
        raise FootworkError(f"left_{part} and right_{part} go together; set both")
    joints = {side: [tree.find(name, f"{side}_{part}") for name in names] for side, names in given.items()}
    fork = tree.fork(joints["left"][2], joints["right"][2])
    limbs = [Limb(side, tuple(tree.path(three[2], fork)), *three) for side, three in joints.items()]
    for limb in limbs:
        if not (limb.upper < limb.lower < limb.end and {limb.upper, limb.lower} < set(limb.chain)):
            raise FootworkError(f"{limb.name}_{part} needs three joints of one limb, in order from the top")
    if len(limbs[0].chain) != len(limbs[1].chain):
        raise FootworkError(f"left_{part} and right_{part} need to be alike, and have unlike numbers of joints")
    return limbs


def _limbs(tree: JointTree, chains: list[list[int]], named: bool) -> list[Limb]:
    upper, lower, end = _long_bones(tree, *chains)
    end = len(chains[0]) - 1 if named else end
    sides = zip(("left", "right"), chains, strict=True)
    return [Limb(side, tuple(chain[: end + 1]), chain[upper], chain[lower], chain[end]) for side, chain in sides]


def _with_toes(tree: JointTree, limbs: list[Limb], suffix: str = "") -> tuple[Limb, ...]:
    toes = []
    for limb in limbs:
        ahead = [joint for joint in tree.children[limb.end] if tree.bones[joint] > 0.03 * tree.bones[limb.lower]]
        ahead = [joint for joint in ahead if not tree.says(joint, f"heel|{HELPERS}")]
        ahead += [
            j for joint in tree.children[limb.end] for j in tree.children[joint] if tree.says(joint, "metatarsals?")
        ]
        toes.append(sorted(ahead, key=lambda j: (not tree.says(j, "toes?|ball|finger"), -tree.reach[j]))[:1])
    return tuple(
        Limb(limb.name + suffix, limb.chain + tuple(toe if all(toes) else ()), limb.upper, limb.lower, limb.end)
        for limb, toe in zip(limbs, toes, strict=True)
    )


def _left_first(tree: JointTree, limbs: list[Limb], leg: Limb) -> list[Limb]:
    """A knee bends about an axis that points to the body's left."""
    hip, knee, ankle, first, second = np.moveaxis(
        tree.positions[:, [leg.upper, leg.lower, leg.end, limbs[0].upper, limbs[1].upper]], 1, 0
    )
    if (np.cross(knee - hip, ankle - knee) * (first - second)).sum() >= 0:
        return limbs
    sides = zip(("left", "right"), limbs[::-1], strict=True)
    return [Limb(side, limb.chain, limb.upper, limb.lower, limb.end) for side, limb in sides]


def _neck(tree: JointTree, hips: int, chest: int, taken: set[int], head: str | None) -> list[int]:
    heads = [tree.find(head, "head")] if head else [j for j in range(len(tree.names)) if tree.says(j, "head")]
    heads = [j for j in heads if hips in tree.path(j) and j not in taken]
    if heads:
        return tree.path(heads[0], tree.fork(heads[0], chest))
    free = [child for child in tree.children[chest] if child not in taken]
    chain = tree.longest(max(free, key=lambda child: tree.reach[child])) if free else []
    face = next((i for i, joint in enumerate(chain) if len(tree.children[joint]) > 1), len(chain))
    return chain[: face + 1][: None if chest == hips else 3]


def _tail(tree: JointTree, hips: int) -> list[int]:
    tails = [j for j in tree.children[hips] if tree.says(j, "tail") and not tree.says(j, "left|right|l|r")]
    return tree.longest(tails[0]) if tails else []


def _pairs(tree: JointTree, body: Body) -> tuple[list[Limb], list[Limb]]:
    """The legs, and the arms or front legs if there are any."""
    pairs, unnamed = [], []
    for part, pattern in (("leg", "foot|ankle"), ("arm", "hand|wrist|foot|ankle")):
        named = _named_chains(tree, pattern, front=part == "arm")
        pairs.append(_given_limbs(tree, body, part) or (_limbs(tree, named, True) if named else []))
    armless = body.left_arm == ()  # as opposed to None, which is not known
    pairs[1] *= not armless
    for chains in _twin_chains(tree) if not all(pairs[: 2 - armless]) else ():
        taken = [limb.chain[0] for limbs in pairs for limb in limbs]
        if not all(pairs[: 2 - armless]) and not any(top in tree.path(chain[-1]) for chain in chains for top in taken):
            unnamed.append(pairs.index([]))
            pairs[unnamed[-1]] = _limbs(tree, chains, False)
    if not pairs[0]:
        raise FootworkError("found no pair of legs, by names or by the skeleton's shape; set left_leg and right_leg")
    for index in unnamed:
        pairs[index] = _left_first(tree, pairs[index], pairs[0][0])
    return pairs[0], pairs[1]


def _on_all_fours(positions: Floats, legs: list[Limb], arms: list[Limb]) -> bool:
    """Both pairs of limbs hang across the back. So do a squatting person's, whose shoulders are broader."""

    def middle(joints: list[int]) -> Floats:
        return positions[:, joints].mean(axis=1)

    pelvis, shoulders = middle([leg.upper for leg in legs]), middle([arm.upper for arm in arms])
    back = rot.unit(shoulders - pelvis)
    across = np.median(rot.dot(back, rot.unit(pelvis - middle([leg.end for leg in legs])))) < 0.5
    width = np.median(rot.length(positions[:, arms[0].upper] - positions[:, arms[1].upper]))
    return bool(across and width < BROAD_SHOULDERS * np.percentile(rot.length(shoulders - pelvis), 90))


def find_roles(skeleton: Skeleton, positions: Floats, body: Body = GUESSED) -> Roles:
    """Roles for a body with two legs, or four. `positions` (frames, joints, 3), in any unit."""
    tree = JointTree(skeleton, positions)
    legs, arms = _pairs(tree, body)
    if body.legs == 4 and not arms:
        raise FootworkError("found no pair of front legs; set left_arm and right_arm")
    chest = tree.fork(*(limb.end for limb in arms or legs))
    hips = tree.fork(legs[0].end, legs[1].end, chest)
    spine = tree.path(chest, hips)
    taken = {hips, *spine, *(joint for limb in legs + arms for joint in limb.chain)}
    neck = _neck(tree, hips, chest, taken, body.head)
    if not arms:
        spine, neck = neck[:-2], neck[-2:]
    trunk = (hips, tuple(spine), tuple(neck), tuple(_tail(tree, hips)))
    pawed = bool(arms) and tree.says(arms[0].end, "foot") and tree.says(arms[0].end, "front|fore")
    if body.legs == 4 or (arms and not body.legs and (pawed or _on_all_fours(positions, legs, arms))):
        return Roles(*trunk, _with_toes(tree, legs) + _with_toes(tree, arms, "_front"), ())
    roles = Roles(*trunk, _with_toes(tree, legs), tuple(arms))
    return _exchanged(roles) if not body.left_leg and _toes_point_back(roles, positions) else roles


def _toes_point_back(roles: Roles, positions: Floats) -> bool:
    """Whether the leg that is named left is on the right, as in a mirrored export."""
    hips, ankles, toes = (
        positions[:, joints]
        for joints in zip(*((leg.upper, leg.end, leg.chain[-1]) for leg in roles.legs), strict=True)
    )
    forward = rot.unit(rot.cross(hips[:, 0] - hips[:, 1], (hips - ankles).mean(axis=1)))
    return bool(np.median(rot.dot(rot.unit(toes - ankles), forward[:, None])) < -POINTING)


def _exchanged(roles: Roles) -> Roles:
    def swapped(limbs: tuple[Limb, ...]) -> tuple[Limb, ...]:
        return tuple(replace(limb, name=other.name) for limb, other in zip(limbs[::-1], limbs, strict=True))

    return replace(roles, legs=swapped(roles.legs), arms=swapped(roles.arms))


def misnamed_sides(skeleton: Skeleton) -> list[str]:
    """A note, if the joints on the body's left are named right."""
    left, right = (skeleton.names[leg.end] for leg in skeleton.roles.legs[:2])
    cause = f"{left!r} is on its left, to go by the way that it faces, so its names' sides were exchanged"
    return [f"{cause} (left_leg and right_leg override that)"] * (side_of(left) < 0 < side_of(right))

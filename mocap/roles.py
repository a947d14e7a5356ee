"""Which joint is which: from names where they tell, otherwise from the skeleton's shape and motion."""

import re
from itertools import combinations

import numpy as np

from . import rotations as rot
from .arrays import Floats
from .errors import FootworkError
from .skeleton import Limb, Roles, Skeleton

BROAD_SHOULDERS = 0.5  # as a share of the back's length: about 0.7 in people, and 0.3 in dogs


class _Tree:
    def __init__(self, skeleton: Skeleton, positions: Floats) -> None:
        self.parents, self.positions = skeleton.parents, positions
        self.words = [_words(name) for name in skeleton.names]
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

    def says(self, joint: int, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in self.words[joint])


def _words(name: str) -> list[str]:
    """`mixamorig:LeftUpLeg` -> left, up, leg; `lfoot` -> l, foot."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rsplit(":", 1)[-1])).lower()
    return re.sub(r"\b(left|right|l|r)(foot|ankle|hand|wrist|toe)", r"\1 \2", words).split()


def _named_chains(tree: _Tree, pattern: str) -> list[list[int]]:
    """The left and right chains that end in a joint so named, or nothing."""
    ends = []
    for side in ("left|l", "right|r"):
        named = (j for j in range(len(tree.words)) if tree.says(j, side) and tree.says(j, pattern))
        ends += [j for j in named if len(tree.path(j)) >= 4 and not tree.says(j, "ik|twist|roll|pole|target")][:1]
    if len(ends) < 2:
        return []
    chains = [tree.path(end, tree.fork(*ends)) for end in ends]
    return chains if len(chains[0]) == len(chains[1]) >= 3 else []


def _twin_chains(tree: _Tree) -> list[list[list[int]]]:
    """Pairs of long, like chains that leave one joint, the pair nearest the root first."""
    twins = []
    for children in tree.children:
        for pair in combinations(children, 2):
            chains, reach = [tree.longest(joint) for joint in pair], tree.reach[list(pair)]
            if len(chains[0]) == len(chains[1]) >= 3 and reach.min() > 0.3 * tree.reach[tree.children[0]].max():
                unlike = np.abs(tree.bones[chains[0]] - tree.bones[chains[1]]).sum() / reach.max()
                if unlike < 0.15:
                    twins.append((len(tree.path(pair[0])), unlike, chains))
    return [chains for *_, chains in sorted(twins)]


def _long_bones(tree: _Tree, chain: list[int], twin: list[int]) -> tuple[int, int, int]:
    """Where in the chain its two long bones start, meet and end."""
    corners = [i for i, joint in enumerate(chain) if not tree.says(joint, "twist|roll")]
    places = tree.positions[:, [chain[i] for i in corners]]
    lengths = np.r_[0, np.median(np.linalg.norm(np.diff(places, axis=1), axis=-1), axis=0), 0]
    longest = int(lengths.argmax())
    apart = np.median(np.linalg.norm(places - tree.positions[:, [twin[i] for i in corners]], axis=-1), axis=0)
    # A collarbone may be longer than the forearm, but it starts beside its twin.
    collar = apart[longest - 2] < 0.35 * apart[longest - 1] and lengths[longest + 1] > 0.4 * lengths[longest]
    first = longest - (2 if lengths[longest - 1] > 1.25 * lengths[longest + 1] and not collar else 1)
    if first < 0 or first + 2 >= len(corners) or not lengths[first + 1 : first + 3].all():
        raise FootworkError("a limb has fewer than two bones")
    return corners[first], corners[first + 1], corners[first + 2]


def _limbs(tree: _Tree, chains: list[list[int]], named: bool) -> list[Limb]:
    upper, lower, end = _long_bones(tree, *chains)
    end = len(chains[0]) - 1 if named else end
    sides = zip(("left", "right"), chains, strict=True)
    return [Limb(side, tuple(chain[: end + 1]), chain[upper], chain[lower], chain[end]) for side, chain in sides]


def _with_toes(tree: _Tree, limbs: list[Limb], suffix: str = "") -> tuple[Limb, ...]:
    toes = []
    for limb in limbs:
        ahead = [joint for joint in tree.children[limb.end] if tree.bones[joint] > 0.03 * tree.bones[limb.lower]]
        toes.append(sorted(ahead, key=lambda j: (not tree.says(j, "toes?|ball|finger"), -tree.reach[j]))[:1])
    return tuple(
        Limb(limb.name + suffix, limb.chain + tuple(toe if all(toes) else ()), limb.upper, limb.lower, limb.end)
        for limb, toe in zip(limbs, toes, strict=True)
    )


def _left_first(tree: _Tree, limbs: list[Limb], leg: Limb) -> list[Limb]:
    """A knee bends about an axis that points to the body's left."""
    hip, knee, ankle, first, second = np.moveaxis(
        tree.positions[:, [leg.upper, leg.lower, leg.end, limbs[0].upper, limbs[1].upper]], 1, 0
    )
    if (np.cross(knee - hip, ankle - knee) * (first - second)).sum() >= 0:
        return limbs
    sides = zip(("left", "right"), limbs[::-1], strict=True)
    return [Limb(side, limb.chain, limb.upper, limb.lower, limb.end) for side, limb in sides]


def _neck(tree: _Tree, hips: int, chest: int, taken: set[int]) -> list[int]:
    heads = [j for j in range(len(tree.words)) if tree.says(j, "head") and hips in tree.path(j) and j not in taken]
    if heads:
        return tree.path(heads[0], tree.fork(heads[0], chest))
    free = [child for child in tree.children[chest] if child not in taken]
    return tree.longest(max(free, key=lambda child: tree.reach[child]))[:3] if free else []


def _tail(tree: _Tree, hips: int) -> list[int]:
    tails = [j for j in tree.children[hips] if tree.says(j, "tail") and not tree.says(j, "left|right|l|r")]
    return tree.longest(tails[0]) if tails else []


def find_roles(skeleton: Skeleton, positions: Floats) -> Roles:
    """Roles for a body with two legs and two arms, or four legs. `positions` (frames, joints, 3), in any unit."""
    tree = _Tree(skeleton, positions)
    twins = _twin_chains(tree)
    pairs: list[list[Limb]] = []
    for rank, (part, pattern) in enumerate((("legs", "foot|ankle"), ("arms", "hand|wrist"))):
        named = _named_chains(tree, pattern)
        if not named and len(twins) <= rank:
            raise FootworkError(f"found no pair of {part}, by the joints' names or by the skeleton's shape")
        limbs = _limbs(tree, named or twins[rank], bool(named))
        pairs.append(limbs if named else _left_first(tree, limbs, (pairs or [limbs])[0][0]))
    legs, arms = pairs
    chest = tree.fork(arms[0].end, arms[1].end)
    hips = tree.fork(legs[0].end, legs[1].end, chest)
    spine = tree.path(chest, hips)
    neck = _neck(tree, hips, chest, {hips, *spine, *(joint for limb in legs + arms for joint in limb.chain)})
    trunk = (hips, tuple(spine), tuple(neck), tuple(_tail(tree, hips)))

    def middle(joints: list[int]) -> Floats:
        return positions[:, joints].mean(axis=1)

    pelvis, shoulders = middle([leg.upper for leg in legs]), middle([arm.upper for arm in arms])
    back = rot.unit(shoulders - pelvis)
    # On four legs both pairs of limbs hang across the back. So do a squatting person's, whose shoulders are broader.
    across = np.median(rot.dot(back, rot.unit(pelvis - middle([leg.end for leg in legs])))) < 0.5
    width = np.median(rot.length(positions[:, arms[0].upper] - positions[:, arms[1].upper]))
    if across and width < BROAD_SHOULDERS * np.percentile(rot.length(shoulders - pelvis), 90):
        return Roles(*trunk, _with_toes(tree, legs) + _with_toes(tree, arms, "_front"), ())
    return Roles(*trunk, _with_toes(tree, legs), tuple(arms))

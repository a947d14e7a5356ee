"""The tree of the joints that move a character's skin.

A file's own parents can mislead: feet hang from the root as IK controls do, deform bones hang from control bones, and
an export of deform bones alone breaks every chain. So each loose branch is joined to the bone that it sits on.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.spatial.distance import cdist

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.skeleton import Skeleton

from .names import HELPERS, says
from .skin import Skin

# In heights of the character.
ON_FLOOR = 0.1  # a joint that carries the whole body from as low as this is a root
LOW_SLUNG = 0.03  # unless it is higher than this and inside its own skin, as a spider's hips are
REACH, HELPER_REACH = 0.15, 0.02  # from a bone, for a loose joint to be joined to it; and for one named as a control
AS_NEAR = 0.005
OFF_CENTRE = 0.005  # of a branch's joints from the plane of symmetry, past which it is a limb

_Bone = tuple[int, Floats, Floats]  # the joint that moves it, its start and its end


@dataclass(frozen=True, eq=False)
class Subtree:
    """Some of a model's joints as a skeleton of their own, at rest where they are in the model."""

    skeleton: Skeleton
    joints: Ints  # (its joints,): which of the model's each is. One that was added has the joint that it ends
    added: Bools

    @classmethod
    def whole(cls, skeleton: Skeleton) -> "Subtree":
        return cls(skeleton, np.arange(len(skeleton)), np.zeros(len(skeleton), bool))

    def rearranged(self, parents: dict[int, int]) -> "Subtree":
        """With only the joints that have a parent here, one of which is -1."""
        order, waiting = [], [joint for joint, parent in parents.items() if parent < 0]
        while waiting:
            order.append(waiting.pop())
            waiting += sorted((joint for joint, parent in parents.items() if parent == order[-1]), reverse=True)
        above = np.array([-1] + [order.index(parents[joint]) for joint in order[1:]])
        old, places = self.skeleton, self.skeleton.rest.positions[order]
        moved = (np.array([parents[joint] for joint in order]) != old.parents[order])[:, None]
        offsets = np.where(moved, places - places[above] * (above >= 0)[:, None], old.offsets[order])
        skeleton = Skeleton(tuple(old.names[joint] for joint in order), above, offsets, old.tips[order])
        return Subtree(skeleton, self.joints[order], self.added[order])

    def from_joint(self, top: int, keep_branches: bool) -> "Subtree":
        """Without what is above `top`. With `keep_branches`, the rest of the tree is hung from it."""
        skeleton = self.skeleton
        above = skeleton.ancestry[top] > 0
        kept = np.flatnonzero(~above & (keep_branches or skeleton.ancestry[:, top] > 0)).tolist()
        parents = {joint: top if above[skeleton.parents[joint]] else int(skeleton.parents[joint]) for joint in kept}
        return self.rearranged(parents | {top: -1})

    def with_ends(self, ends: dict[int, Floats]) -> "Subtree":
        """With a joint added under each of these, at a place: a wrist or an ankle that the model lacks."""
        old, owners = self.skeleton, list(ends)
        offsets = np.reshape(list(ends.values()), (-1, 3)) - old.rest.positions[owners]
        skeleton = Skeleton(
            (*old.names, *(end_name(old, joint) for joint in owners)),
            np.r_[old.parents, owners].astype(int),
            np.r_[old.offsets, offsets].astype(np.float32),
            np.r_[old.tips, 0 * offsets].astype(np.float32),
        )
        longer = Subtree(skeleton, np.r_[self.joints, self.joints[owners]], np.r_[self.added, np.ones(len(ends), bool)])
        return longer.rearranged(dict(enumerate(skeleton.parents.tolist())))

    def numbers(self, count: int) -> Ints:
        """For each of a model's `count` joints, its number here, or -1."""
        numbers = np.full(count, -1)
        numbers[self.joints[~self.added]] = np.flatnonzero(~self.added)
        return numbers


def end_name(skeleton: Skeleton, joint: int) -> str:
    return f"{skeleton.names[joint]} (end)"


def deform_tree(model: Skeleton, skin: Skin, up: Floats, across: Floats) -> Subtree:
    """The joints that move the skin, with those between and below them. `across` is the axis of symmetry."""
    rest, height = model.rest.positions, float(np.ptp(skin.points @ up))
    carried = model.ancestry.T @ skin.weights / skin.weights.sum()
    roots = _roots(model, skin, (rest @ up - (skin.points @ up).min()) / height, carried)
    deforming = skin.deforming & ~roots
    if deforming.sum() < 2:
        return Subtree.whole(model)
    inside = model.ancestry @ deforming > 0
    parents = {joint: int(model.parents[joint]) for joint in np.flatnonzero(inside).tolist()}
    branches = {
        joint: np.flatnonzero(model.ancestry[:, joint]).tolist()
        for joint, up_to in parents.items()
        if up_to not in parents
    }
    aside = rest @ across - np.median(rest[skin.deforming] @ across)
    sides = {top: _side(aside[branch] / height) for top, branch in branches.items()}
    side_of_joint = {joint: sides[top] for top, branch in branches.items() for joint in branch}
    trunk, central = _trunk(branches, sides, rest, skin), [joint for joint in parents if not side_of_joint[joint]]
    middles, sided = rest - np.outer(aside, across), [top for top in branches if sides[top]]
    mirrored = cdist(2 * middles[sided] - rest[sided], rest[sided]) < HELPER_REACH * height
    paired = list(compress(sided, mirrored.any(axis=1)))
    joined = {joint: parents[joint] for joint in branches.pop(trunk)} | {trunk: -1}
    bones, spine = _bones(model, skin, list(joined)), _bones(model, skin, central)
    for top in paired if spine else ():
        # Hips that move no skin still carry the legs, if no bone of the trunk lies as well between those.
        hub = int(np.flatnonzero(model.ancestry[top] * model.ancestry[trunk])[-1])
        limit = min(REACH * height, _distances(middles[[top]], spine).min() - HELPER_REACH * height)
        if (
            not roots[hub]
            and hub != trunk
            and joined[trunk] in (-1, hub)
            and np.linalg.norm(middles[top] - rest[hub]) < limit
        ):
            joined |= {hub: -1, trunk: hub}
            bones, side_of_joint[hub] = [(hub, rest[hub], rest[top]), *bones], 0
    while branches and bones:
        owners, tops = [joint for joint, _, _ in bones], list(branches)
        crossing = np.outer([sides[top] for top in tops], [side_of_joint[joint] for joint in owners]) < 0
        gaps = _distances(rest[tops], bones) / height + crossing
        nearest = int(gaps.min(axis=1).argmin())
        top, gap = tops[nearest], gaps[nearest]
        branch = branches.pop(top)
        if gap.min() < (HELPER_REACH if says(model.names[top], HELPERS) else 1 if top in paired else REACH):
            parent = owners[(gap <= gap.min() + AS_NEAR).argmax()]  # of those as near, the nearest to the trunk
            joined |= {joint: parents[joint] for joint in branch} | {top: parent}
            bones += _bones(model, skin, branch)
            for end in np.flatnonzero((model.parents == parent) & (carried == 0)).tolist():
                if np.linalg.norm(rest[end] - rest[top]) < HELPER_REACH * height:  # the loose joint takes its place
                    joined = {joint: above for joint, above in joined.items() if not model.ancestry[joint, end]}
    return Subtree.whole(model).rearranged(joined)


def _roots(model: Skeleton, skin: Skin, heights: Floats, carried: Floats) -> Bools:
    """The joints that carry the whole body from the floor, and those above them. They are no part of it."""
    grounded = (heights < ON_FLOOR) & (carried > 0.5)
    for joint in np.flatnonzero(grounded & (heights > LOW_SLUNG)).tolist():
        around = skin.of_joints([joint]) - model.rest.positions[joint]
        grounded[joint] = not ((around > 0).any(axis=0) & (around < 0).any(axis=0)).all()
    return model.ancestry[grounded].sum(axis=0) > 0


def _side(aside: Floats) -> int:
    """1 or -1 for joints that lie to one side of the plane of symmetry, and otherwise 0."""
    side = int(aside.max() > OFF_CENTRE) - int(aside.min() < -OFF_CENTRE)
    return side if np.median(side * aside) > OFF_CENTRE else 0


def _trunk(branches: dict[int, list[int]], sides: dict[int, int], rest: Floats, skin: Skin) -> int:
    """Of the large branches on the plane of symmetry, the one that starts nearest to the middle of the body."""
    middle = (skin.points.min(axis=0) + skin.points.max(axis=0)) / 2
    sizes = {top: len(branch) * (0.01 if sides[top] else 1) for top, branch in branches.items()}
    large = [top for top, size in sizes.items() if size >= 0.3 * max(sizes.values())]
    return min(large, key=lambda top: np.linalg.norm(rest[top] - middle))


def _bones(model: Skeleton, skin: Skin, joints: list[int]) -> list[_Bone]:
    """The lines that joints move: to their children or, with none, through their skin."""
    bones, rest = [], model.rest.positions
    for joint in joints:
        ends = list(rest[model.parents == joint])
        if not ends and skin.deforming[joint]:
            ends = [far_end(rest[joint], skin.of_joints([joint]))]
        bones += [(joint, rest[joint], end) for end in ends]
    return bones


def far_end(start: Floats, points: Floats) -> Floats:
    """Where a last bone ends, to go by its skin."""
    if not len(points):
        return start
    along = rot.unit((points.min(axis=0) + points.max(axis=0)) / 2 - start)
    return start + along * ((points - start) @ along).max()


def _distances(points: Floats, bones: list[_Bone]) -> Floats:
    """(points, bones)."""
    _, starts, ends = map(np.array, zip(*bones, strict=True))
    lines, away = ends - starts, points[:, None] - starts
    share = np.clip((away * lines).sum(axis=-1) / ((lines**2).sum(axis=-1) + 1e-20), 0, 1)
    return np.linalg.norm(away - share[..., None] * lines, axis=-1)

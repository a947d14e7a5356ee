"""Which joint is which in a skinned character that rests standing: from its shape and its skin, with names as a hint.

Legs are the pairs of mirror-image branches whose skin reaches the floor, and arms the best pair of the others. The
result is the settings that a user would otherwise write, so `roles` takes it from there.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.dataset.settings import Body
from mocap.skeleton import Skeleton

from .hierarchy import end_name, far_end
from .names import ANKLES, ARMS, COLLARS, DRESSING, HELPERS, TWISTS, WRISTS, says, side_of
from .roles import JointTree
from .skin import Skin

# In heights of the character.
MIRRORED = 0.03  # by which a joint may miss the mirror image of its twin
OFF_PLANE = 0.008  # from the plane of symmetry, for a joint to have a twin
ON_FLOOR = 0.06  # over the lowest sole, for a limb's skin to stand on the floor
SHORTEST_ARM = 0.12
TOES = 0.02  # by which the feet's skin lies ahead of the ankles, for that to be sure to show the front

ANKLE_HEIGHTS = {
    2: 0.45,
    4: 0.25,
}  # the highest that an ankle is, as a share of its hip's height, by the number of legs
STOOP = 0.6  # shoulders further ahead of the hips than this share of their rise make arms on the floor front legs
ANKLE_BEND = np.cos(np.radians(25))
SIDEWAYS = 0.5  # the share of a bone's length that runs across the body, past which it joins a leg to the trunk
COLLAR = 0.3  # a bone that starts at under this share of its end's distance from the plane joins an arm to the trunk
WRIST = (0.55, 0.78, 0.93)  # the least, the usual and the most share of the way from shoulder to fingertips
LEAST_VOTE = 0.25  # for the way that glTF and FBX characters face by convention


def symmetry_axis(skeleton: Skeleton, skin: Skin, up: Floats) -> Floats:
    """The level direction across which the joints mirror best. Its sign means nothing."""
    points = skeleton.rest.positions[skin.deforming]
    sides = np.array([side_of(name) for name in skeleton.names])[skin.deforming]
    axes: list[Floats] = [axis for axis in np.eye(3) if abs(axis @ up) < 0.5]
    if sides.any():  # it may face any way
        named = sides @ points
        axes.append(rot.unit(named - up * (named @ up)))

    def misfit(axis: Floats) -> float:
        along = points @ axis - np.median(points @ axis)
        gaps = np.linalg.norm((points - 2 * along[:, None] * axis)[:, None] - points, axis=-1).min(axis=1)
        return float(gaps.mean() / (np.abs(along).mean() + 1e-20) + (along.std() < 1e-9))

    misfits = [misfit(axis) for axis in axes]
    return axes[int(np.argmin(np.array(misfits) + 0.02 * np.arange(len(axes))))]


@dataclass(frozen=True)
class Anatomy:
    settings: Body
    ends: dict[int, Floats]  # as `Subtree.with_ends` takes them; the settings name these too
    notes: tuple[str, ...]


class _Figure:
    """The resting character, in heights: x across it from the plane of symmetry, y up from its soles, and z along."""

    def __init__(self, skeleton: Skeleton, skin: Skin, up: Floats, across: Floats) -> None:
        self.skeleton, self.names = skeleton, skeleton.names
        self.axes = np.array([across, up, np.cross(across, up)])
        self.height = float(np.ptp(skin.points @ up))
        places = skeleton.rest.positions @ self.axes.T
        self.origin = np.array([np.median(places[skin.deforming, 0]), (skin.points @ up).min(), 0])
        self.places = (places - self.origin) / self.height
        self.skin = Skin((skin.points @ self.axes.T - self.origin) / self.height, skin.owners, skin.weights)
        self.tree = JointTree(skeleton, self.places[None])
        self.twins = self._twins()

    def _twins(self) -> dict[int, int]:
        """Each joint's mirror image. Where several lie together, it is the one as deep in the tree."""
        depths = self.skeleton.ancestry.sum(axis=1)
        gaps = np.linalg.norm((self.places * [-1, 1, 1])[:, None] - self.places, axis=-1)
        unlike = (depths[:, None] != depths) | (self.skin.deforming[:, None] != self.skin.deforming)
        gaps += unlike + (self.places[:, :1] * self.places[:, 0] >= 0)
        paired = (gaps.min(axis=1) < MIRRORED) & (np.abs(self.places[:, 0]) > OFF_PLANE)
        return {joint: int(gaps[joint].argmin()) for joint in np.flatnonzero(paired).tolist()}

    def chain(self, joint: int) -> list[int]:
        """From the trunk to a joint that has a twin."""
        return self.tree.path(joint, self.tree.fork(joint, self.twins[joint]))

    def branches(self) -> dict[int, list[int]]:
        """On the +x side: the joints that move skin and have twins, by the joint at which they leave the trunk."""
        found: dict[int, list[int]] = {}
        for joint in self.twins:
            if self.places[joint, 0] > 0 and self.skin.deforming[joint]:
                found.setdefault(self.chain(joint)[0], []).append(joint)
        return found

    def below(self, joint: int) -> list[int]:
        return np.flatnonzero(self.skeleton.ancestry[:, joint]).tolist()

    def lowest(self, joint: int) -> float:
        return float(self.skin.of_joints([joint])[:, 1].min(initial=np.inf))

    def tip(self, joint: int) -> Floats:
        return far_end(self.places[joint], self.skin.of_joints(self.below(joint)))

    def says(self, joints: list[int], pattern: str) -> bool:
        return any(says(self.names[joint], pattern) for joint in joints)

    def in_file(self, place: Floats) -> Floats:
        return (place * self.height + self.origin) @ self.axes


@dataclass(frozen=True)
class _Limb:
    chain: list[int]  # from the trunk to the wrist or ankle, if the model has one
    upper: int
    lower: int
    added_end: Floats | None  # where that would be, if not


def find_anatomy(
    skeleton: Skeleton, skin: Skin, up: Floats, across: Floats, forward: Floats | None, legs: int | None
) -> Anatomy | None:
    """None if it does not stand on mirror-image legs. Its format may say `forward`, and its user `legs`."""
    figure = _Figure(skeleton, skin, up, across)
    branches = figure.branches()
    standing = _standing_chains(figure, branches)
    if not standing:
        return None
    rear, front = (choose(standing, key=lambda chain: figure.places[chain[-1], 2]) for choose in (min, max))
    _, rise, along = np.abs(figure.places[rear[0]] - figure.places[front[0]])
    notes = []
    if rear is not front and (legs or (4 if along > STOOP * rise else 2)) == 4:
        ahead = _ahead_on_four_legs(figure, rear, front, forward)
        hind, front = (rear, front)[::ahead]
        limbs = [_leg(figure, hind, 4), _leg(figure, front, 4, front=True)]
        notes += [f"stands on {2 * len(standing)} legs; only the first and last pairs will step"] * (len(standing) > 2)
    else:
        chain = min(standing, key=lambda chain: (not figure.says(chain, ANKLES), figure.places[chain[0], 1]))
        limbs = [_leg(figure, chain, 2)]
        ahead = _ahead_on_two_legs(figure, limbs[0], forward)
        limbs += _arms(figure, {top: joints for top, joints in branches.items() if top != chain[0]})
        legs = 2
    if any(figure.places[limb.upper, 1] < 0.6 * figure.tree.reach[limb.lower] for limb in limbs[:1]):
        return None  # its legs lie along the floor
    return _as_settings(figure, limbs, ahead, legs or 4, tuple(notes))


def _standing_chains(figure: _Figure, branches: dict[int, list[int]]) -> list[list[int]]:
    """For each branch whose skin reaches the floor, the way from the trunk to its lowest skin."""
    chains = [
        figure.chain(min(joints, key=lambda joint: (figure.lowest(joint), -joint))) for joints in branches.values()
    ]
    limbs = [chain for chain in chains if not figure.says(chain[:1], DRESSING)]
    floor = min((figure.lowest(chain[-1]) for chain in limbs), default=np.inf)
    return [chain for chain in limbs if figure.lowest(chain[-1]) < floor + ON_FLOOR and floor < 4 * ON_FLOOR]


def _corners(figure: _Figure, chain: list[int]) -> list[int]:
    """Without twist joints, which say so or, as in Rigify, have their parent's name and a number."""
    names = figure.names
    return chain[:1] + [
        joint
        for before, joint in pairwise(chain)
        if not says(names[joint], TWISTS) and not (names[joint][:-4] == names[before] and len(chain) > 5)
    ]


def _middle(figure: _Figure, joints: list[int], end: Floats) -> int:
    """The joint after the first that best divides the way from there to the end in two."""
    places = figure.places[joints]
    halves = np.minimum(np.linalg.norm(places - places[0], axis=1), np.linalg.norm(places - end, axis=1))
    return joints[int(halves.argmax())]


def _too_few_bones(figure: _Figure, chain: list[int]) -> FootworkError:
    return FootworkError(f"its leg {figure.names[chain[0]]!r} is one bone, and a leg needs a knee; add a joint there")


def _leg(figure: _Figure, whole: list[int], legs: int, front: bool = False) -> _Limb:
    places, joints = figure.places, _corners(figure, whole)
    while len(joints) > 3:
        bone = rot.unit(places[joints[1]] - places[joints[0]])
        if (
            abs(bone[0]) < SIDEWAYS
            and bone[1] < 0
            and not (figure.says(joints[:1], COLLARS) and _thigh_follows(figure, joints))
        ):
            break
        joints = joints[1:]
    if len(joints) < 2:
        raise _too_few_bones(figure, whole)
    ankle = _ankle(figure, joints, legs)
    above = joints[: joints.index(ankle)] if ankle is not None else joints
    end = (
        places[ankle] if ankle is not None else figure.tip(joints[-1]) * [1, 0, 1] + [0, 0.1 * places[joints[0], 1], 0]
    )
    if legs == 4 and len(above) > 2:  # the stifle; or the carpus, which is the knee of a front leg of three bones
        upper, lower = above[-2:] if front else above[:2]
    else:
        upper, lower = above[0], _middle(figure, above, end)
    last = ankle if ankle is not None else joints[-1]
    return _Limb(whole[: whole.index(last) + 1], upper, lower, None if ankle is not None else end)


def _thigh_follows(figure: _Figure, joints: list[int]) -> bool:
    """Some rigs call the thigh itself the hip, or the upper arm the shoulder."""
    return not figure.says(joints[1:2], "knee|shin|calf|elbow|forearm")


def _ankle(figure: _Figure, joints: list[int], legs: int) -> int | None:
    places = figure.places
    low = [joint for joint in joints[2:] if places[joint, 1] < ANKLE_HEIGHTS[legs] * places[joints[0], 1]]
    if legs == 4 or not low:
        return next(iter(low), None)
    for joint in low:
        if figure.says([joint], ANKLES):
            return joint
    for joint in low:  # where the leg turns into the foot
        index = joints.index(joint)
        onward = places[joints[index + 1]] if joint != joints[-1] else figure.tip(joint)
        if rot.unit(places[joint] - places[joints[index - 1]]) @ rot.unit(onward - places[joint]) < ANKLE_BEND:
            return joint
    return low[-1]


def _arms(figure: _Figure, branches: dict[int, list[int]]) -> list[_Limb]:
    """The one on the +x side, if there is any."""

    def way(joints: list[int]) -> list[int]:
        """To the wrist that is named, or else to the furthest joint."""
        wrists = [joint for joint in joints if figure.says([joint], WRISTS) and not figure.says([joint], HELPERS)]
        lengths = figure.skeleton.ancestry[joints] @ figure.tree.bones
        return figure.chain(wrists[0] if wrists else joints[int(lengths.argmax())])

    def length(chain: list[int]) -> float:
        return float(np.linalg.norm(figure.tip(chain[-1]) - figure.places[chain[0]]))

    chains = [chain for chain in map(way, branches.values()) if len(chain) > 1 and length(chain) > SHORTEST_ARM]
    chains = [chain for chain in chains if figure.says(chain, ARMS) or not figure.says(chain, DRESSING)]
    if not chains:
        return []
    longest = max(map(length, chains))
    chain = min(
        chains, key=lambda c: (not figure.says(c, ARMS), length(c) < 0.6 * longest, len(figure.tree.path(c[0])))
    )
    places, joints = figure.places, _corners(figure, chain)
    named = figure.says(joints[-1:], WRISTS)
    while len(joints) > 2 + named:
        by_name = figure.says(joints[:1], COLLARS) and _thigh_follows(figure, joints)
        if not (by_name or places[joints[0], 0] < COLLAR * places[joints[1], 0]):
            break
        joints = joints[1:]
    tip = figure.tip(joints[-1])
    along = np.cumsum(
        np.linalg.norm(np.diff(np.vstack([places[joints], tip]), axis=0, prepend=places[joints[:1]]), axis=1)
    )
    shares = dict(zip(joints[2:], along[2:] / along[-1], strict=False))
    forks = [joint for joint in shares if len(figure.tree.children[joint]) > 2]
    near = sorted(
        (joint for joint in shares if WRIST[0] < shares[joint] < WRIST[2]), key=lambda j: abs(shares[j] - WRIST[1])
    )
    if wrists := joints[2:][-1:] * named or forks or near:
        above = joints[: joints.index(wrists[0])]
        return [_Limb(chain[: chain.index(wrists[0]) + 1], above[0], _middle(figure, above, places[wrists[0]]), None)]
    return [_Limb(chain, joints[0], _middle(figure, joints, tip), tip)]


def _by_convention(figure: _Figure, joints: list[int], forward: Floats | None) -> float:
    """A vote for +z being the front, from the format and from the side that these joints on the +x side are named."""
    stated = 3 * forward @ figure.axes[2] if forward is not None else LEAST_VOTE * figure.axes[2, 2]
    return float(stated + np.sign(sum(side_of(figure.names[joint]) for joint in joints)))


def _ahead_on_two_legs(figure: _Figure, leg: _Limb, forward: Floats | None) -> int:
    """1 if it faces +z, and -1 if not. Toes count for more than names."""
    ankle = figure.places[leg.chain[-1]] if leg.added_end is None else figure.places[leg.lower]
    foot = figure.skin.of_joints(figure.below(leg.chain[-1]))
    sole = foot[foot[:, 1] < foot[:, 1].min(initial=np.inf) + ON_FLOOR, 2] - ankle[2]
    toes = np.clip((sole.min() + sole.max()) / 2 / TOES, -1, 1) if len(sole) else 0
    return 1 if 2 * toes * abs(toes) + _by_convention(figure, leg.chain, forward) >= 0 else -1


def _ahead_on_four_legs(figure: _Figure, rear: list[int], front: list[int], forward: Floats | None) -> int:
    """The same. `front` is the pair that is further along +z."""
    middle = (figure.places[rear[0], 2] + figure.places[front[0], 2]) / 2
    ends = [says(name, "head|neck|jaw") - says(name, "tail") for name in figure.names]
    named = np.sign(np.dot(ends, np.sign(figure.places[:, 2] - middle)))
    named += figure.says(front, "front|fore|hand|arm") - figure.says(rear, "front|fore|hand|arm")
    top = figure.skin.points[figure.skin.points[:, 1].argmax(), 2]  # most carry the head highest
    return 1 if 2 * named + 0.5 * np.sign(top - middle) + _by_convention(figure, rear, forward) >= 0 else -1


def _as_settings(figure: _Figure, limbs: list[_Limb], ahead: int, legs: int, notes: tuple[str, ...]) -> Anatomy:
    """A body that faces +z has its left at +x."""
    named: list[tuple[str, ...]] = []
    ends = {}
    for limb in limbs:
        last = limb.chain[-1]
        other = figure.chain(figure.twins[last])
        sides = [(limb.chain, 1), (other, -1)][::ahead]
        for chain, side in sides:
            upper, lower = (chain[limb.chain.index(joint)] for joint in (limb.upper, limb.lower))
            end = figure.names[chain[-1]]
            if limb.added_end is not None:
                ends[chain[-1]] = figure.in_file(limb.added_end * [side, 1, 1])
                end = end_name(figure.skeleton, chain[-1])
            named.append((figure.names[upper], figure.names[lower], end))
    left_leg, right_leg, left_arm, right_arm = [*named, (), ()][:4]
    settings = Body(legs=legs, left_leg=left_leg, right_leg=right_leg, left_arm=left_arm, right_arm=right_arm)
    return Anatomy(settings, ends, notes)


def from_humanoid(skeleton: Skeleton, humanoid: dict[str, int]) -> Body | None:
    """The settings that a VRM's map of its bones amounts to."""
    parts = {"leg": ("UpperLeg", "LowerLeg", "Foot"), "arm": ("UpperArm", "LowerArm", "Hand")}
    limbs = {f"{side}_{part}": [side + bone for bone in parts[part]] for side in ("left", "right") for part in parts}
    if not all(bone in humanoid for bones in [*limbs.values(), ["head"]] for bone in bones):
        return None
    named = {setting: tuple(skeleton.names[humanoid[bone]] for bone in bones) for setting, bones in limbs.items()}
    return replace(Body(legs=2, head=skeleton.names[humanoid["head"]]), **named)  # type: ignore[arg-type]

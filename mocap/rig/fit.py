"""What motion must allow for on a given body: its stance, its soles, its bulk and its fingers."""

from dataclasses import dataclass, replace

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.dataset.settings import FitSettings
from mocap.skeleton import BALL_HEIGHT, Limb, Skeleton

from .kinematics.legs import Legs
from .names import HELPERS, PROPS, says
from .skin import Skin

SOLE = 0.12  # leg lengths over a foot's lowest skin, within which skin is the sole
BALL = 0.65  # of the way from the ankle to the tip of a foot that has no toe joint
LOWER_LEG = 0.35  # leg lengths over the floor, under which a shin's skin may touch it too
MOST_SPLAY = 0.2  # leg lengths by which a foot is modelled outside its hip, that may be meant as a wide stance
HANGING_SPREAD, MOST_SPREAD = np.radians(8), np.radians(45)  # a captured person's arms have the first already
ARMPIT = 0.45  # of an arm's length, within which it may touch the trunk
SNUG = 0.6  # of the forearm's radius, that is kept between its bone and the trunk
MOST_HAND_ROOM = 0.25  # leg lengths from a thigh's bone; past that its skin is a skirt, or the hand a paw
FINGER_CURL = 16.0  # degrees
STRAIGHT_FINGER = np.cos(np.radians(20))  # between its first and last bones, and from level
BELLY_CLEARANCE = 0.1  # leg lengths, or half of what it has at rest
_DOWNWARD = rot.unit(
    np.array([(x, y, z) for x in (-1, 0, 1) for y, z in ((-1, 0), (-2, 1), (-2, -1), (-1, 2), (-1, -2), (0, 1))], float)
)


@dataclass(frozen=True, eq=False)
class Hull:
    """The few vertices of some skin that can be its lowest."""

    joints: Ints  # (points,)
    offsets: Floats  # (points, 3), from those joints at rest

    @classmethod
    def of(cls, body: Skeleton, skin: Skin, joints: list[int]) -> "Hull":
        owners, offsets = [], []
        for joint in joints:
            points = skin.of_joints([joint]) - body.rest.positions[joint]
            outermost = np.unique((points @ _DOWNWARD.T).argmax(axis=0) if len(points) else np.zeros(0, int))
            owners += [joint] * len(outermost)
            offsets += list(points[outermost])
        return cls(np.array(owners, int), np.reshape(offsets, (-1, 3)).astype(np.float32))


@dataclass(frozen=True, eq=False)
class Fit:
    """In metres and radians, for the body at rest."""

    stance: Floats  # (legs,): how far to the left of the body's middle each ankle stands
    arm_spread: float = 0.0  # by which the arms are lifted sideways
    palms: tuple[tuple[Floats, float], ...] = ()  # from each wrist to its hand's middle, and its room from a thigh
    soles: tuple[Hull, ...] = ()  # for each leg, if there is a mesh
    belly: Hull | None = None
    belly_clearance: float = 0.0
    springs: bool | tuple[str, ...] | None = None  # as the settings have them
    no_springs: tuple[str, ...] = ()


def below(body: Skeleton, joint: int) -> list[int]:
    return np.flatnonzero(body.ancestry[:, joint]).tolist()


def with_feet(body: Skeleton, skin: Skin, settings: FitSettings) -> Skeleton:
    """With each foot's ball where its skin has it, and as high over its sole. `skin` rests as the body does."""
    tips, rest, length = body.tips.copy(), body.rest.positions, body.leg_length
    soles = []
    for leg in body.roles.legs:
        foot = skin.of_joints(below(body, leg.lower))
        if not len(foot):
            soles.append(leg.sole)
            continue
        floor = foot[:, 1].min()
        sole = foot[foot[:, 1] < floor + SOLE * length]
        if leg.chain[-1] == leg.end:
            ahead = max(BALL * (sole[:, 2].max() - rest[leg.end, 2]), 0.02 * length)
            tips[leg.end] = 0, floor + BALL_HEIGHT * length - rest[leg.end, 1], ahead
        soles.append(
            max((rest[leg.chain[-1], 1] - floor) / length, BALL_HEIGHT) if leg.chain[-1] != leg.end else leg.sole
        )
    given = settings.sole_height
    legs = tuple(
        replace(leg, sole=float(sole if given is None else given / length))
        for leg, sole in zip(body.roles.legs, soles, strict=True)
    )
    return replace(body, tips=tips, known_roles=replace(body.roles, legs=legs))


def with_relaxed_fingers(body: Skeleton, stance: Floats, degrees: float | None) -> Floats:
    """The `stance` that gave this body, with flat hands curled a little. Fingers that were modelled bent stay so."""
    stance, rest = stance.copy(), body.rest.positions
    for arm in body.roles.arms:
        outward = np.sign(rest[arm.end, 0] - rest[arm.upper, 0])
        for finger in _fingers(body, arm):
            bones = rot.unit(np.diff(rest[finger], axis=0))
            if degrees is None and min(bones[0] @ bones[-1], np.hypot(*bones[-1, ::2])) < STRAIGHT_FINGER:
                continue
            if bones[-1, 0] * outward < 0.8 or says(body.names[finger[0]], "thumb"):
                continue
            curl = rot.from_vector(np.array([0, 0, -outward * np.radians(FINGER_CURL if degrees is None else degrees)]))
            for joint in finger[says(body.names[finger[0]], "metacarpal|palm|carpal") :]:
                stance[below(body, joint)] = rot.multiply(curl, stance[below(body, joint)])
    return stance


def _fingers(body: Skeleton, arm: Limb) -> list[list[int]]:
    """Each chain of two or more joints from where the hand forks."""

    def children(joint: int) -> list[int]:
        found = np.flatnonzero(body.parents == joint).tolist()
        return [child for child in found if not says(body.names[child], f"{PROPS}|{HELPERS}")]

    palm = arm.end
    while (
        len(children(palm)) == 1
        and says(body.names[children(palm)[0]], "hand|palm")
        and children(children(palm)[0])[1:]
    ):
        (palm,) = children(palm)
    chains = [[knuckle] for knuckle in children(palm)]
    for chain in chains:
        while further := children(chain[-1]):
            chain.append(further[0])
    return [chain for chain in chains if len(chain) > 1]


def measure_fit(body: Skeleton, modelled: Floats, skin: Skin | None, settings: FitSettings) -> Fit:
    """`modelled` (joints, 3) is the file's own rest pose, facing +Z. `skin` rests as the body does."""
    roles, legs = body.roles, Legs(body)
    # A model's legs are often splayed to keep its skin apart, and would not walk so wide.
    halves = [
        (places[legs.ankles[::2], 0] - places[legs.ankles[1::2], 0]) / 2 for places in (body.rest.positions, modelled)
    ]
    half = halves[0] + np.minimum(halves[1] - halves[0], MOST_SPLAY * legs.length) / 2 * (skin is not None)
    if settings.stance_width is not None:
        half[:] = settings.stance_width / 2
    fit = Fit(np.outer(half, [1, -1]).ravel(), springs=settings.springs, no_springs=settings.no_springs or ())
    if skin is not None:
        low = set(skin.owners[skin.points[:, 1] < LOWER_LEG * legs.length].tolist())
        feet = [[joint for joint in below(body, leg.lower) if joint in low] for leg in roles.legs]
        measured = settings.sole_height is None and all(feet)
        fit = replace(fit, soles=tuple(Hull.of(body, skin, joints) for joints in feet) * measured)
        fit = replace(fit, arm_spread=_arm_spread(body, skin), palms=_palms(body, skin))
        trunk = [roles.hips, *roles.spine]
        if len(points := skin.of_joints(trunk)):
            clearance = min(BELLY_CLEARANCE * legs.length, points[:, 1].min() / 2)
            given = settings.belly_clearance
            fit = replace(fit, belly=Hull.of(body, skin, trunk), belly_clearance=clearance if given is None else given)
    return fit if settings.arm_spread is None else replace(fit, arm_spread=float(np.radians(settings.arm_spread)))


def _palms(body: Skeleton, skin: Skin) -> tuple[tuple[Floats, float], ...]:
    """None, unless each hand and thigh has skin."""
    rest, most, found = body.rest.positions, MOST_HAND_ROOM * body.leg_length, []
    for arm, leg in zip(body.roles.arms, body.roles.legs, strict=False):
        hand = skin.of_joints(below(body, arm.end)) - rest[arm.end]
        thigh = skin.of_joints([leg.upper]) - rest[leg.upper]
        if min(len(hand), len(thigh)) < 3:
            return ()
        girth = np.linalg.norm(np.cross(thigh, rot.unit(rest[leg.lower] - rest[leg.upper])), axis=-1)
        half_width = 2 * np.linalg.svd(hand - hand.mean(axis=0), compute_uv=False)[1] / np.sqrt(len(hand))
        found.append(((hand.min(axis=0) + hand.max(axis=0)) / 2, min(np.percentile(girth, 95) + half_width, most)))
    return tuple(found)


def _arm_spread(body: Skeleton, skin: Skin) -> float:
    """How much further than a captured person's the arms must hang out, to swing clear of the trunk and thighs."""
    roles, rest, needed = body.roles, body.rest.positions, [0.0]
    trunk = skin.of_joints([roles.hips, *roles.spine, *(leg.upper for leg in roles.legs)])
    for arm in roles.arms:
        shoulder, outward = rest[arm.upper], np.sign(rest[arm.end, 0] - rest[arm.upper, 0])
        length = abs(rest[arm.end, 0] - shoulder[0])
        forearm = skin.of_joints(arm.chain[arm.chain.index(arm.lower) : -1]) - rest[arm.lower]
        radius = SNUG * np.median(np.hypot(forearm[:, 1], forearm[:, 2])) if len(forearm) else 0.0
        out, down = outward * (trunk[:, 0] - shoulder[0]), shoulder[1] - trunk[:, 1]
        distance = np.hypot(out, down)
        beside = (distance > ARMPIT * length) & (distance < 1.2 * length) & (down > 0) & (out > -length / 2)
        if beside.any():
            angles = np.arctan2(out, down)[beside] + np.arcsin(np.minimum(radius / distance[beside], 1))
            needed.append(np.percentile(angles, 98) - HANGING_SPREAD)
    return float(min(max(needed), MOST_SPREAD))

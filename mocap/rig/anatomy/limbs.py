"""A figure's legs and arms, as the settings that a user would otherwise write. `roles` takes it from there."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.dataset.settings import Body
from mocap.rig.hierarchy import end_name
from mocap.rig.names import ARMS, DRESSING
from mocap.skeleton import Skeleton

from . import sides, support
from .figure import Figure
from .joints import Joints, arm_joints, leg_joints
from .pairs import Pair, find_pairs
from .stepping import Steps, find_steps

SHORTEST_LEG, SHORTEST_ARM = 0.04, 0.12  # heights
CAPTURED_HEIGHT = 3.0  # legs, for a figure with no skin to measure


@dataclass(frozen=True)
class Anatomy:
    settings: Body  # with `legs` and all four limbs
    ends: dict[int, Floats]  # as `Subtree.with_ends` takes them; the settings name these too
    up: Floats | None  # in the file, for a figure that stands
    standing_on: int  # legs, of which only four may count


def find_limbs(
    figure: Figure, given: Body, forward: Floats | None = None, takes: Callable[[], Iterable[Clip]] = tuple
) -> Anatomy | None:
    """None if it has no legs or, in a skin, does not stand on them. What is `given` is kept.

    Its format may say which way is `forward`. Its `takes` are read only if its shape leaves a doubt.
    """
    hind, front = given_joints(figure, given, "leg"), given_joints(figure, given, "arm")
    pairs, legs, count, side = find_pairs(figure), given.legs, 0, 0.0
    bound, limbs = figure, list[Pair]()
    steps = cache(lambda: find_steps(bound, limbs, takes()))
    if figure.skin:
        limbs = [p for p in pairs if p.length > SHORTEST_LEG * figure.height and not figure.says([p.own], DRESSING)]
        if not (limbs := [pair for pair in limbs if not (front and legs == 2 and _overlap(pair, front))]):
            return None
        evidence = Steps({}, 0) if support.plainly_a_biped(figure, limbs) else steps()
        figure, feet = support.standing_pairs(figure, limbs, evidence, legs)
        if not feet:
            return None
        legs, count = legs or min(2 * len(feet), 4), 2 * len(feet)
        if len(feet) > 1:
            side = sides.quadruped_side(figure, feet, forward, evidence)
            pairs = feet = [feet[0], feet[-1]][:: 1 if side >= 0 else -1]
    else:
        feet = support.legs_in_capture(figure, [p for p in pairs if not _overlap(p, front)])
    if not (feet or hind):
        return None
    leg = hind or leg_joints(figure, feet[0], legs or 2)
    free = [pair for pair in pairs if not _overlap(pair, leg)]
    other = None if front or given.left_arm == () else free[-1] if len(feet) > 1 else _arms(figure, free, leg)
    arm = front or (other and arm_joints(figure, other))
    if not legs and arm:
        tops = leg.both(leg.upper), leg.both(leg.end), arm.both(arm.upper)
        legs = 4 if support.has_front_foot(figure, arm.pair) or support.on_all_fours(figure, *tops) else 2
    if legs == 4:
        if not arm:
            raise FootworkError("found no pair of front legs; set left_arm and right_arm")
        leg, arm = hind or leg_joints(figure, leg.pair, 4), front or leg_joints(figure, arm.pair, 4, front=True)
    if not figure.skin:
        side = sides.captured_side(figure, leg, legs or 2)
    elif len(feet) == 1:
        side = sides.biped_side(figure, leg, forward, steps)
    left_first = bool(hind) or side >= 0
    ends: dict[int, Floats] = {}
    names = _names(figure, leg, left_first, ends, True)
    if arm:
        names += _names(figure, arm, bool(front) or left_first == sides.same_side(figure, leg, arm), ends, legs == 4)
    settings = Body(given.unit, given.up, legs or 2, given.head, *[*names, (), ()][:4])
    return Anatomy(settings, ends, None if figure.axes is None else figure.axes[1], count)


def _overlap(pair: Pair, limb: Joints | None) -> bool:
    return limb is not None and limb.lower in pair.chain + pair.twin


def _arms(figure: Figure, pairs: list[Pair], leg: Joints) -> Pair | None:
    """The pair that is named so, or else the long one that is nearest the root."""
    shortest = SHORTEST_ARM * (figure.height if figure.skin else CAPTURED_HEIGHT * leg.pair.length)
    named = {pair for pair in pairs if figure.says(pair.chain, ARMS)}
    arms = [p for p in pairs if p in named or (p.length > shortest and not figure.says(p.chain, DRESSING))]
    arms = [pair for pair in arms if len(pair.chain) > 1 and pair.chain[0] not in leg.pair.chain]
    longest = max((pair.length for pair in arms), default=0)
    return min(arms, key=lambda p: (p not in named, p.length < 0.6 * longest, len(figure.path(p.own))), default=None)


def _names(figure: Figure, limb: Joints, left_first: bool, ends: dict[int, Floats], leg: bool) -> list[tuple[str, ...]]:
    """The left limb's three joints, and the right's. An ankle or a wrist that the model lacks is put in `ends`."""
    names, both = figure.skeleton.names, list[tuple[str, ...]]()
    for upper, lower, end in zip(*map(limb.both, (limb.upper, limb.lower, limb.end)), strict=True):
        if limb.end is None and figure.axes is not None:
            place = figure.tip(end)
            if leg:  # a tenth of the way up to the hip
                floor = figure.skin_below(upper)[:, 1].min(initial=place[1])
                place = np.array([place[0], floor + 0.1 * (figure.places[upper, 1] - floor), place[2]])
            ends[end] = place @ figure.axes
        both.append((names[upper], names[lower], end_name(figure.skeleton, end) if end in ends else names[end]))
    return both[:: 1 if left_first else -1]


def joint_named(skeleton: Skeleton, name: str, setting: str) -> int:
    if name not in skeleton.names:
        meant = difflib.get_close_matches(name, skeleton.names, 1, 0)
        raise FootworkError(f"{setting} names {name!r}, which is no joint from its hips on; is it {meant[0]!r}?")
    return skeleton.names.index(name)


def given_joints(figure: Figure, body: Body, part: str) -> Joints | None:
    """The pair that settings name, with the left as its `chain`."""
    given = {f"{side}_{part}": getattr(body, f"{side}_{part}") for side in ("left", "right")}
    if not any(given.values()):
        return None
    if not all(given.values()):
        raise FootworkError(f"left_{part} and right_{part} go together; set both")
    left, right = ([joint_named(figure.skeleton, name, setting) for name in names] for setting, names in given.items())
    chains = [figure.path(three[2], figure.fork(left[2], right[2])) for three in (left, right)]
    for setting, three, chain in zip(given, (left, right), chains, strict=True):
        if [joint for joint in chain if joint in three] != three:
            raise FootworkError(f"{setting} needs three joints of one limb, in order from the top")
    if len(chains[0]) != len(chains[1]) or [*map(chains[0].index, left)] != [*map(chains[1].index, right)]:
        raise FootworkError(f"left_{part} and right_{part} need to be alike, and have unlike numbers of joints")
    return Joints(Pair(tuple(chains[0]), tuple(chains[1]), float(figure.remaining(chains[0])[0]), left[0]), *left)


def from_humanoid(skeleton: Skeleton, humanoid: dict[str, int]) -> Body | None:
    """The settings that a VRM's map of its bones amounts to."""
    parts = {"leg": ("UpperLeg", "LowerLeg", "Foot"), "arm": ("UpperArm", "LowerArm", "Hand")}
    limbs = {f"{side}_{part}": [side + bone for bone in parts[part]] for side in ("left", "right") for part in parts}
    if not all(bone in humanoid for bones in [*limbs.values(), ["head"]] for bone in bones):
        return None
    named = {setting: tuple(skeleton.names[humanoid[bone]] for bone in bones) for setting, bones in limbs.items()}
    return replace(Body(legs=2, head=skeleton.names[humanoid["head"]]), **named)  # type: ignore[arg-type]

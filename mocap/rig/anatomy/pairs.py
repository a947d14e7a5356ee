"""The branches of a figure that come in pairs, left and right: legs, arms, wings, ears."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from mocap.rig.names import ANKLES, HELPERS, WRISTS, side_of, sideless

from .figure import Figure

MIRRORED = 0.03  # heights by which a joint may miss the mirror image of its twin
OFF_PLANE = 0.008  # heights from the plane of symmetry, for a joint to have a twin
UNLIKE = 0.15  # of a limb's length, by which its bones may differ from its twin's in all
BASE = 0.35  # of a limb's length, that it may share with another. Fingers and toes share more


@dataclass(frozen=True)
class Pair:
    """Two chains from the trunk outwards. In a standing figure `chain` is the one at +x."""

    chain: tuple[int, ...]
    twin: tuple[int, ...]
    length: float
    own: int  # the first joint of `chain` that no other limb hangs from


def find_pairs(figure: Figure) -> list[Pair]:
    """Each limb's longest chain, through the ankle or wrist if one is named."""
    skeleton, twins = figure.skeleton, _twins(figure)
    helpers = np.array([figure.says([joint], HELPERS) for joint in range(len(skeleton))])
    named = ~helpers & [figure.says([joint], f"{ANKLES}|{WRISTS}") for joint in range(len(skeleton))]
    ends = [j for j, twin in twins.items() if j < twin and (figure.skin.deforming[j] if figure.skin else ~helpers[j])]
    others, found = [twins[end] for end in ends], []
    for end in (end for end in ends if skeleton.ancestry[ends, end] @ skeleton.ancestry[others, twins[end]] == 1):
        sides = sorted((end, twins[end]), key=lambda joint: -figure.places[joint, 0] if figure.skin else joint)
        chain, twin = (figure.path(joint, figure.fork(*sides)) for joint in sides)
        if figure.skin or len(chain) > 2:  # with no skin to end the last bone, a limb needs a third joint
            found.append((chain, twin, figure.remaining(chain)))
    limbs: list[tuple[list[int], list[int], float]] = []
    for chain, twin, remaining in sorted(found, key=lambda each: (not named[each[0]].any(), -each[2][0])):
        shares = [(len(set(chain + twin) & set(other)), length) for other, _, length in limbs]
        if all(remaining[n - 1] > max((1 - BASE) * remaining[0], length / 2) for n, length in shares if n):
            limbs.append((chain, twin, float(remaining[0])))
    held = np.bincount([joint for chain, *_ in limbs for joint in chain], minlength=len(skeleton))
    return [Pair(tuple(a), tuple(b), length, min(j for j in a if held[j] == 1)) for a, b, length in limbs]


def _twins(figure: Figure) -> dict[int, int]:
    """Each joint's mirror image: by name, by place if it stands, and otherwise by the bones that lead to it."""
    skeleton, ancestry = figure.skeleton, figure.skeleton.ancestry
    depths = ancestry.sum(axis=1).astype(int)
    if figure.skin:
        deforming = figure.skin.deforming
        places = (figure.places - [np.median(figure.places[deforming, 0]), 0, 0]) / figure.height
        aside = np.sign(places[:, 0]) * (np.abs(places[:, 0]) > OFF_PLANE)
        gaps = cdist(places * [-1, 1, 1], places) / MIRRORED
        barred = (deforming[:, None] != deforming) | (np.outer(aside, aside) >= 0)
    else:
        bones = ancestry @ (figure.bones[:, None] * (depths[:, None] == np.unique(depths)))
        lengths = bones.sum(axis=1) - (ancestry * figure.bones) @ ancestry.T  # from the fork of each two joints
        gaps = (cdist(bones, bones, "cityblock") + 1e-3 * figure.bones[1:].mean()) / (UNLIKE * lengths.clip(1e-20))
        gaps, barred = np.maximum(gaps, gaps.T), np.eye(len(skeleton), dtype=bool)
    sides = np.array([side_of(name) for name in skeleton.names])
    stems = np.array([sideless(name) for name in skeleton.names])
    named = (stems[:, None] == stems) & (np.outer(sides, sides) < 0)
    gaps = np.where(named, 0.5 * gaps / (1 + gaps), gaps + 0.1 * np.abs(sides[:, None] + sides) / 2)
    gaps[barred | (depths[:, None] != depths)] = np.inf
    nearest = gaps.argmin(axis=1).tolist()
    return {joint: twin for joint, twin in enumerate(nearest) if gaps[joint, twin] < 1 and nearest[twin] == joint}

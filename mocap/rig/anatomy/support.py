"""Which pairs of limbs a body stands on and, if it was bound pitched, by how much."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.rig.names import ANKLES, FRONT, WRISTS

from .figure import Figure
from .pairs import Pair
from .stepping import Steps

# In heights of the character.
ON_FLOOR = 0.06  # over the lowest sole, for a limb's skin to stand on the floor
NEAR_FLOOR = 0.24  # by which other skin may hang under the soles

STOOP = 0.6  # shoulders further ahead of the hips than this share of their rise make arms on the floor front legs
WHEELBASE = 0.3  # leg lengths from the hind feet to the front ones, at the least
LIKE_LEGS = 0.6  # of the longer pair, that front legs are and a raptor's arms are not
CLEARANCE = {2: 0.35, 4: 0.15}  # leg lengths from the sole up to a standing leg's highest joint, by the number of legs
BROAD_SHOULDERS = 0.5  # as a share of the back's length: about 0.7 in people, and 0.3 in dogs
PITCHES = np.radians(np.arange(-180, 181) / 2)
LEVEL, UPRIGHT, HANGING, STEEPEST = np.radians([2, 9, 25, 60])


def plainly_a_biped(figure: Figure, pairs: list[Pair]) -> bool:
    """One pair hangs straight down, and no other comes near the floor. Its takes then need no reading."""
    legs, *others = sorted(pairs, key=lambda pair: _sole(figure, pair)[1])
    halfway = (_sole(figure, legs)[1] + figure.places[legs.own, 1]) / 2
    clear = all(_sole(figure, pair)[1] > halfway for pair in others)
    return clear and abs(_lean(figure, legs)) < HANGING and not _spaced(figure, [legs, *others[:1]])


def standing_pairs(figure: Figure, pairs: list[Pair], steps: Steps, legs: int | None) -> tuple[Figure, list[Pair]]:
    """The figure levelled, and its pairs of legs along +z; none if it does not stand. The user may say how many."""
    stepping = [pair for pair in pairs if steps.shares.get(pair)]
    pairs = stepping if len(stepping) > (legs == 4) else pairs
    sure = legs == 4 or all(steps.shares.get(pair, 0) > 0.5 for pair in pairs)
    if legs != 2 and (found := _on_several(figure, pairs, sure)):
        return found
    pairs = [pair for pair in pairs if steps.shares.get(pair, 0) > 0.5] or pairs
    resting = _on_floor(figure, pairs)
    low = [pair for pair in pairs if _sole(figure, pair)[1] < _sole(figure, resting[0])[1] + NEAR_FLOOR * figure.height]
    low = [pair for pair in low if pair in resting or pair.length > 0.3 * resting[0].length]
    # Long arms may hang lower than the feet, but they start higher.
    pair = min(low, key=lambda p: _sole(figure, p)[1] + figure.places[p.own, 1] - 0.1 * _named(figure, p))
    assert figure.skin
    points, hip = figure.skin.points, figure.places[pair.own]
    lean = _lean(figure, pair)
    _, rise, ahead = points[(points - hip) @ [0, np.cos(lean), np.sin(lean)] >= 0].mean(axis=0) - hip
    if UPRIGHT < abs(lean) < STEEPEST and abs(np.arctan2(ahead, rise) - lean) < UPRIGHT:  # legs and trunk lean as one
        figure = figure.pitched(lean)
    return figure, [pair] * _stands(figure, [pair], 2)


def _on_several(figure: Figure, pairs: list[Pair], sure: bool) -> tuple[Figure, list[Pair]] | None:
    """Tries the pitches that put most pairs on the floor. Unless it is `sure` that some does, the legs must agree."""
    resting, ups = _on_floor(figure, pairs), np.array([np.cos(PITCHES), np.sin(PITCHES)])
    soles = np.array([(_skin(figure, pair)[:, 1:] @ ups).min(axis=0) for pair in pairs]) / figure.height
    lifts = soles - soles.min(axis=0)
    counts = (lifts < ON_FLOOR).sum(axis=0)
    misfits = np.where(lifts < ON_FLOOR, lifts, 0).max(axis=0) + 0.005 * np.abs(PITCHES) - counts
    best = (misfits <= np.r_[np.inf, misfits[:-1]]) & (misfits < np.r_[misfits[1:], np.inf]) & (counts > 1)
    for pitch in [*PITCHES[best][misfits[best].argsort()], 0]:
        level = figure.pitched(pitch) if abs(pitch) > LEVEL else figure
        feet = sorted(_on_floor(level, pairs), key=lambda pair: _sole(level, pair)[2])
        if not (_spaced(level, feet) and _stands(level, feet, 4)):
            continue
        before, after = (_slants(each, feet) for each in (figure, level))
        lengths = [pair.length for pair in feet]
        hanging = after.max() < HANGING and (after.sum() < before.sum() or min(lengths) > LIKE_LEGS * max(lengths))
        if sure or hanging or set(feet) == set(resting) or (len(feet) > max(len(resting), 2) and abs(pitch) < STEEPEST):
            return level, feet
    return None


def _skin(figure: Figure, pair: Pair) -> Floats:
    return np.vstack([figure.skin_below(pair.own), figure.places[pair.chain[-1]]])


def _sole(figure: Figure, pair: Pair) -> Floats:
    """(3,): the lowest of its skin."""
    points = _skin(figure, pair)
    return points[points[:, 1].argmin()]


def _on_floor(figure: Figure, pairs: list[Pair]) -> list[Pair]:
    """The lowest first. Fangs and feelers may touch it too, and are left out."""
    soles = {pair: _sole(figure, pair)[1] / figure.height for pair in pairs}
    low = [pair for pair in sorted(pairs, key=soles.__getitem__) if soles[pair] < min(soles.values()) + ON_FLOOR]
    return [pair for pair in low if pair.length > 0.3 * max(each.length for each in low)]


def _lean(figure: Figure, pair: Pair) -> float:
    """Radians towards +z, of the line from a limb's first joint near its end up to its top."""
    low = np.flatnonzero(figure.remaining(pair.chain) < 0.3 * pair.length)
    end = figure.places[pair.chain[low[0]]] if len(low) else figure.tip(pair.chain[-1])
    _, rise, ahead = figure.places[pair.own] - end
    return float(np.arctan2(ahead, rise))


def _slants(figure: Figure, legs: list[Pair]) -> Floats:
    """Radians by which each pair is off the vertical, and the back off the level."""
    _, rise, along = np.abs(figure.places[legs[0].own] - figure.places[legs[-1].own])
    return np.abs([*(_lean(figure, pair) for pair in legs), np.arctan2(rise, along)])


def _spaced(figure: Figure, pairs: list[Pair]) -> bool:
    """Whether the first pair and the last are one behind the other, and not one above the other."""
    rear, front = pairs[0], pairs[-1]
    _, rise, along = np.abs(figure.places[rear.own] - figure.places[front.own])
    wheelbase = abs(_sole(figure, rear)[2] - _sole(figure, front)[2])
    return bool(along > STOOP * rise - 0.02 * figure.height and wheelbase > WHEELBASE * min(rear.length, front.length))


def _stands(figure: Figure, pairs: list[Pair], legs: int) -> bool:
    """Not if its legs lie along the floor, or end far above it."""
    assert figure.skin
    floor = min(_sole(figure, pair)[1] for pair in pairs)
    raised = all(figure.places[list(pair.chain), 1].max() - floor > CLEARANCE[legs] * pair.length for pair in pairs)
    return raised and bool(floor < figure.skin.points[:, 1].min() + NEAR_FLOOR * figure.height)


def _named(figure: Figure, pair: Pair) -> float:
    """A limb's length if it is named as a leg, or else 0."""
    return pair.length * figure.says(pair.chain, ANKLES)


def legs_in_capture(figure: Figure, pairs: list[Pair]) -> list[Pair]:
    """With no floor to go by: the pair that is named so, or else the long one that is nearest the root."""
    longest = max((pair.length for pair in pairs), default=0)
    hind = [pair for pair in pairs if not (figure.says(pair.chain, WRISTS) or has_front_foot(figure, pair))]
    legs = [pair for pair in hind if _named(figure, pair)] or [pair for pair in hind if pair.length > 0.35 * longest]
    return sorted(legs, key=lambda pair: (len(figure.path(pair.own)), -pair.length))[:1]


def has_front_foot(figure: Figure, pair: Pair) -> bool:
    return any(figure.says([joint], ANKLES) and figure.says([joint], FRONT) for joint in pair.chain)


def on_all_fours(figure: Figure, hips: list[int], ankles: list[int], shoulders: list[int]) -> bool:
    """In capture: the legs hang across the back. So do a squatting person's, whose shoulders are broader."""
    pelvis, feet, chest = (figure.positions[:, joints].mean(axis=1) for joints in (hips, ankles, shoulders))
    across = np.median(rot.dot(rot.unit(chest - pelvis), rot.unit(pelvis - feet))) < 0.5
    back = np.percentile(rot.length(chest - pelvis), 90)
    return bool(across and figure.distance(*shoulders) < BROAD_SHOULDERS * back)

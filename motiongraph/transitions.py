"""Where one clip can give way to another."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from mocap.base.arrays import Bools, Floats, Ints

from .frames.distance import Clouds, squared_distances
from .frames.neighbours import CellIndex

THRESHOLD = 0.13  # leg lengths
NEARBY = 20  # frames; a shorter hop within a clip would be a stutter
MOST = 24  # transitions from one frame
RANK_PENALTY = 3  # of its score, for each better transition that leads to the same kind of motion
# A transition costs BASE_COST, and 1 for each of these: in leg lengths, squared; as a Froude number; and as the first.
BASE_COST, DISTANCE_UNIT, SPEED_UNIT, STANCE_UNIT = 0.16, 0.085, 0.2, 0.03
SETTLED_FROUDE = 0.3  # above this, the feet will move again, and their stance does not matter


@dataclass(frozen=True, eq=False)
class Candidates:
    """The frames that have a whole window around them, in order, with a row of each array for each."""

    frames: Ints
    clouds: Clouds  # in leg lengths, as the body faces
    contacts: Bools  # (moments, legs)
    stance: Floats  # (moments, legs, 2): the ankles about their middle, in leg lengths, as the body faces
    froude: Floats  # the speed, for the size of the body
    settling: Bools  # every foot is down, or about to be
    upcoming_kinds: Ints  # equal for moments that are about to do the same
    frame_costs: Floats  # the cost of what is shown next; infinite where too little of the clip is left
    setting_off: Bools  # the end of a stand


def blend_cost(candidates: Candidates, left: Ints, joined: Ints, distances: Floats) -> Floats:
    """What a transition costs: its distance, and two things that a distance hardly sees.

    A leap in speed lets one braking step loop as if it were a steady run. And feet that are all down stay where they
    are, so a stand that is joined from another stance is left straddling.
    """
    leap = np.abs(candidates.froude[left] - candidates.froude[joined])
    straddle = np.linalg.norm(candidates.stance[left] - candidates.stance[joined], axis=-1).max(axis=1)
    straddle *= np.maximum(1 - candidates.froude[joined] / SETTLED_FROUDE, 0) * candidates.settling[joined]
    return BASE_COST + (distances / DISTANCE_UNIT) ** 2 + leap / SPEED_UNIT + (straddle / STANCE_UNIT) ** 2


def _minima(candidates: Candidates, targets: Ints, block: Floats) -> tuple[Ints, Ints]:
    """Rows and columns of the local minima along each row that are under the threshold.

    A stand is much the same throughout, so its minimum may be seconds before it sets off: that moment counts too.
    """
    frames, lowest = candidates.frames[targets], np.zeros(block.shape, bool)
    np.logical_and(block[:, 1:-1] <= block[:, :-2], block[:, 1:-1] < block[:, 2:], out=lowest[:, 1:-1])
    lowest &= np.r_[False, frames[2:] - frames[:-2] == 2, False]
    lowest |= candidates.setting_off[targets]
    lowest &= block < THRESHOLD**2
    return np.divmod(np.flatnonzero(lowest), block.shape[1])


def _ranks(groups: Ints, scores: Floats) -> Ints:
    """Each entry's place within its group, from 0 for the lowest score."""
    order = np.argsort(groups * (np.ptp(np.r_[scores, 0]) + 1) + scores)  # several times as fast as lexsort
    sizes, ranks = np.bincount(groups), np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def _neighbourhoods(candidates: Candidates, sources: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Batches of sources, each with the moments that it may join and those on either side of them, in order."""
    supports = candidates.contacts @ 2 ** np.arange(candidates.contacts.shape[1])
    penalties = np.maximum(candidates.frame_costs, 0) * DISTANCE_UNIT**2
    for support in np.unique(supports[sources]):
        joinable = np.flatnonzero((supports == support) & np.isfinite(penalties))
        if not len(joinable):
            continue
        index = CellIndex(candidates.clouds, joinable, candidates.upcoming_kinds, penalties)
        for batch, near in index.search(sources[supports[sources] == support], THRESHOLD):
            around = np.sort(np.clip(np.r_[near - 1, near, near + 1], 0, len(supports) - 1))
            yield batch, around[np.diff(around, prepend=-1) > 0]


def best_transitions(candidates: Candidates, sources: Ints, targets: Ints) -> tuple[Ints, Ints, Floats]:
    """Of all pairs of `sources` and `targets`, which are in order: the moment left, the moment joined, the distance.

    Each keeps the best way into every upcoming kind before a second way into any. The nearest matches alone would all
    be more of the same walk, with no way to the few stops and turns.
    """
    found, kinds = [], int(candidates.upcoming_kinds[targets].max()) + 1
    for first, block in squared_distances(candidates.clouds[sources], candidates.clouds[targets]):
        rows, columns = _minima(candidates, targets, block)
        left, joined, distances = sources[first + rows], targets[columns], np.sqrt(np.maximum(block[rows, columns], 0))
        fit = (candidates.contacts[left] == candidates.contacts[joined]).all(axis=1)
        fit &= np.isfinite(candidates.frame_costs[joined])
        fit &= np.abs(candidates.frames[left] - candidates.frames[joined]) >= NEARBY
        rows, left, joined, distances = rows[fit], left[fit], joined[fit], distances[fit]
        scores = blend_cost(candidates, left, joined, distances) + candidates.frame_costs[joined]
        ranks = _ranks(rows * kinds + candidates.upcoming_kinds[joined], scores)
        kept = _ranks(rows, scores * (1 + RANK_PENALTY * ranks)) < MOST
        found.append((left[kept], joined[kept], distances[kept]))
    left, joined, distances = map(np.concatenate, zip(*found, strict=True))
    return left, joined, distances


def find_transitions(candidates: Candidates, sources: Ints) -> tuple[Ints, Ints, Floats]:
    """The `best_transitions` from the moments numbered `sources` to their nearest neighbours."""
    found = [(sources[:0], sources[:0], np.zeros(0, np.float32))]
    with tqdm(desc="comparing", total=len(sources), unit="frame", leave=False, disable=None) as bar:
        for batch, targets in _neighbourhoods(candidates, sources):
            found.append(best_transitions(candidates, batch, targets))
            bar.update(len(batch))
    left, joined, distances = map(np.concatenate, zip(*found, strict=True))
    return left, joined, distances

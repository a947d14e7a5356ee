"""Which step can follow which."""

import numpy as np

from mocap.base.arrays import Bools, Floats, Ints, blocks
from motiongraph.frames.distance import WINDOW, cloud_joints

from .steps import Steps

THRESHOLD = 0.2  # leg lengths
PLAIN = 0.11  # a blend over this distance costs as much as a second
LINK = np.dtype([("source", "i4"), ("target", "i4"), ("distance", "f4")])  # rows of the steps, and leg lengths


def _clouds(steps: Steps, frames: Ints, pivots: Floats) -> Floats:
    joints, weights = cloud_joints(steps.table.skeleton.roles)
    shares = np.sqrt(weights / weights.sum() / len(WINDOW))[:, None] / steps.table.skeleton.leg_length
    seen = (steps.poses(frame + WINDOW, pivot) for frame, pivot in zip(frames, pivots, strict=True))
    return np.array([(pose.positions[:, joints] * shares).ravel() for pose in seen], float)


def find_links(steps: Steps) -> np.ndarray:
    """Of LINK, by source and then target: from the end of one step to the start of another on the same feet.

    The distance is the graph's between point clouds, but with the clouds laid foot on foot, as they will be blended.
    At a run it counts for less, as the limbs cover as much in a frame or two.
    """
    table, starts, stops = steps.table, steps.rows["start"], steps.rows["stop"]
    ends, beginnings = _clouds(steps, stops, steps.last), _clouds(steps, starts, steps.first)
    end_sizes, beginning_sizes = np.square(ends).sum(axis=1), np.square(beginnings).sum(axis=1)
    allowance = np.clip(0.4 + 1.2 * table.froude, 1, 1.6) ** 2
    found = []
    for feet in np.unique(table.contacts[stops], axis=0):
        leaving, targets = (np.flatnonzero((table.contacts[at] == feet).all(axis=1)) for at in (stops, starts))
        doubled = 2 * beginnings[targets].T
        for sources in (leaving[block] for block in blocks(len(leaving))):
            squares = end_sizes[sources, None] + beginning_sizes[targets] - ends[sources] @ doubled
            squares /= np.minimum(allowance[stops[sources], None], allowance[starts[targets]])
            rows, columns = np.nonzero(squares < THRESHOLD**2)
            distances = np.sqrt(np.maximum(squares[rows, columns], 0))
            found.append(np.rec.fromarrays([sources[rows], targets[columns], distances], LINK))
    links = np.concatenate(found).view(LINK, np.ndarray)
    return links[np.argsort(links["source"], kind="stable")]


def links_among(links: np.ndarray, kept: Bools) -> np.ndarray:
    """Those between the `kept` steps, which are numbered afresh."""
    links, numbers = links[kept[links["source"]] & kept[links["target"]]], np.cumsum(kept) - 1
    links["source"], links["target"] = numbers[links["source"]], numbers[links["target"]]
    return links


def link_cost(distances: Floats) -> Floats:
    return (distances / PLAIN) ** 3

"""Which step can follow which."""

import numpy as np
from scipy.spatial.distance import cdist

from mocap.base.arrays import Floats, Ints
from motiongraph.frames.distance import WINDOW, cloud_joints

from .steps import Steps

THRESHOLD = 0.2  # leg lengths
PLAIN = 0.11  # a blend over this distance costs as much as a second


def _clouds(steps: Steps, frames: Ints, pivots: Floats) -> Floats:
    joints, weights = cloud_joints(steps.table.skeleton.roles)
    shares = np.sqrt(weights / weights.sum() / len(WINDOW))[:, None] / steps.table.skeleton.leg_length
    seen = (steps.poses(frame + WINDOW, pivot) for frame, pivot in zip(frames, pivots, strict=True))
    return np.array([(pose.positions[:, joints] * shares).ravel() for pose in seen])


def link_distances(steps: Steps) -> Floats:
    """(steps, steps): from the end of each row to the start of each column, in leg lengths; infinite for no link.

    It is the graph's distance between point clouds, but with the clouds laid foot on foot, as they will be blended.
    At a run it counts for less, as the limbs cover as much in a frame or two.
    """
    starts, stops, contacts = steps.rows["start"], steps.rows["stop"], steps.table.contacts
    distances = cdist(_clouds(steps, stops, steps.last), _clouds(steps, starts, steps.first))
    froude = np.minimum(steps.table.froude[stops][:, None], steps.table.froude[starts])
    distances /= np.clip(0.4 + 1.2 * froude, 1, 1.6)
    fit = (contacts[stops][:, None] == contacts[starts]).all(axis=-1) & (distances < THRESHOLD)
    return np.where(fit, distances, np.inf)


def link_cost(distances: Floats) -> Floats:
    return (distances / PLAIN) ** 3

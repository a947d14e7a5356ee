"""A first guess at a gait from the body's shape alone: feet that go around upright ellipses, or a wave along it."""

import numpy as np

from mocap.arrays import Floats

from .anatomy import Anatomy
from .genome import AMPLITUDE, CENTRE, FREQUENCY, OFFSET, SYNC

REACH, LIFT, SHIFT = (
    (0.05, 0.28),
    (0.025, 0.075),
    0.05,
)  # of the body's height: the ellipse's radii, and its place's spread
RELUCTANCE = 0.05  # heights that a foot may miss by, to save a radian


def stepping(anatomy: Anatomy, genes: Floats, rng: np.random.Generator) -> Floats:
    """These genomes, (count, genes), with steps of random sizes in their legs, and their other waves quietened."""
    genes, count = genes.copy(), len(genes)
    if not (legs := [leg for leg in (_leverage(anatomy, feet) for feet in anatomy.legs[::2]) if len(leg[0])]):
        return _undulating(anatomy, genes, rng)
    genes[:, AMPLITUDE] *= rng.random((count, 1)) ** 3
    genes[:, CENTRE] *= 0.3
    genes[:, SYNC], reach = 0, rng.uniform(*REACH, (count, 1))
    for pair, (waves, (ahead, up)) in enumerate(legs):
        sine, cosine = reach * ahead, rng.uniform(*LIFT, (count, 1)) * up
        lag = pair * rng.normal(0.46, 0.09, (count, 1))
        genes[:, AMPLITUDE][:, waves], genes[:, FREQUENCY][:, waves] = np.hypot(sine, cosine), 1
        genes[:, OFFSET][:, waves] = np.arctan2(cosine, sine) / (2 * np.pi) + lag
        genes[:, CENTRE][:, waves] = rng.normal(0, SHIFT, (count, 1)) * ahead
    return genes


def _undulating(anatomy: Anatomy, genes: Floats, rng: np.random.Generator) -> Floats:
    limbs = anatomy.limb_of[firsts := anatomy.firsts]
    along, backward = anatomy.spans[limbs, 0, 2] / anatomy.length, anatomy.bones[limbs, 2] < 0
    genes[:, AMPLITUDE] = np.ptp(anatomy.ranges[firsts], axis=1) * rng.uniform(0.1, 0.45, (len(genes), 1))
    genes[:, AMPLITUDE] *= np.where(anatomy.axes[firsts] == 0, 1, rng.random((len(genes), 1)) ** 3)
    genes[:, OFFSET], genes[:, FREQUENCY] = along * rng.uniform(-1.5, 1.5, (len(genes), 1)) + 0.5 * backward, 1
    return genes


def _leverage(anatomy: Anatomy, feet: list[int]) -> tuple[np.ndarray, Floats]:
    """A leg's waves of pitch, and their degrees (2, waves) that move its foot a height ahead, and a height up.

    A foot with a long sole is kept level.
    """
    muscles = np.flatnonzero(np.isin(anatomy.limb_of, anatomy.chain(feet[-1])) & (anatomy.axes == 0))
    ends = anatomy.spans[feet].reshape(-1, 3) / anatomy.height
    sole = ends[ends[:, 1] < ends[:, 1].min() + 0.03]
    arms = sole.mean(axis=0) - anatomy.spans[anatomy.limb_of[muscles], 0] / anatomy.height
    moves = np.array([arms[:, 1], -arms[:, 2], np.full(len(arms), np.ptp(sole[:, 2]))])
    turns = np.linalg.solve(moves.T @ moves + RELUCTANCE**2 * np.eye(len(arms)), moves[:2].T)
    return anatomy.wave_of[muscles], np.degrees(turns.T)

"""A first guess at a gait from the body's shape alone: feet that go around upright ellipses, or a wave along it."""

import numpy as np

from mocap.base.arrays import Floats
from physanim.creatures.body.anatomy import Anatomy

from .genome import AMPLITUDE, CENTRE, FREQUENCY, OFFSET, SYNC

REACH, LIFT = (0.05, 0.28), (0.025, 0.075)  # the ellipse's radii, in the body's heights
SHIFT = 0.05  # the deviation of its place, likewise
PAIR_LAG = (0.46, 0.09)  # strides from one pair of legs to the next: the mean and the deviation
CENTRE_SHARE = 0.3  # that is kept of the other waves' centres
IK_DAMPING = 0.05  # heights that a foot may miss by, to save a radian
SOLE = 0.03  # heights over a foot's lowest point that count as its sole
WAVE_AMPLITUDES, MOST_WAVES = (0.1, 0.45), 1.5  # with no legs: as shares of the ranges, and waves along the body


def stepping(anatomy: Anatomy, genes: Floats, rng: np.random.Generator) -> Floats:
    """These genomes, (count, genes), with steps of random sizes in their legs, and their other waves made smaller."""
    genes = genes.copy()
    count = len(genes)
    if not (legs := [leg for leg in (_leg_ik(anatomy, feet) for feet in anatomy.limbs.legs[::2]) if len(leg[0])]):
        return _undulating(anatomy, genes, rng)
    genes[:, AMPLITUDE] *= rng.random((count, 1)) ** 3
    genes[:, CENTRE] *= CENTRE_SHARE
    genes[:, SYNC] = 0
    reach = rng.uniform(*REACH, (count, 1))
    for pair, (waves, (ahead, up)) in enumerate(legs):
        sine = reach * ahead
        cosine = rng.uniform(*LIFT, (count, 1)) * up
        lag = pair * rng.normal(*PAIR_LAG, (count, 1))
        genes[:, AMPLITUDE][:, waves] = np.hypot(sine, cosine)
        genes[:, FREQUENCY][:, waves] = 1
        genes[:, OFFSET][:, waves] = np.arctan2(cosine, sine) / (2 * np.pi) + lag
        genes[:, CENTRE][:, waves] = rng.normal(0, SHIFT, (count, 1)) * ahead
    return genes


def _undulating(anatomy: Anatomy, genes: Floats, rng: np.random.Generator) -> Floats:
    limbs = anatomy.muscles.limb_of[firsts := anatomy.muscles.firsts]
    along = anatomy.limbs.spans[limbs, 0, 2] / anatomy.length
    backward = anatomy.limbs.bones[limbs, 2] < 0
    genes[:, AMPLITUDE] = np.ptp(anatomy.muscles.ranges[firsts], axis=1) * rng.uniform(
        *WAVE_AMPLITUDES, (len(genes), 1)
    )
    genes[:, AMPLITUDE] *= np.where(anatomy.muscles.axes[firsts] == 0, 1, rng.random((len(genes), 1)) ** 3)
    genes[:, OFFSET] = along * rng.uniform(-MOST_WAVES, MOST_WAVES, (len(genes), 1)) + 0.5 * backward
    genes[:, FREQUENCY] = 1
    return genes


def _leg_ik(anatomy: Anatomy, feet: list[int]) -> tuple[np.ndarray, Floats]:
    """A leg's waves of pitch, and their degrees (2, waves) that move its foot a height ahead, and a height up.

    They are the damped least squares solution, and keep a foot with a long sole level.
    """
    muscles = np.flatnonzero(
        np.isin(anatomy.muscles.limb_of, anatomy.limbs.chain(feet[-1])) & (anatomy.muscles.axes == 0)
    )
    ends = anatomy.limbs.spans[feet].reshape(-1, 3) / anatomy.height
    sole = ends[ends[:, 1] < ends[:, 1].min() + SOLE]
    levers = sole.mean(axis=0) - anatomy.limbs.spans[anatomy.muscles.limb_of[muscles], 0] / anatomy.height
    moves = np.array([levers[:, 1], -levers[:, 2], np.full(len(levers), np.ptp(sole[:, 2]))])
    turns = np.linalg.solve(moves.T @ moves + IK_DAMPING**2 * np.eye(len(levers)), moves[:2].T)
    return anatomy.muscles.wave_of[muscles], np.degrees(turns.T)

"""Motions that a bandit might try next. Each is (muscles, TERMS)."""

import numpy as np

from mocap.base.arrays import Floats
from physanim.creatures.body.anatomy import Anatomy

SPREAD = np.array([0.07, 0.1, 0.1, 0.03, 0.03])  # of a change to each term, as a share of its muscle's range
CHANCES = (0.5, 0.7, 0.2)  # that a change is to the constant, to the wave of once a stride, and to that of twice
SIDEWAYS_GAIN = 2  # on the roll and yaw of paired limbs, which steer
_HALF_A_STRIDE_ON = np.array([1, -1, -1, 1, 1])


def change(anatomy: Anatomy, gait: Floats, rng: np.random.Generator, asymmetric: bool) -> Floats:
    """To a wave or two: the same on both sides or, if `asymmetric`, opposite, which is what turns a body."""
    made = np.zeros_like(gait)
    for muscle in rng.choice(anatomy.muscles.firsts, rng.integers(1, 3)):
        terms = rng.random(3) < CHANCES
        made[muscle] = rng.normal(0, SPREAD) * terms[[0, 1, 1, 2, 2]] * np.ptp(anatomy.muscles.ranges[muscle])
    made *= np.where((anatomy.muscles.axes > 0) & (anatomy.muscles.sides != 0), SIDEWAYS_GAIN, 1)[:, None]
    return made + mirrored(anatomy, made, gait) * (-1 if asymmetric else 1)


def mirrored(anatomy: Anatomy, motion: Floats, gait: Floats) -> Floats:
    """On the other side, and half a stride later if the `gait`'s sides alternate."""
    sides, waves = anatomy.muscles.sides, anatomy.muscles.wave_of
    signs = np.where(anatomy.muscles.axes == 0, 1, -1)[:, None]
    twins = ((waves == waves[:, None]) & (sides == -sides[:, None])).argmax(axis=1)
    when = min(
        (abs(_HALF_A_STRIDE_ON), _HALF_A_STRIDE_ON), key=lambda each: abs(gait[twins] * signs * each - gait).sum()
    )
    return motion[twins] * signs * when


def clipped(anatomy: Anatomy, motion: Floats) -> Floats:
    """Within the muscles' ranges."""
    half = np.ptp(anatomy.muscles.ranges, axis=1)[:, None] / 2
    return np.c_[np.clip(motion[:, 0], *anatomy.muscles.ranges.T), np.clip(motion[:, 1:], -half, half)]

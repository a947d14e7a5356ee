"""How each frame of a database differs from what is usual for its trajectory and feet.

Matching settles into repeating one stretch, so a limp, a carried box or a listless jog would stay for good.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from character.neural.features import Encoder
from character.neural.samples import Samples
from mocap.arrays import Floats
from mocap.clip import FPS

STYLES = 4
STRIDE = FPS  # frames over which a swing is measured
LIVELY, LISTLESS = 65, 7.0  # the percentile of swing that is wanted, and the oddness of falling short of it by e times
STRETCH = 28  # so a leg that stays 1% shorter counts as a quarter less swing
SPEED_BANDS = 12


def manner_of(encoder: Encoder, samples: Samples) -> Floats:
    """(frames, STYLES + 1): the main ways in which the body departs from the usual, and then how odd it is, which is
    about 1 for most.
    """
    causes = np.c_[samples.controls, samples.outputs[:, encoder.feet], np.ones(len(samples), np.float32)]
    shapes = samples.outputs[:, encoder.shape].copy()
    shapes[:, :3] *= 6 / encoder.legs.length  # sunken hips count as much as the limbs that they fold
    rest = shapes - causes @ np.linalg.lstsq(causes[::16], shapes[::16], rcond=1e-4)[0]
    sizes, ways = np.linalg.norm(rest, axis=1), np.linalg.eigh(np.cov(rest[::16].T))[1][:, -STYLES:]
    return np.c_[rest @ ways, sizes / np.median(sizes) + LISTLESS * _listlessness(encoder, samples)]


def _listlessness(encoder: Encoder, samples: Samples) -> Floats:
    """How far the hands' swing, the ankles' lift or the legs' stretch falls short of others' at the same speed."""
    roles, zeros = encoder.skeleton.roles, np.zeros((len(samples), 2))
    points = encoder.pose(samples.outputs[:, encoder.shape], zeros, *zeros.T).positions
    series = np.c_[points[:, [arm.end for arm in roles.arms], 2], points[:, encoder.legs.ankles, 1]]
    swings = maximum_filter1d(series, STRIDE, axis=0) - minimum_filter1d(series, STRIDE, axis=0)
    spans = np.linalg.norm(points[:, encoder.legs.hips] - points[:, encoder.legs.ankles], axis=-1) / encoder.legs.length
    swings = np.c_[np.log(swings + 0.02 * encoder.legs.length), STRETCH * maximum_filter1d(spans, STRIDE, axis=0)]
    ahead = encoder.root_rates(samples.controls)[0][:, 1].clip(0)
    bands = np.rint(SPEED_BANDS * ahead / ahead.max())
    for band in np.unique(bands):
        swings[bands == band] -= np.percentile(swings[bands == band], LIVELY, axis=0)
    return np.maximum(-swings.min(axis=1), 0) * (bands > 1)

"""What kind of motion each frame is, where it leads, and how good it looks."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import maximum_filter1d

from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS, Gait
from mocap.series import smooth

from .reel import Reel

FROUDE_BANDS = (0.08, 0.25, 0.38, 0.5, 0.7, 0.95, 1.25)
PHASES = 16
SOON = round(0.4 * FPS)
TURNING = 0.25  # radians within SOON
STRIDE = FPS  # frames that hold a whole stride
SMOOTH_ENOUGH = 0.022  # a joint's third difference, in leg lengths


def _kinds(reel: Reel) -> Ints:
    """A number for each mixture of gait, speed and direction of travel."""
    band = np.digitize(reel.froude, FROUDE_BANDS)
    way = np.round(np.arctan2(*reel.velocity.T) / (np.pi / 2)).astype(int) % 4 * (band > 0)
    return (band * 4 + way) * len(Gait) + reel.gait


def prospects(reel: Reel) -> Ints:
    """(frames,): frames with one number are about to do much the same, turning included."""
    soon = np.minimum(np.arange(len(reel)) + SOON, reel.starts[reel.clip + 1] - 1)
    return _kinds(reel)[soon] * 3 + np.digitize(reel.track[soon, 2] - reel.track[:, 2], (-TURNING, TURNING))


def _by_clip(reel: Reel, work: Callable[[Floats], Floats], series: Floats) -> Floats:
    return np.concatenate([work(part) for part in np.split(series, reel.starts[1:-1])])


def _usual(values: Floats, kinds: Ints, percentile: float) -> Floats:
    """For each frame, that percentile of the values among the frames of its kind."""
    usual = np.empty_like(values)
    for kind in np.unique(kinds):
        usual[kinds == kind] = np.percentile(values[kinds == kind], percentile, axis=0)
    return usual


def _oddness(reel: Reel, limbs: Floats, kinds: Ints) -> Floats:
    """How much further the limbs are from the mean pose, for the kind and phase, than a good example's are."""
    phases = (np.concatenate([clip.labels.phase for clip in reel.data.clips]) * PHASES).astype(int) % PHASES
    _, cells, counts = np.unique(kinds * PHASES + phases * (reel.gait != Gait.STAND), False, True, True)
    points = limbs.reshape(len(reel), -1)
    means = np.stack([np.bincount(cells, column) / counts for column in points.T], axis=1).astype(np.float32)
    odd = np.sqrt(3 * np.square(points - means[cells]).mean(axis=1))
    return np.maximum(_by_clip(reel, lambda part: smooth(part, 0.1 * FPS), odd - _usual(odd, kinds, 25)), 0)


def _listlessness(reel: Reel, limbs: Floats, kinds: Ints) -> Floats:
    """How far a stride falls short of its kind in swinging the arms, lifting the feet and straightening the knees.

    A mean pose moves less than any real stride does, so oddness alone would favour the dullest.
    """

    def most(series: Floats) -> Floats:
        return _by_clip(reel, lambda part: maximum_filter1d(part, STRIDE, axis=0), series)

    legs = len(reel.skeleton.roles.legs)
    bones = rot.unit(np.diff(limbs[:, :legs], axis=2))
    bend = np.arccos(np.clip(rot.dot(bones[:, :, 0], bones[:, :, 1])[..., 0], -1, 1))
    swings = np.hstack([limbs[:, :legs, 2, 1], limbs[:, legs:, 2, 2]])
    vigour = np.hstack([np.log(most(swings) + most(-swings) + 0.01), 5 * most(-bend)])
    usual = _usual(vigour, np.where(reel.gait == Gait.RUN, -1, kinds), 65)  # a run slowed looks better than a shuffle
    forward = reel.velocity[:, 1] > np.abs(reel.velocity[:, 0]) - 0.3  # other ways have too few examples to compare
    return np.maximum(usual - vigour, 0).mean(axis=1) * np.where(reel.gait == Gait.STAND, 0.2, forward)


def flaws(reel: Reel) -> Floats:
    """(frames,): the cost of showing each frame. It keeps a limp, a walk with a box, a surge of speed or a glitch of
    the capture from standing in for plain travel.
    """
    roles, kinds = reel.skeleton.roles, _kinds(reel)
    joints = np.array([(limb.upper, limb.lower, limb.end) for limb in roles.legs + roles.arms])
    limbs = np.concatenate([clip.poses.positions[:, joints] for clip in reel.data.clips])
    limbs[..., ::2] -= reel.track[:, None, None, :2]
    limbs = rot.turn(limbs, -reel.track[:, 2:, None]) / reel.skeleton.leg_length
    jolts = _by_clip(reel, lambda part: np.pad(rot.length(np.diff(part, 3, axis=0)).max(axis=(1, 2, 3)), (1, 2)), limbs)
    surge = np.abs(_by_clip(reel, np.gradient, reel.froude))
    rough = np.maximum(jolts / np.maximum(_usual(jolts, kinds, 75), SMOOTH_ENOUGH) - 1, 0) ** 2
    return 0.8 * _oddness(reel, limbs, kinds) + 0.28 * _listlessness(reel, limbs, kinds) + 0.15 * rough + 4 * surge

"""Jitter, as in capture from video: noise in every channel, much of it as slow as the motion itself.

A body's joints hardly turn about some of their axes, so those quiet axes show the noise alone.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.fft import dct, idct
from scipy.ndimage import gaussian_filter1d

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import smooth
from mocap.clip import Clip
from mocap.pose import Pose

SAMPLE_SECONDS, SAMPLE_FPS = 30, 30  # of the part of a clip in which jitter is looked for
TREND, FLUTTER = 0.12, 0.03  # seconds of smoothing; what each leaves out is above about 1.5 Hz and 7 Hz
LEAST_JITTER, LEAST_FLUTTER = np.radians([0.27, 0.25])  # about the quiet axes; studio capture has less
SHORT_SAMPLE = 0.5  # seconds; in a sample this long the quietest axis shows half of the noise
RIGID = np.radians(0.02)  # an axis that turns by less is not a channel
QUIET = 5  # percent of the joints, or of their axes, that count as quiet
EVEN = 0.45  # of a joint's widest turn; where its quietest is more, as in a stand, all of it is noise
MEDIAN_DEVIATION = 0.675  # of a normal distribution

BASE = 0.3  # seconds of smoothing; what is slower is left as it is
BAND_HZ, BAND_KNEE_HZ = 1.0, 4.0  # the filter's bands are this wide at first, and twice that at the knee
WINDOW = 0.5  # seconds over which a band's power is averaged
NOISE_PERCENTILE = 20  # of the channels' powers in a band, which is taken for the noise's
OVERSUBTRACTION = 3  # times the noise's power that is taken out of a band's
ROOT_LEVER = 0.2  # of the body's size: the root's noise in length over a joint's in radians
STEPS_HZ = (1, 5)  # the legs' own motion hides the noise in this range, so that stays
MOST_NOISE = np.radians(5)  # in that range; more is the motion itself, played too fast


def _about_trend(local: Floats, sigma_frames: float) -> tuple[Floats, Floats]:
    """Rotations (frames, joints, 4) as a smooth trend, and rotation vectors from it."""
    trend = rot.unit(gaussian_filter1d(rot.continuous(local), sigma_frames, axis=0))
    return trend, rot.to_vector(rot.multiply(rot.inverse(trend), local))


def _principal(vectors: Floats) -> tuple[Floats, Floats]:
    """Vectors (frames, joints, 3) along each joint's principal axes, the quietest first, and those axes as columns."""
    by_joint = vectors.transpose(1, 0, 2)
    axes = np.linalg.eigh(by_joint.transpose(0, 2, 1) @ by_joint)[1]
    return (by_joint @ axes).transpose(1, 0, 2), axes


def has_jitter(clip: Clip, joints: list[int]) -> bool:
    """Whether the quiet axes of `joints` shake. A rig of true hinges has none that can, and shows only flutter."""
    stride = max(1, round(clip.fps / SAMPLE_FPS))
    start, fps = max(0, round(len(clip) - SAMPLE_SECONDS * clip.fps) // 2), clip.fps / stride
    local = clip.skeleton.local_rotations(clip.poses[start : len(clip) - start : stride])[:, joints]
    turns = _principal(_about_trend(local, TREND * fps)[1])[0]
    if not (moving := turns.std(axis=0) > RIGID).any():
        return False
    quietest = np.median(np.abs(turns[:, moving[:, -1], 0]), axis=0) / MEDIAN_DEVIATION
    flutter = turns[:, moving]
    for _ in range(2):
        flutter = flutter - smooth(flutter, FLUTTER * fps)
    least = LEAST_JITTER * len(turns) / (len(turns) + SHORT_SAMPLE * fps)
    even = np.median(quietest / turns[:, moving[:, -1], -1].std(axis=0)) > EVEN
    return bool(
        np.percentile(quietest, 50 if even else QUIET) > least
        or np.percentile(flutter.std(axis=0), QUIET) > LEAST_FLUTTER
    )


def _bands(channels: Floats, fps: float) -> Iterator[tuple[float, float, Floats]]:
    """Overlapping bands that add up to `channels`, from the top: each one's Hz, share of white noise, and part."""
    spectrum, hertz = dct(channels, axis=0), np.arange(len(channels)) * fps / (2 * len(channels))
    scale = np.log1p(hertz / BAND_KNEE_HZ) * BAND_KNEE_HZ / BAND_HZ
    scale *= round(scale[-1]) / scale[-1]
    for band in range(round(scale[-1]), -1, -1):
        weights = np.maximum(1 - np.abs(scale - band), 0).astype(np.float32)
        if weights.any():
            part = idct(spectrum * weights[:, None], axis=0)
            yield float(np.average(hertz, weights=weights)), float(np.mean(weights**2)), part


def _wiener(channels: Floats, gauges: Bools, fps: float) -> tuple[Floats, float]:
    """Channels (frames, count), each band kept by the share of its power that is not noise; and the noise that stays.

    A band's noise is that of the quiet ones among the `gauges`, or the white noise under a channel's own higher bands.
    """
    kept, staying, white = np.zeros_like(channels), 0.0, np.full(channels.shape[1], np.inf)
    for hertz, share, part in _bands(channels, fps):
        power = np.mean(part**2, axis=0)
        common = np.percentile(power[gauges], NOISE_PERCENTILE)
        white = np.minimum(white, power / share)
        noise = OVERSUBTRACTION * np.maximum(common, share * white)
        nearby = gaussian_filter1d(part**2, WINDOW * fps, axis=0)
        kept += part * np.maximum(1 - noise / (nearby + 1e-20), 0)
        staying += common * (STEPS_HZ[0] < hertz < STEPS_HZ[1])
    return kept, float(np.sqrt(staying))


def without_jitter(clip: Clip, joints: list[int], size: float) -> Clip:
    """The clip through a Wiener filter whose noise is that of `joints`. `size` is the body's, in the clip's units."""
    skeleton, points, parents = clip.skeleton, clip.poses.positions, clip.skeleton.parents
    trend, turns = _about_trend(skeleton.local_rotations(clip.poses), BASE * clip.fps)
    path, lever = smooth(points[:, :1], BASE * clip.fps), np.float32(ROOT_LEVER * size)
    channels, axes = _principal(np.concatenate([turns, (points[:, :1] - path) / lever], axis=1))
    gauges = np.isin(np.arange(len(axes)), joints)[:, None] & (channels.std(axis=0) > RIGID)
    kept, staying = _wiener(channels.reshape(len(clip), -1), gauges.ravel(), clip.fps)
    if staying > MOST_NOISE:
        return clip
    vectors = np.einsum("jab,fjb->fja", axes, kept.reshape(channels.shape))
    rotations, positions = rot.multiply(trend, rot.from_vector(vectors[:, :-1])), np.empty_like(points)
    positions[:, 0] = path[:, 0] + lever * vectors[:, -1]
    bones = rot.rotate(rot.inverse(clip.poses.rotations[:, parents]), points - points[:, parents])
    for joint, parent in enumerate(parents[1:], 1):
        rotations[:, joint] = rot.multiply(rotations[:, parent], rotations[:, joint])
        positions[:, joint] = positions[:, parent] + rot.rotate(rotations[:, parent], bones[:, joint])
    notes = (*clip.notes, "has jitter, as from video, and was smoothed (repair overrides that)")
    return replace(clip, poses=Pose(positions, rotations), notes=notes, jitter=staying)

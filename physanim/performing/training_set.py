"""The clips that a general tracker learns from, and how often it draws each moment of them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np
from scipy.ndimage import maximum_filter1d

from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError
from mocap.base.series import spans
from mocap.clip import FPS, Clip, DataSet
from mocap.rig.kinematics.legs import Legs
from physanim.humanoid.body import Body
from physanim.humanoid.state import POINTS, VELOCITY
from physanim.tracking.planners.reference import ReferenceMotion, joined
from physanim.trained_policy import PolicyParameters

from .clips import fitted_clips

LOWEST_HIPS, LOWEST_SHOULDERS = 0.3, 0.62  # leg lengths; lower, a body lies or crawls
DEEPEST_BOW = 0.25  # leg lengths of the shoulders under the hips
HIGHEST_STEP = 0.1  # leg lengths from the floor to a planted foot
MARGIN = FPS // 2  # frames that are left out to either side of all those
HELD_OUT = 10  # one clip in so many
SAMPLES, NEIGHBOUR = 1500, 15  # a frame is as rare as it is far from its nth nearest of so many
VELOCITY_SECONDS = 0.08  # by which a velocity counts as a distance in that
MOST_EMPHASIS = 20  # times as often as the usual frame, that the rarest is drawn
RARE, TEMPOS = 3, (0.85, 1.15)  # a clip of this mean emphasis is also learned at these speeds


def _upright_spans(clip: Clip) -> list[tuple[int, int]]:
    """Those of a second or more, in which it stays on the floor and does not lie, crawl or turn upside down."""
    skeleton = clip.skeleton
    heights = clip.poses.positions[..., 1] / skeleton.leg_length
    hips, shoulders = heights[:, 0], heights[:, [arm.upper for arm in skeleton.roles.arms]].mean(axis=1)
    soles = Legs(skeleton).soles(clip.poses)[..., 1].min(axis=-1) / skeleton.leg_length
    unfit = (hips < LOWEST_HIPS) | (shoulders < np.maximum(LOWEST_SHOULDERS, hips - DEEPEST_BOW))
    unfit |= (clip.labels.contacts & (np.abs(soles) > HIGHEST_STEP)).any(axis=1)
    return [(start, stop) for start, stop in spans(~maximum_filter1d(unfit, 2 * MARGIN + 1)) if stop - start >= FPS]


def upright_clips(data: DataSet) -> list[Clip]:
    """Those that are so from end to end."""
    return [clip for clip in data.originals if _upright_spans(clip) == [(0, len(clip))]]


def training_clips(data: DataSet, hold_out: Sequence[str]) -> list[Clip]:
    """The clips with an upright part, less those that the `hold_out` patterns name, and every tenth of the others."""
    clips = [clip for clip in data.originals if _upright_spans(clip)]
    for pattern in hold_out:
        named = {clip.name for clip in data.originals if fnmatchcase(clip.name.lower(), pattern.lower())}
        if not named:
            raise FootworkError(f"has no clip like {pattern} to hold out; `footwork inspect` lists its clips")
        clips = [clip for clip in clips if clip.name not in named]
    if not clips:
        raise FootworkError("leaves no clip to track: one must last a second, upright and on level ground")
    return [clip for index, clip in enumerate(clips, 1) if index % HELD_OUT]


def training_motion(body: Body, parameters: PolicyParameters, clips: list[Clip]) -> tuple[ReferenceMotion, Ints]:
    """With each frame's emphasis. Most capture is walking, which would drown a kick."""
    fitted = fitted_clips(body, [clip.poses[start:stop] for clip in clips for start, stop in _upright_spans(clip)])
    takes = [each.reference(body, parameters) for each in fitted]
    every = np.concatenate([_features(take) for take in takes])
    samples = every[np.linspace(0, len(every) - 1, SAMPLES).astype(int)]
    rarities = [_rarity(take, samples) for take in takes]
    usual = np.median(np.concatenate(rarities)) + 1e-6
    for each, rarity in list(zip(fitted, rarities, strict=True)):
        if rarity.mean() > RARE * usual:
            copies = [each.at_tempo(tempo).reference(body, parameters) for tempo in TEMPOS]
            takes += copies
            rarities += [_rarity(take, samples) for take in copies]
    return joined(takes), np.clip(np.rint(np.concatenate(rarities) / usual), 1, MOST_EMPHASIS).astype(int)


def _features(take: ReferenceMotion) -> Floats:
    return np.c_[take.states[:, POINTS], VELOCITY_SECONDS * take.states[:, VELOCITY]]


def _rarity(take: ReferenceMotion, samples: Floats) -> Floats:
    """(frames,): squared distances, the greatest of the coming second, as an episode must start before a kick."""
    rows = _features(take)
    squares = np.square(rows).sum(axis=1)[:, None] - 2 * rows @ samples.T + np.square(samples).sum(axis=1)
    return maximum_filter1d(np.partition(squares, NEIGHBOUR, axis=1)[:, NEIGHBOUR], FPS + 1, origin=-FPS // 2)

"""How each frame of a database differs from what is usual for its trajectory and feet.

Matching settles into repeating one stretch, so a limp, a carried box or a listless jog would stay for good.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from locomotion.analysis.quality import amplitude_joints, amplitudes, deviations, low_amplitude_cost, outlier_cost
from locomotion.augmentation.encoded_frames import EncodedFrames
from locomotion.augmentation.samples import Samples
from locomotion.features.encoder import Encoder
from mocap.base.arrays import Floats, blocks
from mocap.clip import Gait

STYLES = 4
NEIGHBOURS = 32
HIPS_SCALE = 6.0  # for each leg length, against a quaternion: sunken hips count as much as the limbs that they fold
# In saying which frames do the same, against a leg length between two feet's places.
VELOCITY_SCALE, GAIT_SCALE = 0.25, 1.0
LOW_AMPLITUDE_WEIGHT = 7.0
UNLIKE_WEIGHT, MOST_RECORDED, EVERY = 24.0, 12_000, 4  # and frames between those that are compared
SPEED_BANDS = 12
HARD_LEANS = (0.1, 0.3)  # radians, between which a pose gives way to the usual one
TREND_SHARE = 0.4  # that stays of a pose's linear trend with its context, as a rare move's neighbours are all milder
HARD_SMOOTHING, USUAL_SMOOTHING = 4, 2  # frames


def style_features(encoder: Encoder, table: EncodedFrames, samples: Samples) -> Floats:
    """(frames, STYLES + 1): the main ways in which the body departs from the usual, and then the frame's cost, which is
    about 1 for most.
    """
    poses = samples.outputs[:, encoder.pose].copy()
    poses[:, :3] *= HIPS_SCALE / encoder.legs.length
    departures = deviations(poses, _context(encoder, samples), NEIGHBOURS)
    axes = np.linalg.eigh(np.cov(departures[::16].T))[1][:, -STYLES:]
    cost = outlier_cost(departures) + LOW_AMPLITUDE_WEIGHT * _low_amplitudes(encoder, samples)
    cost += UNLIKE_WEIGHT * _unlike_the_clips(table, samples.outputs[:, encoder.pose])
    return np.c_[departures @ axes, cost]


def usual_in_hard_moves(encoder: Encoder, samples: Samples) -> Floats:
    """The outputs, with the poses of hard starts, stops and turns replaced by the usual ones for their feet and lean.

    Steps are warped furthest there, and each has faults of its own that the median of many does not.
    """
    outputs, lean = samples.outputs.copy(), encoder.lean(samples.controls)
    share = np.interp(np.hypot(*lean.T), HARD_LEANS, (0, 1)) * (samples.gait != Gait.JUMP)
    share = gaussian_filter1d(share, HARD_SMOOTHING).astype(np.float32)
    if (hard := share > 0.01).sum() > NEIGHBOURS:
        context = np.c_[_context(encoder, samples), lean, np.ones(len(lean))][hard]
        poses, departures = outputs[hard, encoder.pose], np.zeros_like(outputs[:, encoder.pose])
        poses -= TREND_SHARE * context @ np.linalg.lstsq(context[::EVERY], poses[::EVERY], 1e-4)[0]
        departures[hard] = deviations(poses, context, NEIGHBOURS) * share[hard, None]
        outputs[:, encoder.pose] -= gaussian_filter1d(departures, USUAL_SMOOTHING, axis=0)
    return outputs


def _unlike_the_clips(table: EncodedFrames, poses: Floats) -> Floats:
    """(frames,): the distance to the nearest recorded pose, in leg lengths. A step that is warped far may lunge."""
    recorded = table.landmarks_of(table.poses[table.gait != Gait.OTHER])
    known = recorded[:: len(recorded) // MOST_RECORDED + 1].reshape(-1, recorded[0].size)
    made = table.landmarks_of(poses[::EVERY]).reshape(-1, known.shape[1])
    sizes = np.square(known).sum(axis=1) / 2
    nearest = np.concatenate([(made[rows] @ known.T - sizes).argmax(axis=1) for rows in blocks(len(made))])
    return np.repeat(np.linalg.norm(made - known[nearest], axis=1), EVERY)[: len(poses)]


def _context(encoder: Encoder, samples: Samples) -> Floats:
    balls = samples.outputs[:, encoder.foot_columns("ball").ravel()]
    velocity = encoder.root_rates(samples.controls)[0]
    styles = samples.controls[:, encoder.control_columns["styles"]]
    special = np.c_[samples.gait == Gait.CROUCH, samples.gait == Gait.JUMP, styles]
    return np.c_[np.c_[balls, VELOCITY_SCALE * velocity] / encoder.legs.length, GAIT_SCALE * special]


def _low_amplitudes(encoder: Encoder, samples: Samples) -> Floats:
    """Against others at the same forward speed. The slowest have no amplitude to speak of."""
    points = encoder.codec.points(samples.outputs[:, encoder.pose], amplitude_joints(encoder.skeleton.roles))
    ahead = encoder.root_rates(samples.controls)[0][:, 1].clip(0)
    bands = np.rint(SPEED_BANDS * ahead / ahead.max()).astype(int)
    return low_amplitude_cost(amplitudes(points, len(encoder.legs.each)), bands) * (bands > 1)

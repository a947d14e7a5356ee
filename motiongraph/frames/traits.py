"""What kind of motion each frame is, where it leads, and how good it looks."""

from functools import partial

import numpy as np

from locomotion.analysis.frames import FrameTable
from locomotion.analysis.quality import (
    amplitude_joints,
    amplitudes,
    deviations,
    low_amplitude_cost,
    outlier_cost,
    usual_for_kind,
)
from mocap.base.arrays import Floats, Ints
from mocap.base.series import smooth
from mocap.clip import FPS, GRAVITY, Gait

FROUDE_BANDS = (0.08, 0.25, 0.38, 0.5, 0.7, 0.95, 1.25)
SOON = round(0.4 * FPS)
TURNING = 0.25  # radians within SOON
NEIGHBOURS = 32
VELOCITY_SCALE = 3.0  # a Froude number's worth, against a radian of phase, in saying which frames do the same
GOOD = 25  # the percentile of outlier cost that is free
STANDING_SHARE = 0.2  # of the low-amplitude cost, which keeps a stand from being a statue
OUTLIER_WEIGHT, LOW_AMPLITUDE_WEIGHT, GLITCH_WEIGHT, SURGE_WEIGHT = 0.08, 0.12, 0.15, 4.0
SMOOTH_ENOUGH = 0.022  # a joint's third difference, in leg lengths


def _kinds(table: FrameTable) -> Ints:
    """A number for each mixture of gait, speed and direction of travel."""
    band = np.digitize(table.froude, FROUDE_BANDS)
    way = np.round(np.arctan2(*table.velocity.T) / (np.pi / 2)).astype(int) % 4 * (band > 0)
    return (band * 4 + way) * len(Gait) + table.gait


def upcoming_kinds(table: FrameTable) -> Ints:
    """(frames,): frames with one number are about to do much the same, turning included."""
    soon = np.minimum(np.arange(len(table)) + SOON, table.starts[table.clip + 1] - 1)
    return _kinds(table)[soon] * 3 + np.digitize(
        table.root_motion[soon, 2] - table.root_motion[:, 2], (-TURNING, TURNING)
    )


def _outliers(table: FrameTable, kinds: Ints) -> Floats:
    """How much more of an outlier each frame is than a good example of its kind."""
    angle = 2 * np.pi * table.phase
    phase = np.c_[np.sin(angle), np.cos(angle)] * (table.gait != Gait.STAND)[:, None]
    velocity = table.velocity / np.sqrt(GRAVITY * table.skeleton.leg_length)
    context = np.c_[phase, VELOCITY_SCALE * velocity, 100.0 * table.gait]
    cost = outlier_cost(deviations(table.landmarks.reshape(len(table), -1), context, NEIGHBOURS))
    excess = cost - usual_for_kind(cost, kinds, GOOD)
    return np.maximum(table.by_clip(partial(smooth, sigma_frames=0.1 * FPS), excess), 0)


def _low_amplitudes(table: FrameTable, kinds: Ints) -> Floats:
    roles = table.skeleton.roles
    measures = table.by_clip(partial(amplitudes, legs=len(roles.legs)), table.points(amplitude_joints(roles)))
    kinds = np.where(table.gait == Gait.RUN, -1, kinds)  # a run slowed looks better than a shuffle
    forward = table.velocity[:, 1] > np.abs(table.velocity[:, 0]) - 0.3  # other ways have too few examples to compare
    return low_amplitude_cost(measures, kinds) * np.where(table.gait == Gait.STAND, STANDING_SHARE, forward)


def frame_costs(table: FrameTable) -> Floats:
    """(frames,): the cost of showing each frame: for being an outlier, for low amplitude, a glitch or a surge."""
    kinds = _kinds(table)
    glitch = np.maximum(table.jerk / np.maximum(usual_for_kind(table.jerk, kinds, 75), SMOOTH_ENOUGH) - 1, 0) ** 2
    surge = np.abs(table.by_clip(np.gradient, table.froude))
    return (
        OUTLIER_WEIGHT * _outliers(table, kinds)
        + LOW_AMPLITUDE_WEIGHT * _low_amplitudes(table, kinds)
        + GLITCH_WEIGHT * glitch
        + SURGE_WEIGHT * surge
    )

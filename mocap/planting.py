"""Planting the feet of a whole recording, with its future known."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from . import rotations as rot
from .arrays import Bools, Floats
from .clip import FPS
from .legs import Legs, pivot_slide
from .pose import Pose
from .series import speed

FIRM = 1e3  # what must hold, against 1 for smoothness
MOST_TWIST, MOST_HEEL_RISE = 0.5, 0.45  # radians
HIGH_HEEL = 0.3  # leg lengths; a heel above this is boosted no further
CLEARING_SPEED = 1.3  # m/s; a foot this fast has most of its clearance


def _smoothest(hold: Floats, targets: Floats, bind: Floats, changes: Floats) -> Floats:
    """The series (frames, axes) that bends least while near `targets` by the weights `hold` (frames,), and changing
    by `changes` from frame to frame by the weights `bind` (frames - 1,). It is one banded least-squares problem.
    """
    bands, bends = np.zeros((3, len(hold))), np.ones(len(hold) - 2)
    bands[0] = np.convolve(bends, [1, 4, 1]) + np.convolve(bind, [1, 1]) + hold
    bands[1, :-1] = np.convolve(bends, [-2, -2]) - bind
    bands[2, :-2] = bends
    pulls = np.pad(bind[:, None] * changes, [(1, 1), (0, 0)])
    return solveh_banded(bands, hold[:, None] * targets + pulls[:-1] - pulls[1:], lower=True, check_finite=False)


def _cancel(slides: Floats, held: Bools) -> Floats:
    """Small offsets (frames, legs, axes) that undo `slides` (frames - 1, legs, axes) wherever a foot is held."""
    loose, nowhere = np.full(len(held), 1e-4), np.zeros((len(held), slides.shape[2]))
    stays = held[1:] & held[:-1]
    bound, changes = np.where(stays, FIRM, 0.08), -slides * stays[..., None]
    offsets = [_smoothest(loose, nowhere, bound[:, leg], changes[:, leg]) for leg in range(held.shape[1])]
    return np.stack(offsets, axis=1).astype(np.float32)


def _bridge(values: Floats, held: Bools) -> Floats:
    """(frames, legs) that equal `values` where a foot is held, and pass smoothly from one stance to the next."""
    taut, level = np.full(len(held) - 1, 0.02), np.zeros((len(held) - 1, 1))
    hold, targets = FIRM * held + 1e-7, (values * held)[..., None]
    series = [_smoothest(hold[:, leg], targets[:, leg], taut, level) for leg in range(held.shape[1])]
    return np.concatenate(series, axis=1).astype(np.float32)


def _on_tiptoe(legs: Legs, poses: Pose, shifts: Floats, turns: Floats, short: Floats) -> tuple[Floats, Floats]:
    """A trailing leg that is `short` (frames, legs) raises its heel, which spares the body from sinking."""
    ankles, feet = poses.positions[:, legs.ankles], rot.multiply(turns, poses.rotations[:, legs.ankles])
    to_ball = rot.rotate(feet, legs.balls)
    lever = to_ball * np.array([1, 0, 1], "f4")
    trailing = rot.dot(poses.positions[:, legs.hips] - ankles - shifts, rot.unit(lever))[..., 0] / legs.length
    angle = short * np.clip(trailing / 0.2, 0, 1) / (rot.length(lever)[..., 0] + 0.02 * legs.length)
    angle = gaussian_filter1d(
        maximum_filter1d(MOST_HEEL_RISE * np.tanh(angle / MOST_HEEL_RISE), 5, axis=0), 2.5, axis=0
    )
    pitch = rot.from_vector(rot.to_matrix(feet)[..., 0] * angle[..., None])
    return shifts + to_ball - rot.rotate(pitch, to_ball), rot.multiply(pitch, turns)


def plant_feet(
    legs: Legs, poses: Pose, contacts: Bools, ground: Callable[[Floats], Floats], boost: Floats | None = None
) -> Pose:
    """The poses, (frames, joints) at FPS, with feet still and on the ground in each stance, and clear of it between.

    `ground` gives the height under soles (frames, legs, 2, 3). Whatever slid in a stance is made up in the swings on
    either side, so moving a body along another path and planting it also gives it new strides. `boost` (frames,)
    raises swinging feet by up to that share of their heels' height, and gives even a step on the spot an arc.
    """
    soles, feet = legs.soles(poses), rot.to_matrix(poses.rotations[:, legs.ankles])
    yaw = np.unwrap(np.arctan2(-feet[..., 2, 0], feet[..., 0, 0]), axis=0)
    heel_down = contacts & (soles[..., 0, 1] - soles[..., 1, 1] < 0.03 * legs.length)
    twist = _cancel(np.diff(yaw, axis=0)[..., None], heel_down)[..., 0]
    turns = rot.about_y(MOST_TWIST * np.tanh(twist / MOST_TWIST))
    soles = legs.soles_of(poses.positions[:, legs.ankles], rot.multiply(turns, poses.rotations[:, legs.ankles]))

    shifts = np.zeros((*contacts.shape, 3), np.float32)
    shifts[..., ::2] = _cancel(pivot_slide(soles[:-1], soles[1:], legs.length)[..., ::2], contacts)
    soles = soles + shifts[:, :, None]
    above = soles[..., 1] - ground(soles)
    lift = _bridge(-above.min(axis=-1), contacts)
    swing = np.tanh(speed(soles[..., ::2], FPS).min(axis=-1) / CLEARING_SPEED)
    if boost is not None:
        heels = HIGH_HEEL * legs.length * np.tanh(np.maximum(above[..., 0] + lift, 0) / (HIGH_HEEL * legs.length))
        lift += boost[:, None] * heels * gaussian_filter1d(1.0 - contacts, 2, axis=0) ** 2 * ~contacts
        swing = np.maximum(swing, 1.5 * gaussian_filter1d(1.0 - contacts, 3, axis=0) ** 4)
    scuff = np.maximum(legs.clearance * swing - above.min(axis=-1) - lift, 0) * ~contacts
    shifts[..., 1] = lift + gaussian_filter1d(maximum_filter1d(scuff, 3, axis=0), 1.5, axis=0)

    near_stance = np.minimum(1, 2 * gaussian_filter1d(contacts.astype(np.float32), 2, axis=0))
    shifts, turns = _on_tiptoe(legs, poses, shifts, turns, legs.shortfall(poses, shifts) * near_stance)
    sink = (legs.shortfall(poses, shifts) * near_stance).max(axis=1)
    return legs.reach(poses, shifts, turns, -gaussian_filter1d(maximum_filter1d(sink, 7), 3))

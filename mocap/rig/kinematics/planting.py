"""Planting the feet of a whole recording, with its future known."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import smoothest, spans, speed
from mocap.clip import FPS
from mocap.pose import Pose

from .ik import CLEARING_SPEED, MOST_TWIST
from .legs import Legs, pivot_slide

FIRM = 1e3  # what must hold, against 1 for smoothness
SLOWLY, SOON, QUICKLY = 1e-4, 3e-3, 0.03  # likewise, for an offset to die away: in a few steps, a swing, a few frames
MOST_HEEL_RISE = 0.45  # radians
HIGH_HEEL = 0.36  # leg lengths; a heel that is kicked above this needs little boost


def _cancel(slides: Floats, held: Bools, returning: float = SLOWLY) -> Floats:
    """Small offsets (frames, legs, axes) that undo `slides` (frames - 1, legs, axes) wherever a foot is held."""
    loose, nowhere = np.full(len(held), returning), np.zeros((len(held), slides.shape[2]))
    stays = held[1:] & held[:-1]
    bound, changes = np.where(stays, FIRM, 0.08), -slides * stays[..., None]
    offsets = [smoothest(loose, nowhere, bound[:, leg], changes[:, leg]) for leg in range(held.shape[1])]
    return np.stack(offsets, axis=1).astype(np.float32)


def _bridge(values: Floats, held: Bools) -> Floats:
    """(frames, legs) that equal `values` where a foot is held, and pass smoothly from one stance to the next.

    Only a stance's usual value is carried across a swing: what holds down a lifting foot would flatten its arc.
    """
    taut, level, series = np.full(len(held) - 1, 0.02), np.zeros((len(held) - 1, 1)), []
    for own, down in zip((values * held).T, held.T, strict=True):
        usual = np.zeros(len(own))
        for start, stop in spans(down):
            usual[start:stop] = np.median(own[start:stop])
        series.append(
            smoothest(FIRM * down + 1e-7, usual[:, None], taut, level)
            + smoothest(FIRM * down + QUICKLY, (own - usual)[:, None], taut, level)
        )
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


def stance_shifts(legs: Legs, soles: Floats, contacts: Bools, returning: float = SLOWLY) -> Floats:
    """(frames, legs, 2): the smoothest level shifts that hold soles (frames, legs, 2, 3) still in contact."""
    return _cancel(pivot_slide(soles[:-1], soles[1:], legs.length)[..., ::2], contacts, returning)


def plant_feet(
    legs: Legs,
    poses: Pose,
    contacts: Bools,
    ground: Callable[[Floats], Floats],
    boost: Floats | None = None,
    offsets: Floats | None = None,
    keyed: bool = False,
) -> Pose:
    """The poses, (frames, joints) at FPS, with feet still and on the ground in each stance, and clear of it between.

    `ground` gives the height under soles (frames, legs, 2, 3). Whatever slid in a stance is made up in the swings on
    either side, so moving a body along another path and planting it also gives it new strides. `boost` (frames,)
    raises swinging feet by up to that share of their heels' height, and gives even a step on the spot an arc. `offsets`
    (frames, legs, 3) move the feet first. Poses that were `keyed` keep their body and their swings as they are.
    """
    soles, feet = legs.soles(poses), rot.to_matrix(poses.rotations[:, legs.ankles])
    yaw = np.unwrap(np.arctan2(-feet[..., 2, 0], feet[..., 0, 0]), axis=0)
    heel_down = contacts & (soles[..., 0, 1] - soles[..., 1, 1] < 0.03 * legs.length)
    twist = _cancel(np.diff(yaw, axis=0)[..., None], heel_down)[..., 0]
    turns = rot.about_y(MOST_TWIST * np.tanh(twist / MOST_TWIST))
    soles = legs.soles_of(poses.positions[:, legs.ankles], rot.multiply(turns, poses.rotations[:, legs.ankles]))

    shifts = np.zeros((*contacts.shape, 3), np.float32) if offsets is None else offsets.astype(np.float32)
    returning = QUICKLY if keyed else SLOWLY if len(legs.each) == 2 else SOON
    shifts[..., ::2] += stance_shifts(legs, soles + shifts[:, :, None], contacts, returning)
    soles = soles + shifts[:, :, None]
    above = soles[..., 1] - ground(soles)
    lift = _bridge(-above.min(axis=-1), contacts)
    swing = np.tanh(speed(soles[..., ::2], FPS).min(axis=-1) / CLEARING_SPEED)
    if boost is not None:
        heels = np.maximum(above[..., 0] + lift, 0)
        heels = heels * np.exp(-np.square(heels / (HIGH_HEEL * legs.length)))
        lift += boost[:, None] * heels * gaussian_filter1d(1.0 - contacts, 2, axis=0) ** 2 * ~contacts
        swing = np.maximum(swing, 1.5 * gaussian_filter1d(1.0 - contacts, 3, axis=0) ** 4)
    scuff = np.maximum(legs.clearance * swing - above.min(axis=-1) - lift, 0) * ~contacts
    shifts[..., 1] = lift + gaussian_filter1d(maximum_filter1d(scuff, 3, axis=0), 1.5, axis=0)

    if keyed:
        return legs.reach(poses, shifts, turns, np.zeros(len(poses), np.float32))
    near_stance = np.minimum(1, 2 * gaussian_filter1d(contacts.astype(np.float32), 2, axis=0))
    shifts, turns = _on_tiptoe(legs, poses, shifts, turns, legs.shortfall(poses, shifts) * near_stance)
    sink = (legs.shortfall(poses, shifts) * near_stance).max(axis=1)
    return legs.reach(poses, shifts, turns, -gaussian_filter1d(maximum_filter1d(sink, 7), 3))

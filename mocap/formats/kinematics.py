"""From a file's channels to world poses.

Arrays here are (joints, components, frames), so that every operation runs along contiguous frames. On long clips that
is several times faster than the project's usual (frames, joints, components).
"""

from collections.abc import Sequence

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.pose import Pose


def euler_turns(axes: Sequence[int], degrees: Floats) -> Floats:
    """Quaternions (4, frames) of the product, left to right, of turns by `degrees` (len(axes), frames)."""
    cycles = degrees / 720
    half = ((cycles - np.rint(cycles)) * (2 * np.pi)).astype(np.float32)
    q = np.zeros((4, degrees.shape[1]), np.float32)
    q[3] = 1
    for axis, cos, sin in zip(axes, np.cos(half), np.sin(half), strict=True):
        a, b = (axis + 1) % 3, (axis + 2) % 3
        q, sines = q * cos, q * sin
        q[axis] += sines[3]
        q[3] -= sines[axis]
        q[a] += sines[b]
        q[b] -= sines[a]
    return q


def world_poses(parents: Ints, shifts: Floats, turns: Floats) -> Pose:
    """Forward kinematics of local `shifts` (joints, 3, frames) and `turns` (joints, 4, frames), both overwritten.

    A value that is not finite is first filled from the frames on either side.
    """
    for joint, parent in enumerate(parents):
        if not (np.isfinite(shifts[joint]).all() and np.isfinite(turns[joint]).all()):
            _fill(shifts[joint], turns[joint])
        if parent >= 0:
            vector, scalar = turns[parent, :3], turns[parent, 3]
            twice = 2 * _cross(vector, shifts[joint])
            shifts[joint] += scalar * twice + _cross(vector, twice)
            shifts[joint] += shifts[parent]
            own_vector, own_scalar = turns[joint, :3], turns[joint, 3]
            product = scalar * own_vector + own_scalar * vector + _cross(vector, own_vector)
            turns[joint, 3] = scalar * own_scalar - (vector * own_vector).sum(axis=0)
            turns[joint, :3] = product
    return Pose(np.ascontiguousarray(shifts.transpose(2, 0, 1)), np.ascontiguousarray(turns.transpose(2, 0, 1)))


def _cross(a: Floats, b: Floats) -> Floats:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def _fill(shift: Floats, turn: Floats) -> None:
    frames = np.arange(shift.shape[1])
    for row in shift:
        known = np.isfinite(row)
        row[:] = np.interp(frames, frames[known], row[known]) if known.any() else 0
    known = np.isfinite(turn).all(axis=0)
    if known.any():
        series = rot.continuous(turn.T[known]).T
        turn[:] = rot.unit(np.stack([np.interp(frames, frames[known], row) for row in series], axis=1)).T
    else:
        turn[:] = rot.IDENTITY[:, None]

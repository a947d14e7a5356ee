"""From world poses back to what files hold: each joint's shift and turn in its parent's frame."""

from dataclasses import dataclass

import numpy as np

from .. import rotations as rot
from ..arrays import Bools, Floats
from ..clip import Clip
from ..errors import FootworkError
from ..pose import Pose


@dataclass(frozen=True, eq=False)
class LocalMotion:
    offsets: Floats  # (joints, 3); the root's is zero, so that it may be added to its position or replaced by it
    moves: Bools  # (joints,): whether a joint leaves its offset, and so needs position channels
    shifts: Floats  # (frames, joints, 3)
    turns: Floats  # (frames, joints, 4)


def local_motion(clip: Clip) -> LocalMotion:
    positions, parents = clip.poses.positions.astype(np.float64), clip.skeleton.parents
    if not (np.isfinite(positions).all() and np.isfinite(clip.poses.rotations).all()):
        raise FootworkError(f"{clip.name}: cannot be written, as its poses are not all finite")
    world = rot.unit(clip.poses.rotations.astype(np.float64))
    shifts = rot.rotate(rot.inverse(world[:, parents]), positions - positions[:, parents])
    shifts[:, 0] = positions[:, 0]
    offsets = clip.skeleton.offsets.astype(np.float64)
    rounding = 2e-5 * np.abs(shifts[:, 1:]).max(initial=0) + 1e-6 * np.abs(positions).max(initial=0)

    def strays() -> Bools:
        return np.abs(shifts - offsets).max(axis=(0, 2), initial=0) > rounding

    for joint in np.flatnonzero(strays()):
        offsets[joint] = np.median(shifts[:, joint], axis=0)
    moves = strays()
    offsets[0], moves[0] = 0, True
    return LocalMotion(offsets, moves, shifts, clip.skeleton.local_rotations(Pose(positions, world)))


def zxy_degrees(q: Floats) -> Floats:
    """Angles (frames, joints, 3) about Z, X and Y whose product, in that order, is `q`; continuous along the frames.

    Half the sum and half the difference of the outer angles are each the phase of one complex number (Bernardes and
    Viollet 2022). At gimbal lock one of the two vanishes; its phase then means nothing, and is held. Letting the
    magnitudes go negative carries the middle angle on through 90 degrees, where the outer two would jump by 180.
    """
    x, y, z, w = np.moveaxis(q, -1, 0)
    pair = np.stack([(w + x) + 1j * (z + y), (w - x) + 1j * (z - y)], axis=-1)
    frames = np.arange(len(q))[:, None, None]
    last_clear = np.maximum.accumulate(np.where(np.abs(pair) > 1e-6, frames, 0), axis=0)
    phases = np.unwrap(np.take_along_axis(np.angle(pair), last_clear, axis=0), period=np.pi, axis=0)
    sizes = (pair * np.exp(-1j * phases)).real
    middle = np.unwrap(2 * np.arctan2(sizes[..., 0], sizes[..., 1]) - np.pi / 2, axis=0)
    degrees = np.degrees(np.stack([phases[..., 0] + phases[..., 1], middle, phases[..., 0] - phases[..., 1]], axis=-1))
    return degrees - 360 * np.rint(degrees[:1] / 360)

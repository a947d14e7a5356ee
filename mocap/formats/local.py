"""From world poses back to what files hold: each joint's shift and turn in its parent's frame."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import Clip


class LocalMotion:
    """Works a joint at a time, so that a long clip needs little memory beyond its own.

    `offsets` are (joints, 3); the root's is zero, so that it may be added to its position or replaced by it. `moves`
    (joints,) says which joints leave their offset, and so need position channels.
    """

    def __init__(self, clip: Clip) -> None:
        self._poses, self._parents = clip.poses, clip.skeleton.parents
        if not np.isfinite(clip.poses.positions.sum(dtype=float) + clip.poses.rotations.sum(dtype=float)):
            raise FootworkError(f"{clip.name}: cannot be written, as its poses are not all finite")
        self.offsets, self.moves = clip.skeleton.offsets.astype(np.float64), np.zeros(len(clip.skeleton), bool)
        self.offsets[0], self.moves[0] = 0, True
        farthest = max(clip.poses.positions.max(initial=0), -clip.poses.positions.min(initial=0))
        rounding = 2e-5 * np.abs(self.offsets).max() + 1e-6 * farthest
        for joint in range(1, len(clip.skeleton)):
            shifts = self.shifts(joint)
            if np.abs(shifts - self.offsets[joint]).max(initial=0) > rounding:
                self.offsets[joint] = np.median(shifts, axis=0)
                self.moves[joint] = np.abs(shifts - self.offsets[joint]).max() > rounding

    def shifts(self, joint: int) -> Floats:
        """(frames, 3)."""
        places, parent = self._poses.positions[:, joint].astype(np.float64), self._parents[joint]
        if parent < 0:
            return places
        return rot.rotate(rot.inverse(self._world(parent)), places - self._poses.positions[:, parent])

    def turns(self, joint: int) -> Floats:
        """(frames, 4)."""
        turns, parent = self._world(joint), self._parents[joint]
        return turns if parent < 0 else rot.multiply(rot.inverse(self._world(parent)), turns)

    def _world(self, joint: int) -> Floats:
        return rot.unit(self._poses.rotations[:, joint].astype(np.float64))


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

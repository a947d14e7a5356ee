"""Whether a take is a loop, and its one cycle at the data set's rate."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS
from mocap.pose import Pose

FEWEST_KEYS, LONGEST = 4, 15.0  # frames of the source, and seconds
SAME = 2e-3  # of the body's size; poses that are nearer than this are one
SMOOTH_SEAM = 1.5  # times the sharpest change within a take, that its seam may have
SLOPPY_SEAM = 2.0  # times the furthest that it moves in a frame, that the seam of what is named a loop may span


@dataclass(frozen=True, eq=False)
class Cycle:
    """Played in place, and without the frame that would repeat its first."""

    poses: Pose
    travel: Floats  # (2,): x and z of its root motion in one cycle
    seconds: float  # in the source


def _sizes(changes: Floats) -> Floats:
    return np.sqrt((changes**2).sum(axis=-1).mean(axis=-1))


def period(positions: Floats, fps: float, sloppy: bool) -> int | None:
    """The frames in a cycle of (frames, joints, 3), in any unit and axes; None if it does not lead back to its start.

    Most loops end on their first pose, and some a frame before it.
    """
    count = len(positions)
    if not FEWEST_KEYS <= count <= LONGEST * fps:
        return None
    points = positions - positions.mean(axis=1, keepdims=True)
    size = np.ptp(points, axis=1).max()
    if _sizes(points[-1] - points[0]) < SAME * size:
        return count - 1
    seams = {n: _sizes(np.diff(points[[n - 2, n - 1, 0, 1]], 2, axis=0)).max() for n in (count - 1, count)}
    best = min(seams, key=seams.__getitem__)
    travels = np.ptp(positions.mean(axis=1), axis=0).max() > size / 2  # then it may be capture, with a glitch or two
    if seams[best] < SMOOTH_SEAM * np.percentile(_sizes(np.diff(points, 2, axis=0)), 90 if travels else 100):
        return best
    near = _sizes(points[best - 1] - points[0]) < SLOPPY_SEAM * _sizes(np.diff(points, axis=0)).max()
    return best if sloppy and near else None


def one_cycle(poses: Pose, fps: float, frames: int) -> Cycle:
    """From poses with Y up, whose `period` is `frames`."""
    hips = poses.positions[:, 0]
    last = hips[frames] if frames < len(poses) else hips[-1] + (hips[-1] - hips[-2] + hips[1] - hips[0]) / 2
    travel = (last - hips[0]) * [1, 0, 1]
    places = poses.positions[:frames] - np.outer(np.arange(frames) / frames, travel)[:, None]
    times = np.linspace(frames, 2 * frames, max(round(frames * FPS / fps), FEWEST_KEYS), endpoint=False)
    thrice = np.arange(3 * frames) % frames
    return Cycle(sampled(Pose(places[thrice], poses.rotations[thrice]), times), travel[::2], frames / fps)


def sampled(poses: Pose, times: Floats) -> Pose:
    """At any frames, whole or not. Keys are far apart, and straight lines between them would jolt."""
    keys = np.arange(len(poses))
    places, turns = (CubicSpline(keys, each)(times) for each in (poses.positions, rot.continuous(poses.rotations)))
    return Pose(places.astype(np.float32), rot.unit(turns).astype(np.float32))

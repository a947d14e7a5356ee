"""Measures of motion, taken from the poses alone, so that a controller and a recording are measured alike.

Poses are (frames, joints) at FPS. Results are metres, seconds and radians, or NaN with nothing to measure.
"""

import numpy as np
from scipy.spatial import KDTree

from mocap import rotations as rot
from mocap.arrays import Bools, Floats
from mocap.clip import FPS
from mocap.legs import Legs
from mocap.pose import Pose
from mocap.series import smooth, speed, without_short
from mocap.skeleton import Skeleton
from mocap.track import centre, facing

from .world import World

NEAR_GROUND = 0.03  # leg lengths: 2.5 cm for a person
ANSWERED = 0.8  # the share of a change of velocity that counts as the answer to it


class Motion:
    """One character's poses, and the ground that it was on."""

    def __init__(self, skeleton: Skeleton, poses: Pose, world: World) -> None:
        self._roles, self._leg, self._poses = skeleton.roles, skeleton.leg_length, poses
        self._body, self._facing = centre(self._roles, poses).astype(float), facing(self._roles, poses)
        soles = Legs(skeleton).soles(poses)
        above = soles[..., 1] - world.height(soles)
        slides = np.linalg.norm(np.diff(soles[..., ::2], axis=0), axis=-1) * FPS
        # Between each frame and the next, for each foot: the speed of its lower end, and the greater of its heights.
        self._slide = np.take_along_axis(slides, (above[1:] + above[:-1]).argmin(axis=-1)[..., None], -1)[..., 0]
        self._lowest = above.min(axis=-1)
        self._height = np.maximum(self._lowest[1:], self._lowest[:-1])

    def skate(self) -> float:
        """The mean speed of feet along the ground, each weighted by 2 - 2^(height / NEAR_GROUND), as for MANN."""
        weights = 2 - 2 ** np.clip(self._height / (NEAR_GROUND * self._leg), 0, 1)
        return float((self._slide * weights).sum() / weights.sum()) if weights.any() else np.nan

    def sink(self) -> float:
        """The depth under the ground that the lowest foot passes in one frame of a hundred."""
        return max(0.0, -float(np.percentile(self._lowest.min(axis=1), 1)))

    def footfalls(self) -> Bools:
        """(frames - 1, legs): which feet are down, that is low, and slow beside the body."""
        limit = 0.25 * np.sqrt(self._leg) + 0.3 * speed(self._body[:, ::2], FPS)[1:, None]
        down = (self._height < 2 * NEAR_GROUND * self._leg) & (self._slide < limit)
        return np.stack([without_short(~without_short(~foot, 0.08 * FPS), 0.04 * FPS) for foot in down.T], axis=1)

    def cadence(self) -> float:
        """Footfalls a second, of all the feet together."""
        landings = [np.flatnonzero(foot[1:] & ~foot[:-1]) for foot in self.footfalls().T]
        return float(sum(FPS * (len(frames) - 1) / np.ptp(frames) for frames in landings if len(frames) > 1))

    def liveliness(self) -> float:
        """The mean speed of the limbs' ends and the head, as seen from the body. A frozen pose has none."""
        ends = [limb.end for limb in self._roles.legs + self._roles.arms] + list(self._roles.neck[-1:])
        seen = rot.turn(self._poses.positions[:, ends] - self._body[:, None], -self._facing[:, None])
        return float(np.linalg.norm(np.diff(seen, axis=0), axis=-1).mean() * FPS)

    def pops(self) -> Floats:
        """(frames - 4,): how far the worst joint lies from the cubic through its two frames before and two after."""
        joints = self._poses.positions[:, self._roles.joints].astype(float)
        return np.linalg.norm(np.diff(joints, 4, axis=0), axis=-1).max(axis=1) / 6

    def track(self) -> Floats:
        """(frames, 2): the body's way without its sway. Smoothing cuts bends; smoothing what it took restores them."""
        rough = smooth(self._body[:, ::2], 0.35 * FPS)
        return rough + smooth(self._body[:, ::2] - rough, 0.35 * FPS)

    def velocity(self) -> Floats:
        """(2,): the body's mean, as (x, z)."""
        return np.polyfit(np.arange(len(self._body)) / FPS, self._body[:, ::2], 1)[0]

    def speed(self) -> float:
        """The body's mean speed along its way."""
        return float(speed(self.track(), FPS).mean())

    def facing_error(self, wanted: float) -> float:
        """The angle between the body's mean facing and `wanted`."""
        return float(abs(np.angle(np.exp(1j * (self._facing - wanted)).mean())))

    def response(self, frames: slice, before: Floats, after: Floats) -> float:
        """Seconds into `frames` until the body's velocity has made most of the change from `before` to `after`."""
        velocity = np.gradient(smooth(self._body[:, ::2], 0.08 * FPS), axis=0)[frames] * FPS
        done = (velocity - before) @ (after - before) >= ANSWERED * np.sum((after - before) ** 2)
        return float(done.argmax() + 1) / FPS if done.any() else np.nan


def distances(places: Floats, path: Floats) -> Floats:
    """From each of (n, 2) places to the line through (m, 2) points, to half a millimetre."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    marks = np.linspace(0, along[-1], round(along[-1] * 1000) + 2)
    return KDTree(np.stack([np.interp(marks, along, column) for column in path.T], axis=1)).query(places)[0]

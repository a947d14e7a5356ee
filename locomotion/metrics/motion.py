"""Measures of motion, taken from the poses alone, so that a controller and a recording are measured alike.

Poses are (frames, joints) at FPS. Results are metres, seconds and radians, or NaN with nothing to measure.
"""

import numpy as np
from scipy.spatial import KDTree

from locomotion.balance import STEP_BLUR, centre_of_mass, needed_lean, stance_lean
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import smooth, speed, without_short
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import centre, facing
from mocap.skeleton import Skeleton

NEAR_GROUND = 0.03  # leg lengths: 2.5 cm for a person
ANSWERED = 0.8  # the share of a change of velocity that counts as the answer to it
RESPONSE_BLUR = 0.08 * FPS  # frames, over which the place is smoothed before that change is timed
HARD = 0.15  # radians of lean; gentler changes of velocity say little about balance
MOMENT = FPS // 10  # frames between the two instants by which limbs are compared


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

    def balance(self) -> Floats:
        """(hard frames, 2): how far the lean over the planted feet is from the one that the acceleration needs, and
        the trunk's lean along that one, as a share of it.
        """
        places, legs, edge = self._poses.positions.astype(float), self._roles.legs, round(2 * STEP_BLUR)
        mass, down = centre_of_mass(self._roles, places)[1:], self.footfalls()
        feet = (places[1:, [leg.end for leg in legs]] + places[1:, [leg.chain[-1] for leg in legs]]) / 2
        needed, trunk = needed_lean(mass), self._trunk()[1:]
        aside = rot.turn(needed, -self._facing[1:])[:, 0]
        tilt = smooth(np.arctan2(trunk[:, 0], trunk[:, 1]), STEP_BLUR)
        banked = np.where(np.abs(aside) > HARD, tilt / (aside + 1e-12), np.nan)
        rows = np.c_[rot.length(stance_lean(mass, feet, down) - needed), banked]
        return rows[edge:-edge][np.hypot(*needed[edge:-edge].T) > HARD]

    def _trunk(self) -> Floats:
        """(frames, 3): from the body to its chest, as it faces."""
        chest = [arm.upper for arm in self._roles.arms] or [(self._roles.hips, *self._roles.spine)[-1]]
        return rot.turn(self._poses.positions[:, chest].mean(axis=1) - self._body, -self._facing)

    def limbs(self) -> Floats:
        """(frames - MOMENT, 2 * bones, 3): the directions of the limbs' bones and the trunk, now and a moment later."""
        joints = [[limb.upper, limb.lower, limb.end] for limb in self._roles.legs + self._roles.arms]
        bones = np.diff(self._poses.positions[:, joints], axis=2).reshape(len(self._body), -1, 3)
        directions = rot.unit(np.concatenate([rot.turn(bones, -self._facing[:, None]), self._trunk()[:, None]], axis=1))
        return np.concatenate([directions[:-MOMENT], directions[MOMENT:]], axis=1)

    def path(self) -> Floats:
        """(frames, 2): the body's way without its sway. Smoothing cuts bends; smoothing what it took restores them."""
        rough = smooth(self._body[:, ::2], 0.35 * FPS)
        return rough + smooth(self._body[:, ::2] - rough, 0.35 * FPS)

    def velocity(self) -> Floats:
        """(2,): the body's mean, as (x, z)."""
        return np.polyfit(np.arange(len(self._body)) / FPS, self._body[:, ::2], 1)[0]

    def speed(self) -> float:
        """The body's mean speed along its way."""
        return float(speed(self.path(), FPS).mean())

    def speeds(self) -> Floats:
        """(frames,): the body's, without the sway of its steps."""
        return speed(smooth(self._body[:, ::2], STEP_BLUR), FPS)

    def facing_error(self, wanted: float) -> float:
        """The angle between the body's mean facing and `wanted`."""
        return float(abs(np.angle(np.exp(1j * (self._facing - wanted)).mean())))

    def response(self, frames: slice, before: Floats, after: Floats) -> float:
        """Seconds into `frames` until the body's velocity has made most of the change from `before` to `after`."""
        velocity = np.gradient(smooth(self._body[:, ::2], RESPONSE_BLUR), axis=0)[frames] * FPS
        done = (velocity - before) @ (after - before) >= ANSWERED * np.sum((after - before) ** 2)
        return float(done.argmax() + 1) / FPS if done.any() else np.nan


def distances(places: Floats, path: Floats) -> Floats:
    """From each of (n, 2) places to the line through (m, 2) points, to half a millimetre."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    marks = np.linspace(0, along[-1], round(along[-1] * 1000) + 2)
    return KDTree(np.stack([np.interp(marks, along, column) for column in path.T], axis=1)).query(places)[0]


def swing(limbs: Floats) -> float:
    """The RMS angle of `Motion.limbs` from their means."""
    return float(np.sqrt(limbs.var(axis=0).sum(axis=-1).mean()))


def limb_miss(limbs: Floats, recorded: Floats) -> float:
    """The RMS angle between `Motion.limbs` and those of the nearest recorded frame, on average."""
    gaps = KDTree(recorded.reshape(len(recorded), -1)).query(limbs.reshape(len(limbs), -1))[0]
    return float(2 * np.arcsin(gaps / np.sqrt(limbs.shape[1]) / 2).mean())

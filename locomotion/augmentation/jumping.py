"""Jumps, made from any steps: a dip and a push, a flight at g, and a landing that gives.

The step that is under way at take-off is drawn out over the flight, so a jump can begin at any moment and lands into
the stride. Its height is added after the feet are planted.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from locomotion.balance import centre_of_mass
from locomotion.step.follow.jumping import RECOVERY
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.skeleton import Skeleton

PUSH = 0.25  # seconds before the flight
HEIGHT = 0.36  # of the flight, in leg lengths
LEAST_LEGS = 0.55  # of its height, that a short-legged body's legs count as there
TUCK = 0.2  # leg lengths by which the feet are drawn up in the air
SMOOTHING = 1.3  # frames


@dataclass(frozen=True)
class JumpTiming:
    """In frames."""

    push: int
    flight: int
    recovery: int

    @classmethod
    def of(cls, skeleton: Skeleton) -> "JumpTiming":
        size = max(skeleton.leg_length, LEAST_LEGS * float(skeleton.rest.positions[:, 1].max()))
        flight = np.sqrt(8 * HEIGHT * size / GRAVITY)
        return cls(round(PUSH * FPS), round(flight * FPS), round(RECOVERY * FPS))

    @property
    def seconds(self) -> float:
        return (self.push + self.flight + self.recovery) / FPS

    def airborne(self, seconds: Floats) -> Floats:
        """For the seconds into a jump: 0 on the ground, and smoothly 1 at the top of the flight."""
        return np.sin(np.pi * np.clip((seconds * FPS - self.push) / self.flight, 0, 1)) ** 2

    def apply(self, legs: Legs, poses: Pose, seconds: Floats, lifts: Floats, tuck: Floats, dipped: Floats) -> Pose:
        """Planted poses (frames, joints), with the height of their jumps.

        Each of the rest is (frames,): the height of the lower foot, the share of TUCK, and the share of the dips that
        the poses have already.
        """
        frames = np.rint(seconds * FPS)
        if not (frames == 0).any():
            return poses
        airborne = self.airborne(seconds).astype(np.float32)
        pushing = gaussian_filter1d(1.0 * ((frames >= self.push / 3) & (frames <= self.push + 1)), 2 * SMOOTHING)
        raised = airborne * tuck * TUCK * legs.length - pushing * np.maximum(lifts, 0)  # nobody jumps off the air
        tucks = np.tile(np.outer(raised, rot.UP)[:, None], (1, len(legs.each), 1))
        mass = centre_of_mass(legs.skeleton.roles, legs.reach(poses, tucks, rot.IDENTITY, 0 * airborne).positions)[:, 1]
        speed = GRAVITY * self.flight / FPS / 2
        before, after = frames / self.push, (self.push + self.flight + self.recovery - frames) / self.recovery
        dip = np.zeros(len(frames))
        for share, span in ((before, self.push), (after, self.recovery)):
            dip -= (share < 1) * min(speed * span / FPS, legs.length) * share**2 * (1 - share)
        lift = np.zeros(len(frames))
        for start in np.flatnonzero(frames[: -self.flight] == self.push):
            flying, times = slice(start, start + self.flight + 1), np.arange(self.flight + 1) / FPS
            level = np.linspace(mass[start], mass[flying][-1], len(times))
            lift[flying] = times * (speed - GRAVITY * times / 2) + level - mass[flying]
        dip, lift = (gaussian_filter1d(each, SMOOTHING).astype(np.float32) for each in (dip * (1 - dipped), lift))
        poses = legs.reach(poses, tucks, rot.IDENTITY, dip)
        return Pose(poses.positions + lift[:, None, None] * rot.UP, poses.rotations)

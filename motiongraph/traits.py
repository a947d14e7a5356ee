"""What kind of motion each frame is, where it leads, and how good it looks."""

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats, Ints
from mocap.clip import FPS, Gait
from mocap.gaits import GRAVITY
from mocap.series import smooth

from .reel import Reel

FROUDE_BANDS = (0.08, 0.25, 0.38, 0.5, 0.7, 0.95, 1.25)
PHASES = 16
SOON = round(0.4 * FPS)
TURNING = 0.25  # radians within SOON
SMOOTH_ENOUGH = 0.022  # a joint's third difference, in leg lengths


def _kinds(reel: Reel) -> Ints:
    """A number for each mixture of gait, speed and direction of travel."""
    x, z = reel.velocity.T
    band = np.digitize(np.hypot(x, z) / np.sqrt(GRAVITY * reel.skeleton.leg_length), FROUDE_BANDS)
    way = np.round(np.arctan2(x, z) / (np.pi / 2)).astype(int) % 4 * (band > 0)
    return (band * 4 + way) * len(Gait) + reel.gait


def prospects(reel: Reel) -> Ints:
    """(frames,): frames with one number are about to do much the same, turning included."""
    soon = np.minimum(np.arange(len(reel)) + SOON, reel.starts[reel.clip + 1] - 1)
    return _kinds(reel)[soon] * 3 + np.digitize(reel.track[soon, 2] - reel.track[:, 2], (-TURNING, TURNING))


def _oddness(reel: Reel) -> Floats:
    """Leg lengths by which the limbs are further from the usual pose, for the kind and phase, than a good example's.

    This is what keeps a limp, or a walk with a box, from standing in for a plain walk.
    """
    roles, clips, kinds = reel.skeleton.roles, reel.data.clips, _kinds(reel)
    joints = [*roles.neck[-1:], *(joint for limb in roles.legs + roles.arms for joint in (limb.lower, limb.end))]
    points = np.concatenate([clip.poses.positions[:, joints] for clip in clips])
    points[..., ::2] -= reel.track[:, None, :2]
    points = rot.turn(points, -reel.track[:, 2:]).reshape(len(reel), -1)
    phases = (np.concatenate([clip.labels.phase for clip in clips]) * PHASES).astype(int) % PHASES
    _, cells, counts = np.unique(kinds * PHASES + phases * (reel.gait != Gait.STAND), False, True, True)
    usual = np.stack([np.bincount(cells, column) / counts for column in points.T], axis=1).astype(np.float32)
    odd = np.linalg.norm(points - usual[cells], axis=1) / np.sqrt(len(joints)) / reel.skeleton.leg_length
    for kind in np.unique(kinds):
        odd[kinds == kind] -= np.percentile(odd[kinds == kind], 25)
    return np.maximum(np.concatenate([smooth(part, 0.1 * FPS) for part in np.split(odd, reel.starts[1:-1])]), 0)


def flaws(reel: Reel) -> Floats:
    """(frames,): the cost of showing each frame, for being odd or for a jolt in the capture."""
    roles = reel.skeleton.roles
    joints = [joint for limb in roles.legs + roles.arms for joint in (limb.upper, limb.lower, limb.end)]
    jolts = [
        np.pad(np.linalg.norm(np.diff(clip.poses.positions[:, joints], 3, axis=0), axis=-1).max(axis=1), (1, 2))
        for clip in reel.data.clips
    ]
    rough = np.maximum(np.concatenate(jolts) / reel.skeleton.leg_length / SMOOTH_ENOUGH - 1, 0)
    return 0.5 * _oddness(reel) + 0.15 * rough**2

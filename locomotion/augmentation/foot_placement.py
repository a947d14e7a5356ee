"""Where the feet must go for a body to be in balance, and for its legs to pass each other and not through."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from locomotion.balance import STEP_BLUR, centre_of_mass, needed_lean, stance_lean
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import without_short
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.planting import stance_shifts

ROUNDS = 3  # planting undoes a part of each correction
HARD = 0.1  # radians of lean, from which it is corrected in full. A steady stride keeps the lean that it came with
LONGEST_STANCE = FPS  # a foot that is down for longer is part of a stand, which cannot know what comes next
OVERLEAN = 1.05  # a network gives a little less than it is shown
LEG_MASS = 0.15  # the share of the body's mass that moves with its feet
# In leg lengths.
SHIN_GAP = 0.15  # between the shins' axes as they pass
MOST_CROSSED = 0.05  # by which a leg that is well before or behind the other may be on the wrong side of it
OVERSHOOT = 1.3  # a shin follows its foot only part of the way
SWINGING_SHARE = 4  # a foot in the air gives way so many times as much as one on the ground
_ALONG = np.linspace(0, 1, 4, dtype=np.float32)[:, None]


def _feet(legs: Legs, poses: Pose) -> Floats:
    return (legs.soles(poses).mean(axis=2) + poses.positions[:, legs.ankles]) / 2


def lean_of(legs: Legs, poses: Pose, contacts: Bools) -> Floats:
    """(frames, 2): over the planted feet."""
    return stance_lean(centre_of_mass(legs.skeleton.roles, poses.positions), _feet(legs, poses), contacts)


def balancing(legs: Legs, poses: Pose, contacts: Bools, lean: Floats, kept: Floats) -> Floats:
    """Offsets (frames, legs, 3) for `plant_feet`, where the root needs a hard `lean`.

    `kept` (frames, 2) is a lean beyond what is needed, such as an artist draws, which is to stay.
    """
    offsets = np.zeros((*contacts.shape, 3), np.float32)
    soles, feet, mass = legs.soles(poses), _feet(legs, poses), centre_of_mass(legs.skeleton.roles, poses.positions)
    wanted = OVERLEAN * needed_lean(mass) + kept
    effort = gaussian_filter1d(maximum_filter1d(np.minimum(np.hypot(*lean.T) / HARD, 1) ** 2, 9), STEP_BLUR / 2)
    height = centre_of_mass(legs.skeleton.roles, legs.skeleton.rest.positions)[1]
    standing = np.stack([without_short(down, LONGEST_STANCE) for down in contacts.T], axis=1)
    free = 1 - gaussian_filter1d(maximum_filter1d(1.0 * standing, 9, axis=0), 3, axis=0)
    for _ in range(ROUNDS):
        shifts = offsets.copy()
        shifts[..., ::2] += stance_shifts(legs, soles + offsets[:, :, None], contacts)
        excess = stance_lean(mass + LEG_MASS * shifts.mean(axis=1), feet + shifts, contacts) - wanted
        offsets[..., ::2] += (height * effort[:, None] * excess)[:, None] * free[..., None]
    return offsets


def parting(legs: Legs, poses: Pose, contacts: Bools) -> Floats:
    """Offsets (frames, legs, 3) that move the feet of planted poses aside, until the shins clear each other."""
    left = rot.unit(-np.diff(poses.positions[:, legs.hips], axis=1)[:, 0] * np.array([1, 0, 1], np.float32))
    knees, ankles = poses.positions[:, legs.joints[:, 1]], poses.positions[:, legs.ankles]
    shins = (knees[:, :, None] + _ALONG * (ankles - knees)[:, :, None]) / legs.length
    between = (shins[:, 0, :, None] - shins[:, 1, None]).reshape(len(shins), -1, 3)
    aside = np.einsum("fpk,fk->fp", between, left)
    past = np.square(between).sum(axis=-1) - aside**2
    wanted = np.maximum(SHIN_GAP - past / (2 * SHIN_GAP), -MOST_CROSSED)
    overlap = np.maximum(wanted - aside, 0).max(axis=1) * legs.length
    apart = OVERSHOOT * gaussian_filter1d(maximum_filter1d(overlap, 9), 3)
    giving = gaussian_filter1d(np.where(contacts, 1.0, SWINGING_SHARE), 2, axis=0)
    giving /= giving.sum(axis=1, keepdims=True)
    return ((apart[:, None] * giving * [1, -1])[..., None] * left[:, None]).astype(np.float32)

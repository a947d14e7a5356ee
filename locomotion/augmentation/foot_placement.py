"""Where the feet must go for a body to be in balance, for its legs to pass each other, and how straight they are."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from locomotion.balance import STEP_BLUR, centre_of_mass, needed_lean, stance_lean
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.series import spans, without_short
from mocap.clip import FPS
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.rig.kinematics.planting import stance_shifts

ROUNDS = 3  # planting undoes a part of each correction
HARD = 0.1  # radians of lean, from which it is corrected in full. A steady stride keeps the lean that it came with
LONGEST_STANCE = FPS  # a foot that is down for longer is part of a stand, which cannot know what comes next
# A knee that is bent by less than about so many radians loses this share of its bend. IK leaves every one a little
# bent, and a network that averages many steps bends it more.
NEARLY_STRAIGHT, STRAIGHTENING = 0.4, 0.4
LEG_MASS = 0.15  # the share of the body's mass that moves with its feet
# In leg lengths.
LEAST_START, FIRST_FOOTFALL = 0.1, 0.04  # that the hips go in a first step; and that its foot may land behind them
SHIN_GAP = 0.15  # between the shins' axes as they pass
MOST_CROSSED = 0.05  # by which a leg that is well before or behind the other may be on the wrong side of it
OVERSHOOT = 1.3  # a shin follows its foot only part of the way
SWINGING_SHARE = 4  # a foot in the air gives way so many times as much as one on the ground
_LEVEL = np.array([1, 0, 1], np.float32)
_ALONG = np.linspace(0, 1, 4, dtype=np.float32)[:, None]


def _feet(legs: Legs, poses: Pose) -> Floats:
    return (legs.soles(poses).mean(axis=2) + poses.positions[:, legs.ankles]) / 2


def lean_of(legs: Legs, poses: Pose, contacts: Bools) -> Floats:
    """(frames, 2): over the planted feet."""
    return stance_lean(centre_of_mass(legs.skeleton.roles, poses.positions), _feet(legs, poses), contacts)


def balancing(legs: Legs, poses: Pose, contacts: Bools, lean: Floats, kept: Floats, gain: float) -> Floats:
    """Offsets (frames, legs, 3) for `plant_feet`, where the root needs a hard `lean`.

    `kept` (frames, 2) is a lean beyond what is needed, such as an artist draws, which is to stay. The needed one is
    given `gain` times over. Swinging feet are moved too: a network that is shown only planted ones learns little of it.
    """
    offsets = np.zeros((*contacts.shape, 3), np.float32)
    soles, feet, mass = legs.soles(poses), _feet(legs, poses), centre_of_mass(legs.skeleton.roles, poses.positions)
    wanted = gain * needed_lean(mass) + kept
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


def stepping_off(legs: Legs, poses: Pose, contacts: Bools, first_steps: list[tuple[int, int, int]]) -> Floats:
    """Offsets (frames, legs, 3) for planted poses, by which a foot leaves a stand forwards, and lands under the hips.

    Each of the `first_steps` is its first frame, its last, and its leg. Balance alone would put that foot behind.
    """
    offsets, ankles = np.zeros((*contacts.shape, 3), np.float32), poses.positions[:, legs.ankles] * _LEVEL
    hips = poses.positions[:, legs.hips].mean(axis=1) * _LEVEL
    for start, stop, leg in first_steps:
        swings = start + np.array(spans(~contacts[start : stop + FPS, leg]), int).reshape(-1, 2)
        if len(swings) < 2 or np.linalg.norm(hips[swings[0, 1]] - hips[start]) < LEAST_START * legs.length:
            continue
        (lifted, landed), (left, back) = swings[:2]
        way = rot.unit(hips[landed] - hips[start])
        gone = (ankles[lifted : landed + 1, leg] - ankles[lifted, leg]) @ way
        wanted = max((hips[landed] - ankles[lifted, leg]) @ way - FIRST_FOOTFALL * legs.length, 0)
        short = np.maximum(wanted * _eased(len(gone)) - gone, 0)
        shift = np.r_[short, np.full(left - landed - 1, short[-1]), short[-1] * _eased(back - left)[::-1]]
        offsets[lifted:back, leg] += np.outer(gaussian_filter1d(shift, 1.5, mode="nearest"), way)
    return offsets


def _eased(frames: int) -> Floats:
    return 0.5 - 0.5 * np.cos(np.linspace(0, np.pi, frames))


def parting(legs: Legs, poses: Pose, contacts: Bools) -> Floats:
    """Offsets (frames, legs, 3) that move the feet of planted poses aside, until the shins clear each other."""
    left = rot.unit(-np.diff(poses.positions[:, legs.hips], axis=1)[:, 0] * _LEVEL)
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


def straightened(legs: Legs, poses: Pose, shares: Floats) -> Pose:
    """With more extension in knees that have most of it already, by `shares` (frames,) of STRAIGHTENING."""
    bones = rot.unit(np.diff(poses.positions[:, legs.joints], axis=2))
    bend = rot.to_vector(rot.between(bones[:, :, 0], bones[:, :, 1]))
    half = bend * np.exp(-((rot.length(bend) / NEARLY_STRAIGHT) ** 4)) * STRAIGHTENING / 2 * shares[:, None, None]
    rotations, joints = poses.rotations.copy(), legs.joints[:, :2]
    turns = rot.from_vector(np.stack([half, -half], axis=2).astype(np.float32))
    rotations[:, joints] = rot.multiply(turns, rotations[:, joints])
    return legs.skeleton.turned(poses, rotations)

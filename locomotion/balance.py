"""Leaning into a change of velocity.

The ground can only push a body along the line from its planted feet to its centre of mass. So to accelerate at `a`,
that line must lean by atan(a / g). A lean here is that angle as a vector (x, z) along the ground, in radians.
"""

import numpy as np
import scipy  # which loads `ndimage`, and its 10 MB, only when that is used

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.base.snapshots import Immutable
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from mocap.root_motion import centre
from mocap.skeleton import Roles, Skeleton

STEP_BLUR = 0.17 * FPS  # frames; a Gaussian this wide averages out the sway of a step
# Shares of a body's mass (after de Leva 1996), lumped onto the top, middle and end of the hind and the front limbs.
MASSES = {2: ((0.35, 0.147, 0.075), (0.356, 0.05, 0.022)), 4: ((0.33, 0.08, 0.03), (0.47, 0.06, 0.03))}
# The shares of a lean that the trunk takes. People bank it by half to two thirds, and hardly tip it back to brake.
BANK, FORWARD, BACK = 0.62, 0.75, 0.3
ANIMAL_BANK = 0.6
PELVIS, HEAD = 0.7, 0.25  # of the trunk's


def centre_of_mass(roles: Roles, positions: Floats) -> Floats:
    """(..., 3), from (..., joints, 3)."""
    limbs = [[limb.upper, limb.lower, limb.end] for limb in roles.legs + roles.arms]
    limbs += [[(roles.hips, *roles.spine, *roles.neck)[-1]] * 3] * (4 - len(limbs))
    masses = np.repeat(MASSES[len(roles.legs)], 2, axis=0).ravel() / 2
    return np.einsum("j,...jk->...k", masses, positions[..., np.ravel(limbs), :])


def lean_for(acceleration: Floats) -> Floats:
    """(..., 2), from m/s² as (x, z)."""
    size = rot.length(acceleration) + 1e-9
    return acceleration / size * np.arctan(size / GRAVITY)


def needed_lean(mass: Floats) -> Floats:
    """(frames, 2), from the path of the centre of mass (frames, 3)."""
    acceleration = np.gradient(np.gradient(mass[:, ::2], axis=0), axis=0) * FPS**2
    return lean_for(scipy.ndimage.gaussian_filter1d(acceleration, STEP_BLUR, axis=0, mode="nearest"))


def stance_lean(mass: Floats, feet: Floats, contacts: Bools | Floats) -> Floats:
    """(frames, 2): how a centre of mass (frames, 3) leans over feet (frames, legs, 3), over about a step."""
    above = mass[:, None] - feet
    leans = lean_for(GRAVITY * above[..., ::2] / np.maximum(above[..., 1:2], 1e-3))
    shares = contacts / np.maximum(contacts.sum(axis=1, keepdims=True), 1)
    sums = np.c_[np.einsum("fl,flk->fk", shares, leans), shares.sum(axis=1)]
    blurred = scipy.ndimage.gaussian_filter1d(sums, STEP_BLUR, axis=0, mode="nearest")
    return blurred[:, :2] / (blurred[:, 2:] + 1e-6)


class Leaning(Immutable):
    """Tilts poses about their hips: the legs by the whole lean, the trunk by a part, and the head and feet hardly."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        roles, below = skeleton.roles, skeleton.ancestry > 0
        self._trunk, self._legs = np.ones(len(skeleton), np.float32), np.zeros(len(skeleton), np.float32)
        if len(roles.legs) == 2:
            self._trunk[:] = PELVIS
            self._trunk[below[:, roles.spine[:1]].any(axis=1)] = 1
        for joint, share in zip(roles.neck, np.linspace(1, HEAD, len(roles.neck) + 1)[1:], strict=True):
            self._trunk[below[:, joint]] = share
        for leg in roles.legs:
            self._trunk[below[:, leg.upper]] = 0
            self._legs[below[:, leg.upper] & ~below[:, leg.end]] = 1
        self._height = centre(roles, skeleton.rest)[1] - skeleton.rest.positions[roles.legs[0].end, 1]

    def apply(self, poses: Pose, lean: Floats, heading: Floats) -> Pose:
        """Poses (n, joints), by `lean` (n, 2) in the world. They sink, so that their feet keep their height."""
        roles = self._skeleton.roles
        aside, ahead = rot.turn(lean, -heading).T
        shares = (BANK, np.where(ahead > 0, FORWARD, BACK)) if len(roles.legs) == 2 else (ANIMAL_BANK, 0)
        trunk = rot.turn(np.stack([aside * shares[0], ahead * shares[1]], axis=1), heading)
        x, z = np.moveaxis(trunk[:, None] * self._trunk[:, None] + lean[:, None] * self._legs[:, None], -1, 0)
        turns = rot.from_vector(np.stack([z, 0 * x, -x], axis=-1).astype(np.float32))
        leaned = self._skeleton.turned(poses, rot.multiply(turns, poses.rotations))
        shift = centre(roles, poses) - centre(roles, leaned)
        shift[:, 1] -= self._height * (1 - np.cos(np.hypot(*lean.T)))
        return Pose(leaned.positions + shift[:, None], leaned.rotations)

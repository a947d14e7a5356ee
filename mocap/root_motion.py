"""The root: a body's place and heading on the ground, and poses as seen from it."""

import numpy as np

from .base import rotations as rot
from .base.arrays import Floats
from .base.series import smooth
from .clip import FPS
from .pose import Pose
from .skeleton import Roles


def centre(roles: Roles, poses: Pose) -> Floats:
    """(..., 3): the point between the tops of the legs or, with none, the hips."""
    return poses.positions[..., [leg.upper for leg in roles.legs] or [roles.hips], :].mean(axis=-2)


def back_line(roles: Roles, positions: Floats) -> Floats:
    """(..., 3): the direction from the hips to the shoulders or, with no arms, to the top of what trunk there is."""
    tops = [limb.upper for limb in roles.legs + roles.arms]
    hips, above = positions[..., tops[:2], :].mean(axis=-2), tops[2:] or [*roles.spine, *roles.neck][-1:]
    if not above:
        return rot.unit(hips - positions[..., [leg.end for leg in roles.legs], :].mean(axis=-2))
    return rot.unit(positions[..., above, :].mean(axis=-2) - hips)


def facing(roles: Roles, poses: Pose) -> Floats:
    """(...,) radians: the way that the pelvis faces or, on four legs, the line from hips to shoulders."""
    if not roles.legs:
        left = rot.to_matrix(poses.rotations[..., roles.hips, :])[..., 0]
        return np.arctan2(-left[..., 2], left[..., 0])
    tops = poses.positions[..., [leg.upper for leg in roles.legs], :]
    left = (tops[..., ::2, :] - tops[..., 1::2, :]).sum(axis=-2)
    along = tops[..., -2:, :].sum(axis=-2) - tops[..., :2, :].sum(axis=-2)
    return np.arctan2(along[..., 0] - left[..., 2], along[..., 2] + left[..., 0])


def root_motion(roles: Roles, poses: Pose) -> tuple[Floats, Floats]:
    """A clip's position (frames, 2) and unwrapped heading (frames,), with the sway of the steps smoothed away."""
    return smooth(centre(roles, poses)[:, ::2], 0.2 * FPS), smooth(np.unwrap(facing(roles, poses)), 0.22 * FPS)


def placed(poses: Pose, position: Floats, heading: Floats) -> Pose:
    """Poses given from a root, put in the world with that root at `position` (..., 2), facing `heading` (...)."""
    points = rot.turn(poses.positions, heading[..., None])
    points[..., ::2] += position[..., None, :]
    return Pose(points, rot.multiply(rot.about_y(heading)[..., None, :], poses.rotations))


def seen_from(poses: Pose, position: Floats, heading: Floats) -> Pose:
    """The inverse of `placed`."""
    return placed(poses, rot.turn(-position, -heading), -heading)

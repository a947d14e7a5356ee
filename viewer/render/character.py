"""What a character is drawn as, and the room that it needs in the picture."""

from typing import NamedTuple

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.pose import Pose
from mocap.rig.model import Rig
from mocap.root_motion import centre
from mocap.skeleton import Skeleton

from .mannequin import mannequin
from .mesh import Mesh

_WHITEST = 0.7  # a file's white is taken as this, or the sun would overexpose it
_AIM = 0.52  # the share of a body's height that the camera looks at
_DISTANCE = 2.6  # in heights of the body
_LENGTH_SHARE = 0.85  # a picture is wider than it is high, so a body's length counts for less than its height
_UPRIGHT = 0.7  # an upright body is no longer than this share of its height


def character_mesh(skeleton: Skeleton, rig: Rig | None, coarse: bool) -> tuple[Mesh, Pose]:
    """The rig's own mesh if it has one, and otherwise the mannequin. With a rig, `skeleton` is its `body`.

    The mesh was modelled around joints at the positions of the pose, whose rotations turn it to the skeleton's rest.
    """
    if rig is None or (own := rig.mesh) is None:
        return mannequin(skeleton, coarse), skeleton.rest
    order = np.argsort(-own.weights, axis=1)  # the shader stops at the first weight of zero
    joints = np.take_along_axis(own.joints, order, axis=1)
    weights = np.take_along_axis(own.weights, order, axis=1)
    colours = np.pad(own.colours * _WHITEST, [(0, 0), (0, 1)])
    mesh = Mesh(own.points, own.triangles, joints, weights, colours, own.normals, own.texturing, two_sided=True)
    return mesh, Pose(rig.model.skeleton.rest.positions[rig.joints], rig.stance)


class Framing(NamedTuple):
    """In metres."""

    height: float  # to look at
    ahead: float  # of the root, to look at
    distance: float  # from which the body fills about half of the picture's height
    upright: bool  # whether it fits a narrow picture from the side

    def target(self, ground: Floats, heading: Floats | float) -> Floats:
        """For a root at these places on the ground, (..., 3)."""
        return ground + rot.turn(np.array([0, self.height, self.ahead]), np.asarray(heading))


def framing(skeleton: Skeleton, rig: Rig | None = None) -> Framing:
    """Of the mesh at rest, which may reach far beyond its joints."""
    mesh, modelled = character_mesh(skeleton, rig, coarse=True)
    around = rot.rotate(modelled.rotations[mesh.joints], mesh.points[:, None] - modelled.positions[mesh.joints])
    points = np.einsum("vi,via->va", mesh.weights, skeleton.rest.positions[mesh.joints] + around)
    (left, _, back), (right, top, front) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    root = float(centre(skeleton.roles, skeleton.rest)[2])
    size = max(top, _LENGTH_SHARE * max(front - back, right - left))
    upright = front - back < _UPRIGHT * top
    return Framing(_AIM * top, 0 if upright else (front + back) / 2 - root, _DISTANCE * size, upright)

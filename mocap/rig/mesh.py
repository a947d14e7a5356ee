"""A surface that follows a skeleton, and a plain one for a skeleton that has none."""

from dataclasses import dataclass, field

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.skeleton import Skeleton

_BONE = np.array([[0, 0, 0], [1, 0.2, 0], [0, 0.2, -1], [-1, 0.2, 0], [0, 0.2, 1], [0, 1, 0]])
_FACES = np.array([[0, 2, 1], [0, 3, 2], [0, 4, 3], [0, 1, 4], [5, 1, 2], [5, 2, 3], [5, 3, 4], [5, 4, 1]])
_GREY = (0.55, 0.57, 0.6)


@dataclass(frozen=True)
class Texture:
    """An image, and how it is sampled, in the numbers that glTF and OpenGL share."""

    name: str  # for messages
    image: bytes = field(repr=False)  # as a file holds it; only what draws it need decode it
    wrap_u: int
    wrap_v: int
    min_filter: int
    mag_filter: int


@dataclass(frozen=True)
class Material:
    texture: Texture | None = None
    alpha_cutoff: float = 0.0  # there are holes where the alpha is less
    blended: bool = False  # whether the alpha is its opacity


@dataclass(frozen=True, eq=False)
class Texturing:
    """What a mesh has beyond its vertices' colours, which its textures multiply."""

    uvs: Floats  # (vertices, 2), from the image's top left
    alphas: Floats  # (vertices,)
    materials: tuple[Material, ...]
    triangle_materials: Ints  # (triangles,)


@dataclass(frozen=True, eq=False)
class SkinnedMesh:
    """Around a skeleton's rest pose. Each vertex follows up to four joints."""

    points: Floats  # (vertices, 3)
    normals: Floats  # (vertices, 3)
    triangles: Ints  # (triangles, 3), anticlockwise from outside
    joints: Ints  # (vertices, 4)
    weights: Floats  # (vertices, 4), adding up to one
    colours: Floats  # (vertices, 3): linear red, green and blue
    texturing: Texturing | None = None


def capsule_mesh(skeleton: Skeleton, sides: int) -> SkinnedMesh:
    """A creature's capsules, each a ball of rings that is parted at its equator."""
    assert skeleton.capsules is not None
    owners = np.flatnonzero(skeleton.capsules[:, 3])
    bones, radii = skeleton.capsules[owners, None, :3].astype(float), skeleton.capsules[owners, None, 3:]
    half = np.linspace(0, np.pi / 2, sides // 4 + 1)
    up, around = np.meshgrid(np.r_[half - np.pi / 2, half], np.arange(sides) * 2 * np.pi / sides, indexing="ij")
    ball = np.stack([np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)], axis=-1).reshape(-1, 3)
    normals = rot.rotate(rot.between(np.zeros_like(bones) + rot.UP, bones), ball)
    points = (
        skeleton.rest.positions[owners, None] + radii * normals + bones * (np.arange(up.size) >= up.size / 2)[:, None]
    )
    here = np.arange(up.size).reshape(up.shape)
    beside = np.roll(here, -1, axis=1)
    faces = np.r_[
        np.stack([here[1:-1], beside[1:-1], beside[2:]], -1), np.stack([here[:-2], beside[1:-1], here[1:-1]], -1)
    ]
    triangles = faces.reshape(-1, 3) + up.size * np.arange(len(owners))[:, None, None]
    return _rigid(points.reshape(-1, 3), normals.reshape(-1, 3), triangles.reshape(-1, 3), owners.repeat(up.size))


def _rigid(points: Floats, normals: Floats, triangles: Ints, joints: Ints) -> SkinnedMesh:
    weights, colours = np.tile([1.0, 0, 0, 0], (len(joints), 1)), np.tile(_GREY, (len(joints), 1))
    return SkinnedMesh(points, normals, triangles, joints[:, None] * np.array([1, 0, 0, 0]), weights, colours)


def bone_mesh(skeleton: Skeleton, first: int = 0) -> SkinnedMesh:
    """An octahedron along each bone that starts at the joint `first` or below it."""
    owners = np.r_[skeleton.parents[1:], np.arange(len(skeleton))]
    bones = np.r_[skeleton.offsets[1:], skeleton.tips].astype(float)
    lengths = rot.length(bones)[:, 0]
    drawn = (skeleton.ancestry[owners, first] > 0) & (lengths > 1e-3 * lengths.max())
    owners, bones, lengths = owners[drawn], bones[drawn], lengths[drawn]
    widths = np.minimum(0.2 * lengths, 0.12 * lengths.max(initial=0))
    shapes = _BONE[_FACES] * np.c_[widths, lengths, widths][:, None, None]
    corners = rot.rotate(rot.between(np.zeros_like(bones) + rot.UP, bones)[:, None, None], shapes)
    normals = rot.unit(np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0]))
    joints = np.repeat(owners, _FACES.size)
    points, triangles = corners.reshape(-1, 3) + skeleton.rest.positions[joints], np.arange(len(joints)).reshape(-1, 3)
    return _rigid(points, np.repeat(normals.reshape(-1, 3), 3, axis=0), triangles, joints)

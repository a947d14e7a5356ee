"""Ray casts against the ground and the obstacles, to find what is under the mouse."""

import numpy as np

from locomotion.world.ground import World
from mocap.base.arrays import Floats
from mocap.base.kernels import FEW
from viewer.render.camera import Camera, Point

_FURTHEST = 150.0  # metres
_DISTANCES = np.geomspace(0.3, _FURTHEST, 25 * FEW).reshape(-1, FEW)  # in batches that need no compiled kernel


def under_pixel(world: World, camera: Camera, at: Point, size: tuple[int, int]) -> tuple[Floats | None, int | None]:
    """As `pick`, for a place in a picture of this size."""
    eye = camera.eye(world)
    half = size[1] / 2
    return pick(world, eye, camera.ray(eye, (at[0] - size[0] / 2) / half, 1 - at[1] / half))


def pick(world: World, eye: Floats, ray: Floats) -> tuple[Floats | None, int | None]:
    """The (x, z) at which a ray meets the ground, and the obstacle that it meets before that. Either may be None."""
    far = _to_ground(world, eye, ray)
    x, z, radius, height = world.obstacles.T
    flat = max(float(np.hypot(ray[0], ray[2])), 1e-6)
    ahead = ((x - eye[0]) * ray[0] + (z - eye[2]) * ray[2]) / flat
    chord = radius**2 - ((x - eye[0]) ** 2 + (z - eye[2]) ** 2 - ahead**2)
    hits = []
    for index in np.flatnonzero((chord > 0) & (height > 0) & (ahead > 0)):
        near, through = (ahead[index] + np.array([-1, 1]) * np.sqrt(chord[index])) / flat
        top = world.height(world.obstacles[index, :2]) + height[index]
        if near < (far or np.inf) and eye[1] + min(near * ray[1], through * ray[1]) < top:
            hits.append((near, int(index)))
    return None if far is None else (eye + far * ray)[::2], min(hits)[1] if hits else None


def _to_ground(world: World, eye: Floats, ray: Floats) -> float | None:
    def under(distances: Floats) -> Floats:
        points = eye + distances[:, None] * ray
        return distances[points[:, 1] <= world.height(points)]

    for batch in _DISTANCES:
        if len(beyond := under(batch)):
            return float(under(np.linspace(0.985, 1, FEW) * beyond[0])[0])
    return None

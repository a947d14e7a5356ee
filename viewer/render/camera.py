"""A camera that orbits a point and follows it smoothly."""

from dataclasses import dataclass, field

import numpy as np

from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats

Point = tuple[float, float]  # pixels from the top left of a picture

FIELD_OF_VIEW = np.radians(40)  # from the bottom of the picture to the top
USUAL_PITCH = 0.22  # radians
WATER_PITCH = 0.6  # steep enough to see a swimmer through the surface
_PITCH_LIMITS = (-0.3, 1.45)
_DISTANCE_LIMITS = (1.0, 120.0)  # metres
_NEAR_PLANE = 0.04  # times the distance
_FAR_PLANE = 2000.0  # metres
_CLEARANCE = 0.25  # metres kept between the eye and the ground
_HALF_LIVES = np.array([0.08, 0.25, 0.08])  # seconds; slower up and down, so that steps and jumps do not shake it
_SIGHT = np.linspace(0.25, 1, 16)  # shares of the way from the target to the eye at which the ground is tested


@dataclass(eq=False)
class Camera:
    """It looks at `target` from `distance` metres, along the heading `yaw` and down by `pitch` radians."""

    target: Floats
    distance: float
    yaw: float = 0.0
    pitch: float = USUAL_PITCH
    _lead: Floats = field(init=False)

    def __post_init__(self) -> None:
        self._lead = self.target

    def follow(self, point: Floats, seconds: float) -> None:
        """Ease toward `point` in two stages, so that even a jump of the point starts the camera gently."""
        share = 1 - 0.5 ** (seconds / _HALF_LIVES)
        self._lead = self._lead + (point - self._lead) * share
        self.target = self.target + (self._lead - self.target) * share

    def orbit(self, right: float, up: float) -> None:
        """Turn the view by so many radians."""
        self.yaw -= right
        self.pitch = min(max(self.pitch - up, _PITCH_LIMITS[0]), _PITCH_LIMITS[1])

    def zoom(self, doublings: float) -> None:
        self.distance = min(max(self.distance * 0.5**doublings, _DISTANCE_LIMITS[0]), _DISTANCE_LIMITS[1])

    def on_ground(self, stick: Floats) -> Floats:
        """The world (x, z) of a stick held (right, forward) as the picture shows it."""
        return rot.turn(stick * [-1, 1], np.array(self.yaw))

    def eye(self, world: World) -> Floats:
        """Where the camera is, raised as far as it must be to see the target over the ground."""
        back = np.array([0, np.sin(self.pitch), -np.cos(self.pitch)]) * self.distance
        back = rot.turn(back, np.array(self.yaw))
        sight = self.target + _SIGHT[:, None] * back
        lift = (world.height(sight) - sight[:, 1]) / _SIGHT + _CLEARANCE
        return self.target + back + rot.UP * max(lift.max(), 0)

    def ray(self, eye: Floats, across: float, up: float) -> Floats:
        """The direction seen at a place in the picture, given from its middle in halves of its height."""
        spread = np.tan(FIELD_OF_VIEW / 2)
        return rot.unit(np.array([across * spread, up * spread, -1]) @ look_along(self.target - eye, eye)[:3, :3])

    def view_projection(self, eye: Floats, aspect: float) -> Floats:
        """The 4 x 4 matrix from the world to clip space."""
        near = _NEAR_PLANE * self.distance
        far = _FAR_PLANE
        focal = 1 / np.tan(FIELD_OF_VIEW / 2)
        projection = np.diag([focal / aspect, focal, (far + near) / (near - far), 0])
        projection[2, 3] = 2 * far * near / (near - far)
        projection[3, 2] = -1
        return projection @ look_along(self.target - eye, eye)


def floor_of(world: World, places: Floats) -> Floats:
    """The height that a camera takes characters at these places to stand on. In water, none do."""
    return world.height(places) if world.water is None else np.full(places.shape[:-1], world.water - 1)


def look_along(direction: Floats, eye: Floats) -> Floats:
    """The 4 x 4 matrix from the world to an upright view that looks down its own -Z."""
    right = rot.unit(rot.cross(direction, rot.UP))
    forward = rot.unit(direction)
    view = np.eye(4)
    view[:3, :3] = right, rot.cross(right, forward), -forward
    view[:3, 3] = -view[:3, :3] @ eye
    return view

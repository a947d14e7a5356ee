"""Rendering characters in a world. The window, screenshots and videos all draw through this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from numpy.typing import ArrayLike
from pyglet import gl

from locomotion.world.ground import World
from mocap.base.arrays import Floats
from mocap.pose import Pose
from mocap.rig.model import Rig
from mocap.skeleton import Skeleton

from . import gpu
from .camera import Camera
from .character import character_mesh
from .ground import Ground, Values, obstacles
from .light import ShadowMaps, Sky
from .lines import NO_LINES, Lines
from .materials import upload
from .skinning import SkinnedMesh
from .water import Water

_FOG_DISTANCE = 35  # metres
_FOG_PER_METRE = 3  # is added for each metre of the camera's distance
_MOST_IN_DETAIL = 24  # a larger crowd gets the coarse mannequin
_CUTOUT_RADIUS = 1.4  # leg lengths around the player in which an obstacle is see-through


@dataclass(frozen=True, eq=False)
class Characters:
    """Characters on one skeleton."""

    skeleton: Skeleton
    pose: Pose  # (count, joints)
    rig: Rig | None = None
    first: int = 0  # the first one's number, which picks its colour; 0 is the player


@dataclass(frozen=True, eq=False)
class View:
    camera: Camera
    world: World
    characters: Sequence[Characters]  # the first has the ghost, and is seen through obstacles
    lines: Floats = field(default_factory=lambda: NO_LINES)
    ghost: Pose | None = None  # (joints,), drawn behind the rest, and through the ground
    values: Values | None = None


def columns(width: int, count: int) -> list[tuple[int, int]]:
    """The left edge and the width of each of `count` views side by side."""
    edges = [width * index // count for index in range(count + 1)]
    return [(edges[index], max(edges[index + 1] - edges[index], 1)) for index in range(count)]


class Renderer:
    """Needs a current context. It keeps what it builds for each world and skeleton, so switching back is free."""

    def __init__(self) -> None:
        self.canvas = gpu.Canvas()
        self._sky = Sky()
        self._shadows = ShadowMaps()
        self._lines = Lines()
        self._water = Water()
        self._obstacles = cache(obstacles)
        self._textures = cache(upload)
        self._meshes = cache(self._skinned)
        self._grounds: dict[int, Ground] = {}  # by the heights' id, which `_obstacles` keeps from being used again

    def draw(self, size: tuple[int, int], views: Sequence[View]) -> None:
        """Fill the canvas with these, side by side."""
        gl.glDepthMask(gl.GL_TRUE)
        self.canvas.clear(size)
        for view, (left, width) in zip(views, columns(size[0], len(views)), strict=True):
            self._draw(view, left, width, size[1])
        self.canvas.resolve()

    def _skinned(self, skeleton: Skeleton, rig: Rig | None, count: int) -> SkinnedMesh:
        return SkinnedMesh(*character_mesh(skeleton, rig, coarse=count > _MOST_IN_DETAIL), count, self._textures)

    def _draw(self, view: View, left: int, width: int, height: int) -> None:
        camera = view.camera
        world = view.world
        meshes = [(self._meshes(each.skeleton, each.rig, len(each.pose)), each) for each in view.characters]
        pillars = self._obstacles(world)
        if id(world.heights) not in self._grounds:
            self._grounds[id(world.heights)] = Ground(world)
        eye = camera.eye(world)
        uniforms: dict[str, ArrayLike] = {
            "eye": eye,
            "view_projection": camera.view_projection(eye, width / height),
            "fog_distance": _FOG_DISTANCE + _FOG_PER_METRE * camera.distance,
            **self._shadows.aim(camera),
        }
        _opaque(True)
        for mesh, each in meshes:
            mesh.set_pose(each.pose)
        for light_matrix in self._shadows.passes():
            for mesh, _ in meshes:
                mesh.cast_shadow(light_matrix)
            if pillars:
                pillars.cast_shadow(light_matrix)

        self.canvas.begin(left, width)
        gl.glEnable(gl.GL_CULL_FACE)
        self._grounds[id(world.heights)].draw(camera.target, view.values, uniforms)
        self._sky.draw(uniforms)
        if view.ghost is not None:
            _opaque(False)
            gl.glDepthFunc(gl.GL_ALWAYS)
            mesh, own = meshes[0]
            ghost = self._meshes(own.skeleton, own.rig, 1)
            ghost.set_pose(view.ghost)
            ghost.draw(uniforms | {"ghost": 1})
            mesh.set_pose(own.pose)
            _opaque(True)
        for mesh, each in meshes:
            mesh.draw(uniforms | {"first": each.first})
        if pillars:
            own = view.characters[0]
            cutout = [*own.pose.positions[0, 0], _CUTOUT_RADIUS * own.skeleton.leg_length]
            with gpu.alpha_to_coverage():
                pillars.draw(uniforms | {"cutout": cutout})
        _opaque(False)
        gl.glDisable(gl.GL_CULL_FACE)
        if world.water is not None:
            self._water.draw(world.water, uniforms)
        self._lines.draw(view.lines, uniforms)


def _opaque(opaque: bool) -> None:
    """Whether what is drawn next hides what is behind it, or is blended over that."""
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glDepthFunc(gl.GL_LEQUAL)
    gl.glDepthMask(opaque)
    (gl.glDisable if opaque else gl.glEnable)(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)

"""Pictures of characters in a world. The window, screenshots and films all draw through this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from numpy.typing import ArrayLike
from pyglet import gl

from character.world import World
from mocap.arrays import Floats
from mocap.pose import Pose
from mocap.rig import Rig
from mocap.skeleton import Skeleton

from . import gpu
from .camera import Camera
from .figures import bodies
from .ground import Ground, Values, obstacles
from .light import Shadows, Sky
from .lines import NOTHING, Lines
from .water import Surface


@dataclass(frozen=True, eq=False)
class Bodies:
    """Characters on one skeleton."""

    skeleton: Skeleton
    pose: Pose  # (count, joints)
    rig: Rig | None = None
    first: int = 0  # the first one's number, which picks its colour; 0 is the player


@dataclass(frozen=True, eq=False)
class View:
    camera: Camera
    world: World
    bodies: Sequence[Bodies]  # the first has the ghost, and is seen through obstacles
    lines: Floats = field(default_factory=lambda: NOTHING)
    ghost: Pose | None = None  # (joints,), drawn behind the rest, and through the ground
    values: Values | None = None


def columns(width: int, count: int) -> list[tuple[int, int]]:
    """The left edge and the width of each of `count` views side by side."""
    edges = [width * index // count for index in range(count + 1)]
    return [(edges[index], max(edges[index + 1] - edges[index], 1)) for index in range(count)]


class Stage:
    """Needs a current context. It keeps what it builds for each world and skeleton, so switching back is free."""

    def __init__(self) -> None:
        self.canvas = gpu.Canvas()
        self._sky, self._shadows, self._lines, self._surface = Sky(), Shadows(), Lines(), Surface()
        self._obstacles, self._bodies = cache(obstacles), cache(bodies)
        self._grounds: dict[int, Ground] = {}  # by the heights' id, which `_obstacles` keeps from being used again

    def draw(self, size: tuple[int, int], views: Sequence[View]) -> None:
        """Fill the canvas with these, side by side."""
        gl.glDepthMask(gl.GL_TRUE)
        self.canvas.clear(size)
        for view, (left, width) in zip(views, columns(size[0], len(views)), strict=True):
            self._draw(view, left, width, size[1])
        self.canvas.resolve()

    def _draw(self, view: View, left: int, width: int, height: int) -> None:
        camera, world = view.camera, view.world
        cast = [(self._bodies(each.skeleton, each.rig, len(each.pose)), each) for each in view.bodies]
        pillars = self._obstacles(world)
        if id(world.heights) not in self._grounds:
            self._grounds[id(world.heights)] = Ground(world)
        eye = camera.eye(world)
        scene: dict[str, ArrayLike] = {
            "eye": eye,
            "to_screen": camera.to_screen(eye, width / height),
            "haze_reach": 35 + 3 * camera.distance,
            **self._shadows.aim(camera),
        }
        _solid(True)
        for figures, each in cast:
            figures.place(each.pose)
        for to_sun in self._shadows.passes():
            for figures, _ in cast:
                figures.cast_shadow(to_sun)
            if pillars:
                pillars.cast_shadow(to_sun)

        self.canvas.begin(left, width)
        gl.glEnable(gl.GL_CULL_FACE)
        self._grounds[id(world.heights)].draw(camera.target, view.values, scene)
        self._sky.draw(scene)
        if view.ghost is not None:
            _solid(False)
            gl.glDepthFunc(gl.GL_ALWAYS)
            figures, own = cast[0]
            ghost = self._bodies(own.skeleton, own.rig, 1)
            ghost.place(view.ghost)
            ghost.draw(scene | {"ghostly": 1})
            figures.place(own.pose)
            _solid(True)
        for figures, each in cast:
            figures.draw(scene | {"first": each.first})
        if pillars:
            own = view.bodies[0]
            gl.glEnable(gl.GL_SAMPLE_ALPHA_TO_COVERAGE)
            gl.glEnable(gl.GL_SAMPLE_ALPHA_TO_ONE)
            pillars.draw(scene | {"peephole": [*own.pose.positions[0, 0], 1.4 * own.skeleton.leg_length]})
            gl.glDisable(gl.GL_SAMPLE_ALPHA_TO_COVERAGE)
            gl.glDisable(gl.GL_SAMPLE_ALPHA_TO_ONE)
        _solid(False)
        gl.glDisable(gl.GL_CULL_FACE)
        if world.water is not None:
            self._surface.draw(world.water, scene)
        self._lines.draw(view.lines, scene)


def _solid(solid: bool) -> None:
    """Whether what is drawn next hides what is behind it, or is blended over that."""
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glDepthFunc(gl.GL_LEQUAL)
    gl.glDepthMask(solid)
    (gl.glDisable if solid else gl.glEnable)(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)

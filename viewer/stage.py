"""One picture of characters in a world. The window, screenshots and films all draw through this."""

from functools import cache

from numpy.typing import ArrayLike
from pyglet import gl

from character.world import World
from mocap.arrays import Floats
from mocap.pose import Pose
from mocap.skeleton import Skeleton

from . import gpu
from .camera import Camera
from .figures import Figures
from .ground import Ground, obstacles
from .light import Shadows, Sky
from .lines import Lines
from .mannequin import mannequin

_MOST_IN_DETAIL = 24  # a larger crowd gets the coarse mannequin


class Stage:
    """Needs a current context. It keeps what it builds for each world and skeleton, so switching back is free."""

    def __init__(self) -> None:
        self.canvas = gpu.Canvas()
        self._sky, self._shadows, self._lines = Sky(), Shadows(), Lines()
        self._ground, self._obstacles, self._bodies = cache(Ground), cache(obstacles), cache(_bodies)

    def draw(
        self,
        size: tuple[int, int],
        camera: Camera,
        world: World,
        skeleton: Skeleton,
        pose: Pose,
        overlays: dict[str, Floats],
    ) -> None:
        """Draw `pose`, (count, joints), on the canvas."""
        solids = [self._bodies(skeleton, len(pose))]
        solids[0].place(pose)
        if len(world.obstacles):
            solids.append(self._obstacles(world))
        eye = camera.eye(world)
        scene: dict[str, ArrayLike] = {
            "eye": eye,
            "to_screen": camera.to_screen(eye, size[0] / size[1]),
            "haze_reach": 35 + 3 * camera.distance,
            **self._shadows.aim(camera),
        }
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glEnable(gl.GL_CULL_FACE)
        gl.glDisable(gl.GL_BLEND)
        gl.glDepthFunc(gl.GL_LEQUAL)
        gl.glDepthMask(gl.GL_TRUE)
        for to_sun in self._shadows.passes():
            for solid in solids:
                solid.cast_shadow(to_sun)

        self.canvas.begin(size)
        gl.glEnable(gl.GL_SAMPLE_ALPHA_TO_COVERAGE)
        gl.glEnable(gl.GL_SAMPLE_ALPHA_TO_ONE)
        solids[0].draw(scene)
        for solid in solids[1:]:
            solid.draw(scene | {"peephole": [*camera.target, 1.4 * skeleton.leg_length]})
        gl.glDisable(gl.GL_SAMPLE_ALPHA_TO_COVERAGE)
        gl.glDisable(gl.GL_SAMPLE_ALPHA_TO_ONE)
        self._ground(world).draw(camera.target, scene)
        self._sky.draw(scene)

        gl.glDisable(gl.GL_CULL_FACE)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glDepthMask(gl.GL_FALSE)
        self._lines.draw(overlays, scene)
        self.canvas.resolve()


def _bodies(skeleton: Skeleton, count: int) -> Figures:
    return Figures(mannequin(skeleton, coarse=count > _MOST_IN_DETAIL), skeleton.rest.positions, count)

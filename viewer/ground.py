"""Drawing a world: its chequered ground and its obstacles."""

import numpy as np
from numpy.typing import ArrayLike
from pyglet import gl

from character.world import CELL, World
from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.pose import Pose

from . import gpu
from .figures import Figures
from .light import SHADING
from .shapes import Mesh, Paint, join, loft, skin

_BANDS = ((1, 64), (4, 192), (16, 640), (4096, 8192))  # the mesh's spacing and how far out it is kept, in cells
_SHIFT = 16 * CELL  # the mesh follows the camera in steps that leave its vertices on the same heights
_STONE: Paint = (0.36, 0.38, 0.42, 0.0)

_HEIGHT = f"""
uniform sampler2D heights;
float height(vec2 at) {{ return textureLod(heights, at / ({CELL} * vec2(textureSize(heights, 0))) + 0.5, 0.0).r; }}
"""
_VERTEX = f"""{_HEIGHT}
layout(location = 0) in vec2 offset;
uniform vec2 centre;
uniform mat4 to_screen;
out vec3 place;
void main() {{
    vec2 at = centre + offset;
    place = vec3(at.x, height(at), at.y);
    gl_Position = to_screen * vec4(place, 1.0);
}}"""
_FRAGMENT = f"""{SHADING}{_HEIGHT}
in vec3 place;
out vec4 pixel;

// How much of this pixel lies on lines of the given width through the whole numbers; faded where they would shimmer.
float ruled(float at, float width) {{
    float blur = fwidth(at) + 1e-6, off = abs(fract(at + 0.5) - 0.5);
    float covered = (min(off + blur * 0.6, width / 2.0) - max(off - blur * 0.6, -width / 2.0)) / (1.2 * blur);
    return max(covered, 0.0) * (1.0 - smoothstep(0.15, 0.5, blur));
}}

void main() {{
    vec2 at = place.xz, blur = fwidth(at) + 1e-4;
    vec2 side = (abs(fract((at - blur / 2.0) / 2.0) - 0.5) - abs(fract((at + blur / 2.0) / 2.0) - 0.5)) * 2.0 / blur;
    vec3 colour = vec3(0.36, 0.375, 0.38) * (1.0 + 0.11 * side.x * side.y);
    colour *= 1.0 - 0.2 * max(ruled(at.x * 4.0, 0.03), ruled(at.y * 4.0, 0.03));
    vec3 normal = vec3(0.0, 1.0, 0.0);
#if UNEVEN
    const vec2 STEP = vec2({CELL / 2}, 0.0);
    normal.xz = vec2(height(at - STEP) - height(at + STEP), height(at - STEP.yx) - height(at + STEP.yx)) / {CELL};
    normal = normalize(normal);
    float slope = length(normal.xz), level = height(at);
    colour *= mix(vec3(1.0), vec3(0.92, 0.80, 0.62), smoothstep(0.05, 0.6, slope));
    colour *= 1.0 - 0.3 * ruled(level * 10.0 + 0.37, min(slope * 0.2, 0.1));
#endif
    pixel = shade(colour, place, normal, 0.0);
}}"""


class Ground:
    """A grid, finest under the camera, lifted to the heights as it is drawn: terrain of any size costs the same."""

    def __init__(self, world: World) -> None:
        heights = np.zeros((1, 1)) if world.heights is None else world.heights
        uneven = bool(np.ptp(heights))
        self._program = gpu.Program(_VERTEX, f"#define UNEVEN {uneven:d}\n{_FRAGMENT}")
        self._heights = gpu.Texture("heights")
        self._heights.load(heights.astype(np.float32), gl.GL_R32F, gl.GL_RED)
        self._corner = -CELL * (np.array(heights.shape[::-1]) - 1) / 2
        bands = _BANDS if uneven else ((64, 64), _BANDS[-1])
        ticks = CELL * np.unique(np.concatenate([np.arange(-reach, reach + 1, step) for step, reach in bands]))
        index = np.arange(len(ticks) ** 2).reshape(len(ticks), -1)
        a, b, c, d = index[:-1, :-1], index[1:, :-1], index[:-1, 1:], index[1:, 1:]
        self._geometry = gpu.Geometry(np.stack([a, b, c, c, b, d], axis=-1), (2,))
        self._geometry.load(np.stack(np.meshgrid(ticks, ticks), axis=-1))

    def draw(self, around: Floats, scene: dict[str, ArrayLike]) -> None:
        self._heights.bind()
        self._program.use(centre=self._corner + _SHIFT * np.round((around[[0, 2]] - self._corner) / _SHIFT), **scene)
        self._geometry.draw()


def obstacles(world: World) -> Figures:
    """All of a world's cylinders, as one figure with one joint that never moves."""
    pillars = Figures(join([_pillar(world, *obstacle) for obstacle in world.obstacles]), np.zeros((1, 3)), 1)
    pillars.place(Pose(np.zeros(3), rot.IDENTITY))
    return pillars


def _pillar(world: World, x: float, z: float, radius: float, height: float) -> Mesh:
    """Its top is `height` above the ground at its centre, and it is sunk far enough to meet a slope."""
    base = np.array([x, world.height(np.array([x, z])), z])
    bevel = min(0.03, radius / 4, height / 4)
    outline = [(-2 * radius, 0), (-radius, 0), (height - 2 * bevel, 0), (height - bevel, 0), (height, 1), (height, 2)]
    rings = [(level, radius - inset * bevel, radius - inset * bevel, 0) for level, inset in outline]
    return skin(loft(base, base + rot.UP, (1, 0, 0), rings, 32), _STONE, [0])

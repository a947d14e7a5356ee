"""Drawing a world: its chequered ground, a navigator's value function on that, and its obstacles."""

import numpy as np
from numpy.typing import ArrayLike
from pyglet import gl

from locomotion.world.ground import CELL, World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.pose import Pose

from . import gpu
from .light import SHADING
from .mesh import Mesh, VertexColour, join, loft, skin
from .skinning import SkinnedMesh

_BANDS = ((1, 96), (4, 192), (16, 640), (4096, 8192))  # the mesh's spacing and how far out it is kept, in cells
_SHIFT = 16 * CELL  # the mesh follows the camera in steps that leave its vertices on the same heights
_STONE: VertexColour = (0.36, 0.38, 0.42, 0.0)

Values = tuple[Floats, Floats]  # as `Guided.values` gives them

HEIGHT = f"""
uniform sampler2D heights;
float height(vec2 at) {{ return textureLod(heights, at / ({CELL} * vec2(textureSize(heights, 0))) + 0.5, 0.0).r; }}
"""
_VERTEX = f"""{HEIGHT}
layout(location = 0) in vec2 offset;
uniform vec2 centre;
uniform mat4 view_projection;
out vec3 place;
void main() {{
    vec2 at = centre + offset;
    place = vec3(at.x, height(at), at.y);
    gl_Position = view_projection * vec4(place, 1.0);
}}"""
_FRAGMENT = f"""{SHADING}{HEIGHT}
uniform float floor_level;  // the ground is tinted by its height over this
uniform sampler2D values;  // each place's value from 0 to 1, and whether it has one
uniform vec4 value_bounds;  // the corner and the size of the ground that they cover
in vec3 place;
out vec4 pixel;

// How much of this pixel lies on lines of the given width through the whole numbers; faded where they would shimmer.
float ruled(float at, float width) {{
    float blur = fwidth(at) + 1e-6, off = abs(fract(at + 0.5) - 0.5);
    float covered = (min(off + blur * 0.6, width / 2.0) - max(off - blur * 0.6, -width / 2.0)) / (1.2 * blur);
    return max(covered, 0.0) * (1.0 - smoothstep(0.15, 0.5, blur));
}}

vec2 slope_at(vec2 at, vec2 reach) {{
    vec2 x = vec2(reach.x, 0.0), z = vec2(0.0, reach.y);
    return vec2(height(at + x) - height(at - x), height(at + z) - height(at - z)) / (2.0 * reach);
}}

vec3 heat(float value) {{
    vec3 low = mix(vec3(0.07, 0.03, 0.2), vec3(0.03, 0.25, 0.36), smoothstep(0.0, 0.45, value));
    return mix(mix(low, vec3(0.12, 0.5, 0.2), smoothstep(0.4, 0.8, value)), vec3(0.75, 0.7, 0.1), pow(value, 7.0));
}}

void main() {{
    vec2 at = place.xz, blur = fwidth(at) + 1e-4;
    vec2 side = (abs(fract((at - blur / 2.0) / 2.0) - 0.5) - abs(fract((at + blur / 2.0) / 2.0) - 0.5)) * 2.0 / blur;
    float pattern = 1.0 + 0.09 * side.x * side.y;
    pattern *= 1.0 - 0.2 * max(ruled(at.x * 4.0, 0.03), ruled(at.y * 4.0, 0.03));
    vec3 colour = vec3(0.36, 0.375, 0.38), normal = vec3(0.0, 1.0, 0.0);
#if UNEVEN
    // Slopes are smoothed over a cell, except at a crease, such as a step's, which is kept as sharp as a pixel.
    vec2 broad = slope_at(at, max(blur, {CELL / 2})), sharp = slope_at(at, max(0.6 * blur, 0.006));
    float crease = max(smoothstep(0.1, 0.2, distance(broad, sharp)), 1.0 - smoothstep(0.0, 0.01, length(sharp)));
    vec2 slope = mix(broad, sharp, crease);
    vec3 facet = cross(dFdx(place), dFdy(place));
    normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    const vec2 ASIDE = vec2(0.14, -0.14);
    float level = height(at), steep = smoothstep(0.7, 1.3, max(length(slope), length(facet.xz) / abs(facet.y)));
    float around = height(at + ASIDE) + height(at - ASIDE) + height(at + ASIDE.xx) + height(at - ASIDE.xx);
    colour = mix(colour, vec3(0.47, 0.40, 0.28), smoothstep(0.0, 0.25, level - floor_level));
    colour = mix(colour, vec3(0.22, 0.33, 0.17), smoothstep(0.9, 1.4, level - floor_level));
    colour *= (1.0 - 0.22 * smoothstep(0.0, 0.35, length(slope))) * (1.0 - 0.38 * steep);
    colour *= 1.0 + clamp(3.0 * (level - around / 4.0), -0.35, 0.15);
    pattern *= 1.0 - 0.3 * ruled(level * 10.0 + 0.37, min(length(slope) * 0.15, 0.06));
    pattern = mix(pattern, 1.0, steep);
#endif
    if (value_bounds.z > 0.0) {{
        vec2 within = (at - value_bounds.xy) / value_bounds.zw, value = textureLod(values, within, 0.0).rg;
        float share = clamp(value.r / max(value.g, 1e-3), 0.0, 1.0), known = smoothstep(0.3, 0.7, value.g);
        vec2 inside = clamp((0.5 - abs(within - 0.5)) * value_bounds.zw / blur, 0.0, 1.0);
        float contour = ruled(share * 20.0 + 0.5, 1.2 * fwidth(share * 20.0));
        colour = mix(colour, mix(vec3(0.05), heat(share) + 0.12 * contour, known), inside.x * inside.y);
    }}
    pixel = shade(colour * pattern, place, normal, 0.0);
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
        self._floor = float(np.percentile(heights[:: len(heights) // 200 + 1, :: len(heights.T) // 200 + 1], 15))
        self._values = gpu.Texture("values")
        self._value_bounds = np.zeros(4)
        self._shown: Values | None = None
        bands = _BANDS if uneven else ((64, 64), _BANDS[-1])
        ticks = CELL * np.unique(np.concatenate([np.arange(-reach, reach + 1, step) for step, reach in bands]))
        index = np.arange(len(ticks) ** 2).reshape(len(ticks), -1)
        a = index[:-1, :-1]
        b = index[1:, :-1]
        c = index[:-1, 1:]
        d = index[1:, 1:]
        self._geometry = gpu.Geometry(np.stack([a, b, c, c, b, d], axis=-1), (2,))
        self._geometry.load(np.stack(np.meshgrid(ticks, ticks), axis=-1))

    def draw(self, around: Floats, values: Values | None, uniforms: dict[str, ArrayLike]) -> None:
        """This leaves its heights bound, for whatever is to lie on them."""
        if values is not None and values is not self._shown:
            self._load(values)
        self._values.bind()
        self._heights.bind()
        centre = self._corner + _SHIFT * np.round((around[[0, 2]] - self._corner) / _SHIFT)
        self._program.use(
            centre=centre, floor_level=self._floor, value_bounds=self._value_bounds * (values is not None), **uniforms
        )
        self._geometry.draw()

    def _load(self, values: Values) -> None:
        """The few worst places share the lowest colour, so that they do not flatten the rest."""
        grid, (first, last) = values
        self._shown = values
        known = np.isfinite(grid)
        low, high = np.percentile(grid[known], [3, 100]) if known.any() else (0, 0)
        value = np.where(known, np.clip((grid - low) / max(high - low, 1e-9), 0, 1), 0)
        self._values.load(np.stack([value, known], axis=-1).astype(np.float32), gl.GL_RG32F, gl.GL_RG)
        cell = (last - first) / np.maximum(np.array(grid.shape[::-1]) - 1, 1)
        self._value_bounds = np.r_[first - cell / 2, last - first + cell]


def obstacles(world: World) -> SkinnedMesh | None:
    """The cylinders that stand above the ground, as one mesh with one joint that never moves."""
    if not len(seen := world.obstacles[world.obstacles[:, 3] > 0]):
        return None
    still = Pose(np.zeros((1, 3)), rot.IDENTITY[None])
    pillars = SkinnedMesh(join([_pillar(world, *obstacle) for obstacle in seen]), still, 1)
    pillars.set_pose(still)
    return pillars


def _pillar(world: World, x: float, z: float, radius: float, height: float) -> Mesh:
    """Its top is `height` above the ground at its centre, and it is sunk far enough to meet a slope."""
    base = np.array([x, world.height(np.array([x, z])), z])
    bevel = min(0.03, radius / 4, height / 4)
    outline = [(-2 * radius, 0), (-radius, 0), (height - 2 * bevel, 0), (height - bevel, 0), (height, 1), (height, 2)]
    rings = [(level, radius - inset * bevel, radius - inset * bevel, 0) for level, inset in outline]
    return skin(loft(base, base + rot.UP, (1, 0, 0), rings, 32), _STONE, [0])

"""Lines and dots in the world. They are rows of one table, which is drawn in one call."""

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Floats

from . import gpu
from .ground import HEIGHT

_WIDTHS = (3, 3, 4, 2)  # start, end, colour, and the radius with whether it lies flat
NO_LINES = np.zeros((0, sum(_WIDTHS)), np.float32)
ON_GROUND = -1e4  # a height that is lifted to the ground's

_VERTEX = f"""{HEIGHT}
layout(location = 0) in vec3 given_start;
layout(location = 1) in vec3 given_end;
layout(location = 2) in vec4 vertex_colour;
layout(location = 3) in vec2 shape;
uniform mat4 view_projection;
uniform vec3 eye;
out vec2 at;  // metres along the segment and across it, as the eye sees it
flat out vec2 size;
flat out vec4 colour;
vec3 lifted(vec3 point, float by) {{ return vec3(point.x, max(point.y, height(point.xz) + by), point.z); }}
void main() {{
    float radius = shape.x, lying = shape.y, clear = mix(radius, 0.003, lying);
    vec3 start = lifted(given_start, clear), line = lifted(given_end, clear) - start;
    vec3 toward = normalize(eye - start), view = mix(toward, vec3(0.0, 1.0, 0.0), lying);
    vec3 across = normalize(cross(view, line + vec3(1e-5, 0.0, 2e-5))), along = cross(across, view);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 margin = (2.0 * corner - 1.0) * (radius + 0.002 * distance(eye, start));
    size = vec2(dot(line, along), radius);
    at = vec2(corner.x * size.x, 0.0) + margin;
    colour = vertex_colour;
    vec3 place = start + corner.x * line + margin.x * along + margin.y * across;
    place.y = mix(place.y, lifted(place, clear).y, lying);
    gl_Position = view_projection * vec4(place + mix(0.08, 0.01, lying) * toward, 1.0);
}}"""
_FRAGMENT = """
in vec2 at;
flat in vec2 size;
flat in vec4 colour;
out vec4 pixel;
void main() {
    float outside = length(at - vec2(clamp(at.x, 0.0, size.x), 0.0)) - size.y;
    pixel = vec4(colour.rgb, 1.0) * colour.a * clamp(0.5 - outside / (fwidth(outside) + 1e-6), 0.0, 1.0);
}"""


def segments(starts: Floats, ends: Floats, colour: ArrayLike, radius: float, flat: bool = False) -> Floats:
    """Rows for (..., 3) ends, none of which goes under the ground. `flat` ones lie level, or on its slope."""
    table = np.empty((*starts.shape[:-1], NO_LINES.shape[1]), np.float32)
    table[..., :3] = starts
    table[..., 3:6] = ends
    table[..., 6:10] = colour
    table[..., 10:] = (radius, flat)
    return table.reshape(-1, NO_LINES.shape[1])


def line(points: Floats, colour: ArrayLike, radius: float) -> Floats:
    """Through (..., points, 3)."""
    return segments(points[..., :-1, :], points[..., 1:, :], colour, radius)


def dots(points: Floats, colour: ArrayLike, radius: float) -> Floats:
    return segments(points, points, colour, radius)


class Lines:
    def __init__(self) -> None:
        self._program = gpu.Program(_VERTEX, _FRAGMENT)
        self._quads = gpu.quad(_WIDTHS)

    def draw(self, table: Floats, uniforms: dict[str, ArrayLike]) -> None:
        if len(table):
            self._program.use(**uniforms)
            self._quads.load(table)
            self._quads.draw(len(table))

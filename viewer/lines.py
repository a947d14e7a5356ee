"""Drawing a controller's overlays as beaded lines."""

import numpy as np
from numpy.typing import ArrayLike

from mocap.arrays import Floats

from . import gpu

_COLOURS = np.array(
    [(0.05, 0.45, 0.95), (0.1, 0.7, 0.35), (0.85, 0.2, 0.55), (0.95, 0.8, 0.1)]
)  # in the overlays' order
_RADIUS, _BEAD, _LIFT = 0.006, 0.016, 0.015  # metres
_OPACITY_OF_OTHERS = 0.25

_VERTEX = f"""
layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;
layout(location = 2) in vec4 paint;
uniform mat4 to_screen;
uniform vec3 eye;
out vec2 at;  // metres along the segment and across it, as the eye sees it
flat out float span;
flat out vec4 colour;
void main() {{
    vec3 view = normalize(eye - start), line = end - start;
    vec3 across = normalize(cross(view, line + vec3(1e-5, 0.0, 2e-5))), along = cross(across, view);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1), margin = (2.0 * corner - 1.0) * {1.3 * _BEAD};
    span = dot(line, along);
    at = vec2(corner.x * span, 0.0) + margin;
    colour = paint;
    vec3 place = start + corner.x * line + margin.x * along + margin.y * across;
    gl_Position = to_screen * vec4(place + vec3(0.0, {_LIFT}, 0.0) + 0.02 * view, 1.0);
}}"""
_FRAGMENT = f"""
in vec2 at;
flat in float span;
flat in vec4 colour;
out vec4 pixel;
void main() {{
    float outside = length(at - vec2(clamp(at.x, 0.0, span), 0.0)) - {_RADIUS};
    outside = min(outside, length(at - vec2(span, 0.0)) - {_BEAD});
    pixel = vec4(colour.rgb, 1.0) * colour.a * clamp(0.5 - outside / length(fwidth(at)), 0.0, 1.0);
}}"""


class Lines:
    def __init__(self) -> None:
        self._program, self._quads = gpu.Program(_VERTEX, _FRAGMENT), gpu.quad((3, 3, 4))

    def draw(self, overlays: dict[str, Floats], scene: dict[str, ArrayLike]) -> None:
        """Each overlay is (count, points, 3). All are drawn in one call, the player's the strongest."""
        if not overlays:
            return
        tables = []
        for index, points in enumerate(overlays.values()):
            table = np.empty((*points.shape[:2], 10), np.float32)
            table[:, 1:, :3], table[:, :1, :3], table[..., 3:6] = points[:, :-1], points[:, :1], points
            table[..., 6:9], table[0, :, 9], table[1:, :, 9] = _COLOURS[index % len(_COLOURS)], 1, _OPACITY_OF_OTHERS
            tables.append(table.reshape(-1, 10))
        segments = np.concatenate(tables)
        self._program.use(**scene)
        self._quads.load(segments)
        self._quads.draw(len(segments))

"""The surface of a world's water. Its ripples stay where they are, so that they show a swimmer's way."""

from numpy.typing import ArrayLike

from . import gpu
from .light import SHADING

_VERTEX = """
uniform vec3 eye;
uniform float level;
uniform mat4 view_projection;
out vec3 place;
void main() {
    place = vec3(eye.x, level, eye.z) + 300.0 * (vec3(gl_VertexID % 2, 0.5, gl_VertexID / 2) - 0.5);
    gl_Position = view_projection * vec4(place, 1.0);
}"""
_FRAGMENT = f"""{SHADING}
in vec3 place;
out vec4 pixel;
void main() {{
    vec2 at = place.xz, waves = cos(4.1 * at + 1.7 * sin(2.3 * at.yx)) + 0.5 * cos(9.7 * at.yx + 2.0 * sin(3.1 * at));
    vec3 normal = normalize(vec3(0.0, 1.0, 0.0) + 0.05 * vec3(waves.x, 0.0, waves.y) / (1.0 + 30.0 * fwidth(at.x)));
    float cover = 0.3 + 0.7 * pow(1.0 - abs(dot(normal, normalize(eye - place))), 6.0);
    pixel = vec4(shade(vec3(0.02, 0.24, 0.36), place, normal, 0.4).rgb * cover, cover);
}}"""


class Water:
    def __init__(self) -> None:
        self._program = gpu.Program(_VERTEX, _FRAGMENT)
        self._geometry = gpu.quad()

    def draw(self, level: float, uniforms: dict[str, ArrayLike]) -> None:
        self._program.use(level=level, **uniforms)
        self._geometry.draw()

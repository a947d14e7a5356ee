"""The sun, the sky and the shadows, and the shading that every solid thing shares."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from pyglet import gl

from mocap.base import rotations as rot
from mocap.base.arrays import Floats

from . import gpu
from .camera import Camera, look_along

SUN = rot.unit(np.array([0.5, 0.8, -0.3]))  # toward the sun
_TEXELS = 1024  # across each of the two shadow maps
_FAR_MAP = 6  # how many times wider the second map is
_DEPTH = 60.0  # metres toward the sun and away from it in which things cast shadows

_ATMOSPHERE = f"""
const vec3 SUN = vec3({SUN[0]}, {SUN[1]}, {SUN[2]});
const vec3 HORIZON = vec3(0.72, 0.79, 0.86), ZENITH = vec3(0.16, 0.36, 0.76);
uniform vec3 eye;
vec4 gamma_encoded(vec3 light) {{ return vec4(sqrt(light), 1.0); }}
"""

SHADING = f"""{_ATMOSPHERE}
uniform sampler2DShadow shadow_map;
uniform mat4 light_matrix;
uniform float shadow_radius, fog_distance;

float sunlit(vec3 place, vec3 outward) {{
    const float TEXEL = 1.0 / {_TEXELS}.0;
    vec3 seen = (light_matrix * vec4(place, 1.0)).xyz;
    float edge = max(abs(seen.x), abs(seen.y)), far = step(0.98, edge), scale = mix(1.0, {_FAR_MAP}.0, far);
    seen += mat3(light_matrix) * outward * (4.0 * TEXEL * shadow_radius * scale);
    vec3 at = vec3(seen.xy / scale, seen.z) * 0.5 + 0.5;
    at.x = (at.x + far) * 0.5;
    vec3 a = vec3(0.5, 0.4, 0.0) * TEXEL, b = vec3(-0.2, 1.0, 0.0) * TEXEL;
    float lit = texture(shadow_map, at + a) + texture(shadow_map, at - a)
              + texture(shadow_map, at + b) + texture(shadow_map, at - b);
    return mix(lit * 0.25, 1.0, smoothstep(0.8, 0.98, edge / {_FAR_MAP}.0));
}}

// `body` is 1 for things that are glossy and cast shadows, on themselves too, and 0 for the ground.
vec4 shade(vec3 colour, vec3 place, vec3 normal, float body) {{
    float away = distance(eye, place);
    vec3 view = (eye - place) / away;
    float facing = max(dot(normal, view), 0.0), sun = max(dot(normal, SUN), 0.0) * sunlit(place, normal * body);
    vec3 ambient = mix(vec3(0.20, 0.19, 0.18), vec3(0.38, 0.43, 0.54), normal.y * 0.5 + 0.5);
    vec3 light = colour * (ambient + vec3(0.90, 0.83, 0.70) * sun + 0.36 * body * facing);
    light += body * 0.22 * sun * pow(max(dot(normal, normalize(view + SUN)), 0.0), 40.0);
    light += body * 0.16 * HORIZON * pow(1.0 - facing, 4.0);
    float depth = away / fog_distance;
    return gamma_encoded(mix(HORIZON, light, exp(-depth * depth)));
}}
"""

_SKY_VERTEX = """
uniform mat4 inverse_view_projection;
out vec4 far;
void main() {
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 1.0, 1.0);
    far = inverse_view_projection * gl_Position;
}"""
_SKY_FRAGMENT = f"""{_ATMOSPHERE}
in vec4 far;
out vec4 pixel;
void main() {{
    vec3 ray = normalize(far.xyz / far.w - eye);
    vec3 light = mix(ZENITH, HORIZON, exp(-4.5 * max(ray.y, 0.0)));
    pixel = gamma_encoded(light + vec3(0.6, 0.5, 0.3) * pow(max(dot(ray, SUN), 0.0), 24.0));
}}"""


class Sky:
    def __init__(self) -> None:
        self._program = gpu.Program(_SKY_VERTEX, _SKY_FRAGMENT)
        self._quad = gpu.quad()

    def draw(self, uniforms: dict[str, ArrayLike]) -> None:
        self._program.use(inverse_view_projection=np.linalg.inv(np.asarray(uniforms["view_projection"])), **uniforms)
        self._quad.draw()


class ShadowMaps:
    """Two cascades side by side in one texture: a sharp one around the camera's target, and a wide one."""

    def __init__(self) -> None:
        self._map = gpu.Texture("shadow_map")
        self._frame = gpu.new(gl.glGenFramebuffers)
        self._map.load(np.ones((_TEXELS, 2 * _TEXELS), np.float32), gl.GL_DEPTH_COMPONENT24, gl.GL_DEPTH_COMPONENT)
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_COMPARE_MODE, gl.GL_COMPARE_REF_TO_TEXTURE)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._frame)
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, gl.GL_TEXTURE_2D, self._map.name, 0)
        gl.glDrawBuffer(gl.GL_NONE)
        gl.glReadBuffer(gl.GL_NONE)

    def aim(self, camera: Camera) -> dict[str, ArrayLike]:
        """Centre the maps on what the camera looks at, and give the uniforms that SHADING needs to read them."""
        radius = float(np.ceil(camera.distance))
        view = look_along(-SUN, camera.target)
        texel = 2 * radius * _FAR_MAP / _TEXELS
        view[:2, 3] = np.round(view[:2, 3] / texel) * texel  # moving by whole texels keeps the edges from crawling
        self._light_matrix = np.diag([1 / radius, 1 / radius, -1 / (_DEPTH + 4 * radius), 1]) @ view
        return {"light_matrix": self._light_matrix, "shadow_radius": radius}

    def passes(self) -> Iterator[Floats]:
        """Make each map the target in turn, and give the matrix to draw the things that cast shadows with."""
        self._map.bind()
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._frame)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
        for index, scale in enumerate((1, _FAR_MAP)):
            gl.glViewport(index * _TEXELS, 0, _TEXELS, _TEXELS)
            yield np.diag([1 / scale, 1 / scale, 1, 1]) @ self._light_matrix

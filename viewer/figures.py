"""Drawing any number of copies of a skinned mesh in one call."""

import numpy as np
from numpy.typing import ArrayLike
from pyglet import gl

from mocap.arrays import Floats
from mocap.pose import Pose

from . import gpu
from .light import SHADING
from .shapes import Mesh

_VERTEX = """
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 rest_normal;
layout(location = 2) in vec4 joints;
layout(location = 3) in vec4 weights;
layout(location = 4) in vec4 paint;
uniform samplerBuffer poses;  // a position and a rotation for each joint: of the rest pose, then of each copy
uniform float joint_count;
uniform mat4 to_screen;
out vec3 place, normal, colour;

const vec3 PLAYER = vec3(0.80, 0.25, 0.045);
const vec3 OTHERS[5] = vec3[](
    vec3(0.1, 0.26, 0.52), vec3(0.66, 0.66, 0.62), vec3(0.07, 0.36, 0.35), vec3(0.3, 0.24, 0.5), vec3(0.3, 0.44, 0.6)
);
vec3 turn(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

void main() {
    place = normal = vec3(0.0);
    for (int i = 0; i < 4 && weights[i] > 0.0; i++) {
        int rest = 2 * int(joints[i]), own = rest + 2 * int(joint_count) * (gl_InstanceID + 1);
        vec4 rotation = texelFetch(poses, own + 1);
        place += weights[i] * (texelFetch(poses, own).xyz + turn(rotation, point - texelFetch(poses, rest).xyz));
        normal += weights[i] * turn(rotation, rest_normal);
    }
    colour = mix(paint.rgb, gl_InstanceID == 0 ? PLAYER : OTHERS[gl_InstanceID % 5], paint.a);
    gl_Position = to_screen * vec4(place, 1.0);
}"""
_FRAGMENT = f"""{SHADING}
in vec3 place, normal, colour;
out vec4 pixel;
uniform vec4 peephole;  // a ball, as centre and radius, that must show through whatever is in front of it
void main() {{
    pixel = shade(colour, place, normalize(normal), 1.0);
    vec3 sight = peephole.xyz - eye;
    float share = dot(place - eye, sight) / dot(sight, sight);
    if (peephole.w > 0.0 && share < 0.92)
        pixel.a = mix(0.25, 1.0, smoothstep(0.9, 1.1, length((place - eye) / share - sight) / peephole.w));
}}"""


class Figures:
    """`count` copies of a mesh that was modelled around joints at `rest` (joints, 3). The first is the player."""

    def __init__(self, mesh: Mesh, rest: Floats, count: int) -> None:
        self._lit, self._depth = gpu.Program(_VERTEX, _FRAGMENT), gpu.Program(_VERTEX, "void main() {}")
        self._geometry = gpu.Geometry(mesh.triangles, (3, 3, 4, 4, 4))
        self._geometry.load(np.hstack([mesh.points, mesh.normals, mesh.joints, mesh.weights, mesh.paint]))
        self._buffer, self._texture = gpu.new(gl.glGenBuffers), gpu.new(gl.glGenTextures)
        self._poses = np.zeros((count + 1, len(rest), 8), np.float32)
        self._poses[0, :, :3] = rest

    def place(self, pose: Pose) -> None:
        """Pose the copies, (count, joints)."""
        self._poses[1:, :, :3], self._poses[1:, :, 4:] = pose.positions, pose.rotations
        gpu.fill(gl.GL_TEXTURE_BUFFER, self._buffer, self._poses, gl.GL_STREAM_DRAW)

    def cast_shadow(self, to_sun: Floats) -> None:
        self._draw(self._depth, {"to_screen": to_sun})

    def draw(self, scene: dict[str, ArrayLike]) -> None:
        self._draw(self._lit, scene)

    def _draw(self, program: gpu.Program, uniforms: dict[str, ArrayLike]) -> None:
        program.use(joint_count=self._poses.shape[1], **uniforms)
        gl.glActiveTexture(gl.GL_TEXTURE0 + gpu.UNITS["poses"])
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self._texture)
        gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA32F, self._buffer)
        self._geometry.draw(len(self._poses) - 1)

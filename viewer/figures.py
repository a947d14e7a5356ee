"""Drawing any number of copies of a skinned mesh in one call."""

import numpy as np
from numpy.typing import ArrayLike
from pyglet import gl

from mocap.arrays import Floats
from mocap.pose import Pose
from mocap.rig import Rig
from mocap.skeleton import Skeleton

from . import gpu
from .light import SHADING
from .mannequin import mannequin
from .shapes import Mesh

_VERTEX = """
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 rest_normal;
layout(location = 2) in vec4 joints;
layout(location = 3) in vec4 weights;
layout(location = 4) in vec4 paint;
uniform samplerBuffer poses;  // a position and a rotation for each joint: of the rest pose, then of each copy
uniform float joint_count, first;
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
        vec4 a = texelFetch(poses, own + 1), b = texelFetch(poses, rest + 1);
        vec4 rotation = vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
        place += weights[i] * (texelFetch(poses, own).xyz + turn(rotation, point - texelFetch(poses, rest).xyz));
        normal += weights[i] * turn(rotation, rest_normal);
    }
    int number = gl_InstanceID + int(first);
    colour = mix(paint.rgb, number == 0 ? PLAYER : OTHERS[number % 5], paint.a);
    gl_Position = to_screen * vec4(place, 1.0);
}"""
_FRAGMENT = f"""{SHADING}
in vec3 place, normal, colour;
out vec4 pixel;
uniform vec4 peephole;  // a ball, as centre and radius, that must show through whatever is in front of it
uniform float ghostly;
void main() {{
    if (ghostly > 0.0) {{
        float rim = 1.0 - abs(dot(normalize(normal), normalize(eye - place)));
        pixel = vec4(mix(vec3(0.3, 0.9, 1.0), vec3(0.0, 0.45, 0.7), rim * rim), 1.0) * (0.5 + 0.4 * rim);
        return;
    }}
    pixel = shade(colour, place, normalize(gl_FrontFacing ? normal : -normal), 1.0);
    vec3 sight = peephole.xyz - eye;
    float share = dot(place - eye, sight) / dot(sight, sight);
    if (peephole.w > 0.0 && share < 0.92)
        pixel.a = mix(0.25, 1.0, smoothstep(0.9, 1.1, length((place - eye) / share - sight) / peephole.w));
}}"""
_MOST_IN_DETAIL = 24  # a larger crowd gets the coarse mannequin
_WHITEST = 0.7  # a file's white is taken as this, or the sun would burn its shape out


class Figures:
    """`count` copies of a mesh. The first is the player.

    The mesh was modelled around joints at the positions of `rest`, whose rotations turn it to the skeleton's own rest.
    """

    def __init__(self, mesh: Mesh, rest: Pose, count: int, two_sided: bool = False) -> None:
        self._lit, self._depth = gpu.Program(_VERTEX, _FRAGMENT), gpu.Program(_VERTEX, "void main() {}")
        self._two_sided, self._poses = two_sided, np.zeros((count + 1, len(rest), 8), np.float32)
        self._poses[0, :, :3], self._poses[0, :, 4:] = rest.positions, rest.rotations
        self._geometry = gpu.Geometry(mesh.triangles, (3, 3, 4, 4, 4))
        self._geometry.load(np.hstack([mesh.points, mesh.normals, mesh.joints, mesh.weights, mesh.paint]))
        self._buffer, self._texture = gpu.new(gl.glGenBuffers), gpu.new(gl.glGenTextures)

    def place(self, pose: Pose) -> None:
        """Pose the copies, (count, joints)."""
        self._poses[1:, :, :3], self._poses[1:, :, 4:] = pose.positions, pose.rotations
        gpu.fill(gl.GL_TEXTURE_BUFFER, self._buffer, self._poses, gl.GL_STREAM_DRAW)

    def cast_shadow(self, to_sun: Floats) -> None:
        self._draw(self._depth, {"to_screen": to_sun})

    def draw(self, scene: dict[str, ArrayLike]) -> None:
        self._draw(self._lit, {"ghostly": 0, "first": 0} | scene)

    def _draw(self, program: gpu.Program, uniforms: dict[str, ArrayLike]) -> None:
        program.use(joint_count=self._poses.shape[1], **uniforms)
        gl.glActiveTexture(gl.GL_TEXTURE0 + gpu.UNITS["poses"])
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self._texture)
        gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA32F, self._buffer)
        (gl.glDisable if self._two_sided else gl.glEnable)(gl.GL_CULL_FACE)
        self._geometry.draw(len(self._poses) - 1)


def bodies(skeleton: Skeleton, rig: Rig | None, count: int) -> Figures:
    """The rig's own mesh if it has one, and otherwise the mannequin. With a rig, `skeleton` is its `body`."""
    if rig is None or (own := rig.mesh) is None:
        return Figures(mannequin(skeleton, coarse=count > _MOST_IN_DETAIL), skeleton.rest, count)
    order = np.argsort(-own.weights, axis=1)  # the shader stops at the first weight of zero
    joints, weights = np.take_along_axis(own.joints, order, axis=1), np.take_along_axis(own.weights, order, axis=1)
    paint = np.pad(own.colours * _WHITEST, [(0, 0), (0, 1)])
    mesh = Mesh(own.points, own.triangles, joints, weights, paint, own.normals)
    return Figures(mesh, Pose(rig.model.skeleton.rest.positions[rig.joints], rig.stance), count, two_sided=True)

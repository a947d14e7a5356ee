"""GPU skinning, of any number of instances of a mesh in one draw call for each material."""

from contextlib import nullcontext

import numpy as np
from numpy.typing import ArrayLike
from pyglet import gl

from mocap.base.arrays import Floats
from mocap.pose import Pose

from . import gpu
from .light import SHADING
from .materials import Batch, Uploader, batched, upload
from .mesh import Mesh

_VERTEX = """
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 rest_normal;
layout(location = 2) in vec4 joints;
layout(location = 3) in vec4 weights;
layout(location = 4) in vec4 vertex_colour;
uniform samplerBuffer poses;  // a position and a rotation for each joint: of the rest pose, then of each instance
uniform float joint_count, first;
uniform mat4 view_projection;
out vec3 place, normal, colour;
#ifdef TEXTURED
layout(location = 5) in vec3 vertex_uv_alpha;
centroid out vec3 uv_alpha;  // or a triangle's edge would sample its neighbours in an atlas
#endif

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
    colour = mix(vertex_colour.rgb, number == 0 ? PLAYER : OTHERS[number % 5], vertex_colour.a);
    gl_Position = view_projection * vec4(place, 1.0);
#ifdef TEXTURED
    uv_alpha = vertex_uv_alpha;
#endif
}"""
_TEXEL = """
#ifdef TEXTURED
centroid in vec3 uv_alpha;
uniform sampler2D base_colour;
uniform float cutoff, blended;
vec4 texel() {
    vec4 found = texture(base_colour, uv_alpha.xy) * vec4(1.0, 1.0, 1.0, uv_alpha.z);
    if (found.a < cutoff) discard;
    return vec4(found.rgb, mix(1.0, found.a, blended));
}
#else
vec4 texel() { return vec4(1.0); }
#endif
"""
_FRAGMENT = f"""{SHADING}{_TEXEL}
in vec3 place, normal, colour;
out vec4 pixel;
uniform vec4 cutout;  // a ball, as centre and radius, that must show through whatever is in front of it
uniform float ghost;
void main() {{
    vec4 base = texel();
    if (ghost > 0.0) {{
        float rim = 1.0 - abs(dot(normalize(normal), normalize(eye - place)));
        pixel = vec4(mix(vec3(0.3, 0.9, 1.0), vec3(0.0, 0.45, 0.7), rim * rim), 1.0) * (0.5 + 0.4 * rim);
        return;
    }}
    pixel = vec4(shade(colour * base.rgb, place, normalize(gl_FrontFacing ? normal : -normal), 1.0).rgb, base.a);
    vec3 sight = cutout.xyz - eye;
    float share = dot(place - eye, sight) / dot(sight, sight);
    if (cutout.w > 0.0 && share < 0.92)
        pixel.a = mix(0.25, 1.0, smoothstep(0.9, 1.1, length((place - eye) / share - sight) / cutout.w));
}}"""
_HOLED_DEPTH = f"""{_TEXEL}
void main() {{ texel(); }}"""
_SHADOW_CUTOFF = 0.5  # the alpha from which a blended surface casts a shadow


class SkinnedMesh:
    """`count` instances of a mesh. The first is the player.

    The mesh was modelled around joints at the positions of `rest`, whose rotations turn it to the skeleton's own rest.
    """

    def __init__(self, mesh: Mesh, rest: Pose, count: int, uploaded: Uploader = upload) -> None:
        triangles, columns = mesh.triangles, [mesh.points, mesh.normals, mesh.joints, mesh.weights, mesh.colours]
        self._batches: list[Batch] = []
        variant = ""
        if texturing := mesh.texturing:
            order, self._batches = batched(texturing, uploaded)
            triangles, variant = triangles[order], "#define TEXTURED\n"
            columns.append(np.c_[texturing.uvs, texturing.alphas])
            self._holed_depth = gpu.Program(variant + _VERTEX, variant + _HOLED_DEPTH)
        self._lit = gpu.Program(variant + _VERTEX, variant + _FRAGMENT)
        self._depth = gpu.Program(_VERTEX, "void main() {}")
        self._holed = [batch for batch in self._batches if not batch.solid]
        self._solid = range(self._holed[0].triangles.start if self._holed else len(triangles))
        self._two_sided = mesh.two_sided
        self._count = count
        self._poses = np.zeros((count + 1, len(rest), 8), np.float32)
        self._poses[0, :, :3] = rest.positions
        self._poses[0, :, 4:] = rest.rotations
        self._geometry = gpu.Geometry(triangles, [column.shape[1] for column in columns])
        self._geometry.load(np.hstack(columns))
        self._buffer = gpu.new(gl.glGenBuffers)
        self._texture = gpu.new(gl.glGenTextures)

    def set_pose(self, pose: Pose) -> None:
        """Pose the instances, (count, joints)."""
        self._poses[1:, :, :3] = pose.positions
        self._poses[1:, :, 4:] = pose.rotations
        gpu.fill(gl.GL_TEXTURE_BUFFER, self._buffer, self._poses, gl.GL_STREAM_DRAW)

    def cast_shadow(self, light_matrix: Floats) -> None:
        self._begin(self._depth, {"view_projection": light_matrix})
        self._geometry.draw(self._count, self._solid)
        if self._holed:
            self._begin(self._holed_depth, {"view_projection": light_matrix})
        for batch in self._holed:
            self._draw_batch(batch, self._holed_depth, cutoff=batch.material.alpha_cutoff or _SHADOW_CUTOFF)

    def draw(self, uniforms: dict[str, ArrayLike]) -> None:
        self._begin(self._lit, {"ghost": 0, "first": 0} | uniforms)
        if not self._batches:
            self._geometry.draw(self._count)
        for batch in self._batches:
            blended = batch.material.blended and "ghost" not in uniforms
            with gpu.alpha_to_coverage() if blended else nullcontext():
                self._draw_batch(batch, self._lit, cutoff=batch.material.alpha_cutoff, blended=blended)

    def _draw_batch(self, batch: Batch, program: gpu.Program, **uniforms: ArrayLike) -> None:
        program.use(**uniforms)
        batch.texture.bind()
        self._geometry.draw(self._count, batch.triangles)

    def _begin(self, program: gpu.Program, uniforms: dict[str, ArrayLike]) -> None:
        program.use(joint_count=self._poses.shape[1], **uniforms)
        gl.glActiveTexture(gl.GL_TEXTURE0 + gpu.UNITS["poses"])
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self._texture)
        gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA32F, self._buffer)
        (gl.glDisable if self._two_sided else gl.glEnable)(gl.GL_CULL_FACE)

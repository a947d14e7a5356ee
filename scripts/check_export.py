"""Import exported BVH and GLB files into Blender, and compare its joints with ours.

    footwork run mann --commands c.csv -o out.npz    (and the same with out.bvh and out.glb)
    python scripts/check_export.py out.npz out.bvh out.glb

It needs only `bpy` and its numpy, which may be in an environment of their own. The NPZ is of one character, in metres.
"""

import sys
from pathlib import Path

import bpy
import numpy as np

TOLERANCE = 1e-3  # metres
SAMPLES = 40


def problems(truth_file: Path, file: Path) -> list[str]:
    truth = np.load(truth_file)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = round(1 / float(truth["frame_time"]))
    first = int(file.suffix.lower() == ".bvh")  # Blender starts a BVH at frame 1, and a GLB at frame 0
    if first:
        bpy.ops.import_anim.bvh(filepath=str(file), global_scale=0.01)
    else:
        bpy.ops.import_scene.gltf(filepath=str(file), disable_bone_shape=True)
    (armature,) = (thing for thing in scene.objects if thing.type == "ARMATURE")
    meshes = [thing for thing in scene.objects if thing.type == "MESH"]
    names = [str(name).replace(" ", "_") if first else str(name) for name in truth["names"]]
    shared = [joint for joint, name in enumerate(names) if name in armature.pose.bones]
    bones = [armature.pose.bones[names[joint]] for joint in shared]
    expected = truth["positions"][:, shared][..., [0, 2, 1]] * [1, -1, 1]  # Blender has Z up
    error, stray = 0.0, 0.0
    for frame in np.linspace(0, len(expected) - 1, SAMPLES).astype(int):
        scene.frame_set(first + int(frame))
        found = np.array([armature.matrix_world @ bone.head for bone in bones])
        error = max(error, np.abs(found - expected[frame]).max())
        for mesh in meshes:
            posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
            points = np.array([posed.matrix_world @ vertex.co for vertex in posed.data.vertices])
            stray = max(stray, np.linalg.norm(points[:, None] - found, axis=-1).min(axis=1).max())
    height = np.ptp(found[:, 2])
    print(f"{file}: {len(bones)} joints within {1000 * error:.3f} mm, {height:.2f} m high, meshes: {len(meshes)}")
    checks = {
        "joints are missing": len(shared) < len(truth["names"]),
        "joints are out of place": error > TOLERANCE,
        "a mesh does not follow its skeleton": stray > 0.5 * np.ptp(found, axis=0).max(),
        "there is no mesh": file.suffix.lower() == ".glb" and not meshes,
    }
    return [f"{file}: {problem}" for problem, failed in checks.items() if failed]


if __name__ == "__main__":
    truth_file, *files = map(Path, sys.argv[1:])
    sys.exit("\n".join(problem for file in files for problem in problems(truth_file, file)) or 0)

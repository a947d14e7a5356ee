import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from mocap.base.errors import FootworkError
from mocap.formats import read_source
from mocap.formats.fbx.polygons import triangulated
from mocap.formats.gltf.images import embed_images
from mocap.formats.gltf.meshes import read_mesh
from mocap.formats.gltf.reader import read_takes
from tests.scenes import fbx, matrix

PARENTS = [-1, 0, 1, 2, 1, 0, 5]
NAMES = tuple(f"rig:joint {joint}" for joint in range(len(PARENTS)))


def sample(seed=0, fps=30):
    """The text, with a short take and a long one, and the long one's true positions."""
    random = np.random.default_rng(seed)
    offsets, before = random.uniform(-20, 20, (7, 3)), random.uniform(-90, 90, (7, 3))
    root, angles = random.uniform(-99, 99, (12, 3)), random.uniform(-170, 170, (12, 7, 3))
    places, turns = [], []
    for joint, parent in enumerate(PARENTS):
        pre, own = (Rotation.from_euler("xyz", each, degrees=True) for each in (before[joint], angles[:, joint]))
        places.append(places[parent] + turns[parent].apply(offsets[joint]) if joint else root)
        turns.append(turns[parent] * pre * own if joint else pre * own)
    takes = [("short", root[:3], angles[:3]), ("long", root, angles)]
    return fbx(NAMES, PARENTS, offsets, takes, fps, before), np.stack(places, axis=1)


@pytest.mark.parametrize(("seed", "fps"), [(0, 30), (1, 120)])
def test_pre_rotations_takes_and_keys_faster_than_the_scene_match_scipy(read, seed, fps):
    text, truth = sample(seed, fps)
    clip = read(text, "é take.FBX")
    assert (clip.skeleton.names, clip.skeleton.parents.tolist(), clip.fps) == (NAMES, PARENTS, fps)
    assert "('short', 'long'); read 'long'" in clip.notes[0]
    np.testing.assert_allclose(clip.poses.positions, truth, atol=1e-3)


@pytest.mark.parametrize("last", [21, 21.3])
def test_keys_between_frames_leave_the_scenes_rate_and_the_last_key_is_the_last_frame(read, last):
    frames = np.sort(np.r_[np.arange(21), last, np.arange(0.4, 20, 1.8)])  # 46 keys a second
    take = ("mixamo.com", np.outer(frames, [1, 0, 0]), np.zeros((len(frames), 7, 3)))
    clip = read(fbx(NAMES, PARENTS, np.ones((7, 3)), [take], keyed=frames), "a.fbx")
    assert clip.fps == 30
    np.testing.assert_allclose(clip.poses.positions[:, 0, 0], np.linspace(0, last, 22), atol=1e-3)


def test_a_file_with_no_mesh_has_the_joints_and_the_world_of_its_character(tmp_path):
    random = np.random.default_rng(0)
    offsets, before = random.uniform(-20, 20, (7, 3)), random.uniform(-90, 90, (7, 3))
    takes = [("mixamo.com", random.uniform(-99, 99, (3, 3)), random.uniform(-170, 170, (3, 7, 3)))]
    armatures = []
    for skinned in (True, False):
        (path := tmp_path / "a.fbx").write_text(fbx(NAMES, PARENTS, offsets, takes, 30, before, skinned=skinned))
        armatures.append(read_source(path, meshes=True)[1])
    character, bare = armatures
    assert read_mesh(bare) is None and bare.skeleton.names == character.skeleton.names
    np.testing.assert_allclose(bare.rest, character.rest, atol=1e-3)
    np.testing.assert_allclose(*(read_takes(each)[0].poses.positions for each in armatures), atol=1e-3)


def test_the_mesh_comes_with_its_skin_and_colour(tmp_path):
    (path := tmp_path / "a.fbx").write_text(sample()[0])
    clip, armature = read_source(path, "short", meshes=True)
    mesh = read_mesh(armature)
    from_joints = mesh.points - clip.skeleton.rest.positions[mesh.joints[:, 0]]
    assert len(clip) == 3 and len(mesh.triangles) == 2 * len(NAMES) and np.allclose(mesh.colours, [0, 1, 0])
    assert {tuple(corner) for corner in from_joints.round(3) + 0} == {(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)}
    a, b, c = mesh.points[mesh.triangles.T]
    assert np.allclose(np.cross(b - a, c - a), [0, 0, 1], atol=1e-3) and np.allclose(mesh.normals, [0, 0, 1], atol=1e-3)


@pytest.mark.parametrize("crouch", [0, 5])
def test_a_skinned_mesh_rests_where_it_was_bound_wherever_its_node_was_or_is(tmp_path, crouch):
    moved = matrix([30, 100, -20], Rotation.from_rotvec([0.3, 2, 0]).as_quat()) @ np.diag([1, 2, 0.5, 1])
    (path := tmp_path / "a.fbx").write_text(fbx(NAMES, PARENTS, np.full((7, 3), 10), bound_at=moved, crouch=crouch))
    clip, armature = read_source(path, meshes=True)
    mesh, joints = read_mesh(armature), clip.skeleton.rest.positions
    np.testing.assert_allclose(joints, np.outer([1, 2, 3, 4, 3, 2, 3], [10, 10, 10]), atol=1e-3)
    from_joints = mesh.points - joints[mesh.joints[:, 0]]
    assert {tuple(corner) for corner in from_joints.round(3) + 0} == {(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)}
    np.testing.assert_allclose(mesh.normals, np.tile([0, 0, 1], (len(mesh.points), 1)), atol=1e-3)


def test_a_texture_is_found_near_the_file_with_its_placement_or_is_said_to_be_missing(tmp_path):
    def read():
        clip, armature = read_source(path, meshes=True)
        return embed_images(armature.document), read_mesh(armature), clip.skeleton.rest.positions

    placed = {"Translation": [0.25, 0.5, 0], "Scaling": [2, 3, 1], "WrapModeV": 1}
    (path := tmp_path / "a.fbx").write_text(fbx(NAMES, PARENTS, np.ones((7, 3)), texture=(r"C:\art\skin.tga", placed)))
    (note,), mesh, _ = read()
    assert "needs the file skin.tga" in note and np.allclose(mesh.colours, [0, 1, 0])

    (tmp_path / "textures").mkdir()
    Image.new("RGBA", (2, 2), (9, 8, 7, 6)).save(tmp_path / "textures" / "skin.tga")
    notes, mesh, joints = read()
    (material,), corners = mesh.texturing.materials, (mesh.points - joints[mesh.joints[:, 0]])[:, :2]
    assert not notes and (mesh.colours == 1).all() and material.alpha_cutoff == 0.5
    assert Image.open(io.BytesIO(material.texture.image), formats=["PNG"]).getpixel((0, 0)) == (9, 8, 7, 6)
    assert (material.texture.wrap_u, material.texture.wrap_v) == (10497, 33071)  # repeat, clamp
    np.testing.assert_allclose(mesh.texturing.uvs * [1, -1] + [0, 1], corners * [2, 3] + [0.25, 0.5], atol=1e-4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty file"),
        (b"version https://git-lfs", "Git LFS pointer"),
        (b"HIERARCHY\nROOT hips", "not FBX|no skeleton"),
        (b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0" + b"\xff" * 40, "damaged"),
        (sample()[0][:5000], "cut off"),
        (fbx(range(300), range(-1, 299), np.ones((300, 3))), "nested too deeply"),
        (sample()[0].replace(str(11 * 46186158000 // 30), str(10**17)), "the limit for 7 joints"),
    ],
    ids=range(7),
)
def test_a_bad_file_gets_one_line(read, content, cause):
    with pytest.raises(FootworkError, match=rf"a\.fbx.*({cause})") as caught:
        read(content, "a.fbx")
    assert str(caught.value).isprintable()


def test_a_crash_of_the_reader_is_only_a_message(read, monkeypatch):
    run = subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda command, **more: run([command[0], "-c", "import os; os._exit(139)"], **more)
    )
    with pytest.raises(FootworkError, match=r"a\.fbx: is damaged.*status 139"):
        read(sample()[0], "a.fbx")


def test_without_ufbx_only_fbx_is_refused(tmp_path, make_bvh):
    (tmp_path / "a.fbx").write_text(sample()[0])
    (tmp_path / "a.bvh").write_text(make_bvh().text)
    code = "import sys; sys.modules['ufbx'] = None; from footwork.cli import main\n"
    code += "print(main(['convert', 'a.bvh', 'b.bvh']), main(['convert', 'a.fbx', 'b.bvh']))"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.endswith("0 1\n")
    assert done.stderr.count("\n") == 1 and "a.fbx: reading FBX needs the package ufbx; run `pip" in done.stderr


@pytest.mark.parametrize(
    "outline", [[(0, 0), (2, 1), (4, 0), (2, 3)], [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]]
)
def test_a_concave_polygon_is_covered_exactly_from_whichever_corner_it_starts(outline):
    count, (x, y) = len(outline), np.transpose(outline)
    turn, area = Rotation.random(1, 0), (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    points = turn.apply(np.vstack([np.roll(np.c_[x, y, 0 * x], start, axis=0) for start in range(count)]))
    triangles, faces = triangulated(points, count * np.arange(count), np.full(count, count))
    a, b, c = points[triangles.T]
    areas = np.cross(b - a, c - a) @ turn.apply([0, 0, 1])[0] / 2
    assert areas.min() > -1e-9 and np.allclose(np.bincount(faces, areas), area)

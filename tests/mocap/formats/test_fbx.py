import subprocess

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.errors import FootworkError
from mocap.formats import read_source
from mocap.formats.gltf_meshes import read_mesh
from tests.scenes import fbx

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


def test_the_mesh_comes_with_its_skin_and_colour(tmp_path):
    (path := tmp_path / "a.fbx").write_text(sample()[0])
    clip, armature = read_source(path, "short", meshes=True)
    mesh = read_mesh(armature)
    from_joints = mesh.points - clip.skeleton.rest.positions[mesh.joints[:, 0]]
    assert len(clip) == 3 and len(mesh.triangles) == 2 * len(NAMES) and np.allclose(mesh.colours, [0, 1, 0])
    assert {tuple(corner) for corner in from_joints.round(3) + 0} == {(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)}
    a, b, c = mesh.points[mesh.triangles.T]
    assert np.allclose(np.cross(b - a, c - a), [0, 0, 1], atol=1e-3) and np.allclose(mesh.normals, [0, 0, 1], atol=1e-3)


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

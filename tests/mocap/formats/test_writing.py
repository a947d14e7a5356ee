from dataclasses import replace

import bvhio
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.formats import read_clip, write_clip
from mocap.formats.bvhio_objects import from_bvhio, to_bvhio
from mocap.skeleton import Skeleton


def positions_by_bvhio(root, frames):
    joints = [joint for joint, _, _ in root.layout()]
    return np.array([[tuple(joint.PositionWorld) for joint in joints] for n in range(frames) if root.loadPose(n)])


def arm(turns, root=(0, 0, 0)):
    offsets = np.array([[0, 0, 0], [30, 40, 20]], np.float32)
    skeleton = Skeleton(("a", "b"), np.array([-1, 0]), offsets, offsets)
    rotations = np.repeat(turns.as_quat()[:, None], 2, axis=1).astype(np.float32)
    return Clip("arm", skeleton, skeleton.pose(np.array(root, np.float32), rotations), 60)


@pytest.mark.parametrize("seed", range(8))
def test_bvhio_and_our_reader_read_back_the_same(make_bvh, read, tmp_path, seed):
    sample = make_bvh(seed, joints=2 + 2 * seed, any_channels=seed % 2)
    clip, path = read(sample.text), tmp_path / "out.BVH"
    write_clip(clip, path)
    again = read_clip(path)
    assert (again.skeleton.names, again.notes, again.fps) == (clip.skeleton.names, (), 50)
    np.testing.assert_allclose(again.skeleton.tips, clip.skeleton.tips)
    np.testing.assert_allclose(again.poses.positions, sample.positions, atol=1e-3)
    np.testing.assert_allclose(positions_by_bvhio(bvhio.readAsHierarchy(str(path)), 5), sample.positions, atol=1e-2)


@pytest.mark.parametrize("middle", [np.linspace(-200, 400, 601), np.full(601, 90), np.full(601, -90), np.zeros(601)])
def test_angles_are_continuous_and_exact_through_gimbal_lock(tmp_path, middle):
    angles = np.stack([np.linspace(0, 900, 601), middle, np.linspace(30, -500, 601)], axis=1)
    turns = Rotation.from_euler("ZXY", angles, degrees=True)
    clip = arm(turns)
    clip.poses.rotations[::3] *= -1
    write_clip(clip, tmp_path / "out.bvh")
    written = np.loadtxt((tmp_path / "out.bvh").read_text().splitlines()[-601:])[:, 3:6]
    assert np.abs(np.diff(written, axis=0)).max() < 4
    assert (Rotation.from_euler("ZXY", written, degrees=True) * turns.inv()).magnitude().max() < 1e-5


def test_only_joints_that_slide_get_position_channels(tmp_path):
    clip, path = arm(Rotation.random(20, 0), root=(50_000, 0, 0)), tmp_path / "out.bvh"
    write_clip(clip, path)
    assert path.read_text().count("Xposition") == 1
    clip.poses.positions[5, 1] += 1
    write_clip(clip, path)
    assert path.read_text().count("Xposition") == 2


def test_digits_keep_third_differences_clean(tmp_path):
    write_clip(arm(Rotation.from_rotvec(np.linspace(0, 1, 200)[:, None] * [1, 0.5, 0.2])), tmp_path / "out.bvh")
    assert np.abs(np.diff(read_clip(tmp_path / "out.bvh").poses.positions, 3, axis=0)).max() < 2e-4


def test_no_frames_and_failures(tmp_path):
    clip, path = arm(Rotation.random(3, 0)), tmp_path / "out.bvh"
    write_clip(replace(clip, poses=clip.poses[:0]), path)
    before = path.read_text()
    assert read_clip(path).poses.positions.shape == (0, 2, 3)
    clip.poses.positions[1] = np.nan
    with pytest.raises(FootworkError, match="not all finite"):
        write_clip(clip, path)
    with pytest.raises(FootworkError, match=r"choose from \.bvh, \.npz"):
        write_clip(clip, tmp_path / "out.txt")
    assert path.read_text() == before and list(tmp_path.iterdir()) == [path]


def test_to_and_from_bvhio_objects(make_bvh, read, tmp_path):
    sample = make_bvh(joints=9)
    container = to_bvhio(read(sample.text))
    root = bvhio.convertBvhToHierarchy(container.Root)
    np.testing.assert_allclose(positions_by_bvhio(root, container.FrameCount), sample.positions, atol=1e-2)
    clip = from_bvhio(bvhio.readAsBvh(str(tmp_path / "clip.bvh")))
    assert (clip.fps, clip.skeleton.parents.tolist()) == (50, sample.parents)
    np.testing.assert_allclose(clip.poses.positions, sample.positions, atol=1e-3)


def test_any_name_survives_and_is_quoted_only_where_it_must_be(tmp_path, make_bvh, read):
    bare = ("Bone #2", "a#b", "a//b", "Arm{1}", "}", "{", '5" nail', "End Site", "OFFSET")
    quoted = ("Arm # 2", "#tag", "a // b", '"x"', 'a" #"', "a {end}", "a #2 b")
    clip, path = read(make_bvh(joints=len(bare + quoted)).text), tmp_path / "named.bvh"
    write_clip(replace(clip, skeleton=replace(clip.skeleton, names=bare + quoted)), path)
    assert read_clip(path).skeleton.names == bare + quoted
    assert all(f" {name}\n" in path.read_text() for name in bare)

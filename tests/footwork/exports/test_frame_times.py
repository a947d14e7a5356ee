"""A written recording lasts as long as the steps that made it."""

import numpy as np
import pytest

import footwork
from footwork import Command, Pose
from tests.walker import WALK, write_walker

GOING = Command((0, 1.3))
UNEVEN = [1 / 144, 1 / 30, 0, 1 / 90] * 20 + [0.3] + [1 / 25] * 42


def written(path):
    """Positions in metres, and seconds a frame."""
    if path.suffix == ".npz":
        with np.load(path) as file:
            return file["positions"], float(file["frame_time"])
    clip = footwork.read_clip(path)
    return clip.poses.positions / (100 if path.suffix == ".bvh" else 1), 1 / clip.fps


@pytest.mark.parametrize("suffix", [".npz", ".bvh", ".glb"])
@pytest.mark.parametrize("way", ["attribute", "argument", "picked", "stacked"])
def test_three_seconds_at_30_a_second_are_written_as_three(tmp_path, suffix, way):
    hero = footwork.load("mann")
    if way == "attribute":
        hero.dt = 1 / 30
    poses = [hero.step(GOING, None if way == "attribute" else 1 / 30) for _ in range(90)]
    if way == "picked":
        poses = [pose[0] for pose in poses]
        hero.step(GOING, 1 / 144)
    if way == "stacked":
        poses = Pose(np.array([p.positions[0] for p in poses]), np.array([p.rotations[0] for p in poses]))
    footwork.write_motion(hero, poses, path := tmp_path / f"out{suffix}")
    positions, dt = written(path)
    assert len(positions) == 90 and dt == pytest.approx(1 / 30, rel=1e-4)


@pytest.mark.parametrize(("count", "rigged"), [(1, False), (1, True), (2, False)])
def test_uneven_frames_are_written_at_their_true_times(tmp_path, count, rigged):
    write_walker(rig := tmp_path / "rig.bvh", WALK)
    hero, steady = (footwork.load("mann", count, rig=rig if rigged else None) for _ in range(2))
    footwork.write_motion(hero, [hero.step(GOING, dt) for dt in UNEVEN], path := tmp_path / "out.npz")
    positions, dt = written(path)
    assert (len(positions) - 1) * dt == pytest.approx(sum(UNEVEN[1:]))
    truth = np.array([steady.step(GOING, dt if frame else UNEVEN[0]).positions for frame in range(len(positions))])
    positions = positions.reshape(truth.shape)
    assert np.median(np.linalg.norm(positions - truth, axis=-1).max(axis=-1)) < 0.01
    assert np.abs(positions - truth)[..., 0, :].max() < 0.05
    bones = np.linalg.norm(positions - positions[..., hero.skeleton.parents, :], axis=-1)[..., 1:]
    assert np.ptp(bones, axis=0).max() < 0.005

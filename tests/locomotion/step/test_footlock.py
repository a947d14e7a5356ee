"""The foot lock, on poses whose faults are known, against the geometry of the ground."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from locomotion.batch import FootLock
from locomotion.world.ground import CELL, World
from mocap.base import rotations as rot
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import placed

FRAMES = 40
MARKS = np.arange(-40, 41) * CELL
TIME = np.linspace(0, 1, FRAMES)


@pytest.fixture(scope="module")
def legs(walker_set):
    return Legs(walker_set.skeleton)


def crouched(legs, by=0.06):
    """A stand with its knees bent and its soles at zero."""
    rest = legs.skeleton.rest
    lift = -legs.soles(rest)[..., 1].min()
    poses = Pose(np.tile(rest.positions + lift * rot.UP, (FRAMES, 1, 1)), np.tile(rest.rotations, (FRAMES, 1, 1)))
    return legs.reach(poses, np.zeros(3), rot.IDENTITY, np.full(FRAMES, -by))


def locked(legs, poses, contacts=(1, 1), world=None):
    lock, contacts = FootLock(legs, world or World(), 1), np.broadcast_to(contacts, (len(poses), 2)).astype(float)
    frames = [lock.apply(poses[[frame]], contacts[[frame]])[0] for frame in range(len(poses))]
    return Pose(np.array([each.positions for each in frames]), np.array([each.rotations for each in frames]))


def bone_lengths(legs, poses):
    return np.linalg.norm(np.diff(poses.positions[:, legs.joints], axis=2), axis=-1)


def test_a_planted_foot_stays_while_the_pose_slides_and_a_free_one_goes_with_it(legs):
    poses = placed(crouched(legs), np.outer(TIME, [0.06, 0.1]), 0 * TIME)
    held = locked(legs, poses, (1, 0))
    travel = np.ptp(held.positions[:, legs.ankles][..., ::2], axis=0)
    np.testing.assert_allclose(travel, [[0, 0], [0.06, 0.1]], atol=0.002)
    np.testing.assert_allclose(bone_lengths(legs, held), bone_lengths(legs, poses), atol=1e-4)


@pytest.mark.parametrize("speed", [1.2, 2.0])
def test_a_foot_that_lands_fast_is_stopped_over_a_few_frames(legs, speed):
    frames = np.arange(9)
    poses = placed(crouched(legs, 0.12)[frames], np.outer(frames, [0, speed / 60]), 0.0 * frames)
    speeds = np.diff(locked(legs, poses, np.outer(frames > 2, [1, 0])).positions[:, legs.ankles[0], 2]) * 60
    assert speeds[0] == pytest.approx(speed, abs=0.02) and np.abs(speeds[-3:]).max() < 0.03
    assert np.abs(np.diff(speeds)).max() < speed / 2


def test_a_foot_that_is_let_go_returns_to_the_pose_without_a_jump(legs):
    poses = placed(crouched(legs), np.outer(np.minimum(TIME * 4, 1), [0, 0.1]), 0 * TIME)
    behind = (poses.positions - locked(legs, poses, (TIME < 0.3)[:, None]).positions)[:, legs.ankles[0], 2]
    assert behind[11] > 0.095 and abs(behind[-1]) < 0.002 and behind.min() > -0.002
    assert np.abs(np.diff(behind[11:])).max() < 0.015


def test_a_planted_foot_does_not_twist_with_the_body(legs):
    poses = placed(crouched(legs), np.zeros((FRAMES, 2)), 0.4 * TIME)
    ahead = Rotation.from_quat(locked(legs, poses, (1, 0)).rotations[-1, legs.ankles]).apply([0, 0, 1])
    np.testing.assert_allclose(np.arctan2(ahead[:, 0], ahead[:, 2]), [0, 0.4], atol=0.01)


@pytest.mark.parametrize("slope", [(0.25, 0), (0, 0.3), (-0.15, -0.2)])
def test_planted_feet_lie_on_a_slope(legs, slope):
    world = World(slope[0] * MARKS + slope[1] * MARKS[:, None])
    held, normal = locked(legs, crouched(legs, 0.1), world=world)[-1], rot.unit(np.array([-slope[0], 1, -slope[1]]))
    ups = Rotation.from_quat(held.rotations[legs.ankles]).apply([0, 1, 0])
    assert np.degrees(np.arccos((ups @ normal).clip(0, 1))).max() < 1
    soles = legs.soles(held)
    np.testing.assert_allclose(soles[..., 1], soles[..., ::2] @ slope, atol=0.008)


def test_the_pelvis_drops_for_a_foot_on_lower_ground(legs):
    world, poses = World(np.tile(-0.15 * (MARKS > 0), (len(MARKS), 1))), crouched(legs, 0.01)
    poses = legs.reach(poses, np.array([[0.12, 0, 0], [-0.1, 0, 0]]), rot.IDENTITY, np.full(FRAMES, -0.01))
    held = locked(legs, poses, world=world)
    np.testing.assert_allclose(legs.soles(held)[-1, :, :, 1].min(axis=1), [-0.15, 0], atol=0.01)
    drop = poses.positions[:, 0, 1] - held.positions[:, 0, 1]
    assert 0.11 < drop[-1] < 0.16 and np.abs(np.diff(drop)).max() < 0.025


def test_a_swinging_foot_is_kept_out_of_the_ground(legs):
    shifts = np.zeros((FRAMES, 2, 3))
    shifts[:, 0, 1:] = np.c_[-0.03 * np.sin(np.pi * TIME), 0.6 * TIME - 0.3]
    poses = legs.reach(crouched(legs, 0.12), shifts, rot.IDENTITY, np.zeros(FRAMES))
    before, after = (legs.soles(each)[10:30, 0, :, 1].min() for each in (poses, locked(legs, poses, (0, 1))))
    assert before < -0.025 and after > 0.005

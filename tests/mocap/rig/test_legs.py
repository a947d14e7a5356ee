"""Leg IK, most of all where the triangle of hip, knee and ankle collapses."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap.rig.kinematics.legs import Legs
from tests.puppets import biped, quadruped

UNTURNED = np.float32([0, 0, 0, 1])


def reach(skeleton, target, pose=None):
    """The hip, knee and ankle of the first leg, asked to put its ankle at `target` from its hip."""
    legs, pose, leg = Legs(skeleton), pose or skeleton.rest, skeleton.roles.legs[0]
    shifts = np.zeros((len(skeleton.roles.legs), 3), np.float32)
    shifts[0] = pose.positions[leg.upper] + target - pose.positions[leg.end]
    solved = legs.reach(pose, shifts, np.tile(UNTURNED, (len(shifts), 1)), np.zeros((), np.float32))
    np.testing.assert_allclose(np.linalg.norm(solved.rotations, axis=-1), 1, atol=1e-4)
    bones = np.linalg.norm(solved.positions[1:] - solved.positions[skeleton.parents[1:]], axis=1)
    np.testing.assert_allclose(bones, np.linalg.norm(skeleton.offsets[1:], axis=1), atol=1e-4)
    return solved.positions[[leg.upper, leg.lower, leg.end]]


@pytest.mark.parametrize("target", [(0, -0.6, 0), (0.2, -0.7, 0.2), (0, -0.3, -0.5), (0, 0, 0.6)])
def test_a_dead_straight_leg_reaches_with_its_knee_forward(target):
    hip, knee, ankle = reach(biped(), target)
    np.testing.assert_allclose(ankle - hip, target, atol=1e-3)
    assert np.cross(knee - hip, ankle - knee)[0] > 0


@pytest.mark.parametrize("target", [(0, -0.85, 0), (0, -2, 0), (30, -40, 0), (0, 5, 0)])
def test_a_target_out_of_reach_is_pointed_at(target):
    hip, _, ankle = reach(biped(), target)
    np.testing.assert_allclose(ankle - hip, 0.85 * np.array(target) / np.linalg.norm(target), atol=0.005)


@pytest.mark.parametrize("skeleton", [biped(), quadruped()], ids=["biped", "quadruped"])
@pytest.mark.parametrize("target", [(0, 0, 0), (0, -1e-7, 0), (0.3, 0, 0), (-0.3, 0, 0), (0, 0.3, 0)])
def test_targets_at_the_hip_along_the_hinge_and_overhead_keep_the_leg_whole(skeleton, target):
    assert np.isfinite(reach(skeleton, target)).all()


def test_the_knee_does_not_pop_as_the_leg_straightens():
    skeleton = biped()
    leg, turns = skeleton.roles.legs[0], skeleton.rest.rotations.copy()
    turns[[leg.upper, leg.lower]] = Rotation.from_rotvec([(-0.3, 0, 0), (0.3, 0, 0)]).as_quat()
    bent = skeleton.pose(skeleton.offsets[0], turns)
    knees = np.array([reach(skeleton, (0.0, -span, 0.1), bent)[1] for span in np.arange(0.75, 0.9, 0.002)])
    assert np.linalg.norm(np.diff(knees, axis=0), axis=1).max() < 0.008  # exact IK would jump by 2 cm


def test_a_bent_knee_keeps_its_side():
    skeleton = quadruped()
    hip, knee, ankle = reach(skeleton, (0, -0.3, 0))
    rest = skeleton.rest.positions[list(skeleton.roles.legs[0].chain[:3])]
    assert np.cross(knee - hip, ankle - knee)[0] * np.cross(*np.diff(rest, axis=0))[0] > 0

"""Retargeting onto other proportions, against the source's own footprints and directions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import footwork
from locomotion.drivers.scripts import record
from locomotion.retargeting import Retargeter
from locomotion.world.ground import CELL, World
from mocap.rig.fit import Hull
from mocap.rig.kinematics.legs import Legs
from mocap.rig.model import own_rig

MARKS = np.arange(-80, 81) * CELL
RAMP = World(np.tile(0.2 * MARKS[:, None], len(MARKS)))


@pytest.fixture(scope="module")
def walk():
    hero = footwork.load("mann", terrain=RAMP.heights)
    return hero.skeleton, record(hero, [footwork.Command((0.3, 1.3))] * 200)[80:, 0]


def reshaped(skeleton, thigh, shin):
    offsets = skeleton.offsets.copy()
    for leg in skeleton.roles.legs:
        offsets[leg.lower] *= thigh
        offsets[leg.end] *= shin
    return own_rig(replace(skeleton, offsets=offsets))


def lengths(skeleton, poses):
    return np.linalg.norm(poses.positions[:, 1:] - poses.positions[:, skeleton.parents[1:]], axis=-1)


@pytest.mark.parametrize(("thigh", "shin"), [(0.9, 0.9), (1.15, 1.15), (1.2, 0.8)])
def test_other_legs_step_in_the_same_footprints_under_the_same_trunk(walk, thigh, shin):
    source, poses = walk
    rig = reshaped(source, thigh, shin)
    moved = Retargeter(source, rig).apply(poses, RAMP)
    theirs, ours = Legs(source).soles(poses), Legs(rig.body).soles(moved)
    assert np.ptp(theirs[:, 0, 1, 2] - theirs[:, 1, 1, 2]) > 0.8
    assert np.linalg.norm(ours - theirs, axis=-1).max() < 0.015
    assert np.abs(lengths(rig.body, moved) - np.linalg.norm(rig.body.offsets[1:], axis=1)).max() < 1e-4
    upper = [*source.roles.spine, *source.roles.neck, *(joint for arm in source.roles.arms for joint in arm.chain[:-1])]
    turns = (Rotation.from_quat(each.rotations[:, upper].reshape(-1, 4)) for each in (poses, moved))
    assert (next(turns).inv() * next(turns)).magnitude().max() < 0.002
    higher = (moved.positions - poses.positions)[:, 0, 1].mean()
    assert abs(higher - (rig.body.leg_length - source.leg_length)) < 0.035


def test_a_wider_stance_and_spread_arms_are_as_the_fit_asks(walk):
    source, poses = walk
    rig = reshaped(source, 1.05, 1.05)
    wide = replace(rig, fit=replace(rig.fit, stance=rig.fit.stance + np.array([0.06, -0.06]), arm_spread=0.3))
    plain, moved = (Retargeter(source, each).apply(poses, RAMP).positions for each in (rig, wide))
    left = np.array([1.3, 0, -0.3]) / np.hypot(1.3, 0.3)
    np.testing.assert_allclose(((moved - plain)[:, Legs(source).ankles] @ left).mean(axis=0), [0.06, -0.06], atol=0.01)
    hands = ((moved - plain)[:, [arm.end for arm in source.roles.arms]] @ left).mean(axis=0)
    assert hands[0] > 0.1 and hands[1] < -0.1


@pytest.mark.parametrize("legs", [1.0, 1.1], ids=["its own body", "another"])
def test_a_thick_sole_stays_out_of_the_ground(walk, legs):
    source, poses = walk
    rig, ankles = reshaped(source, legs, legs), Legs(source).ankles
    under = np.array([[0, -0.16, -0.05], [0, -0.16, 0.1]], np.float32)
    thick = replace(rig, fit=replace(rig.fit, soles=tuple(Hull(np.array([ankle] * 2), under) for ankle in ankles)))

    def lowest(rig):
        feet = Retargeter(source, rig).apply(poses, RAMP)[:, ankles[0]]
        points = np.array([feet.positions + Rotation.from_quat(feet.rotations).apply(each) for each in under])
        return (points[..., 1] - 0.2 * points[..., 2]).min()

    assert lowest(rig) < -0.04 and abs(lowest(thick)) < 0.006

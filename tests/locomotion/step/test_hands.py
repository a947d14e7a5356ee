"""Hands against the convex hull of each thigh's skin."""

from itertools import islice

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from footwork import Command
from footwork.controllers.rigging import open_controller, open_rig
from locomotion.drivers.stick import random_stick
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.rig.fit import below


def skin_of(hero, pose, joints):
    """The mesh's points that mostly those joints of the body move."""
    mesh, binds = hero.rig.mesh, hero.rig.inverse_binds
    owners = mesh.joints[np.arange(len(mesh.joints)), mesh.weights.argmax(axis=1)]
    own = np.flatnonzero(np.isin(owners, joints))[::7]
    local = np.einsum("vab,vb->va", binds[owners[own]], np.c_[mesh.points[own], np.ones(len(own))])[:, :3]
    return pose.positions[owners[own]] + rot.rotate(pose.rotations[owners[own]], local)


@pytest.fixture(params=["mann", "pfnn"])
def hero(request, shared):
    rig = open_rig(shared / "characters/mannequin.gltf")
    return open_controller(request.param, 1, World(), rig, body_only=True)


@pytest.mark.parametrize("velocity", [(0, 1.0), (0.8, 0), (-0.8, 0)])
def test_hands_swing_past_the_thighs_and_not_through_them(hero, velocity):
    body, depths = hero.skeleton, []
    poses = [hero.step(Command(velocity, 0.0))[0] for _ in range(200)][120::4]
    for pose in poses:
        for arm, leg in zip(body.roles.arms, body.roles.legs, strict=True):
            planes, hand = (
                ConvexHull(skin_of(hero, pose, [leg.upper])).equations,
                skin_of(hero, pose, below(body, arm.end)),
            )
            depths.append(-(hand @ planes[:, :3].T + planes[:, 3]).max(axis=1).min())
    assert -0.08 < max(depths) < 0.012 and np.ptp(depths) > 0.02


def test_no_hand_jumps_from_one_side_of_a_thigh_to_the_other(hero):
    commands = [
        *islice(random_stick(np.random.default_rng(3), 1, (0.6, 1.4, 3)), 900),
        *[Command((0, 0.7), gait="crouch")] * 150,
    ]
    wrists = np.array(
        [hero.step(command).positions[0, [arm.end for arm in hero.skeleton.roles.arms]] for command in commands]
    )
    assert 0.002 < np.linalg.norm(np.diff(wrists, 2, axis=0), axis=-1).max() < 0.035

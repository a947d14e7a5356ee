"""The foot lock steers a swinging leg round the planted one."""

import numpy as np
import pytest

from locomotion.batch import FootLock
from locomotion.step.feet.shins import SHIN_GAP
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs


@pytest.mark.parametrize("frames", [14, 30])
@pytest.mark.parametrize("aside", [0.03, 0.005, -0.01])
def test_a_foot_that_would_hit_the_other_leg_passes_it(walker_set, frames, aside):
    skeleton, count = walker_set.skeleton, frames + 40
    legs, rest = Legs(skeleton), skeleton.rest
    standing = Pose(np.tile(rest.positions, (count, 1, 1)), np.tile(rest.rotations, (count, 1, 1)))
    way = -0.35 * np.cos(np.pi * np.clip((np.arange(count) - 20) / frames, 0, 1))
    shifts = np.zeros((count, 2, 3))
    shifts[:, 0] = np.c_[0 * way + np.diff(rest.positions[legs.ankles, 0]) + aside, 0 * way + 0.1, way]
    poses = legs.reach(standing, shifts, rot.IDENTITY, np.full(count, -0.05))

    def nearest(gap):
        lock, contacts = FootLock(legs, World(), 1, gap), np.array([[0.0, 1.0]])
        places = np.array([lock.apply(poses[[frame]], contacts).positions[0] for frame in range(count)])
        left, right = np.linspace(places[:, legs.joints[:, 1]], places[:, legs.ankles], 12).transpose(2, 1, 0, 3)
        return np.linalg.norm(left[:, :, None] - right[:, None], axis=-1).min()

    assert nearest(0) < 0.055 and nearest(SHIN_GAP) > 0.06

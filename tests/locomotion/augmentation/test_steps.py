"""Which recorded steps the synthesised takes are made of."""

from dataclasses import replace

import numpy as np
import pytest

from locomotion.augmentation.preparation import prepare_augmentation
from locomotion.command import Command
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.clip import DataSet


def twisted(clip, limb):
    """With the lower half of a limb rolled about itself through half a turn and back, as a bad fit has it."""
    bone = rot.unit(clip.poses.positions[:, limb.end] - clip.poses.positions[:, limb.lower])
    roll = bone * (np.pi + 0.3 * np.sin(np.arange(len(clip)) / 4))[:, None]
    turns = rot.from_vector((roll[:, None] * (clip.skeleton.ancestry[:, [limb.lower]] > 0)).astype("f4"))
    return replace(clip, poses=clip.skeleton.turned(clip.poses, rot.multiply(turns, clip.poses.rotations)))


@pytest.mark.parametrize("arm", [0, 1])
def test_a_joint_that_is_turned_half_round_in_some_clips_never_swings_its_limb_about(walker_set, arm):
    limb, clips = walker_set.skeleton.roles.arms[arm], walker_set.clips
    data = DataSet(walker_set.skeleton, [*clips, *clips, *(twisted(clip, limb) for clip in clips)])
    made = prepare_augmentation(data, True)
    ((future, jump),) = made.roots([Command((0, speed)) for speed in (0.7, 1.3, 3, 1) for _ in range(300)], 1)
    poses, _ = made.motion(future, made.jump_seconds(jump), World(), np.random.default_rng(0))
    forearm = poses.positions[:, limb.end] - poses.positions[:, limb.lower]
    assert np.ptp(forearm[:, 2]) > 0.1 and np.linalg.norm(np.diff(forearm, 2, axis=0), axis=1).max() < 0.02

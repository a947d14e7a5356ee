"""A stand looks about where the clips do, and keeps an artist's idle."""

from dataclasses import replace

import numpy as np
import pytest

from locomotion.augmentation.idle_motions import keyed_idle
from locomotion.augmentation.preparation import prepare_augmentation
from locomotion.step.decoding import add_idle
from mocap.base import rotations as rot
from mocap.clip import DataSet, Gait

SECONDS = np.arange(3600) / 60


def looking_about(clip, degrees):
    head = clip.skeleton.ancestry[:, clip.skeleton.roles.neck[-1]] > 0
    yaw = np.radians(degrees) * np.sin(SECONDS[: len(clip)] * 3) * (clip.labels.gait == Gait.STAND)
    turns = rot.multiply(rot.about_y(np.outer(yaw, head).astype("f4")), clip.poses.rotations)
    return replace(clip, poses=clip.skeleton.turned(clip.poses, turns))


@pytest.mark.parametrize(("degrees", "least", "most"), [(0, 0, 9), (25, 12, 45)])
def test_the_head_turns_as_far_as_in_the_clips_above_still_feet(walker_set, degrees, least, most):
    data = DataSet(walker_set.skeleton, [looking_about(clip, degrees) for clip in walker_set.clips])
    made = prepare_augmentation(data, True)
    vectors = np.tile(np.r_[np.zeros(made.encoder.pose.start), made.postures.stand, 1, 1], (len(SECONDS), 1))
    record = made.encoder.record(made.postures.idle)
    for seconds, outputs in zip(SECONDS, vectors, strict=True):
        add_idle(record.outputs, record.codec.size, seconds, outputs.data)
    vectors = vectors[:, made.encoder.pose]
    poses = made.encoder.codec.decode(vectors, np.zeros((len(SECONDS), 2)), 0 * SECONDS, 0 * SECONDS)
    yaw = np.degrees(rot.to_vector(poses.rotations[:, data.skeleton.roles.neck[-1]])[:, 1])
    assert least <= np.ptp(yaw) / 2 < most
    assert np.ptp(poses.positions[:, made.encoder.legs.ankles], axis=0).max() < 0.03  # the foot lock takes that up


def test_an_artists_idle_is_played_as_it_was_keyed():
    turn = 2 * np.pi * np.arange(150) / 150
    cycle = np.c_[np.sin(turn + 1), 0.3 * np.cos(3 * turn), 0.1 * np.sin(2 * turn)]
    motions, periods, phases = keyed_idle(cycle + 5)
    sways = np.sin(2 * np.pi * (SECONDS[:300, None] / periods + phases))
    np.testing.assert_allclose(sways @ motions, np.tile(cycle, (2, 1)), atol=1e-4)

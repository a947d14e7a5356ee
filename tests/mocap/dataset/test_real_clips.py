"""Real capture, one clip at a time, against what its makers say that it shows."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from mocap.base.errors import FootworkError
from mocap.clip import Gait
from mocap.dataset.pipeline import preprocess
from mocap.dataset.prepare import prepare_clip, prepare_file
from mocap.formats import read_clip
from mocap.labels.phase import footsteps
from mocap.pose import Pose
from mocap.skeleton import Skeleton


def share(clip, *gaits):
    return np.isin(clip.labels.gait, gaits).mean()


def test_one_take_as_bvh_and_as_amc_agrees(shared):
    data, skipped = preprocess([shared / "mocap/same-take"])
    amc, bvh = data.originals
    assert not skipped and (amc.name, bvh.name) == ("01_01.amc", "01_01.bvh") and len(amc) == len(bvh)
    assert np.linalg.norm(amc.poses.positions - bvh.poses.positions, axis=-1).mean() < 0.015
    assert (amc.labels.contacts == bvh.labels.contacts).mean() > 0.98
    assert (amc.labels.gait == bvh.labels.gait).mean() > 0.95


@pytest.mark.parametrize(
    "name",
    [
        "mocap/cmu/05_06.bvh",
        "mocap/cmu/49_06.bvh",
        "mocap/cmu/49_14.bvh",
        "mocap/cmu/135_04.amc",
        "mocap/accad/female1/Female1_D6_CartWheel.bvh",
        "rigs/rokoko-dance.bvh",
    ],
)
def test_dances_kicks_and_cartwheels_are_other(shared, name):
    clip = prepare_file(shared / name)
    assert share(clip, Gait.OTHER) > 0.5 and share(clip, Gait.OTHER, Gait.STAND) > 0.9


@pytest.mark.parametrize(
    "name", ["male1/Male1_A11_CrawlForward", "male1/Male1_A9_LieDown", "female1/Female1_A10_LieToCrouch"]
)
def test_people_on_the_floor_are_other_and_still_people(shared, name):
    clip = prepare_file(shared / f"mocap/accad/{name}.bvh")
    assert share(clip, Gait.OTHER) == 1 and clip.skeleton.roles.arms and "read as centimetres, Y up" in clip.notes


@pytest.mark.parametrize(
    ("name", "gait"),
    [
        ("mocap/cmu/02_01.bvh", Gait.WALK),
        ("mocap/cmu/07_12.bvh", Gait.WALK),
        ("mocap/cmu/16_17.amc", Gait.WALK),
        ("rigs/blender-walk.bvh", Gait.WALK),
        ("rigs/cmu-max-walk.bvh", Gait.WALK),
        ("rigs/pymo-walk.bvh", Gait.WALK),
        ("mocap/accad/male1/Male1_C13_RunTurnLeft135.bvh", Gait.RUN),
        ("mocap/accad/male1/Male1_C17_RunTurnAround.bvh", Gait.RUN),
        ("mocap/accad/male1/Male1_C18_RunTurnChangeDirection.bvh", Gait.RUN),
        ("mocap/cmu/09_01.bvh", Gait.RUN),
        ("mocap/cmu/35_17.bvh", Gait.RUN),
        ("mocap/cmu/127_06.amc", Gait.RUN),
    ],
)
def test_plain_walks_and_runs_on_a_level_floor(shared, name, gait):
    clip = prepare_file(shared / name)
    assert share(clip, gait) > 0.9 and not [note for note in clip.notes if "uneven" in note or "quickly" in note]


@pytest.mark.parametrize(
    ("name", "doubled"),
    [
        ("133_21.bvh", True),
        ("141_25.bvh", True),
        ("143_x101-running.bvh", True),
        ("127_05.amc", False),
        ("91_17.amc", False),
    ],
)
def test_doubled_frame_rates_are_told_from_quick_steps(shared, name, doubled):
    assert any("taken as 60" in note for note in prepare_file(shared / "mocap/cmu" / name).notes) == doubled


def swings(clip, leg):
    """The frames at which an ankle overtakes its hip fastest, which no label has a part in."""
    hip, ankle = (clip.poses.positions[:, joint, ::2] for joint in (leg.upper, leg.end))
    velocity = np.gradient(gaussian_filter1d(hip, 12, axis=0, mode="nearest"), axis=0) * 60
    pace = np.linalg.norm(velocity, axis=1)
    gain = (np.gradient(ankle, axis=0) * 60 * velocity).sum(axis=1) / (pace + 1e-6) - pace
    peaks = find_peaks(gaussian_filter1d(gain, 1.5), height=0.4, prominence=1)[0]
    return [(start, stop) for start, stop in pairwise(peaks) if pace[start:stop].min() > 0.35]


@pytest.mark.parametrize(
    "name",
    ["rigs/fair-zombie-walk", "mocap/cmu/03_03", "mocap/dog/dog_quad_walkrun_001", "mocap/dog/dog_quad_walkrun_006"],
)
def test_a_foot_lands_once_between_two_swings(shared, name):
    clip = prepare_file(shared / f"{name}.bvh")
    counts = [
        len(footsteps(clip.labels.contacts[start : stop + 1, index : index + 1])[0])
        for index, leg in enumerate(clip.skeleton.roles.legs)
        for start, stop in swings(clip, leg)
    ]
    assert len(counts) > 15 and set(counts) == {1} and share(clip, Gait.OTHER) < 0.2


@pytest.mark.parametrize(
    ("name", "uneven"),
    [("cmu/05_06.bvh", 0), ("cmu/141_x764-walking.bvh", 0), ("dog/dog_idle_002.bvh", 0), ("cmu/14_21.amc", 1)],
)
def test_steps_are_told_from_tiptoes_and_noise(shared, name, uneven):
    assert any("uneven" in note for note in prepare_file(shared / "mocap" / name).notes) == uneven


def test_a_long_collarbone_is_not_the_upper_arm(shared):
    skeleton = prepare_file(shared / "mocap/cmu/12_01.bvh").skeleton
    arm = skeleton.roles.arms[0]
    assert [skeleton.names[joint] for joint in (arm.upper, arm.lower)] == ["LeftArm", "LeftForeArm"]


def test_a_dog_has_four_legs(shared):
    clip = prepare_file(shared / "mocap/dog/dog_quad_walkrun_007.bvh")
    assert [leg.name for leg in clip.skeleton.roles.legs] == ["left", "right", "left_front", "right_front"]


def other_dog(clip, kind):
    """The dog as other rigs have one: without its small joints, under other names, or on a treadmill."""
    skeleton, points = clip.skeleton, clip.poses.positions.copy()
    unwanted = "Nub|Armor|Toe002|Ankle$|Toe|Finger" if kind == "pawless" else "Nub|Armor|Toe002"
    dropped = skeleton.ancestry[:, [bool(re.search(unwanted, name)) for name in skeleton.names]].any(axis=1)
    kept, tips = np.flatnonzero(~dropped), skeleton.tips.copy()
    for joint in np.flatnonzero(dropped)[::-1]:
        tips[skeleton.parents[joint]] = skeleton.offsets[joint]
    renamed = {
        "pawless": lambda name: name.replace("Leg1", "Foot"),
        "nameless": lambda name: f"j{skeleton.names.index(name)}",
        "front and back": lambda name: name.replace("Hand", "FrontFoot").replace("Ankle", "BackFoot"),
    }.get(kind, str)
    if kind == "in place":
        points[..., ::2] -= gaussian_filter1d(points[:, :1, ::2], 20, axis=0, mode="nearest")
    names, parents = tuple(renamed(skeleton.names[j]) for j in kept), np.searchsorted(kept, skeleton.parents[kept[1:]])
    skeleton = Skeleton(names, np.r_[-1, parents], skeleton.offsets[kept], tips[kept])
    return replace(clip, skeleton=skeleton, poses=Pose(points, clip.poses.rotations)[150:540, kept])


@pytest.mark.parametrize("kind", ["pawless", "nameless", "front and back", "in place"])
def test_other_dogs_step_as_this_one_does(shared, kind):
    source = read_clip(path := shared / "mocap/dog/dog_quad_walkrun_005.bvh")
    usual, other = (prepare_clip(other_dog(source, each), path) for each in ("usual", kind))
    travels = [np.linalg.norm(np.ptp(clip.poses.positions[:, 0], axis=0)) for clip in (usual, other)]
    assert travels[1] == pytest.approx(travels[0], rel=0.15) and share(other, Gait.WALK) > 0.8
    assert (other.labels.contacts == usual.labels.contacts).mean() > 0.85


def test_files_that_are_too_short_or_broken_are_refused_in_one_line(shared):
    for path in sorted((shared / "bvh-cases").glob("*.bvh")):
        with pytest.raises(FootworkError) as caught:
            prepare_file(path)
        assert str(caught.value).count(path.name) == 1 and "\n" not in str(caught.value)

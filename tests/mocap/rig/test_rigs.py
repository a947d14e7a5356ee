"""Rigs as exporters make them give the generator's own height, speed and steps, with no settings."""

from dataclasses import replace

import numpy as np
import pytest

from mocap.cleanup.rates import judge_steps, rate_factors
from mocap.clip import Gait
from mocap.dataset.pipeline import preprocess
from mocap.formats import read_clip
from mocap.labels.phase import footsteps
from mocap.rig.roles import find_roles
from tests.puppets import biped
from tests.rigs import PARTS, RIGS, Rig
from tests.walker import RUN, STAND, WALK, write_walker

SHORT = [(3, 1.3, 0.2)]
SPELLINGS = {
    "mixamo": {"fps": 30},
    "unreal": {"up": "Z", "rest": "scrambled", "spine": 3},
    "biped": {"up": "Z", "unit": 0.0254, "rest": "scrambled", "relative": True},
    "xsens": {"spine": 4, "fps": 120, "t_pose": True},
    "rokoko": {"rest": "A", "relative": True},
    "mocopi": {"spine": 7, "fps": 48},
    "daz": {"rest": "A", "fps": 30},
    "nameless unreal": {"unit": 1, "rest": "A"},
    "nameless daz": {"unit": 0.001, "up": "Z"},
}


def check(clip, truth, gait=Gait.WALK):
    hips, true_hips = clip.poses.positions[:, 0], truth.places["hips"]
    assert clip.skeleton.leg_length == pytest.approx(truth.leg_length, abs=0.005)
    assert hips[:, 1].mean() == pytest.approx(true_hips[:, 1].mean(), abs=0.02)
    travel, true_travel = (np.linalg.norm(path[-1] - path[0]) for path in (hips, true_hips))
    assert travel == pytest.approx(true_travel, rel=0.04) and (clip.labels.gait == gait).mean() > 0.95
    (frames, legs), (times, feet) = footsteps(clip.labels.contacts), np.array(truth.landings).T
    np.testing.assert_array_equal(legs, feet)
    np.testing.assert_allclose(frames / 60, times, atol=0.05)


def check_roles(skeleton, roles, truth):
    assert (skeleton.names[roles.hips], skeleton.names[roles.neck[-1]]) == (truth.names["hips"], truth.names["head"])
    for side, leg, arm in zip(("left", "right"), roles.legs, roles.arms, strict=True):
        found = [
            skeleton.names[j] for j in (leg.upper, leg.lower, leg.end, leg.chain[-1], arm.upper, arm.lower, arm.end)
        ]
        assert found == [truth.names[f"{side} {part}"] for part in PARTS[:7]]


@pytest.mark.parametrize("name", RIGS)
def test_each_exporters_rig(prepared, name):
    clip, truth = prepared(SHORT, rig=RIGS[name], **SPELLINGS[name])
    check_roles(clip.skeleton, clip.skeleton.roles, truth)
    check(clip, truth)


@pytest.mark.parametrize("name", [name for name, rig in RIGS.items() if rig.pattern])
def test_a_rest_pose_alone_gives_the_roles(tmp_path, name):
    truth = write_walker(tmp_path / "rig.bvh", [(0.1, 0, 0)], rig=RIGS[name], t_pose=not RIGS[name].targets)
    clip = read_clip(tmp_path / "rig.bvh")
    check_roles(clip.skeleton, find_roles(clip.skeleton, clip.poses.positions[:1]), truth)


def test_all_rigs_go_into_one_set(tmp_path):
    truths = {name: write_walker(tmp_path / f"{name}.bvh", SHORT, rig=rig, fps=30) for name, rig in RIGS.items()}
    data, skipped = preprocess([tmp_path])
    assert not skipped and len(data.clips) == 2 * len(RIGS)
    for clip in data.originals:
        check(clip, truths[clip.name])


def test_a_static_root_does_not_part_an_actors_clips(tmp_path):
    for name, script in {"a": WALK, "b": STAND}.items():
        write_walker(tmp_path / f"{name}.bvh", script, rig=RIGS["unreal"], stated_fps=120)
    assert [len(clip) for clip in preprocess([tmp_path])[0].originals] == [301, 121]


@pytest.mark.parametrize(
    ("script", "options", "gait"),
    [
        (WALK, {}, Gait.WALK),
        ([(4, 0.6, 0)], {"toes": False, "up": "Z", "noise": 0.2}, Gait.WALK),
        ([(1.1, 1.4, 0)], {"fps": 30, "rig": RIGS["mixamo"], "relative": True}, Gait.WALK),
        (WALK, {"stated_fps": 120}, Gait.WALK),
        (RUN, {"fps": 30}, Gait.RUN),
    ],
)
def test_a_walk_in_place_gets_its_travel(prepared, script, options, gait):
    clip, truth = prepared(script, in_place=True, **options)
    assert any("walks in place" in note for note in clip.notes)
    check(clip, truth, gait)


@pytest.mark.parametrize("script", [STAND, [(4, 0.25, 0)], [(4, 0.3, 1.5)]])
def test_standing_and_slow_steps_are_not_taken_for_a_treadmill(prepared, script):
    assert prepared(script, noise=0.5)[0].notes == ("read as centimetres, Y up",)


@pytest.mark.parametrize("rig", [None, Rig(None), replace(RIGS["biped"], words="Thigh Calf Foot Toe0", twists="")])
def test_a_body_with_no_arms(prepared, rig):
    clip, truth = prepared(SHORT, arms=False, rig=rig)
    assert not clip.skeleton.roles.arms and clip.skeleton.names[clip.skeleton.roles.neck[-1]] == truth.names["head"]
    check(clip, truth)


def test_a_slow_jog_is_not_a_walk_at_a_doubled_rate():
    """Nearly three short steps a second, with a foot always down: only the hips tell one from the other."""
    time, roles = np.arange(720) / 120, biped().roles
    for bounce, quick in ((0.03, False), (-0.03, True)):
        positions = np.zeros((len(time), len(biped()), 3))
        positions[..., 1], positions[..., 2] = (
            0.9 - bounce * np.cos(2 * np.pi * 2.8 * time)[:, None],
            1.7 * time[:, None],
        )
        for side, leg in enumerate(roles.legs):
            cycle = 1.4 * time + 0.25 + side / 2
            way = (cycle // 1 + np.clip(2 * (cycle % 1) - 1, 0, 1) - side / 2) * 1.7 / 1.4
            positions[:, [leg.end, leg.chain[-1]], 1:] = np.c_[0.08 + 0 * way, way][:, None]
        assert rate_factors([judge_steps(roles, positions, 120)], [120]) == [0.5 if quick else 1]


def test_a_walk_with_the_arms_held_out_is_a_walk(prepared):
    check(*prepared([(5, 0.7, 0)], arms="held out"))


@pytest.mark.parametrize(
    ("script", "fps", "stated", "manner"),
    [(WALK, 60, 30, "slowly"), (RUN, 120, 60, "slowly"), (WALK, 15, 30, "quickly"), (WALK, 30, 120, "quickly")],
)
def test_other_rates_that_the_steps_contradict_get_a_warning(prepared, script, fps, stated, manner):
    notes = prepared(script, fps=fps, stated_fps=stated)[0].notes
    assert any(f"too {manner}" in note and "set fps" in note for note in notes)

"""What counts as locomotion: styles, pivots, turns on the spot and jumps do, and boxes or lost height are no ground."""

import numpy as np
import pytest

from mocap.base.series import spans
from mocap.clip import Gait
from mocap.dataset.prepare import prepare_file
from mocap.rig.kinematics.legs import Legs
from tests.mocap.cleanup.test_video import noted
from tests.mocap.dataset.test_real_clips import share
from tests.mocap.labels.test_labels import stairs

STROLL = [(3, 1.2, 0), (3, 0.9, 1.0), (3, 1.3, -0.4)]
LAPS = [(30, 1.2, 0.75)]  # of 10 m each


def planted_heights(clip):
    """(frames, legs), and NaN in the air."""
    return np.where(clip.labels.contacts, Legs(clip.skeleton).soles(clip.poses)[..., 1].min(axis=-1), np.nan)


@pytest.mark.parametrize("script", [STROLL, [(3, 0.6, 0)]], ids=["stroll", "short and slow"])
@pytest.mark.parametrize("style", [{"arms": "waving"}, {"arms": "held out"}, {"stoop": 0.8}, {"stoop": -0.6}], ids=str)
def test_rhythmic_travel_is_locomotion_whatever_the_arms_and_the_back_do(prepared, script, style):
    assert share(prepared(script, **style)[0], Gait.WALK) > 0.97


def test_waving_on_the_spot_is_not_locomotion(prepared):
    clip, truth = prepared([(6, 0, 0)], arms="waving")
    assert set(clip.labels.gait[truth.places["left wrist"][:, 1] > 1.2]) == {Gait.OTHER}


@pytest.mark.parametrize("name", ["Angry", "Elated", "Rushed"])
def test_real_styles_are_walks(shared, name):
    clip = prepare_file(shared / f"mocap/100style/{name}_FW.bvh")
    assert share(clip, Gait.WALK) > 0.85 and share(clip, Gait.OTHER) < 0.05


@pytest.mark.parametrize("name", ["cmu/131_01.bvh", "cmu/131_03.bvh", "accad/female1/Female1_A13_Skipping.bvh"])
def test_dancing_and_skipping_along_are_not_walks(shared, name):
    assert share(prepare_file(shared / "mocap" / name), Gait.OTHER) > 0.5


@pytest.mark.parametrize("name", ["RunPivotTurn1", "JogPivotTurn1", "Acceleration1", "Crouching1", "TurnOnSpot1"])
def test_pivots_braking_and_turns_on_the_spot_are_locomotion(shared, name):
    assert share(prepare_file(shared / f"mocap/o3de/{name}.bvh"), Gait.OTHER) < 0.1


@pytest.mark.parametrize("losses", [{12.1: -0.2}, {17.3: 0.15}, {11: -0.22, 20.5: -0.12}], ids=str)
def test_a_floor_that_jumps_is_brought_to_one_height(prepared, losses):
    def drift(time):
        return np.outer(sum(np.interp(time, [at, at + 0.25], [0, by]) for at, by in losses.items()), [0, 1, 0])

    clip, truth = prepared(LAPS, drift=drift, fps=60)
    assert not noted(clip, "uneven") and np.nanmax(np.abs(planted_heights(clip))) < 0.04
    assert np.percentile(np.abs(clip.poses.positions[:, 0, 1] - truth.places["hips"][:, 1]), 95) < 0.04


@pytest.mark.parametrize("ground", [lambda z: -0.2 * (abs(z) > 1.5), lambda z: stairs(abs(z))], ids=["kerb", "stairs"])
@pytest.mark.parametrize("script", [LAPS, [(12, 1, 0)]], ids=["laps", "once"])
def test_real_steps_stay(prepared, script, ground):
    clip = prepared(script, ground=ground)[0]
    assert noted(clip, "uneven") and not noted(clip, "floor jumps") and not noted(clip, "climbs")


def test_a_box_on_a_level_floor_is_climbed(prepared):
    clip = prepared([(10, 0.8, 0)], ground=lambda z: 0.42 * ((z > 3) & (z < 4.5)))[0]
    on_top = (planted_heights(clip) > 0.35).any(axis=1)
    assert noted(clip, "climbs") and not noted(clip, "uneven") and share(clip, Gait.WALK) > 0.6
    assert on_top.sum() > 60 and (clip.labels.gait[on_top] == Gait.OTHER).all()


@pytest.mark.parametrize(("name", "flights"), [("Jumps1", 5), ("JumpsFreeRoam1", 3)])
def test_real_jumps_are_made_over_a_level_floor(shared, name, flights):
    clip = prepare_file(shared / f"mocap/o3de/{name}.bvh")
    gait, airborne = clip.labels.gait, spans(~clip.labels.contacts.any(axis=1))
    assert not noted(clip, "uneven") and np.nanmax(np.abs(planted_heights(clip)[gait != Gait.OTHER])) < 0.04
    assert [set(gait[start:stop]) for start, stop in airborne if stop - start > 20] == [{Gait.JUMP}] * flights

"""Capture from video, with jitter, drift and a tilted floor, against the generator's own motion."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from footwork.cli import main
from mocap.base import rotations as rot
from mocap.cleanup.jitter import has_jitter
from mocap.clip import Gait
from mocap.dataset.pipeline import preprocess
from mocap.formats import read_clip
from mocap.labels.phase import footsteps
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import back_line
from tests.mocap.labels.test_labels import rocks, settled, stairs
from tests.walker import RUN, STAND, TOUR, WALK, write_walker

FLAT = "flat = true"
WHITE = {"noise": 1, "shake": 0.005, "noise_seconds": 0, "fps": 30}
CORRELATED = WHITE | {"noise_seconds": 0.04}
TWICE = {"noise": 2, "shake": 0.01}
ROAM = TOUR[:-1]  # without the stop, whose last step is too slight to show through jitter
CLIMB = [(1, 0, 0), (5.5, 0.8, 0)]


def wandering(time):
    return np.stack([0 * time, 0.07 * np.sin(1.9 * time + 1), 0.12 * np.sin(1.3 * time)], axis=1)


def rising(time):
    return np.outer(time, [0, 0.1, 0])


def noted(clip, words):
    return any(words in note for note in clip.notes)


def at_frames(clip, truth, values):
    return values[np.rint(np.arange(len(clip)) / 60 / truth.time[1]).astype(int)]


def check_labels(clip, truth):
    gait, names = at_frames(clip, truth, truth.gait), np.array([Gait(gait).name.lower() for gait in clip.labels.gait])
    assert (names == gait)[settled(gait, 36)].mean() > 0.97
    frames, legs = footsteps(clip.labels.contacts)
    assert legs.tolist() == [foot for _, foot in truth.landings]
    if truth.landings:
        times, time = np.array(truth.landings)[:, 0], np.arange(len(clip)) / 60
        np.testing.assert_allclose(frames / 60, times, atol=0.1)
        cycles = np.interp(time, times, (0.5 if legs[0] == 0 else 0) + np.arange(len(times)) / 2)
        errors = np.abs((clip.labels.phase - cycles + 0.5) % 1 - 0.5)
        assert errors[(time > times[0]) & (time < times[-1])].mean() < 0.05


def check_level(clip, truth):
    """The hips are at their true height, planted feet are on the floor, and the back leans by under 2° too much."""
    hips, head = (at_frames(clip, truth, truth.places[joint]) for joint in ("hips", "neck"))
    assert np.abs(clip.poses.positions[:, 0, 1] - hips[:, 1]).mean() < 0.02
    assert np.abs(Legs(clip.skeleton).soles(clip.poses)[..., 1].min(axis=-1)[clip.labels.contacts]).mean() < 0.005
    lean = (back_line(clip.skeleton.roles, clip.poses.positions) - rot.unit(head - hips)).mean(axis=0)
    assert np.degrees(np.linalg.norm(lean)) < 2


@pytest.mark.parametrize(
    "options", [WHITE, CORRELATED, WHITE | TWICE | {"fps": 24}, CORRELATED | TWICE | {"fps": 60, "rest": "A"}]
)
def test_jitter_is_noted_and_changes_no_label(prepared, options):
    clip, truth = prepared(ROAM, **options)
    assert noted(clip, "jitter") and len(clip.notes) == 2
    check_labels(clip, truth)


def test_jitter_is_smoothed_away_unless_repair_is_off(overridden):
    def shaking(clip):
        return np.linalg.norm(np.diff(clip.poses.positions, 2, axis=0), axis=-1).mean()

    smoothed, raw = (overridden(text, STAND, **WHITE)[0] for text in ("", "repair = false"))
    assert shaking(smoothed) < 0.1 * shaking(raw) and not noted(raw, "jitter")


def test_jitter_shows_in_a_rig_of_hinges(tmp_path):
    for options in ({"fps": 30}, WHITE):
        write_walker(tmp_path / "walk.bvh", WALK, **options)
        clip = read_clip(tmp_path / "walk.bvh")
        turns = rot.unit(clip.skeleton.local_rotations(clip.poses) * [1, 0, 0, 1])
        for joint, parent in enumerate(clip.skeleton.parents[1:], 1):
            turns[:, joint] = rot.multiply(turns[:, parent], turns[:, joint])
        hinged = replace(clip, poses=clip.skeleton.pose(clip.poses.positions[:, 0], turns))
        assert has_jitter(hinged, list(range(len(clip.skeleton)))) == (options is WHITE)


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({"stated_fps": 60}, "taken as 30"),
        ({"in_place": True}, "walks in place"),
        ({"t_pose": True}, "added pose"),
        ({"glitches": [(40, "left knee")]}, "glitches"),
    ],
)
def test_other_faults_show_through_jitter(prepared, options, note):
    clip, truth = prepared(WALK, **CORRELATED | TWICE | options)
    assert noted(clip, note) and len(clip.notes) == 3
    check_labels(clip, truth)


@pytest.mark.parametrize(("script", "options"), [(ROAM, {}), (ROAM, CORRELATED), ([(4, 0, 0)], WHITE)])
def test_drift_is_noted_and_taken_out(prepared, script, options):
    clip, truth = prepared(script, drift=wandering, **options)
    assert noted(clip, "drifts") and not noted(clip, "uneven")
    check_labels(clip, truth)
    check_level(clip, truth)


def test_a_stand_that_drifts_only_in_depth_is_held_over_its_feet(prepared):
    clip, _ = prepared([(4, 0, 0)], drift=lambda time: wandering(time) * [1, 0, 1])
    assert noted(clip, "drifts") and np.ptp(clip.poses.positions[:, 0], axis=0).max() < 0.02


def test_drift_stays_if_repair_is_off(overridden):
    clip, _ = overridden("repair = false", drift=wandering)
    assert not noted(clip, "drifts") and np.ptp(clip.poses.positions[:, 0, 1]) > 0.15


def test_a_stand_that_floats_is_not_taken_to_lie_on_a_wall(prepared):
    clip, _ = prepared(STAND, drift=lambda time: np.tile([0, 0.2, 0.08], (len(time), 1)))
    assert clip.notes == ("read as centimetres, Y up",)


@pytest.mark.parametrize(
    ("script", "options", "done"),
    [
        (WALK, {"tilt": 0.09}, "turned level"),
        (WALK, {"bank": 0.09}, "turned level"),
        (RUN, {"tilt": -0.15}, "turned level"),
        (WALK, {"drift": rising}, "rises or sinks"),
        (ROAM, {"tilt": 0.08, "bank": -0.06, "drift": wandering} | CORRELATED, "turned level"),
    ],
)
def test_a_tilt_or_a_rise_stays_until_flat_is_set(overridden, script, options, done):
    clip, _ = overridden("", script, **options)
    assert noted(clip, "set flat = true") and not noted(clip, done)
    clip, truth = overridden(FLAT, script, **options)
    assert noted(clip, done) and not noted(clip, "uneven") and noted(clip, "tilted") == (done == "turned level")
    check_labels(clip, truth)
    check_level(clip, truth)


def test_flat_does_not_tip_over_a_body_that_is_upright_on_a_ramp(overridden):
    clip, _ = overridden(FLAT, ground=lambda z: 0.1 * z)
    assert not noted(clip, "tilted") and (clip.labels.gait == Gait.WALK).all()
    assert np.ptp(clip.poses.positions[:, 0, 1]) < 0.2  # of a climb of 0.65


@pytest.mark.parametrize("ground", [stairs, rocks, lambda z: 0.15 * z])
def test_real_ground_stays_under_jitter(prepared, ground):
    clip, truth = prepared(CLIMB, ground=ground, **WHITE)
    assert noted(clip, "uneven") and not noted(clip, "drifts")
    climbs = np.ptp(clip.poses.positions[:, 0, 1]), np.ptp(truth.places["hips"][:, 1])
    assert climbs[0] == pytest.approx(climbs[1], abs=0.15) and climbs[0] > 0.2


def test_clips_of_one_actor_are_each_turned_level(tmp_path):
    faults = {"a": {"tilt": 0.15}, "b": {"bank": -0.1} | WHITE, "c": {}}
    truths = {name: write_walker(tmp_path / f"{name}.bvh", WALK, **options) for name, options in faults.items()}
    (tmp_path / "footwork.toml").write_text(FLAT)
    for clip in preprocess([tmp_path])[0].originals:
        assert noted(clip, "turned level") == bool(faults[clip.name])
        check_level(clip, truths[clip.name])


@pytest.mark.parametrize(
    ("name", "settings", "note"), [("jitter", "", "jitter"), ("tilted", "", FLAT), ("tilted", FLAT, "turned level")]
)
def test_real_walks(shared, tmp_path, capsys, name, settings, note):
    (overrides := tmp_path / "footwork.toml").write_text(settings)
    clip, table = shared / f"rig-cases/{name}.bvh", tmp_path / "labels.csv"
    assert main(["label", str(clip), "-o", str(table), "--overrides", str(overrides)]) == 0
    assert np.mean([row["gait"] == "walk" for row in csv.DictReader(table.read_text().splitlines())]) >= 0.9
    assert note in capsys.readouterr().err.replace(str(clip), "")

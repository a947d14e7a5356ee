"""Flips: flights that are made possible, judged by MuJoCo, and the trial of a one-shot between walks."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footwork.cli import main
from footwork.methods import gates
from mocap.clip import FPS
from mocap.dataset.file import read_set
from physanim.engine.simulation import velocities_between
from physanim.humanoid.body import Body
from physanim.humanoid.geometry import simulation_of
from physanim.humanoid.parameters import BodyParameters
from physanim.humanoid.state import StateEncoder
from physanim.policy_file import read_policy
from physanim.tasks import skills_named
from physanim.tracking.planners.fitting import clearance
from physanim.tracking.planners.flights import with_possible_flights
from physanim.tracking.planners.skills import ROOT, standing
from physanim.trials import table
from physanim.trials.skills import between_walks

CHECKOUT = Path(__file__).parents[2]
PITCHES = 7 + np.array([3, 6, 9, 10])  # of the thighs and the shins


def keyed(body, frames, height, turns=1.0, running_on=0.0):
    """A leap as an animator keys one: up and down on a sine, tucked, and spinning evenly. It stops dead."""
    share = np.clip((np.arange(frames + 150) - 40) / frames, 0, 1)
    arch = np.sin(np.pi * share)
    coordinates = np.tile(standing(body), (len(share), 1))
    coordinates[:, 1] += height * arch
    coordinates[:, 2] -= 0.5 * share + running_on * np.maximum(np.arange(len(share)) - 40 - frames, 0) / FPS
    halves = -np.pi * turns * share
    coordinates[:, 3], coordinates[:, 6] = np.sin(halves), np.cos(halves)
    coordinates[:, PITCHES] += np.outer(arch**2, [-1.8, -1.8, 1.8, 1.8])
    return coordinates


def in_the_air(body, coordinates):
    frames = np.flatnonzero(clearance(body, coordinates) > 0.1)
    return coordinates[frames[0] : frames[-1] + 1]


def misses_when_thrown(body, flight):
    """Metres and radians between the flight's end and MuJoCo's, from the same start and with the same joint angles."""
    simulation = simulation_of(Body(body.skeleton, replace(body.parameters, substeps=8)), None, 1)
    simulation.set_state(np.arange(1), flight[1:2], velocities_between(flight[:1], flight[2:3], 2 / FPS))
    angles, times = flight[:, 7:], np.arange(9, 8 * len(flight) - 7) / 8
    targets = angles + np.gradient(angles, axis=0) * FPS * body.parameters.damping
    end = simulation.advance(np.array([np.interp(times, np.arange(len(flight)), each) for each in targets.T]).T[None])
    turn = Rotation.from_quat(end[0, -1, 3:7]) * Rotation.from_quat(flight[-1, 3:7]).inv()
    return np.linalg.norm(end[0, -1, :3] - flight[-1, :3]), turn.magnitude()


def pitch_turned(coordinates):
    ups = Rotation.from_quat(coordinates[:, 3:7]).apply([0, 1, 0])
    return np.diff(np.unwrap(np.arctan2(ups[:, 2], ups[:, 1]))[[0, -1]])[0]


@pytest.mark.parametrize(("frames", "height"), [(20, 0.6), (40, 1.6), (90, 0.7)], ids=["hasty", "too high", "floaty"])
def test_a_keyed_flip_becomes_one_that_a_thrown_body_makes(body, frames, height):
    clip = keyed(body, frames, height)
    possible, times = with_possible_flights(body, clip)
    metres, radians = misses_when_thrown(body, in_the_air(body, possible))
    assert metres < 0.06 and radians < 0.25
    assert misses_when_thrown(body, in_the_air(body, clip))[0] > 0.3
    assert pitch_turned(possible) == pytest.approx(-2 * np.pi, abs=0.1)
    assert 0.3 < np.ptp(StateEncoder(body).points(possible)[:, -1, 1]) < 0.7 * body.length
    assert times[0] == 0 and times[-1] > len(clip) - 2 and clearance(body, possible).min() > -0.04


def test_a_clip_that_only_hovers_a_little_is_lowered_and_keeps_its_time(body):
    clip = keyed(body, 80, 0.25, turns=0)
    clip[:, 7:] = clip[0, 7:]
    possible, times = with_possible_flights(body, clip)
    np.testing.assert_array_equal(times, np.arange(len(clip)))
    np.testing.assert_allclose(possible[:, 2:], clip[:, 2:], atol=1e-6)
    assert np.abs(clearance(body, possible)).max() < 0.02


def test_a_body_that_runs_on_after_a_hard_landing_is_not_stopped(body):
    possible, times = with_possible_flights(body, keyed(body, 40, 0.6, running_on=2))
    after = times > 85
    np.testing.assert_allclose(np.diff(possible[after, 2]) / np.diff(times[after]) * FPS, -2, atol=0.01)


@pytest.mark.parametrize("overrides", [[], ["--overrides", str(CHECKOUT / "data/skills.toml")]], ids=["hasty", "fps"])
def test_the_captured_backflip_flies_freely_lands_over_its_feet_and_unwinds_its_arms(shared, tmp_path, overrides):
    clips = [str(shared / "mocap" / name) for name in ("cmu/35_01.bvh", "cmu/35_17.bvh", "flips/backflip.bvh")]
    assert main(["preprocess", *clips, *overrides, "-o", str(tmp_path / "set.h5")]) == 0
    data = read_set(tmp_path / "set.h5")
    person = Body(data.skeleton, BodyParameters())
    stand, flip = (skill.frames[:, ROOT:] for skill in skills_named(person, data, ["backflip"]))
    points = StateEncoder(person).points(flip)
    aloft = np.flatnonzero(clearance(person, flip) > 0.15)
    assert np.polyfit(aloft / FPS, points[aloft, -1, 1], 2)[0] == pytest.approx(-9.81 / 2, rel=0.05)
    assert len(aloft) > 0.5 * FPS and pitch_turned(flip) == pytest.approx(-2 * np.pi, abs=0.3)
    crouch = points[points[:, -1, 1].argmin()]
    assert crouch[[0, 2], 2].mean() < crouch[-1, 2] < crouch[[1, 3], 2].mean()
    assert np.abs(flip[-1, 7:] - stand[0, 7:]).max() < 1.3


def test_a_one_shot_between_walks_must_be_done_and_the_walk_go_on(monkeypatch):
    monkeypatch.setattr(table, "EPISODES", 2)
    monkeypatch.setattr("physanim.trials.skills.HOLD", FPS)
    monkeypatch.setattr("physanim.trials.skills.SECONDS", 1)
    trained = read_policy(CHECKOUT / "tests/fixtures/policy-1.h5", gates())
    (stroll,) = trained.skills
    stride = replace(stroll, name="stride", loops=False)
    flip = replace(stride, name="flip", frames=np.c_[np.zeros((190, ROOT)), keyed(trained.body, 40, 0.6)])
    found = table.trials(replace(trained, skills=[stroll, stride, flip]), None)
    assert [found[f"{name}, then a walk"]["success_percent"] for name in ("stride", "flip")] == [100, 0]

    frozen = replace(stroll, frames=np.tile(np.r_[0, stroll.speed, 0, standing(trained.body)], (60, 1)))
    monkeypatch.setattr("physanim.tracking.tracker.Tracker.fallen", lambda _, errors: np.zeros(len(errors), bool))
    assert between_walks(replace(trained, skills=[frozen]), stride, 2)["success_percent"] == 0

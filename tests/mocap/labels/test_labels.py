"""Contacts, footsteps, phase and gaits against the generator's own."""

import numpy as np
import pytest

from mocap.clip import Gait
from mocap.labels.contacts import still_feet
from mocap.labels.phase import footsteps, stride_phase
from tests.walker import RUN, STAND, TOUR, WALK


def settled(labels, frames):
    """Where the labels hold for so many frames each way."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(labels, frames, "edge"), 2 * frames + 1)
    return (windows == labels[:, None]).all(axis=1)


@pytest.mark.parametrize("options", [{}, {"size": 0.8, "toes": False}, {"tilt": 0.01, "rest": "A", "floor": 0.2}])
def test_contacts_and_gaits(prepared, options):
    clip, truth = prepared(TOUR, **options)
    assert (clip.labels.contacts == truth.contacts).mean() > 0.94
    names, clear = np.array([Gait(gait).name.lower() for gait in clip.labels.gait]), settled(truth.gait, 36)
    assert set(truth.gait[clear]) == {"stand", "walk", "run"} and (names == truth.gait)[clear].all()


@pytest.mark.parametrize("script", [WALK, RUN, [(5, 0.7, -0.6)]])
def test_footsteps_and_phase(prepared, script):
    clip, truth = prepared(script)
    (frames, legs), (times, feet) = footsteps(clip.labels.contacts), np.array(truth.landings).T
    np.testing.assert_array_equal(legs, feet)
    np.testing.assert_allclose(frames / 60, times, atol=0.04)
    between = (truth.time > times[0]) & (truth.time < times[-1])
    cycles = np.interp(truth.time, times, (0.5 if feet[0] == 0 else 0) + np.arange(len(times)) / 2)
    assert np.abs((clip.labels.phase - cycles + 0.5) % 1 - 0.5)[between].max() < 0.04


def stairs(z):
    """Up six steps of 17 cm, along a landing, and down again."""
    return 0.17 * (np.clip((z - 1) // 0.45, 0, 6) - np.clip((z - 6) // 0.45, 0, 6))


def rocks(z):
    return 0.14 * np.sin(1.7 * z) + 0.07 * np.sin(5.3 * (z // 0.6))


MIXED = [(1, 0, 0), (3, 0.3, 0.5), (3, 1.4, 0), (3, 3, -0.4), (2, 4.5, 0), (2, 1.7, 0), (3, 0.5, 0), (1.5, 0, 0)]
COURSES = {
    "mixed": (MIXED, {}),
    "slow": ([(12, 0.15, 0.2)], {}),
    "stairs": ([(1, 0, 0), (5.5, 0.8, 0), (1.5, 0, 0), (6, 0.8, 0)], {"ground": stairs}),
    "walk on rocks": ([(12, 1.1, 0.05)], {"ground": rocks}),
    "jog on rocks": ([(8, 3, 0)], {"ground": rocks}),
    "ramp": ([(4, 1.2, 0), (4, 3, 0)], {"ground": lambda z: 0.15 * z}),
}


@pytest.mark.parametrize("course", COURSES)
def test_noisy_capture_over_any_ground(prepared, course):
    script, options = COURSES[course]
    clip, truth = prepared(script, fps=120, unit=0.056444, noise=0.25, **options)
    (frames, legs), (times, feet) = footsteps(clip.labels.contacts), np.array(truth.landings).T
    near = (np.abs(frames[:, None] / 60 - times) <= 0.1) & (legs[:, None] == feet)
    assert near.any(axis=0).mean() >= 0.95 and near.any(axis=1).mean() >= 0.95
    time, moving = truth.time[::2], truth.gait[::2] != "stand"
    cycles = np.interp(time, times, (0.5 if feet[0] == 0 else 0) + np.r_[0, np.cumsum(1 - np.abs(np.diff(feet)) / 2)])
    errors = np.abs((clip.labels.phase - cycles + 0.5) % 1 - 0.5)[moving & (time > times[0]) & (time < times[-1])]
    assert errors.mean() < 0.05 and np.isin(clip.labels.gait, (Gait.STAND, Gait.WALK, Gait.RUN)).mean() > 0.9
    assert any("uneven" in note for note in clip.notes) == ("ground" in options)


def test_standing_has_both_feet_down_and_no_phase(prepared):
    labels = prepared(STAND)[0].labels
    assert labels.contacts.all() and (labels.gait == Gait.STAND).all() and not labels.phase.any()


def test_the_phase_waits_in_a_stand(prepared):
    phase = prepared([(2, 1.2, 0), (3, 0, 0), (2, 1.2, 0)])[0].labels.phase
    assert np.ptp(phase[190:250]) == 0 and np.ptp(phase[330:]) > 0.9


def test_the_phase_of_any_contacts_stays_in_its_range_and_never_runs_back():
    random = np.random.default_rng(0)
    for _ in range(200):
        contacts = np.cumsum(random.random((random.integers(1, 400), 2)) < random.uniform(0, 0.06), axis=0) % 2 == 0
        phase = stride_phase(contacts)
        assert phase.shape == contacts.shape[:1] and (phase >= 0).all() and (phase < 1).all()
        assert not (np.abs(np.diff(phase) % 1 - 0.95) < 0.0499).any()


@pytest.mark.parametrize("seconds", [0.1, 0.2, 0.25])
def test_a_foot_that_is_set_down_slowly_lands_as_it_comes_to_rest(seconds):
    """After its swing it creeps on at 25 cm/s, which is under the limit for a planted one."""
    speeds = np.r_[np.zeros(40), 1.5 * np.sin(np.linspace(0, 3, 25)), np.full(round(60 * seconds), 0.25), np.zeros(60)]
    soles = np.zeros((len(speeds), 2, 2, 3))
    soles[:, 0, :, 2] = np.cumsum(speeds)[:, None] / 60
    (frame,), _ = footsteps(still_feet(soles, soles.mean(axis=(1, 2)), 0.9))
    assert abs(frame - (len(speeds) - 60)) <= 6

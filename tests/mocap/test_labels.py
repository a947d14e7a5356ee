"""Contacts, footsteps, phase and gaits against the generator's own."""

import numpy as np
import pytest

from mocap.clip import Gait
from mocap.phase import footsteps, stride_phase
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

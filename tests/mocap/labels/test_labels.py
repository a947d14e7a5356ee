"""Contacts, footsteps, phase and gaits against the generator's own."""

import numpy as np
import pytest

from mocap.clip import Gait
from mocap.labels.contacts import still_feet, supported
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


SWING = 1.5 * np.sin(np.linspace(0, 3, 25))
ENDINGS = {  # a foot's speeds from its swing until it rests, all under the limit for a planted foot
    "brief creep": np.full(6, 0.25),
    "creep": np.full(15, 0.25),
    "long creep": np.full(24, 0.22),
    "fading": np.linspace(0.33, 0.13, 22),
    "hesitation": np.r_[np.full(4, 0.05), np.full(14, 0.3)],
}


def stepping(speeds, pace):
    """Soles that go forward at `speeds` (frames, 2), a little above the floor as they do, and the body over them."""
    soles = np.zeros((len(speeds), 2, 2, 3))
    soles[..., 2] = np.cumsum(speeds, axis=0)[..., None] / 60 + [0, 0.14]
    soles[..., 1] = 0.02 * np.minimum(speeds, 2)[..., None]
    return soles, np.outer(np.arange(len(speeds)) / 60, [0, 0, pace]) + np.array([0, 0.9, 0])


@pytest.mark.parametrize("pace", [0, 0.3, 0.7])
@pytest.mark.parametrize("noise", [0, 0.0005])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_foot_that_is_set_down_slowly_lands_as_it_comes_to_rest(ending, noise, pace):
    speeds = np.r_[np.zeros(40), SWING, ENDINGS[ending], np.zeros(45)]
    soles, body = stepping(np.c_[speeds, 0 * speeds], pace)
    soles += np.random.default_rng(0).normal(size=soles.shape) * noise * [1, 0.1, 1]
    (frame,), _ = footsteps(still_feet(soles, body, 0.9))
    assert abs(frame - (len(speeds) - 45)) <= (6 if pace else 3)


def test_a_step_that_is_slow_all_through_lands_as_it_comes_to_rest():
    """It is seen only because the other foot steps before and after it."""
    left = np.r_[np.zeros(20), SWING, np.zeros(90), SWING, np.zeros(30)]
    right = np.r_[np.zeros(60), np.full(15, 0.33), np.full(15, 0.17), np.zeros(100)]
    soles, body = stepping(np.c_[left, right], 0.1)
    frames, legs = footsteps(supported(soles, still_feet(soles, body, 0.9), body, 0.9, True))
    assert legs.tolist() == [0, 1, 0]
    np.testing.assert_allclose(frames, [45, 90, 160], atol=3)


@pytest.mark.parametrize("feet", [1, 2])
def test_a_foot_that_slides_after_a_flight_lands_as_it_strikes(feet):
    flying = np.r_[np.zeros(40), np.full(25, 2.0)]
    lands, other = np.r_[flying, np.full(15, 0.25), np.zeros(45)], np.r_[flying, np.full(60, 2.0)]
    frames, _ = footsteps(still_feet(*stepping(np.c_[lands, lands if feet == 2 else other], 0.3), 0.9))
    assert len(frames) == feet and np.abs(frames - len(flying)).max() <= 2

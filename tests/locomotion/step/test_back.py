"""An animal's back and neck, against the slope, the turn and the jump that it is given."""

import numpy as np
import pytest

import footwork
from footwork import Command

ANIMALS = pytest.mark.parametrize("name", ["horse", "dog"])


def played(name, commands, terrain=None):
    animal = footwork.load(name, terrain=terrain)
    return animal.skeleton.roles, np.concatenate([animal.step(command).positions for command in commands])


def back(roles, places):
    hips = places[:, [leg.upper for leg in roles.legs]]
    return hips[:, 2:].mean(axis=1) - hips[:, :2].mean(axis=1)


def longest_spans(roles, places):
    return [np.linalg.norm(places[180:, leg.upper] - places[180:, leg.end], axis=-1).max() for leg in roles.legs]


def pitch(vectors):
    return np.arcsin(vectors[:, 1] / np.linalg.norm(vectors, axis=-1))


@ANIMALS
@pytest.mark.parametrize(("grade", "heading"), [(0.3, 0), (-0.2, 0), (0.25, np.pi / 2)])
def test_the_back_lies_along_a_slope_and_every_leg_still_straightens(name, grade, heading):
    way, line = np.array([np.sin(heading), np.cos(heading)]), np.arange(-100, 101) * 0.1
    walk = [Command(0.9 * way)] * 300
    roles, level = played(name, walk)
    _, sloped = played(name, walk, grade * (way[0] * line + way[1] * line[:, None]))
    share = (pitch(back(roles, sloped)) - pitch(back(roles, level)))[180:].mean() / np.arctan(grade)
    assert 0.65 < share < 1.15
    assert longest_spans(roles, sloped) == pytest.approx(longest_spans(roles, level), rel=0.12)


@ANIMALS
def test_no_joint_jumps_at_any_grade_as_a_slope_sets_in(name):
    line, grades = np.arange(-50, 51) * 0.1, np.r_[-1e-4, 1e-4 * 1.6 ** np.arange(9)]
    walks = [played(name, [Command((0, 1))] * 120, grade * (0 * line + line[:, None]))[1] for grade in grades]
    moves = np.linalg.norm(np.diff(walks, axis=0), axis=-1).max(axis=(1, 2))
    smooth = np.median(moves / np.diff(grades)) * np.diff(grades)
    assert smooth[-1] > 0.002 and (moves < 0.002 + 1.5 * smooth).all()


@ANIMALS
def test_the_head_leads_a_turn_either_way(name):
    def lead(rate):
        roles, places = played(name, [Command((np.sin(rate * at), np.cos(rate * at))) for at in np.arange(300) / 60])
        trunk, neck = back(roles, places), places[:, roles.neck[-1]] - places[:, roles.neck[0]]
        return np.degrees(np.angle((neck[:, 2] + 1j * neck[:, 0]) / (trunk[:, 2] + 1j * trunk[:, 0])))[120:].mean()

    straight = lead(0)
    assert 6 < lead(1) - straight < 45 and -45 < lead(-1) - straight < -6


@ANIMALS
def test_the_spine_bends_into_a_turn_over_feet_that_stay_planted(name):
    def bend(rate):
        roles, places = played(name, [Command((np.sin(rate * at), np.cos(rate * at))) for at in np.arange(300) / 60])
        hind, front = (places[:, one.upper] - places[:, other.upper] for one, other in (roles.legs[:2], roles.legs[2:]))
        paws = places[120:, [leg.chain[-1] for leg in roles.legs]]
        assert np.percentile(np.linalg.norm(np.diff(paws[..., ::2], axis=0), axis=-1).min(axis=1), 90) < 0.001
        return np.degrees(np.angle((front[:, 2] + 1j * front[:, 0]) / (hind[:, 2] + 1j * hind[:, 0])))[120:].mean()

    straight = bend(0)
    assert 7 < bend(1) - straight < 25 and -25 < bend(-1) - straight < -7


@ANIMALS
def test_a_jump_goes_up_front_first_and_comes_down_so(name):
    walk = [Command((0, 1.2))] * 90
    roles, places = played(name, [*walk, Command((0, 1.2), gait="jump"), *walk])
    pitches = pitch(back(roles, places))
    pitches = pitches[90:] - pitches[30:90].mean()
    top = places[90:, [leg.upper for leg in roles.legs], 1].mean(axis=1).argmax()
    assert pitches[: top + 1].max() > 0.15 and pitches[top:].min() < -0.15 and abs(pitches[-20:].mean()) < 0.05

import re

import numpy as np
import pytest

from creatures.creature import read_creature
from creatures.decisions import Decisions
from creatures.forager import Forager
from creatures.meadow import Meadow
from creatures.senses import CHOICES, EYES, RULE, SENSES, senses
from creatures.sequences import FALL, Sequences
from creatures.tokens import AHEAD, LEFT
from footwork.cli import main


def test_the_decision_maker_learns_to_wait_for_the_greater_reward():
    """In a corridor, choice 1 goes on to a meal at its end. Choice 0 gets a crumb, and goes back to the start."""
    decisions, rooms, room = Decisions(2, np.random.default_rng(0), None), np.eye(SENSES, dtype="f4"), 0
    for _ in range(2500):
        choice = decisions.choose(rooms[room])
        reward, then = (float(room == 2), (room + 1) % 3) if choice else (0.1, 0)
        decisions.learn(rooms[room], choice, reward, rooms[then])
        room = then
    assert np.mean([[decisions.choose(each) for each in rooms[:3]] for _ in range(50)], axis=0).min() > 0.85


@pytest.mark.parametrize(("choices", "rule"), [(RULE, False), (CHOICES, True)])
def test_the_rule_is_one_more_token(choices, rule):
    decisions = Decisions(choices, np.random.default_rng(0), None)
    assert (RULE in {decisions.choose(np.zeros(SENSES, "f4")) for _ in range(200)}) == rule


def test_the_bandit_finds_the_motion_that_pays_and_shuns_one_that_pays_more_but_falls(bundled):
    rng, bend = np.random.default_rng(0), bundled["dog"].anatomy.muscles.index("chest.yaw")
    sequences = Sequences(bundled["dog"], rng)
    start = sequences.best(LEFT).motion[bend, 0]
    for pull in range(2000):
        gained = (arm := (sequences.best if pull % 2 else sequences.explore)(LEFT)).motion[bend, 0] - start
        arm.pay(FALL if gained > 10 and rng.random() < 0.4 else min(gained / 10, 1.1) + rng.normal(0, 0.1))
    assert 6 < sequences.best(LEFT).motion[bend, 0] - start <= 10


def test_food_is_seen_by_the_eye_that_faces_it_and_told_from_food_out_of_reach():
    seen = senses(np.array([[0, 2.0], [-1, 0]]), np.array([True, False]), -np.pi / 2, AHEAD)
    assert (seen[:EYES].argmax(), seen[EYES : 2 * EYES].argmax()) == (EYES // 4, 0)


def test_three_in_ten_grow_out_of_reach_and_all_food_goes_after_300_seconds():
    meadow = Meadow(10, 2000, 3, np.random.default_rng(0))
    assert (meadow.food[:, 1] == 3).mean() == pytest.approx(0.3, abs=0.03)
    meadow.drop(1, 1)
    before = meadow.food.copy()
    meadow.advance(299 * 60)
    np.testing.assert_array_equal(meadow.food, before)
    meadow.advance(60)
    assert len(meadow.food) == 2000 and not np.isin(meadow.food[:, 0], before[:, 0]).any()


@pytest.mark.parametrize(("height", "meals"), [(0, [1, 0]), (3, [0, 0])])
def test_the_rule_leads_to_food_and_the_first_there_eats_it_if_it_can_reach(height, meals, bundled):
    meadow = Meadow(50, 0, 3, np.random.default_rng(0))
    meadow.food = np.array([[4.0, height, 4, 1e9], [-30, 0, -30, 1e9]])
    for key, place in enumerate(([0, 0], [0, -9])):
        meadow.foragers[key] = Forager(bundled["dog"], "rule", np.random.default_rng(0), np.array(place, float), 0)
    nearest = min(np.hypot(*(meadow.advance(60)[0][:, :3:2] - 4).T).min() for _ in range(14))
    assert nearest < 1 and [each.meals for each in meadow.foragers.values()] == meals


def test_foraging_is_seeded_and_saves_what_it_learned(tmp_path, capsys):
    for name in "ab":
        assert main(["forage", "evolved-dog", "--seconds", "100", "-o", str(tmp_path / f"{name}.json")]) == 0
    assert re.search(r"100 s: [1-9]\d* meals", capsys.readouterr().out)
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()
    assert np.abs(read_creature(tmp_path / "a.json").decisions["bias2"]).max() > 0

import re

import numpy as np
import pytest

from footwork.cli import main
from physanim.creatures.body.respawning import RespawningBodies
from physanim.creatures.creature import read_creature
from physanim.creatures.evolution.genome import AMPLITUDE
from physanim.creatures.foraging.dqn import DQN
from physanim.creatures.foraging.field import Field, alone
from physanim.creatures.foraging.forager import Forager
from physanim.creatures.foraging.observations import ACTIONS, RULE, QNetworkParameters, observe
from physanim.creatures.foraging.practice import unpractised
from physanim.creatures.foraging.sequence_maker import REWARDS, SequenceMaker
from physanim.creatures.foraging.tokens import AHEAD, LEFT, RIGHT

NETWORK = QNetworkParameters()


def test_the_decision_maker_learns_to_wait_for_the_greater_reward():
    """In a corridor, action 1 goes on to a meal at its end. Action 0 gets a crumb, and goes back to the start."""
    dqn, rooms, room = DQN(2, np.random.default_rng(0), None), np.eye(NETWORK.observations, dtype="f4"), 0
    for _ in range(2500):
        action = dqn.act(rooms[room])
        reward, then = (float(room == 2), (room + 1) % 3) if action else (0.1, 0)
        dqn.learn(rooms[room], action, reward, rooms[then])
        room = then
    assert np.mean([[dqn.act(each) for each in rooms[:3]] for _ in range(50)], axis=0).min() > 0.85


@pytest.mark.parametrize(("actions", "rule"), [(RULE, False), (ACTIONS, True)])
def test_the_rule_is_one_more_token(actions, rule):
    dqn = DQN(actions, np.random.default_rng(0), None)
    assert (RULE in {dqn.act(np.zeros(NETWORK.observations, "f4")) for _ in range(200)}) == rule


def test_the_bandit_finds_the_motion_that_pays_and_shuns_one_that_pays_more_but_falls(bundled):
    rng, bend = np.random.default_rng(0), bundled["dog"].anatomy.muscles.names.index("chest.yaw")
    maker = SequenceMaker(bundled["dog"], rng)
    start = maker.best(LEFT).motion[bend, 0]
    for pull in range(2000):
        gained = (arm := (maker.best if pull % 2 else maker.explore)(LEFT)).motion[bend, 0] - start
        arm.update(REWARDS.fall if gained > 10 and rng.random() < 0.4 else min(gained / 10, 1.1) + rng.normal(0, 0.1))
    assert 6 < maker.best(LEFT).motion[bend, 0] - start <= 10


def test_food_is_seen_by_the_sector_that_faces_it_and_told_from_food_out_of_reach():
    seen = observe(NETWORK, np.array([[0, 2.0], [-1, 0]]), np.array([True, False]), -np.pi / 2, AHEAD)
    assert (seen[: NETWORK.sectors].argmax(), seen[NETWORK.sectors : 2 * NETWORK.sectors].argmax()) == (
        NETWORK.sectors // 4,
        0,
    )


def test_three_in_ten_grow_out_of_reach_and_all_food_goes_after_300_seconds():
    field = Field(10, 2000, 3, np.random.default_rng(0))
    assert (field.food[:, 1] == 3).mean() == pytest.approx(0.3, abs=0.03)
    field.drop(1, 1)
    before = field.food.copy()
    field.advance(299 * 60)
    np.testing.assert_array_equal(field.food, before)
    field.advance(60)
    assert len(field.food) == 2000 and not np.isin(field.food[:, 0], before[:, 0]).any()


@pytest.mark.parametrize(("height", "meals"), [(0, [1, 0]), (3, [0, 0])])
def test_the_rule_leads_to_food_and_the_first_there_eats_it_if_it_can_reach(height, meals, bundled):
    field = Field(50, 0, 3, np.random.default_rng(0))
    field.food = np.array([[4.0, height, 4, 1e9], [-30, 0, -30, 1e9]])
    for key, place in enumerate(([0, 0], [0, -9])):
        field.foragers[key] = Forager(bundled["dog"], "rule", np.random.default_rng(0), np.array(place, float), 0)
    nearest = min(np.hypot(*(field.advance(60)[0][:, :3:2] - 4).T).min() for _ in range(14))
    assert nearest < 1 and [each.meals for each in field.foragers.values()] == meals


def test_foraging_is_seeded_and_saves_what_it_learned(tmp_path, capsys):
    for name in "ab":
        assert main(["forage", "evolved-dog", "--seconds", "100", "-o", str(tmp_path / f"{name}.json")]) == 0
    assert re.search(r"100 s: [1-9]\d* meals", capsys.readouterr().out)
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()
    assert np.abs(read_creature(tmp_path / "a.json").q_network.weights["bias2"]).max() > 0


def test_from_scratch_a_creature_begins_at_rest_and_learns_to_walk_and_turn(bundled):
    def played(creature, token):
        bodies = RespawningBodies(creature.anatomy, creature.tempo, 1)
        bodies.play(creature.motions[token][None], 6 * 60)
        return bodies.position[0, 1], bodies.heading[0]

    novice = unpractised(bundled["dog"])
    assert np.abs([played(novice, token) for token in (AHEAD, LEFT, RIGHT)]).max() < 0.05
    field = alone(novice, "rule", 0)
    for _ in range(900):
        field.advance(60)
    learned = field.foragers[0].creature
    assert played(learned, AHEAD)[0] > 0.3 and played(learned, LEFT)[1] > 0.5 and played(learned, RIGHT)[1] < -0.5


@pytest.mark.parametrize("senses_reach", [True, False])
def test_only_the_sense_of_reach_tells_high_food_from_low(senses_reach, bundled):
    weights = []
    for height in (0, 3):
        forager = Forager(bundled["dog"], "learning", np.random.default_rng(0), np.zeros(2), 0, senses_reach)
        for _ in range(6):
            forager.advance(60, np.array([[0, height, -6.0]]), 50)
        weights.append(forager.creature.q_network.weights["weight0"])
    assert np.array_equal(*weights) != senses_reach


def test_what_is_learned_from_scratch_is_saved_and_carries_on(tmp_path):
    first, second = (str(tmp_path / name) for name in ("a.json", "b.json"))
    assert main(["forage", "evolved-dog", "--from-scratch", "--no-reach-sense", "--seconds", "500", "-o", first]) == 0
    assert main(["forage", first, "--seconds", "5", "-o", second]) == 0
    creature = read_creature(tmp_path / "b.json")
    assert not creature.genes[AMPLITUDE].any() and creature.motions.any() and creature.q_network.experience == 505

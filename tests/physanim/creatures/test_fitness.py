import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from physanim.creatures import trials
from physanim.creatures.body.batch import BodyBatch
from physanim.creatures.body.measures import measure_gait
from physanim.creatures.body.species import WEIGHTS
from physanim.creatures.evolution.fitness import FALLING, FIRST_STARTS, Evaluator, fitness_of, metres_a_second, terms_of
from physanim.creatures.evolution.genome import AMPLITUDE, motions_of


@pytest.fixture(scope="module")
def trot(bundled):
    """What is seen in two seconds of the dog's gait, once a function has tampered with them."""
    dog = bundled["dog"]
    batch = BodyBatch(dog.anatomy)
    batch.reset(dog.genes[:1])
    track, targets = (each[:, 240:] for each in batch.play(motions_of(dog.anatomy, dog.genes[None]), 360))

    def seen(tamper=lambda _: None):
        tamper((changed := track.copy())[0])
        found = measure_gait(dog.anatomy, batch.tempos, changed, targets)
        return {"fell": found.fell[0]} | {name: values[0] for name, values in found.terms.items()}

    return seen


@pytest.mark.parametrize("axis", ["x", "z"])
def test_a_somersault_or_a_roll_is_a_fall_even_in_the_air(axis, trot):
    def tumble(track):
        track[:, 1] += 2
        track[:, 3:7] = Rotation.from_euler(axis, np.linspace(0, 2 * np.pi, len(track))[:, None]).as_quat()

    assert trot(tumble)["fell"] and not trot()["fell"]


@pytest.mark.parametrize(
    ("term", "column", "added", "least"),
    [("sliding", 2, np.linspace(0, 2, 120), 0.15), ("hopping", 1, 0.05, 0.8), ("sinking", 1, -0.025, 0.5)],
)
def test_each_way_of_cheating_shows_in_its_term(term, column, added, least, trot):
    def cheat(track):
        track[:, column] += added

    assert trot(cheat)[term] > least + trot()[term]


def test_a_leg_that_is_carried_limps_and_legs_that_are_not_lifted_drag(trot, bundled):
    def carry(track):
        track[:, 7 + bundled["dog"].anatomy.muscles.names.index("left_hind_shin.pitch")] = 1.5

    def freeze(track):
        track[:, 1], track[:, 3:7], track[:, 7:] = 0.47, (0, 0, 0, 1), 0

    assert trot(carry)["limping"] > 1 > 0.2 > trot()["limping"]
    assert trot(freeze)["dragging"] > 0.99 > 0.3 > trot()["dragging"]


def test_a_score_is_its_genome_s_alone_and_ranks_a_walk_over_a_stand_over_a_fall(bundled):
    dog, (least, most) = bundled["dog"], np.tile(bundled["dog"].genes, (2, 1))
    least[AMPLITUDE], most[AMPLITUDE] = 0, 35
    evaluator = Evaluator(dog.anatomy, 3, threads=2)
    terms = terms_of(evaluator.evaluate(np.array([most, dog.genes, least]), FIRST_STARTS))
    np.testing.assert_array_equal(
        terms[1], terms_of(Evaluator(dog.anatomy, 3).evaluate(dog.genes[None], FIRST_STARTS))[0]
    )
    fall, walk, stand = fitness_of(terms, WEIGHTS)
    assert walk > stand > fall and terms[0, FALLING] > 0.5
    assert metres_a_second(dog.anatomy, terms)[1] == pytest.approx(trials.gait(dog, False)["speed_m_s"], rel=0.1)


@pytest.mark.parametrize("half_step", [False, True])
def test_each_bundled_gait_holds_its_posture_for_twenty_seconds(creature, half_step, monkeypatch):
    monkeypatch.setattr(trials, "EPISODES", 2)
    found = trials.gait(creature, half_step)
    assert found["success_percent"] == 100 and found["lengths_s"] > 0.3


def test_a_simulation_that_diverges_is_a_fall_and_leaves_no_log(bundled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    batch = BodyBatch(bundled["dog"].anatomy)
    batch.reset(np.ones(2))
    batch.perturb(np.array([[0], [1e12]]))
    batch.play(bundled["dog"].motions[[0, 0]], 5)
    assert batch.simulation.stable.tolist() == [True, False] and not list(tmp_path.iterdir())

"""Each term of each reward, for a body that is wrong in one known way. The expected values are worked out by hand."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from physanim import tasks
from physanim.engine.engine import PROCESSOR
from physanim.humanoid.body import ANGLES
from physanim.humanoid.state import StateEncoder, difference
from physanim.tracking.task import _rewards
from physanim.trained_policy import PolicyParameters

STANDING = np.r_[0, 1, 0, 0, 0, 0, 1, np.zeros(ANGLES)][None]
ELBOW = 7 + ANGLES - 1
PERFECT = {"pose": 0.15, "velocity": 0.05, "end effectors": 0.25, "centre of mass": 0.3, "pelvis": 0.15, "calm": 0.1}
PERFECT["stamping"] = 0


def moved(column, amount):
    return STANDING + amount * (np.arange(STANDING.size) == column)


def turned(radians):
    return np.c_[STANDING[:, :3], Rotation.from_euler("y", radians).as_quat()[None], STANDING[:, 7:]]


def earned(body, before=STANDING, now=STANDING, action_change=0.0, depth=0.0):
    """By a body that went from `before` to `now` in a frame, while its reference stood."""
    own, wanted = (StateEncoder(body).encode(*pair, np.zeros(1))[0] for pair in ((before, now), (STANDING,) * 2))
    terms = _rewards(body, difference(own, wanted), np.full((1, ANGLES), action_change), np.array([depth]))
    return {name: float(value[0]) for name, value in terms.items()}


def test_perfect_tracking_earns_one_wherever_the_body_is(body):
    assert earned(body) == pytest.approx(PERFECT) and sum(PERFECT.values()) == pytest.approx(1)
    assert earned(body, moved(0, 5), moved(0, 5)) == pytest.approx(PERFECT, abs=1e-5)


@pytest.mark.parametrize("widths", [1, 2])
def test_each_error_costs_its_own_term_as_a_gaussian(body, widths):
    left = np.exp(-(widths**2))

    def check(term, expected, *motion, alone=True, **more):
        found = earned(body, *motion, **more)
        assert found[term] == pytest.approx(expected, rel=1e-3)
        assert not alone or found == pytest.approx(PERFECT | {term: expected}, abs=1e-3)

    bent, raised = moved(ELBOW, -0.7 * widths), moved(1, widths * 0.3 * body.length / np.sqrt(8))  # all eight points
    check("pose", 0.15 * left, bent, bent, alone=False)
    check("end effectors", 0.25 * left, raised, raised)
    check("pelvis", 0.15 * left, turned(0.3 * widths), turned(0.3 * widths), alone=False)
    check("velocity", 0.05 * left, moved(ELBOW, -9 * widths / 60), alone=False)
    check("velocity", 0.05 * left, turned(4.5 * widths / 60), alone=False)
    drifting = moved(2, widths * 0.25 * np.sqrt(body.size) / 60)
    check("centre of mass", 0.15 * left + 0.15 * left ** ((0.25 / 0.8) ** 2), drifting)
    check("calm", 0.1 * left, action_change=widths * 2.5 / np.sqrt(ANGLES))


@pytest.mark.parametrize(("depth", "cost"), [(-0.3, 0), (0.006, 0), (0.0155, 0.3), (0.2, 0.6)])
def test_a_sole_under_the_ground_costs_by_its_depth(body, depth, cost):
    assert earned(body, depth=depth) == pytest.approx(PERFECT | {"stamping": -cost}, abs=1e-6)


def test_the_task_charges_a_body_in_the_ground_for_stamping_and_not_one_in_the_air(body, walker_set, short_takes):
    task = tasks.imitation(body, PolicyParameters(), tasks.skills_named(body, walker_set, ["stroll"]), 0, True, True)
    task = task(2, PROCESSOR)
    task.rng = np.random.default_rng(0)
    task.reset(np.arange(2))
    simulation = task.tracker.simulation
    shifted = simulation.coordinates
    shifted[:, 1] += [-0.3, 0.3]
    simulation.set_state(np.arange(2), shifted, simulation.velocities)
    assert task.step(np.zeros((2, ANGLES))).terms["stamping"] == pytest.approx([-0.6, 0])


def swum(body, course=(0, 0.8), heading=0.0, roll=0.0, depth_error=0.0, change=0.0, offsets=0.0, lag=0.0):
    """The terms for one that is told to swim along +Z at 0.8 m/s. The last three are radians at every hinge."""
    task = tasks.swimming(body, PolicyParameters())(1, PROCESSOR)
    swimmers = task._swimmers
    swimmers.start(np.arange(1), np.zeros((1, 2)), np.zeros(1), np.zeros(1))
    coordinates = swimmers.simulation.coordinates
    coordinates[0, 3:7] = Rotation.from_euler("YXY", [heading, np.pi / 2 + roll, 0]).as_quat()
    swimmers.simulation.set_state(np.arange(1), coordinates, swimmers.simulation.velocities)
    task._wanted[:], swimmers.course[:, ::2], swimmers.offsets[:] = (0, 0.8), course, offsets
    swimmers.targets += lag
    terms = task._rewards(np.full((1, ANGLES), change), np.array([depth_error]))
    return {name: float(value[0]) for name, value in terms.items()}


@pytest.mark.filterwarnings("ignore:Gimbal")
@pytest.mark.parametrize(
    ("fault", "changed"),
    [
        ({}, {}),
        ({"course": (0, 0.4)}, {"progress": 0.3}),
        ({"course": (0, -0.8)}, {"progress": -0.6}),
        ({"heading": np.pi / 2}, {"orientation": 0.125 + 0.12}),
        ({"roll": np.pi}, {"orientation": 0.25 - 0.12}),
        ({"depth_error": -np.sqrt(0.35)}, {"depth": 0.25}),
        ({"change": 0.3 * 0.35}, {"smoothness": -0.03}),
        ({"offsets": 0.7}, {"effort": -0.2}),
        ({"lag": 3}, {"effort": -0.05}),
    ],
)
def test_each_fault_costs_a_swimmer_its_own_term(body, fault, changed):
    best = {"progress": 0.6, "orientation": 0.37, "depth": 0.5 * 11 / 12, "smoothness": 0, "effort": 0}
    assert swum(body, **fault) == pytest.approx(best | changed, abs=1e-4)

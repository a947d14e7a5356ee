"""The references for one-shots and for getting up."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footwork.cli import main
from footwork.methods import gates
from locomotion.command import Command
from mocap.base.errors import FootworkError
from mocap.dataset.file import read_set
from physanim.humanoid.body import Body
from physanim.humanoid.parameters import BodyParameters
from physanim.humanoid.state import HEIGHT, TILT, StateEncoder, difference
from physanim.policy_file import read_policy
from physanim.tasks import clips_named, skills_named
from physanim.tracking.parameters import GetUpParameters, SelectorParameters
from physanim.tracking.planners.fitting import clearance, fitted
from physanim.tracking.planners.getting_up import GetUpTakes, learned_rise
from physanim.tracking.planners.selector import SkillSelector

RISING = ["Female1_A10_LieToCrouch", "Male1_A7_Crouch"]


@pytest.fixture(scope="module")
def data_file(shared, tmp_path_factory):
    names = [*RISING, "Female1_A01_Stand", "Female1_B03_Walk1", "Female1_D6_CartWheel"]
    paths = [next((shared / "mocap/accad").rglob(f"{name}.bvh")) for name in names]
    path = tmp_path_factory.mktemp("acrobatics") / "set.h5"
    assert main(["preprocess", *map(str, paths), "-o", str(path)]) == 0
    return path


@pytest.fixture(scope="module")
def data(data_file):
    return read_set(data_file)


@pytest.fixture(scope="module")
def person(data):
    return Body(data.skeleton, BodyParameters())


def test_a_cartwheel_is_played_on_the_hands_and_without_a_jump_in_any_joint(person, data):
    selector = SkillSelector(skills_named(person, data, ["Female1_D6_CartWheel"]), SelectorParameters(), 1)
    coordinates = np.array([selector.step(Command())[0][0] for _ in range(400)])
    points = StateEncoder(person).points(coordinates)
    inverted = points[:, 7, 1] - points[:, 6, 1] > 0.45
    assert inverted.sum() > 10 and points[inverted, 4:6, 1].min(axis=1).max() < 0.05
    assert np.abs(clearance(person, coordinates[inverted])).max() < 0.05
    turns = Rotation.from_quat(coordinates[1:, 3:7]) * Rotation.from_quat(coordinates[:-1, 3:7]).inv()
    assert turns.magnitude().max() < 0.25 and np.abs(np.diff(coordinates[:, 7:], axis=0)).max() < 0.5


def test_fitting_puts_a_floating_clip_on_the_ground_and_keeps_its_arms(body, walker_set):
    poses = walker_set.clips[0].poses[:60]
    raised = type(poses)(poses.positions + np.array([0, 0.1, 0], "f4"), poses.rotations)
    np.testing.assert_allclose(body.pose(fitted(body, [raised])[0]).positions, poses.positions, atol=0.06)


def test_a_small_turn_is_a_small_error_upside_down_too(body):
    turns = Rotation.from_rotvec(np.outer([3.1, 3.2], [0.6, 0, 0.8])).as_quat()
    coordinates = np.c_[np.zeros((2, 3)), turns, np.zeros((2, 25))]
    first, second = StateEncoder(body).encode(coordinates, coordinates, np.zeros(2))[0]
    np.testing.assert_allclose(difference(second, first)[TILT], [0.06, 0, 0.08], atol=1e-4)


def test_a_body_that_lies_any_way_round_joins_the_reference_where_that_lies_alike(person, data):
    takes = GetUpTakes(person, learned_rise(person, clips_named(data, RISING)), GetUpParameters())
    states = takes.reference.states
    assert states[0, HEIGHT] < 0.3 and states[-1, HEIGHT] > 0.85
    rolls, headings = np.random.default_rng(0).uniform(-np.pi, np.pi, (2, 40))
    lying = Rotation.from_euler("xzy", np.c_[np.full(40, np.pi / 2), rolls, headings])
    frames, heading = takes.entry(np.c_[np.zeros((40, 3)), lying.as_quat()])
    wanted = StateEncoder(person).decode(states[frames], np.zeros((40, 2)), heading)[1]
    assert (Rotation.from_quat(wanted[:, 3:7]) * lying.inv()).magnitude().max() < 0.4


@pytest.mark.parametrize(
    ("names", "cause"), [(RISING[:1], "together rise"), (RISING[1:], "face down"), (["Female1_A01_Stand"], "not rise")]
)
def test_clips_that_do_not_show_getting_up_are_refused(person, data, names, cause):
    with pytest.raises(FootworkError, match=cause):
        learned_rise(person, clips_named(data, names))


def test_getting_up_is_added_to_a_policy_that_steers_as_before(data_file, tmp_path, monkeypatch, short_takes):
    monkeypatch.setattr("physanim.engine.engine.Engine.environments", 8)
    first, second = tmp_path / "steered.h5", tmp_path / "rising.h5"
    train = ["train", "physics", str(data_file), "--minutes", "0.001"]
    assert main([*train, "--init", "physics", "-o", str(first)]) == 0
    assert main([*train, "--init", str(first), *(f"--get-up={name}" for name in RISING), "-o", str(second)]) == 0
    steered, rising = (read_policy(path, gates()) for path in (first, second))
    np.testing.assert_array_equal(rising.policy.weights["weight0"], steered.policy.weights["weight0"])
    assert rising.get_up.about["clips"] == RISING and rising.planner

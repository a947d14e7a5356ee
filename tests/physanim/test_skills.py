import numpy as np
import pytest

from locomotion.command import Command
from mocap.base import rotations as rot
from physanim.humanoid.body import ANGLES
from physanim.tasks import SKILL_TAKES, skill_commands
from physanim.tracking.parameters import SelectorParameters
from physanim.tracking.planners.selector import SkillSelector
from physanim.tracking.planners.skills import Skill


def marked(speed, mark, frames=30, loops=True):
    """A skill that is known by its first angle."""
    return Skill(
        str(mark), np.tile(np.r_[0, speed, 0, 0, 1, 0, 0, 0, 0, 1, mark, np.zeros(ANGLES - 1)], (frames, 1)), loops
    )


def test_it_climbs_through_the_loops_and_another_skill_waits_for_the_slowest():
    selector = SkillSelector(
        [marked(3, 2), marked(0, 9, 90, loops=False), marked(0, 0), marked(1.2, 1)], SelectorParameters(), 1
    )
    commands = [Command((0, 3.2))] * 300 + [Command((0, 3.2), gait="jump")] + [Command((0, 1))] * 500
    coordinates = np.array([selector.step(command)[0][0] for command in commands])
    marks, speeds = coordinates[:, 7], np.diff(coordinates[:, 2], prepend=0) * 60
    # From the stand at 1 m/s^2, by way of the walk: straight to the run, its mark would be 1 at 1.5 m/s.
    np.testing.assert_allclose(speeds[:300], np.minimum(np.arange(1, 301) / 60, 3), atol=0.02)
    np.testing.assert_allclose(marks[:300], np.interp(speeds[:300], [0, 1.2, 3], [0, 1, 2]), atol=1e-3)
    settled = np.rint(marks[1:][np.abs(np.diff(marks)) < 0.004])
    assert settled[np.r_[True, np.diff(settled) != 0]].tolist() == [2, 0, 9, 1]
    assert np.abs(np.diff(marks[:400])).max() < 0.02


@pytest.mark.parametrize(("speed", "side"), [(1.2, 1), (3, 1), (3, -1)])
def test_the_reference_leans_along_gravity_and_the_acceleration_of_its_turn(speed, side):
    selector = SkillSelector([marked(0, 0), marked(speed, 1)], SelectorParameters(), 1)
    commands = [Command((0, speed))] * 240 + [Command((side * speed, -speed))] * 80
    coordinates = np.array([selector.step(command)[0][0] for command in commands])
    force = np.diff(coordinates[-3:, :3], 2, axis=0)[0] * 60**2 + (0, 9.81, 0)
    assert np.hypot(force[0], force[2]) > 1
    np.testing.assert_allclose(rot.rotate(coordinates[-2, 3:7], np.array([0, 1.0, 0])), rot.unit(force), atol=0.005)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_every_skill_has_its_share_of_the_training_motion(seed):
    skills = [marked(0, 0), marked(1.3, 1), marked(3.1, 2), marked(0, 5, 200, False), marked(0, 9, 200, False)]
    selector = SkillSelector(skills, SelectorParameters(), SKILL_TAKES)
    marks = np.array([selector.step(command)[0][:, 7] for command in skill_commands(skills, seed)])
    assert min((np.abs(marks - mark) < 0.05).mean() for mark in (0, 1, 2, 5, 9)) > 0.07


def test_two_loops_blend_in_step_whatever_frames_they_begin_on():
    def swinging(speed, frames, start):
        skill = marked(speed, 0, frames)
        skill.frames[:, 10] = np.sin(2 * np.pi * (start + np.arange(frames) / frames))
        return skill

    selector = SkillSelector([swinging(1.2, 66, 0.1), swinging(3, 44, 0.65)], SelectorParameters(), 1)
    coordinates = np.array([selector.step(Command((0, 3)))[0][0] for _ in range(200)])
    swings = np.abs(coordinates[:180, 7]).reshape(5, -1).max(axis=1)
    assert swings.min() > 0.95  # out of step, they would cancel half way
    assert np.abs(np.diff(coordinates[:, 2], 2)).max() * 60**2 < 1.5  # m/s^2


def test_a_loop_is_turned_the_commanded_way_at_its_own_speed():
    selector = SkillSelector([marked(1.2, 1)], SelectorParameters(), 1)
    places = np.array([selector.step(Command((-5, 0)))[0][0, :3] for _ in range(400)])
    np.testing.assert_allclose(places[-1] - places[-61], [-1.2, 0, 0], atol=0.01)

import numpy as np

from character.command import Command
from physics.body import ANGLES
from physics.selector import Selector
from physics.skills import Skill


def marked(speed, mark, frames=30, loops=True):
    """A skill that is known by its first angle."""
    return Skill(
        str(mark), np.tile(np.r_[0, speed, 0, 0, 1, 0, 0, 0, 0, 1, mark, np.zeros(ANGLES - 1)], (frames, 1)), loops
    )


def test_loops_change_one_at_a_time_and_another_skill_waits_for_the_slowest():
    selector = Selector([marked(3, 2), marked(0, 9, 90, loops=False), marked(0, 0), marked(1.2, 1)], 1)
    commands = [Command((0, 3.2))] * 300 + [Command((0, 3.2), gait="jump")] + [Command((0, 1))] * 500
    marks = np.array([selector.step(command)[0][0, 7] for command in commands])
    settled = np.rint(marks[1:][np.abs(np.diff(marks)) < 0.004])
    assert settled[np.r_[True, np.diff(settled) != 0]].tolist() == [0, 1, 2, 1, 0, 9, 0, 1]


def test_a_loop_is_turned_the_commanded_way_at_its_own_speed():
    selector = Selector([marked(1.2, 1)], 1)
    places = np.array([selector.step(Command((-5, 0)))[0][0, :3] for _ in range(400)])
    np.testing.assert_allclose(places[-1] - places[-61], [-1.2, 0, 0], atol=0.01)

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from locomotion.command import Command
from locomotion.drivers.crowd import Crowd
from locomotion.world.ground import World
from tests.puppets import Puppet

WALL = [(-1 + 0.4 * index, 7, 0.3, 1.2) for index in range(10)]
OBSTACLES = np.array([(0, 0, 0.5, 1.5), (4, -5, 2.5, 2.5), (-4, 8, 0.3, 1), *WALL])


@pytest.mark.parametrize(("lag", "stages"), [(0.4, 1), (0.4, 2), (0.6, 3)])
def test_lagging_walkers_reach_goals_and_touch_nothing(lag, stages):
    puppets = Puppet(60, World(obstacles=OBSTACLES), lag=lag, stages=stages)
    crowd, reached, abandoned, fastest = Crowd(puppets), np.zeros(60), 0, 0
    for _ in range(40 * 60):
        goals = crowd.goals
        puppets.move(crowd.command())
        changed, there = (goals != crowd.goals).any(axis=1), np.hypot(*(goals - puppets.position).T) < 0.7
        reached, abandoned = reached + (changed & there), abandoned + (changed & ~there).sum()
        fastest = max(fastest, np.hypot(*puppets.wanted.T).max())
        assert pdist(puppets.position).min() > 0.45
        assert (cdist(puppets.position, OBSTACLES[:, :2]) - OBSTACLES[:, 2]).min() > 0.15
    assert (reached > 0).mean() > 0.9 and reached.mean() > 2
    assert abandoned < 0.1 * reached.sum()
    assert fastest < 1.6


def test_others_go_around_one_who_takes_no_orders():
    puppets = Puppet(25)
    crowd = Crowd(puppets)
    for _ in range(30 * 60):
        puppets.move(Command(crowd.command().velocity * (np.arange(25) > 0)[:, None]))
        assert np.hypot(*puppets.position[1:].T).min() > 0.45


def test_each_has_its_own_pace():
    puppets = Puppet(40)
    speeds = np.hypot(*Crowd(puppets).command().velocity.T)
    assert np.percentile(speeds, 90) - np.percentile(speeds, 30) > 0.15


def test_the_seed_decides_everything():
    first, again, other = (Crowd(Puppet(9), seed).command().velocity for seed in (1, 1, 2))
    assert (first == again).all() and not (first == other).all()


@pytest.mark.parametrize("count", [1, 2])
def test_a_few_find_room_outside_a_huge_obstacle(count):
    puppets = Puppet(count, World(obstacles=np.array([[0, 0, 30, 1.0]])))
    assert np.isfinite(Crowd(puppets).command().velocity).all()
    assert np.hypot(*puppets.position.T).min() > 30.3


def test_memory_for_each_character_does_not_grow_with_the_crowd():
    def peak(count):
        crowd = Crowd(Puppet(count))
        tracemalloc.start()
        crowd.command()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most / count

    assert peak(5000) < 1.2 * peak(500)


def test_those_who_are_held_up_wait_and_do_not_creep():
    puppets = Puppet(60, World(obstacles=OBSTACLES), stages=4)
    crowd, speeds = Crowd(puppets), np.zeros((20 * 60, 60))
    for frame in speeds:
        puppets.move(crowd.command())
        frame[:] = np.hypot(*puppets.wanted.T)
    assert speeds[speeds > 0].min() > 0.25 and 0 < (speeds == 0).mean() < 0.15

from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from locomotion.command import Command
from locomotion.world.ground import World
from locomotion.world.obstacles import deflected
from locomotion.world.terrain import load_terrain
from tests.puppets import SolidPuppet

SPEEDS = [0.5, 1.3, 3, 6]


def wall(*corners):
    ends = pairwise(corners)
    places = np.concatenate([np.linspace(a, b, round(np.hypot(*np.subtract(b, a)) / 0.2) + 1) for a, b in ends])
    return np.c_[places, np.tile([0.25, 1], (len(places), 1))]


def charge(world, degrees, seconds=7, run_up=1.5):
    """Every speed at every angle, from `run_up` seconds short of z = -1: the places by frame, and the commands."""
    angles, speeds = (grid.ravel() for grid in np.meshgrid(np.radians(degrees), SPEEDS))
    velocity = np.c_[np.sin(angles), np.cos(angles)] * speeds[:, None]
    puppets, places = SolidPuppet(len(speeds), world, stages=4), []
    puppets.reset(np.c_[0 * speeds, -1 - run_up * speeds])
    for _ in range(seconds * 60):
        puppets.move(Command(velocity))
        places.append(puppets.position)
    return np.array(places), velocity


def least_gap(places, obstacles):
    return min((cdist(frame, obstacles[:, :2]) - obstacles[:, 2]).min() for frame in places)


def last_second(places):
    return np.diff(places[-61:], axis=0) * 60


def test_a_wall_met_head_on_brings_all_to_a_dead_stop_near_it():
    obstacles = wall((-10, 0), (10, 0))
    places, _ = charge(World(obstacles=obstacles), [0, 2, -5])
    assert least_gap(places, obstacles) > 0.28
    assert np.abs(last_second(places)).max() < 1e-3 and places[-1, :, 1].min() > -0.85
    assert np.diff(places[..., 1], axis=0).min() > -1e-3  # none bounces


def test_a_wall_met_at_a_slant_leaves_the_velocity_along_it():
    obstacles = wall((-60, 0), (60, 0))
    places, velocity = charge(World(obstacles=obstacles), [35, -45, 60], seconds=8, run_up=0.5)
    assert least_gap(places, obstacles) > 0.28
    assert np.allclose(last_second(places)[..., 0], velocity[:, 0], rtol=0.12)
    assert np.abs(last_second(places)[..., 1]).max() < 0.06


@pytest.mark.parametrize("half_width", [12, 5])
def test_a_corner_holds_them_still(half_width):
    obstacles = wall((-half_width, -12), (0, 0), (half_width, -12))
    places, _ = charge(World(obstacles=obstacles), [0, 10, -20], seconds=9)
    assert least_gap(places, obstacles) > 0.28
    assert np.abs(last_second(places)).max() < 0.01


def test_a_pillar_is_walked_around():
    obstacles = np.array([[0.45, 0, 0.5, 1]])
    places, velocity = charge(World(obstacles=obstacles), [0])
    assert least_gap(places, obstacles) > 0.2
    assert np.allclose(last_second(places), velocity, atol=0.02)


@pytest.mark.parametrize(("width", "passes"), [(0.3, False), (0.55, False), (0.8, True)])
def test_a_door_lets_through_only_a_body_that_fits(width, passes):
    side = width / 2 + 0.25
    places, _ = charge(World(obstacles=np.r_[wall((-5, 0), (-side, 0)), wall((side, 0), (5, 0))]), [0])
    assert ((places[-1, :, 1] > 0) == passes).all()


def test_wild_steering_never_gets_out_of_a_room():
    obstacles, rng = wall((-3, -3), (-3, 3), (3, 3), (3, -3), (-3, -3)), np.random.default_rng(0)
    puppets = SolidPuppet(30, World(obstacles=obstacles), stages=4)
    for _ in range(12):
        command = Command(rng.normal(0, 3, (30, 2)))
        for _ in range(30):
            puppets.move(command)
            assert np.abs(puppets.position).max() < 2.5


def test_commands_that_meet_nothing_are_left_alone():
    velocity = np.array([[0, -2], [1.5, 0], [0, 0], [0, 0.12]])
    assert np.allclose(deflected(wall((-9, 0), (9, 0)), np.tile([0, -0.8], (4, 1)), velocity, 0.4), velocity)


def test_one_who_starts_inside_is_put_out():
    puppets = SolidPuppet(2, World(obstacles=np.array([[0, 0, 2, 1.0]])))
    puppets.reset([[0, 0], [1, 1]])
    for _ in range(60):
        puppets.move(Command())
    assert np.allclose(np.hypot(*puppets.position.T), 2.3, atol=0.02)


@pytest.mark.parametrize(("rise", "passes"), [(0.25, True), (1, False), (-1, False)])
def test_a_cliff_is_a_wall_and_a_step_is_not(tmp_path, rise, passes):
    heights = np.zeros((41, 301))
    heights[21:] = rise
    np.save(tmp_path / "ground.npy", heights)
    world = load_terrain(tmp_path / "ground.npy")
    assert passes == (len(world.obstacles) == 0)
    assert passes or -1 < charge(world, [0, 15], seconds=5)[0][..., 1].max() < -0.4

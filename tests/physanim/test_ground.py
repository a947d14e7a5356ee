"""What the body collides with, and how its reference is fitted to the ground."""

import mujoco
import numpy as np
import pytest

from footwork.methods import controller_file, gates
from locomotion.command import Command
from locomotion.world.ground import World
from locomotion.world.terrain import load_terrain
from mocap.base import rotations as rot
from physanim import version_1
from physanim.humanoid.body import ANGLES, Body
from physanim.humanoid.geometry import simulation_of
from physanim.humanoid.parameters import BodyParameters
from physanim.humanoid.state import HEIGHT, POSE, StateEncoder
from physanim.parameters import parameters_from
from physanim.policy_file import read_policy
from physanim.tracking.parameters import SteeringParameters, TrackingParameters
from physanim.tracking.planners.skills import standing
from physanim.tracking.planners.steering import SteeringPlanner, slowed_on_rough_ground
from physanim.tracking.tracker import Tracker


def stood(body, world, places, headings=0.0):
    """Bodies that stand at these places, and their reference."""
    count = len(places)
    coordinates = np.tile(standing(body), (count, 1))
    states = StateEncoder(body).encode(coordinates, coordinates, np.zeros(count))[0]
    tracker = Tracker(body, TrackingParameters(), 2, world, count)
    tracker.start(np.arange(count), states, np.array(places, float), np.zeros(count) + headings)
    return tracker, states


def test_the_simulated_ground_is_the_world_s_wherever_a_ray_finds_it(body):
    x, z = np.meshgrid(np.linspace(-2, 2, 41), np.linspace(-3, 3, 61))
    world = World((0.3 * x - 0.05 * z**2 + 0.1 * z - 2).astype("f4"), np.array([[1, 1, 0.3, 0.8], [-1, 1, 0.3, -0.5]]))
    model = simulation_of(body, world, 1).model
    data = mujoco.MjData(model)
    data.qpos[0], data.mocap_pos[:, 1] = 100, -100
    mujoco.mj_forward(model, data)
    places = np.array([(1, 1), (-1, 1), (0.52, -2.33), (-1.77, 2.61), (3, -4)], float)  # the last is past a corner
    found = [9 - mujoco.mj_ray(model, data, [x, 9, z], [0, -1, 0], None, 1, -1, np.zeros(1, "i4")) for x, z in places]
    np.testing.assert_allclose(found, world.height(places) + np.array([0.8, 0, 0, 0, 0]), atol=2e-3)


def test_a_limp_body_comes_to_lie_on_the_terrain_at_its_edge_and_far_past_it(body):
    world = World(np.tile(np.linspace(1, 2, 41), (41, 1)))
    tracker, states = stood(body, world, [(0, 0), (1.9, 0), (2.2, 2.2), (-50, 0)], 1.5)
    for _ in range(100):
        tracker.advance(tracker.relax(np.ones(4, bool), np.stack([states] * 2, axis=1)))
    assert (tracker.states[:, HEIGHT] > 0.03).all() and (tracker.states[:, HEIGHT] < 0.5).all()


def test_an_obstacle_stops_a_falling_body(body):
    wall = World(obstacles=np.array([(x, 0.7, 0.2, 2) for x in np.arange(-1, 1.1, 0.2)]))
    heads = []
    for world in (wall, World()):
        tracker, states = stood(body, world, [(0, 0)])
        tracker.push(np.array([[0, 0, 300.0]]))
        for _ in range(30):
            tracker.advance(np.stack([states] * 2, axis=1))
        heads.append(tracker.points[0, 6, 2])
    assert heads[0] < 0.55 and heads[1] > 1


def test_the_legs_stop_each_other_unless_a_policy_was_trained_without_that(body):
    gaps = []
    for each in (body, Body(body.skeleton, parameters_from(BodyParameters, {}, version_1.POLICY["body"]))):
        simulation = simulation_of(each, World(), 1)
        simulation.set_state(np.arange(1), np.r_[0, 50, 0, 0, 0, 0, 1, np.zeros(ANGLES)][None], np.zeros((1, 31)))
        crossed = np.zeros((1, 60, ANGLES))
        crossed[..., [4, 7]] = -0.25, 0.25
        heels = StateEncoder(each).points(simulation.advance(crossed)[:, -1])[0, [0, 2], 0]
        gaps.append(heels[0] - heels[1])
    assert gaps[0] > 0.02 and gaps[1] < -0.1


@pytest.mark.parametrize(
    "heights", [np.repeat([[0.15] * 20 + [0] * 20], 40, 0), np.tile(np.arange(40)[:, None] * 0.025, 40)]
)
def test_both_soles_are_put_flat_on_a_step_and_on_a_slope_with_no_error_to_observe(body, heights):
    tracker, states = stood(body, world := World(heights.astype("f4")), [(0, 0)])
    soles = tracker.points[0, :4]
    np.testing.assert_allclose(soles[:, 1], world.height(soles), atol=0.012)
    assert np.ptp(soles[:, 1]) > 0.05 and np.abs(tracker.states - states)[0, POSE].max() > 0.2
    np.testing.assert_allclose(tracker.errors(states)[0, np.r_[POSE, HEIGHT]], 0, atol=0.012)


def test_a_mirror_image_on_mirrored_ground_observes_the_same(body):
    heights = load_terrain("rocks").heights[280:321, 280:321] + np.linspace(0, 0.3, 41, dtype="f4")
    seen = []
    for mirror in (False, True):
        tracker, states = stood(body, World(heights[:, ::-1] if mirror else heights), [(0, 0.4)])
        seen.append(tracker.observe(np.stack([states] * 4, axis=1), np.array([mirror])))
    np.testing.assert_allclose(seen[0], seen[1], atol=5e-3)
    assert np.abs(seen[0][0, -50:]).max() > 0.05


def test_a_wrist_bends_only_to_keep_its_hand_out_of_the_ground(body):
    coordinates = np.tile(standing(body), (2, 1))
    wrist = body.skeleton.roles.arms[0].end
    coordinates[1, 1] -= body.pose(coordinates).positions[1, wrist, 1] - 0.04
    straight, bent = body.pose(coordinates), body.pose(coordinates, World())
    hand = body.skeleton.rest.positions[wrist] - body.skeleton.rest.positions[body.skeleton.roles.arms[0].lower]
    tips = [
        each.positions[1, wrist] + rot.rotate(each.rotations[1, wrist], 0.18 * rot.unit(hand))
        for each in (straight, bent)
    ]
    assert tips[0][1] < -0.1 and 0 < tips[1][1] < 0.02
    np.testing.assert_allclose(bent.rotations[0], straight.rotations[0], atol=1e-6)


def test_a_sidestep_is_widened_with_its_feet_on_the_ground_and_a_walk_is_not():
    trained = read_policy(controller_file("physics"), gates())
    ways = 0.6 * rot.turn(np.array([0.0, 1.0]), np.radians([0, 90, 135, -90, -135]))
    found = []
    for stance in (0, 0.05):
        planner = SteeringPlanner(trained.body, trained.planner, SteeringParameters(side_stance=stance), len(ways))
        coordinates = np.concatenate([planner.step(Command(ways, 0))[0] for _ in range(180)][120:])
        found.append(StateEncoder(trained.body).points(coordinates)[:, :4].reshape(60, len(ways), 4, 3))
    moves = found[1] - found[0]
    wanted = 0.05 * trained.body.length * np.outer([0, 1, 1, 1, 1], [1, 1, -1, -1])
    assert np.abs(moves[..., 0] - wanted).max() < 0.015 and np.abs(moves[..., 1]).max() < 0.015
    assert np.ptp(found[1][..., 1]) > 0.04


def test_a_run_is_slowed_for_stairs_ahead_but_not_for_hills():
    velocities = np.array([(0, 3.0), (3, 0)])
    for terrain, speeds in (("stairs", [0.8, 3]), ("rocks", [1.2, 1.2]), ("hills", [3, 3])):
        slowed = slowed_on_rough_ground(load_terrain(terrain), np.zeros((2, 2)), velocities, SteeringParameters())
        np.testing.assert_allclose(np.hypot(*slowed.T), speeds, rtol=0.1)

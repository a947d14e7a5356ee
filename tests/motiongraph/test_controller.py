"""Everything is measured from the joints' positions, not from what the controller says of itself."""

from itertools import islice

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from locomotion.command import Command
from locomotion.drivers.paths import follow
from locomotion.drivers.scripts import record
from locomotion.drivers.stick import random_stick
from locomotion.world.ground import World
from motiongraph.controller import GraphController


def drive(controller, *legs):
    """(frames, count, joints, 3) for legs of (seconds, command)."""
    return record(controller, [command for time, command in legs for _ in range(round(60 * time))]).positions


def travel(points):
    return (points[-1, :, 0, ::2] - points[0, :, 0, ::2]) * 60 / (len(points) - 1)


def facing(graph, points):
    left, right = (points[:, :, leg.upper] for leg in graph.table.skeleton.roles.legs)
    return np.arctan2(-(left - right)[..., 2].mean(axis=0), (left - right)[..., 0].mean(axis=0))


def feet(graph, points):
    return points[:, :, [joint for leg in graph.table.skeleton.roles.legs for joint in (leg.end, leg.chain[-1])]]


def test_each_of_a_crowd_holds_its_own_velocity_and_faces_along_it(graph):
    speeds, courses = np.array([0.7, 1, 1.4, 2.6, 3.7]), np.array([0.3, -2, 3.1, 1.2, -0.8])
    velocity = speeds[:, None] * np.c_[np.sin(courses), np.cos(courses)]
    points = drive(GraphController(graph, World(), 5), (7, Command(velocity)))[180:]
    assert (np.linalg.norm(travel(points) - velocity, axis=1) < 0.12 * speeds).all()
    assert (np.cos(facing(graph, points) - courses) > np.cos(0.25)).all()


def test_a_stand_is_still_but_alive_and_can_be_left(graph):
    velocity = np.c_[np.zeros(6), [0, 0.6, 1, 1.4, 3, 4]]
    controller = GraphController(graph, World(), 6)
    standing = drive(controller, (3.3, Command(velocity)), (12, Command()))[-540:]
    assert np.ptp(feet(graph, standing), axis=0).max() < 0.03
    assert np.abs(travel(standing)).max() < 0.01
    assert (np.ptp(standing, axis=0).max(axis=(1, 2)) > 0.005).all()
    assert (travel(drive(controller, (1.5, Command((0, 1.2)))))[:, 1] > 0.6).all()


def test_without_the_foot_lock_a_foot_still_stays_put_through_blends_and_steering(graph):
    courses = np.arange(600) / 60 * 0.9
    commands = [Command((np.sin(course), np.cos(course))) for course in courses]
    points = record(GraphController(graph, World(), raw=True), commands).positions[60:]
    slowest = np.linalg.norm(np.diff(feet(graph, points)[..., ::2], axis=0), axis=-1).min(axis=-1) * 60
    assert np.median(slowest) < 0.02
    assert np.linalg.norm(np.diff(points, 3, axis=0), axis=-1).max() < 0.08


def test_it_turns_about_soon_at_any_speed_and_phase(graph):
    speeds, turns = np.repeat([0.9, 1.4, 2.8, 3.4], 3), np.tile([1.6, -2.5, 3.1], 4)
    before, after = (speeds[:, None] * np.c_[np.sin(course), np.cos(course)] for course in (0 * turns, turns))
    points = drive(GraphController(graph, World(), 12), (3, Command(before)), (2.5, Command(after)))
    velocity = uniform_filter1d(np.gradient(points[:, :, 0, ::2], axis=0), 31, axis=0)[270:-15] * 60
    along = (velocity * after).sum(axis=-1) / speeds
    assert (along > speeds / 2).all() and (along > np.cos(0.26) * np.linalg.norm(velocity, axis=-1)).all()


def test_it_leans_over_its_planted_feet_round_one_circle_and_into_another(graph):
    speeds, rates = np.array([2.6, 3, 3.3, 3.6]), np.array([1.6, -1.1, 1.5, -1.3])
    courses = (4 - np.abs(np.arange(480) / 60 - 4))[:, None] * rates
    commands = [Command(speeds[:, None] * np.c_[np.sin(course), np.cos(course)]) for course in courses]
    points, roles = record(GraphController(graph, World(), 4), commands).positions, graph.table.skeleton.roles
    hips, shoulders = (points[:, :, [limb.upper for limb in limbs]].mean(axis=2) for limbs in (roles.legs, roles.arms))
    body, soles = 0.75 * hips + 0.25 * shoulders, feet(graph, points)
    still = 1.0 * (np.linalg.norm(np.gradient(soles, axis=0), axis=-1, keepdims=True) * 60 < 0.5)
    above = body[:, :, None] - soles
    leans, planted, acceleration = (
        gaussian_filter1d(series, 10, axis=0)[120:-40]
        for series in (
            (np.arctan2(above[..., ::2], above[..., 1:2]) * still).sum(axis=2),
            still.sum(axis=2),
            np.gradient(np.gradient(body[..., ::2], axis=0), axis=0) * 60**2,
        )
    )
    needed = np.degrees(np.arctan(acceleration / 9.81))
    misses = np.linalg.norm(np.degrees(leans / planted) - needed, axis=-1)
    assert np.linalg.norm(needed, axis=-1).mean(axis=0).min() > 15
    assert misses.mean(axis=0).max() < 5


def test_it_backs_up_and_turns_on_the_spot_when_the_facing_is_held(graph):
    command = Command([(0, -0.8), (0, 0)], facing=[0, 2])
    points = drive(GraphController(graph, World(), 2), (6, command))[180:]
    np.testing.assert_allclose(travel(points), command.velocity, atol=0.12)
    np.testing.assert_allclose(facing(graph, points), command.facing, atol=0.4)
    assert np.linalg.norm(points[-1, 1, 0, ::2]) < 0.6


def test_a_named_gait_comes_before_the_speed_and_a_missing_one_is_ignored(graph):
    points = drive(GraphController(graph, World(), 3), (6, Command((0, 3), gait=["walk", "run", "gallop"])))[120:]
    airborne = (feet(graph, points)[..., 1].min(axis=-1) > 0.08).mean(axis=0)
    assert airborne[0] == 0 < airborne[1]
    assert travel(points)[0, 1] < 2 < 2.6 < travel(points)[1:, 1].min()


def test_it_follows_a_path(graph):
    z = np.linspace(0, 12, 1200)
    path, controller = np.c_[np.sin(z * 0.8) + 5, z], GraphController(graph, World())
    hips = record(controller, follow(controller, path, 1.1)).positions[:, 0, 0, ::2]
    gaps = np.linalg.norm(uniform_filter1d(hips, 30, axis=0)[:, None] - path, axis=-1)
    assert gaps.min(axis=1).mean() < 0.06
    assert gaps[-1, -1] < 0.5


def test_it_climbs_a_slope_and_keeps_out_of_an_obstacle(graph):
    ramp = np.tile(0.2 * np.arange(-150, 151)[:, None] * 0.1, (1, 301))
    controller = GraphController(graph, World(ramp, np.array([[0.2, 4, 0.6, 2]])))
    points = drive(controller, (8, Command((0, 1.2))))
    soles = feet(graph, points)
    lowest = (soles[..., 1] - 0.2 * soles[..., 2]).min(axis=-1)
    assert -0.01 < lowest.min() < np.median(lowest) < 0.05
    assert np.linalg.norm(points[:, 0, 0, ::2] - [0.2, 4], axis=1).min() > 0.75
    assert points[-1, 0, 0, 2] > 6


def test_reset_repeats_a_run_somewhere_else_and_the_overlay_foretells_it(graph):
    controller = GraphController(graph, World())
    first = drive(controller, (3, Command((0, 1.3))))
    ahead = controller.overlays()["trajectory"][0, :, ::2]
    later = drive(controller, (1.5, Command((0, 1.3))))[:, 0, 0, ::2]
    assert np.linalg.norm(ahead[-1] - ahead[0]) > 0.5
    assert np.linalg.norm(ahead[:, None] - later, axis=-1).min(axis=1).max() < 0.1
    controller.reset((10, -4), np.pi)
    second = drive(controller, (3, Command((0, -1.3))))
    np.testing.assert_allclose(second, first * [-1, 1, -1] + [10, 0, -4], atol=2e-3)


@pytest.mark.parametrize("raw", [False, True])
def test_ten_minutes_of_a_restless_stick(graph, raw):
    skeleton, count = graph.table.skeleton, 20
    stick = random_stick(np.random.default_rng(raw), count, (0.2, 1.3, 6), ("walk", "run", "crouch", "jump"))
    commands = list(islice(stick, 10 * 60 * 60 // count))
    points = record(GraphController(graph, World(), count, raw), commands).positions
    assert np.isfinite(points).all()
    bones = np.linalg.norm(points[:, :, 1:] - points[:, :, skeleton.parents[1:]], axis=-1)
    assert np.abs(bones - np.linalg.norm(skeleton.offsets[1:], axis=1)).max() < 1e-3
    pushed = np.linalg.norm([command.velocity for command in commands], axis=-1) > 0.15
    pushed_for_a_second = uniform_filter1d(pushed.astype(float), 61, axis=0, mode="constant") > 0.999
    strides = uniform_filter1d(np.linalg.norm(np.gradient(feet(graph, points), axis=0), axis=-1).max(axis=-1), 61, 0)
    assert strides[pushed_for_a_second].min() * 60 > 0.15

import json
import subprocess
import sys

import numpy as np
import pytest

import footwork
from footwork import Command
from footwork.cli import main
from footwork.methods import controller_file, gates, load_in
from locomotion.drivers.scripts import record
from locomotion.world.ground import World
from physanim.policy_file import read_policy
from physanim.trials import skills, steering, table
from tests.folders import FIXTURES
from tests.physanim.flexing import flexing

FIXTURE = FIXTURES / "policy-1.h5"


def test_physics_walks_turns_and_stops_as_it_is_told():
    controller = footwork.load("physics")
    points = record(controller, [Command((0, 1.3))] * 300 + [Command((1.3, 0))] * 300 + [Command()] * 240).positions[
        :, 0
    ]
    velocities = points[[299, 599, 839], 0, ::2] - points[[239, 539, 779], 0, ::2]
    np.testing.assert_allclose(velocities, [[0, 1.3], [1.3, 0], [0, 0]], atol=0.2)
    assert points[:, 0, 1].min() > 0.7 and points[..., 1].min() > -0.02
    assert min(flexing(points[240:300]), flexing(points[540:600])) > 0.3 and flexing(points[780:]) < 0.05


def test_a_released_body_walks_a_light_shove_off_and_is_put_back_up_after_a_heavy_one():
    pair = footwork.load(FIXTURES / "bundled-1/physics.h5", count=2)
    record(pair, [Command((0, 1.2))] * 200)
    pair.shove([(120, 0), (1500, 0)])
    points = record(pair, [Command((0, 1.2))] * 330).positions
    hips = points[:, :, 0]
    assert flexing(points[-60:]).min() > 0.3
    assert hips[:, 0, 1].min() > 0.7 and hips[-1, 0, 0] > 0.03
    assert 0 < hips[:, 1, 1].min() < 0.35 and hips[-1, 1, 1] > 0.7


def test_it_gets_up_by_itself_from_a_fall_to_any_side_and_walks_on_as_it_is_told():
    crowd = footwork.load("physics", count=4)
    crowd.shove([(1200, 0), (-1200, 0), (0, 1200), (0, -1200)])
    points = record(crowd, [Command()] * 60 + [Command((1.2, 0))] * 600).positions
    hips = points[:, :, 0]
    assert (hips[:120, :, 1].min(axis=0) < 0.3).all() and hips[400:, :, 1].min() > 0.7
    moves = np.linalg.norm(np.diff(points, axis=0), axis=-1)  # in the tumble, a foot can whip round faster than this
    assert moves[90:].max() < 0.2 and moves[..., 0].max() < 0.2  # so nothing put it on its feet
    np.testing.assert_allclose(hips[-1, :, ::2] - hips[-61, :, ::2], [(1.2, 0)] * 4, atol=0.25)


def test_it_climbs_and_descends_stairs_with_its_feet_on_them():
    flight = np.repeat(0.12 * np.r_[0, 0, 1:7, 6, 6, 5:-1:-1], 5)
    crowd = footwork.load("physics", count=5, terrain=np.tile(np.pad(flight, (80, 0))[:, None], 40))
    crowd.reset(np.c_[np.zeros(5), -0.15 * np.arange(5)])
    points = record(crowd, [Command((0, 1.2))] * 600).positions
    over = points[..., 1] - crowd.world.height(points)
    crossed = (points[-1, :, 0, 2] > 8.5) & (over[:, :, 0].min(axis=0) > 0.6)
    assert crossed.sum() >= 4 and over[:, crossed].min() > -0.02 and points[:, crossed, 0, 1].max() > 1.5


def test_a_ball_bounces_off_the_body_that_it_is_thrown_at_and_drives_it_back():
    pair = footwork.load("physics", count=2)
    record(pair, [Command()] * 30)
    assert "ball" not in pair.overlays()
    before = pair.position
    pair.throw_ball([(10, 0), (0, 0)])
    balls = []
    for _ in range(90):
        pair.step(Command())
        balls.append(pair.overlays()["ball"][0, 0])
    speeds = np.diff(balls, axis=0)[:, 0] * 60
    assert speeds[5] == pytest.approx(10) and speeds[35] < 5 and np.min(balls, axis=0)[1] > 0.05
    assert pair.position[0, 0] - before[0, 0] > 0.1 > np.abs(pair.position[1] - before[1]).max()
    record(pair, [Command()] * 160)
    assert "ball" not in pair.overlays()


@pytest.mark.parametrize("terrain", ["flat", "hills"])
def test_a_released_body_walks_turns_and_stays_up(terrain):
    controller = footwork.load(FIXTURES / "bundled-1/physics.h5", terrain=terrain)
    points = record(controller, [Command((0, 1.3))] * 300 + [Command((1.3, 0))] * 360).positions[:, 0]
    velocities = (points[[299, 659], 0, ::2] - points[[119, 479], 0, ::2]) / 3
    np.testing.assert_allclose(velocities, [[0, 1.3], [1.3, 0]], atol=0.2)
    over = points[..., 1] - controller.world.height(points)
    assert over[:, 0].min() > 0.7 and over.min() > -0.03 and flexing(points[-60:]) > 0.3


def test_a_body_that_is_reset_inside_obstacles_stands_beside_them():
    wall = np.array([(x, 0, 0.3, 2) for x in np.arange(-2, 2.1, 0.2)] + [(6, 6, 1.5, 2)])
    places = np.array([(0, 0), (0.1, 0.35), (6, 6), (-5, 3)])
    crowd = load_in(World(obstacles=wall), "physics", len(places))
    crowd.reset(places)
    hips = record(crowd, [Command()] * 90).positions[:, :, 0]
    assert hips[..., 1].min() > 0.7 and np.ptp(hips, axis=0).max() < 0.2
    moves = np.linalg.norm(hips[0, :, ::2] - places, axis=1)
    np.testing.assert_allclose(moves, [0.75, 0.4, 1.95, 0], atol=0.08)


def test_the_trials_of_the_ground_fail_a_body_that_never_trained_on_it():
    released = read_policy(FIXTURES / "bundled-1/physics.h5", gates())
    found = steering.stairs(released, 3)
    assert found["success_percent"] == 0 and found["foot_depth_cm"] > 2


def test_the_trials_of_turns_strafes_and_stairs_fail_a_body_that_only_stands(monkeypatch):
    trained = read_policy(controller_file("physics"), gates())
    monkeypatch.setattr(steering, "HOLD", 120)
    monkeypatch.setattr(steering, "MOVES", 1)
    monkeypatch.setattr(steering, "SLOWEST_CROSSING", 10)
    monkeypatch.setattr(steering, "Command", lambda *_: Command())
    assert steering.turning_on_the_spot(trained, 2)["success_percent"] == 0
    assert steering.strafing(trained, 2)["speed_error_percent"] > 90
    assert steering.stairs_preset(trained, 2)["success_percent"] == 0


def test_a_standing_body_steps_to_catch_a_shove_but_not_its_own_stops_and_reversals():
    crowd, ways = footwork.load("physics", count=4), np.array([(0.6, 0), (-0.6, 0), (0, 0.6), (0, -0.6)])
    record(crowd, [Command(ways, 0)] * 240 + [Command(-ways, 0)] * 180)
    before = crowd.position
    record(crowd, [Command(-ways, 0)] * 120)
    np.testing.assert_allclose((crowd.position - before) / 2, -ways, atol=0.2)
    record(crowd, [Command()] * 240)
    before = crowd.position
    crowd.shove(300 * ways)
    points = record(crowd, [Command()] * 200).positions
    assert points[:, :, 0, 1].min() > 0.7 and flexing(points).min() > 0.1
    assert (((crowd.position - before) * ways).sum(axis=1) > 0.1).all()


def test_no_turn_on_the_spot_is_taken_for_a_shove():
    facings = np.radians([45, 90, 135, 179, -45, -90, -135, -179])
    crowd = footwork.load("physics", count=8)
    points = record(crowd, [Command()] * 30 + [Command((0, 0), facings)] * 240).positions
    left, right = (leg.chain[0] for leg in crowd.skeleton.roles.legs)
    across = (points[-1, :, left] - points[-1, :, right])[:, ::2]
    assert np.linalg.norm(points[:, :, 0, ::2], axis=-1).max() < 0.3
    np.testing.assert_allclose(np.sin((np.arctan2(-across[:, 1], across[:, 0]) - facings) / 2), 0, atol=0.12)


def test_no_start_in_any_direction_is_taken_for_a_shove():
    angles = np.radians(np.arange(48) * 7.5)
    ways = np.c_[np.sin(angles), np.cos(angles)] * np.tile([1.3, 3], 24)[:, None]
    crowd = footwork.load("physics", count=48)
    times = 200 + np.arange(48) * 7 % 48
    hips = record(crowd, [Command(ways * (frame >= times)[:, None]) for frame in range(380)]).positions[:, :, 0, ::2]
    velocities = 2 * (hips[times + 130, np.arange(48)] - hips[times + 100, np.arange(48)])
    assert ((velocities * ways).sum(axis=1) / (ways**2).sum(axis=1)).min() > 0.7


def test_it_strafes_every_way_without_falling():
    angles = np.radians(np.arange(8) * 45)
    ways = 0.7 * np.c_[np.sin(angles), np.cos(angles)]
    points = record(footwork.load("physics", count=8), [Command(ways, 0)] * 420).positions
    hips = points[:, :, 0]
    assert hips[..., 1].min() > 0.7 and flexing(points[-120:]).min() > 0.1
    np.testing.assert_allclose((hips[-1, :, ::2] - hips[-241, :, ::2]) / 4, ways, atol=0.2)


def test_a_reset_leaves_nothing_of_what_went_before():
    fresh, used = footwork.load("physics"), footwork.load("physics")
    record(used, [Command((0, 1.2))] * 90)
    used.reset()
    for controller in (fresh, used):
        controller.shove((200, 0))
    first, second = (record(each, [Command()] * 50).positions for each in (fresh, used))
    np.testing.assert_allclose(first, second, atol=1e-3)
    assert flexing(first) > 0.1


def test_the_swimmer_keeps_its_depth_and_repeats_its_stroke():
    points = record(footwork.load("swimmer"), [Command((0.8, 0))] * 1200).positions[600:, 0]
    assert (points[-1, 0, 0] - points[0, 0, 0]) / 10 > 0.5 and np.ptp(points[:, 0, 1]) < 0.5
    body = (points - points[:, :1]).reshape(len(points), -1)
    changes = [np.abs(body[lag:] - body[:-lag]).mean() for lag in range(30, 100)]
    assert min(changes) < 0.2 * max(changes) and flexing(points[-120:]) > 0.5


def test_policies_run_without_torch():
    code = "import sys, footwork; footwork.load('physics').step(footwork.Command()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "mujoco" in loaded and "torch" not in loaded


def test_the_first_format_still_walks_and_is_evaluated(monkeypatch, capsys):
    monkeypatch.setattr(table, "EPISODES", 3)
    monkeypatch.setattr("footwork.evaluation.results.CROWD", 2)
    assert main(["evaluate", str(FIXTURE), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)[0]["figures"]["skill stroll"]
    assert figures["success_percent"] == 100 and 0.5 < figures["joint_error_cm"] < 6
    assert main(["inspect", str(FIXTURE)]) == 0


def test_a_trial_can_be_failed(monkeypatch, capsys):
    monkeypatch.setattr(table, "EPISODES", 3)
    monkeypatch.setattr(skills, "NUDGE", 2000)
    monkeypatch.setattr(skills, "SECONDS", 7)
    monkeypatch.setattr("footwork.evaluation.results.CROWD", 2)
    assert main(["evaluate", str(FIXTURE), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["figures"]["skill stroll"]["success_percent"] == pytest.approx(0)

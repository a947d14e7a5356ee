import numpy as np
import pytest

from footwork.bench.navigation import plain_values
from footwork.cli import main
from footwork.controllers.navigation import read_moves
from locomotion.command import Command
from locomotion.controller import Guided
from locomotion.drivers.scripts import record
from locomotion.metrics.motion import distances
from mocap.base.errors import FootworkError
from motiongraph.navigation.features import JUMPS, totals
from motiongraph.navigation.navigator import Navigator
from motiongraph.navigation.planning import make_problem, plan, start_stances
from motiongraph.navigation.scene import Scene
from motiongraph.navigation.style import MAX_WEIGHTS, load_style
from motiongraph.navigation.values import solve

HURDLE = [(0, 5, 0.3, 0.25)]
RING = [(2 * np.sin(angle), 6 + 2 * np.cos(angle), 0.5, 2) for angle in np.linspace(0, 6.2, 16)]


def scene(goal=(0, 10), obstacles=HURDLE, start=(0, 0)):
    return Scene(np.array(start, float), np.array(goal, float), np.array(obstacles, float).reshape(-1, 4))


def walk(navigator, frames=None):
    """(frames, joints, 3), by default until it has stood at the goal for a second."""
    return record(navigator, [Command()] * (frames or len(navigator.ahead()) + 60)).positions[:, 0]


def clearance(points, obstacles):
    x, z, radius, height = np.transpose(obstacles)
    return np.maximum(np.hypot(points[..., :1] - x, points[..., 2:] - z) - radius, points[..., 1:2] - height).min()


def peak_jerk(points):
    return np.linalg.norm(np.diff(points, 3, axis=0), axis=-1).max()


def feet(moves):
    return [joint for leg in moves.steps.table.skeleton.roles.legs for joint in (leg.end, leg.chain[-1])]


def degrees_off(moves, points, toward):
    left, right = (points[:, leg.upper, ::2] for leg in moves.steps.table.skeleton.roles.legs)
    facing = np.arctan2(*(left - right).T) - np.pi / 2
    return np.abs(np.angle(np.exp(1j * (facing - np.arctan2(*toward.T))), deg=True))


@pytest.mark.parametrize("style", ["normal", "watchful", "playful"])
def test_each_style_arrives_from_a_stand_to_a_stand_touching_nothing_and_not_skating(agile_moves, style):
    for angle in (0.5, 2.5, 4.4):
        way = np.array([np.sin(angle), np.cos(angle)])
        obstacles = [(*(-1.5 * way), 0.3, 0.2), (*(2 * way + 0.2), 0.6, 2), (*(way[::-1] * [2.5, -2.5]), 0.4, 1)]
        points = walk(Navigator(agile_moves, scene(5 * way, obstacles, -5 * way), load_style(style)))
        assert np.hypot(*(points[0, 0, ::2] + 5 * way)) < 0.15 and np.hypot(*(points[-1, 0, ::2] - 5 * way)) < 0.5
        assert (
            max(np.ptp(points[part][:, feet(agile_moves)], axis=0).max() for part in (slice(15), slice(-30, None)))
            < 0.02
        )
        assert clearance(points, obstacles) > 0 and peak_jerk(points[:, feet(agile_moves)]) < 0.05
        soles = points[:, feet(agile_moves)]
        lift = np.clip((soles[1:, :, 1] - np.percentile(soles[..., 1], 5, axis=0)) / 0.025, 0, 1)
        assert (np.linalg.norm(np.diff(soles[..., ::2], axis=0), axis=-1) * (2 - 2**lift)).mean() < 0.0008


def test_normal_goes_around_facing_its_way_and_playful_goes_over(agile_moves):
    around, over = (walk(Navigator(agile_moves, scene(), load_style(style))) for style in ("normal", "playful"))
    travel = around[30:, 0, ::2] - around[:-30, 0, ::2]
    assert degrees_off(agile_moves, around[15:-15], travel)[np.hypot(*travel.T) > 0.3].mean() < 15
    assert np.hypot(around[..., 0], around[..., 2] - 5).min() > 0.3
    above = np.hypot(over[..., 0], over[..., 2] - 5) < 0.3
    assert above[:, feet(agile_moves)].any(axis=0).sum() >= 2 and over[above][:, 1].min() > 0.25


def test_playful_goes_around_what_is_too_high(agile_moves):
    tall = [(0, 5, 0.3, 0.7)]
    assert clearance(walk(Navigator(agile_moves, scene(obstacles=tall), load_style("playful"))), [(0, 5, 0.3, 9)]) > 0


def test_what_is_played_is_checked_even_if_the_plan_leaves_too_little_room(small_graph, monkeypatch):
    monkeypatch.setattr("motiongraph.navigation.moves.SIDE_CLEARANCE", -0.2)
    door = scene((0, 6), [(x, 3, 0.8, 2) for x in (-0.98, 0.98)])  # as wide as the shoulders
    assert clearance(walk(Navigator(read_moves(small_graph), door, np.zeros(6))), door.obstacles) > 0.02


def test_a_blend_watches_the_more_the_more_watchful_it_is_and_does_not_run_past(agile_moves):
    angles = []
    for share in (0, 0.4, 1):
        points = walk(Navigator(agile_moves, scene(), load_style(f"normal:{1 - share},watchful:{share}")))
        assert np.linalg.norm(points[30:, 0] - points[:-30, 0], axis=1).max() < 0.5 * 1.8
        toward = [0, 5] - points[:, 0, ::2]
        angles.append(degrees_off(agile_moves, points, toward)[np.hypot(*toward.T) < 2.5].mean())
    assert angles[0] > 75 > angles[1] > angles[2] and angles[2] < 35


def test_the_largest_reward_for_jumping_makes_no_loop(agile_moves):
    hurdles = scene((0, 12), [(0, 4, 0.3, 0.2), (0, 8, 0.3, 0.2), (3, 6, 0.3, 0.2)])
    policy, route = plan(make_problem(agile_moves, hurdles), MAX_WEIGHTS, agile_moves.idle, start_stances(hurdles))
    assert 1.5 < totals(hurdles, route.root_motion(agile_moves))[JUMPS] < 3 and policy.sweeps < 40


def test_the_sweep_agrees_with_plain_numpy_and_with_the_time_to_walk(walking_moves):
    problem = make_problem(walking_moves, scene((0, 8), [(2, 4, 0.3, 2)]))
    policy = solve(problem, np.zeros(6))
    np.testing.assert_allclose(policy.values, plain_values(problem, np.zeros(6), policy.sweeps), rtol=1e-3)
    far, near = policy.cost_to_go(np.full(2, walking_moves.idle), np.array([[[0.0, 0, 0]], [[0, 4, 0]]]))[:, 0]
    assert 4 / 1.25 < far - near < 1.25 * 4 / 1.25


def test_the_features_of_a_known_walk():
    along = np.linspace(0, 10, 301)  # 2 m/s for 5 s, backward, over the hurdle
    found = totals(scene(), np.c_[0 * along, along, np.full(301, np.pi)])
    seconds, nearness = 9.5 / 2, (0.6 + 2 * 0.6) / 2
    watching = (3.3 + 1.45 - 1.45**2 / 8) / 2
    np.testing.assert_allclose(found, [0.5 * seconds, nearness, watching, seconds, 0.5 * seconds, 1], rtol=0.02)


def test_it_is_guided_and_replans_in_mid_stride_without_a_pop(walking_moves):
    navigator = Navigator(walking_moves, scene(obstacles=[(3, 3, 0.4, 2)]), load_style("normal"))
    assert isinstance(navigator, Guided)
    usual = peak_jerk(walk(navigator, 200))
    parts = [walk(navigator, 10)]
    navigator.move_goal((6, 8))
    parts.append(walk(navigator, 17))
    navigator.move_obstacle(0, (3, 6))
    way = navigator.overlays()["trajectory"][0, :, ::2]
    parts.append(walk(navigator))
    assert navigator.world.obstacles.tolist() == [[3, 6, 0.4, 2]] and clearance(parts[2], navigator.world.obstacles) > 0
    assert distances(parts[2][:, 0, ::2], way).max() < 0.2 and np.hypot(*(navigator.position[0] - [6, 8])) < 0.5
    navigator.move_goal((0, 8))
    parts.append(walk(navigator))
    assert np.hypot(*(parts[3][-1, 0, ::2] - [0, 8])) < 0.5 and peak_jerk(np.concatenate(parts)) < 1.5 * usual
    assert navigator.signals()["contacts"].min() > 0.99 and navigator.workings().clip.startswith("walk")


def test_a_goal_out_of_reach_changes_nothing_and_the_values_show_it(walking_moves):
    navigator = Navigator(walking_moves, scene((5, 0), RING), load_style("normal"))
    before = navigator.ahead()
    with pytest.raises(FootworkError, match="out of reach"):
        navigator.move_goal((0, 6))
    assert navigator.goal.tolist() == [5, 0] and (navigator.ahead() == before).all()
    values, (first, last) = navigator.values()

    def value(*place):
        return values[*np.rint((place - first) / (last - first) * (np.array(values.shape[::-1]) - 1)).astype(int)[::-1]]

    assert np.isnan([value(0, 6), value(0, 4)]).all() and value(5, 0) > value(2, 0) > value(-3, 0) > value(-3, 9)


@pytest.mark.parametrize(
    ("style", "given", "cause"),
    [
        ("normal", {"obstacles": RING}, "scene.json: the goal is out of reach: obstacles close off"),
        ("normal", {"goal": (0, 3)}, "scene.json: the goal is out of reach: it is inside obstacle 1"),
        ("normal", {"start": (0, 3.1)}, "scene.json: the character starts in obstacle 1"),
        ("normal", {"obstacles": [*RING[1:-1], (0.85, 8, 0.55, 2), (-0.85, 8, 0.55, 2)]}, "no way with room enough"),
        ("normal", {"goal": (600, 1000)}, "scene.json: it spans 600 by 1000 m"),
        ("playful", {}, "graph-1.h5: has no jump"),
        ("watchful", {}, "graph-1.h5: has no backward steps"),
    ],
)
def test_the_command_says_why_it_cannot_and_writes_nothing(
    small_graph, scene_file, tmp_path, capsys, style, given, cause
):
    output = tmp_path / "out.bvh"
    assert (
        main(["navigate", str(small_graph), "--scene", str(scene_file(**given)), "--style", style, "-o", str(output)])
        == 1
    )
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not output.exists()


@pytest.mark.parametrize("flags", [[], ["--controller", "mann"]])
def test_the_command_walks_the_graph_or_a_network_to_the_goal(small_graph, scene_file, tmp_path, flags):
    output = tmp_path / "out.npz"
    assert main(["navigate", str(small_graph), "--scene", str(scene_file()), "-o", str(output), *flags]) == 0
    with np.load(output) as file:
        points, names = file["positions"], file["names"].tolist()
    assert np.hypot(*(points[-1, 0, ::2] - [0, 6])) < 0.5 and clearance(points, [(0, 3, 0.3, 0.25)]) > 0
    assert ("ToSpine" in names) == bool(flags)

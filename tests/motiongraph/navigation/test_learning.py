import json

import numpy as np
import pytest

from footwork.cli import main
from footwork.controllers.demonstrations import read_demonstration
from motiongraph.navigation.features import FEATURES, JUMPS, totals
from motiongraph.navigation.learning import Demonstration, learn
from motiongraph.navigation.planning import make_problem, plan, start_stances
from motiongraph.navigation.scene import Scene
from motiongraph.navigation.style import load_style

STYLES = ("normal", "watchful", "playful")


def shown(moves, weights, seeds):
    for seed in seeds:
        random = np.random.default_rng(seed)
        hurdle = [random.uniform(-0.2, 0.2), random.uniform(4, 5), random.uniform(0.2, 0.35), 0.2]
        scene = Scene(np.zeros(2), np.array([0, random.uniform(8, 10)]), np.array([hurdle]))
        problem = make_problem(moves, scene)
        yield Demonstration(problem, plan(problem, weights, moves.idle, start_stances(scene))[1].root_motion(moves))


@pytest.mark.parametrize("style", STYLES)
def test_a_learned_style_does_as_its_demonstrator_on_unseen_scenes(agile_moves, style):
    def expectation(weights):
        return np.mean([each.features for each in shown(agile_moves, weights, range(10, 14))], axis=0)

    found = expectation(learn(list(shown(agile_moves, load_style(style), range(3)))).weights)
    truths = {name: expectation(load_style(name)) for name in STYLES}
    errors = {name: np.linalg.norm(found - truth) / np.linalg.norm(truth) for name, truth in truths.items()}
    assert errors.pop(style) < 0.1 and min(errors.values()) > 0.3


def test_a_path_drawn_across_a_hurdle_teaches_jumping(agile_moves, scene_file, tmp_path):
    (tmp_path / "path.csv").write_text("x,z\n0,0\n0,10\n")
    learned = learn([read_demonstration(agile_moves, tmp_path / "path.csv", scene_file((0, 10), [(0, 5, 0.3, 0.25)]))])
    assert learned.shown[JUMPS] == pytest.approx(1, abs=0.02) and learned.reached[JUMPS] > 0.8


def test_every_kind_of_file_gives_the_same_walk(small_graph, walking_moves, scene_file, tmp_path):
    scene = scene_file((0, 7), [(1.5, 3, 0.3, 2)])
    (tmp_path / "path.csv").write_text("x,z\n0,0\n0,7\n")
    (tmp_path / "stick.csv").write_text(f"time,vx,vz\n0,0,0\n3,0,1.3\n{3 + 7 / 1.3},0,0\n12,0,0\n")
    runs = [tmp_path / f"run.{suffix}" for suffix in ("bvh", "glb", "npz")]
    for run in runs:
        assert main(["run", "mann", "--commands", str(tmp_path / "stick.csv"), "-o", str(run)]) == 0
    along = np.arange(0, 7, 1.3 / 60)
    for file in (tmp_path / "path.csv", tmp_path / "stick.csv", *runs):
        demonstration = read_demonstration(walking_moves, file, scene)
        straight = totals(demonstration.problem.scene, np.c_[0 * along, along, 0 * along])
        np.testing.assert_allclose(demonstration.features, straight, rtol=0.1, atol=0.05)


def test_the_command_learns_how_far_to_keep_from_an_obstacle(small_graph, scene_file, tmp_path, capsys):
    scene, distances = scene_file((0, 8), [(0, 4, 0.3, 2)]), []
    for aside in (0.85, 1.8):
        (path := tmp_path / "path.csv").write_text(f"x,z\n0,0\n{aside},3.3\n{aside},4.7\n0,8\n")
        style, output = tmp_path / "style.json", tmp_path / "out.npz"
        assert main(["learn-style", str(small_graph), "--demo", str(path), str(scene), "-o", str(style)]) == 0
        assert (
            tuple(json.loads(style.read_text())["weights"]) == FEATURES
            and "search converged" in capsys.readouterr().out
        )
        assert (
            main(["navigate", str(small_graph), "--scene", str(scene), "--style", str(style), "-o", str(output)]) == 0
        )
        with np.load(output) as file:
            distances.append(np.hypot(*(file["positions"][:, 0, ::2] - [0, 4]).T).min())
    np.testing.assert_allclose(distances, (0.85, 1.8), atol=0.3)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("path.csv", "x,z\n0,0\n0,2\n", "path.csv: ends at x 0.0, z 2.0, 4.0 m from the goal of"),
        ("path.csv", "x,z\n5,0\n0,6\n", "path.csv: begins at x 5.0, z 0.0, 5.0 m from the start of"),
        ("path.csv", "x,z\n0,0\n0,six\n", "path.csv, line 3"),
        ("path.csv", "x,z\n0,0\n0,6\n", "graph-1.h5: has no jump"),
        ("run.npz", "text", "run.npz: is not one character's run"),
        ("run.mp4", "text", "run.mp4: is not a kind of demonstration"),
    ],
)
def test_a_bad_demonstration_gets_one_line(small_graph, scene_file, tmp_path, capsys, name, text, cause):
    (path := tmp_path / name).write_text(text)
    output = tmp_path / "style.json"
    assert main(["learn-style", str(small_graph), "--demo", str(path), str(scene_file()), "-o", str(output)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and line.count(name) <= 1 and not output.exists()

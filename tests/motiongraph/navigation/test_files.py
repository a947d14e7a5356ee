import json

import numpy as np
import pytest

from mocap.base.errors import FootworkError
from motiongraph.navigation.scene import read_scene
from motiongraph.navigation.style import load_style, read_style, write_style
from tests.folders import FIXTURES

STYLE = FIXTURES / "style-1.json"
ENDS = '"start": [0, 0], "goal": [0, 10]'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scene_is_read(tmp_path, encoding):
    text = '{"start": [1, -2],\r\n"goal": [0, 1e1], "obstacles": [{"height": 0.25, "at": [4, 5], "radius": 0.3}]}'
    (path := tmp_path / "scene.json").write_text(text, encoding)
    scene = read_scene(path)
    assert [scene.start.tolist(), scene.goal.tolist(), scene.obstacles.tolist()] == [
        [1, -2],
        [0, 10],
        [[4, 5, 0.3, 0.25]],
    ]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_scene, '{"start": [0, 0],\n"goal" [1, 1]}', "line 2: is not JSON at column 8"),
        (read_scene, "[" * 100_000, "nested too deeply"),
        (read_scene, "[1, 2]", "the scene must be an object"),
        (read_scene, '{"start": [0, 0]}', "has no 'goal'"),
        (read_scene, '{"start": [0, 0, 0], "goal": [1, 1]}', r"the start must be \[x, z\]"),
        (read_scene, '{"start": [0, NaN], "goal": [1, 1]}', "the z of the start must be a number"),
        (read_scene, '{"start": [true, 0], "goal": [1, 1]}', "the x of the start must be a number"),
        (read_scene, '{"start": [0, 0], "goal": [1, ' + "9" * 5000 + "]}", "the z of the goal must be a number"),
        (read_scene, f'{{{ENDS}, "goal": [1, 1]}}', "'goal' is given twice"),
        (read_scene, f'{{{ENDS}, "obstacle": []}}', "unknown key 'obstacle'; choose from start, goal, obstacles"),
        (read_scene, f'{{{ENDS}, "obstacles": {{}}}}', "must be a list"),
        (read_scene, f'{{{ENDS}, "obstacles": [{{"at": [0, 5], "radius": 1}}]}}', "obstacle 1 has no 'height'"),
        (read_scene, f'{{{ENDS}, "obstacles": [{{"at": [0, 5], "radius": -1, "height": 1}}]}}', "radius of obstacle 1"),
        (read_style, '{"weights": {}}', "has no 'format_version'"),
        (read_style, '{"format_version": 3, "moods": {}}', "from a newer Footwork"),
        (read_style, '{"format_version": 1, "weights": {"jump": 1}}', "unknown key 'jump'; choose from goal_distance"),
        (
            read_style,
            '{"format_version": 1, "weights": {"running": 1}}',
            "running must be a number from -30 to 0, not 1",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_with_its_name(tmp_path, read, text, cause):
    (path := tmp_path / "bad.json").write_text(text)
    with pytest.raises(FootworkError, match=rf"^\S*bad\.json[^\n]*{cause}[^\n]*$"):
        read(path)


def test_the_first_format_of_style_is_read_and_written(tmp_path):
    assert read_style(STYLE).tolist() == [-1, -2, -3, -4, -5, 6]
    write_style(read_style(STYLE), tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads((FIXTURES / "style-2.json").read_text())
    assert read_style(FIXTURES / "style-2.json").tolist() == [-1, -2, -3, -4, -5, 6]


def test_a_blend_is_the_mean_by_shares(tmp_path):
    (odd := tmp_path / "a,b:c.json").write_text('{"format_version": 1, "weights": {"jumps": 2}}')
    assert load_style(str(odd)).tolist() == [0, 0, 0, 0, 0, 2]
    normal, watchful = load_style("normal"), load_style("watchful")
    np.testing.assert_allclose(load_style("normal:0.3,watchful:0.7"), 0.3 * normal + 0.7 * watchful)
    np.testing.assert_allclose(load_style(f"normal, {STYLE}:3"), (normal + 3 * read_style(STYLE)) / 4)


@pytest.mark.parametrize(
    ("blend", "cause"),
    [
        ("sneaky", "sneaky: no such style or file; the shipped styles are normal, playful, watchful"),
        ("normal,", "no such style"),
        ("normal:-1,playful:2", "must be a number from 0 up"),
        ("normal:nan", "must be a number from 0 up"),
        ("normal:0,playful:0", "all zero"),
    ],
)
def test_a_bad_blend_says_why(blend, cause):
    with pytest.raises(FootworkError, match=cause):
        load_style(blend)

"""Programs that were written against a release keep working, beside a game's own files too."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import footwork
from footwork.cli import parser
from footwork.methods import MODELS
from tests.folders import ROOT
from tests.walker import WALK, write_walker

HERE = Path(__file__).parent


def examples(*pages):
    found = ((page, re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)) for page in pages)
    return {f"{page.relative_to(ROOT)}-{n}": code for page, blocks in found for n, code in enumerate(blocks)}


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
RELEASED = examples(HERE / "examples.md")
# Those that train are for test_api.py, which makes the clock count updates.
CURRENT = {name: code for name, code in examples(*PAGES).items() if "train(" not in code}


def python(folder, code):
    (folder / "game.py").write_text(code)
    return subprocess.run([sys.executable, "game.py"], cwd=folder, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    """With the files that the examples name."""
    write_walker(tmp_path / "walk.bvh", WALK)
    footwork.write_clip(footwork.read_clip(tmp_path / "walk.bvh"), tmp_path / "character.glb")
    return tmp_path


@pytest.mark.parametrize("name", RELEASED | CURRENT)
def test_each_example_runs_as_written(folder, name):
    code = (RELEASED | CURRENT)[name]
    done = python(folder, code)
    assert done.returncode == 0, done.stderr
    for written in re.findall(r'"(walk\.glb|again\.bvh)"', code):
        clip = footwork.read_clip(folder / written)
        names, points = clip.skeleton.names, clip.poses.positions
        lead = points[:, names.index("LeftFoot"), 2] - points[:, names.index("RightFoot"), 2]
        assert (np.diff(np.sign(lead)) != 0).sum() >= 4  # it steps


def test_every_released_flag_is_taken_as_it_was():
    (commands,) = (action.choices for action in parser()._actions if isinstance(action, argparse._SubParsersAction))
    for command, flags in json.loads((HERE / "flags.json").read_text()).items():
        actions = {" ".join(action.option_strings) or action.dest: action for action in commands[command]._actions}
        for flag, was in flags.items():
            action = actions[flag]
            assert action.nargs == was.get("nargs") or (action.nargs == "+" and "nargs" not in was), (command, flag)
            assert set(was.get("choices", ())) <= set(action.choices or ()), (command, flag)
            assert action.required <= was.get("required", False), (command, flag)
            if (command, flag) != ("train", "--minutes"):  # it now depends on the kind, as the changelog says
                assert str(action.default) == was.get("default", str(action.default)), (command, flag)
        assert not [flag for flag, action in actions.items() if action.required and flag not in flags], command


@pytest.mark.parametrize("first", ["import footwork", "import character, physics"])
def test_a_game_uses_its_own_modules_beside_every_bundled_controller(tmp_path, first):
    for name in ("character.py", "physics.py", "creatures/goblin.py", "viewer.py", "mocap/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"OWNER = 'game {name}'")
    bundled = sorted(path.stem for path in MODELS.iterdir() if path.stem != "tracker")  # it takes no commands
    code = f"""{first}
import footwork, character, physics, creatures.goblin
print(character.OWNER, physics.OWNER, creatures.goblin.OWNER)
for name in {bundled}:
    hero = footwork.load(name)
    poses = [hero.step(footwork.Command((0, 1))).positions[0] for _ in range(90)]
    assert abs(poses[-1] - poses[-1][0] - poses[0] + poses[0][0]).max() > 0.01, name
    print(name)
"""
    done = python(tmp_path, code)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == ["game character.py game physics.py game creatures/goblin.py", *bundled]


@pytest.mark.parametrize(
    ("package", "arguments"),
    [
        ("mocap", "inspect mann"),
        ("locomotion", "inspect mann"),
        ("mann", "inspect mann"),
        ("viewer", "demo --screenshot out.png"),
        ("physanim", "inspect physics"),
    ],
)
def test_a_module_that_hides_ours_is_named_in_one_line(tmp_path, package, arguments):
    (tmp_path / f"{package}.py").write_text("")
    wanted = f"{tmp_path / package}.py hides Footwork's own package '{package}'; rename it"
    command = [sys.executable, "-m", "footwork", *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"footwork: {wanted}\n")
    code = (
        "import footwork as f; h = f.load('mann'); f.load('physics'); f.write_motion(h, [h.step(f.Command())], 'a.png')"
    )
    assert python(tmp_path, code).stderr.splitlines()[-1].endswith(wanted)

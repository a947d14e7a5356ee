"""A stored file moves as it did, whatever becomes of the defaults."""

import shutil
import subprocess
import sys

import numpy as np

from tests.folders import FIXTURES, ROOT

FIRST = [FIXTURES / "model-1.h5", FIXTURES / "matching-database-1.h5"]
SECOND = ["pfnn", "mann", "dog", FIXTURES / "model-2.h5", FIXTURES / "matching-database-2.h5"]
SCRIPT = """
import sys, numpy, footwork
poses = []
for name in sys.argv[1:]:
    try:
        hero = footwork.load(name, terrain="hills", raw=True)
    except footwork.FootworkError as error:
        print(error)
        continue
    commands = [footwork.Command((0.7, 1))] * 60 + [footwork.Command((3, 0), 1.0, "jump")] * 60
    commands += [footwork.Command()] * 120
    poses += [hero.step(command).positions.ravel() for command in commands]
numpy.save("poses.npy", numpy.concatenate([[], *poses]))
"""
NEW_DEFAULTS = [
    ("locomotion/trajectory.py", "AHEAD = (0.15, 0.35, 0.7)", "AHEAD = (0.2, 0.5, 0.8, 1.0)"),
    ("locomotion/trajectory.py", "STAGES = 4", "STAGES = 3"),
    ("locomotion/trajectory.py", "FALLOFF = 4.0", "FALLOFF = 1.0"),
    ("locomotion/features/layout.py", '= ("travel", "turns",', '= ("travel", "lean", "turns",'),
    ("locomotion/features/encoder.py", '"turns": moves,', '"turns": moves, "lean": 2,'),
    ("locomotion/features/layout.py", "(0.0, 0.45),", "(0.0, 0.9), (0.0, 0.2),"),
    ("locomotion/features/layout.py", "jump_marks: int = 10", "jump_marks: int = 5"),
    ("locomotion/features/layout.py", "settling: float = 0.04", "settling: float = 0.5"),
    ("pfnn/gate.py", "stand_pull: float = 0.5", "stand_pull: float = 2.0"),
    ("mann/gate.py", "logit_bound: float = 2.0", "logit_bound: float = 1.0"),
]


def run_edited(folder, edits, controllers):
    """In a copy of the source. Gives the refusals, and all the poses."""
    for package in ROOT.glob("*/__init__.py"):
        shutil.copytree(package.parent, folder / package.parent.name, ignore=shutil.ignore_patterns("__pycache__"))
    for name, old, new in edits:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, *controllers], cwd=folder, text=True)
    return printed.splitlines(), np.load(folder / "poses.npy")


def test_new_defaults_and_a_new_control_leave_stored_files_as_they_were(tmp_path):
    refusals, before = run_edited(tmp_path / "before", [], FIRST + SECOND)
    later_refusals, after = run_edited(tmp_path / "after", NEW_DEFAULTS, FIRST + SECOND)
    assert refusals == later_refusals == []
    np.testing.assert_array_equal(after, before)

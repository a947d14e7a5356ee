"""Running Godot on a project, and what `play.gd` records there."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from footwork.cli import main
from footwork.engines.godot.program import find_godot, run_godot

HERE = Path(__file__).parent


def export(project, rig=None, controller="mann"):
    return main(["export", str(controller), *["--rig", str(rig)] * bool(rig), "--godot", str(project)])


def godot(project, *arguments, complaints=False):
    if not find_godot():
        pytest.skip("needs Godot 4.6 or later: set GODOT to it, or run `.ci/godot --install`")
    printed = run_godot(find_godot(), project, *arguments, seconds=120)
    assert "SCRIPT ERROR" not in printed, printed
    assert complaints or not ("ERROR" in printed or "WARNING" in printed), printed
    return printed


def script(project, name, *arguments, fps=60, complaints=False):
    shutil.copy(HERE / name, project)
    options = ("--fixed-fps", str(fps), "--quit-after", "3000", "--script", name)
    return godot(project, *options, "--", *arguments, complaints=complaints)


def said(printed):
    """The one line of JSON that a script prints."""
    (line,) = [line for line in printed.splitlines() if line.startswith("{")]
    return json.loads(line)


@dataclass
class Played:
    """By frame. Soles are (frames, 2 feet, 4 points, 3): heel, toe and both edges, skinned as Godot draws them."""

    foot: np.ndarray
    on_floor: np.ndarray
    soles: np.ndarray
    on_platform: np.ndarray
    bones: np.ndarray
    steps: np.ndarray  # frame, foot, x, y, z
    landings: np.ndarray  # frame, speed

    @property
    def over_capsule(self):
        """The lowest sole's height above the capsule's foot."""
        return self.soles[..., 1].min(axis=(1, 2)) - self.foot[:, 1]

    @property
    def toes(self):
        """The direction (frames, 2) from the heels to the toes."""
        along = (self.soles[:, :, 1] - self.soles[:, :, 0]).sum(axis=1)[:, ::2]
        return along / np.linalg.norm(along, axis=1, keepdims=True)


def run(start, *moves, **options):
    """Each move is (the time when it begins, what is wanted from then on)."""
    return {"start": start, "moves": [{"from": 0}, *({"from": time, **move} for time, move in moves)], **options}


def play(project, character, runs, seconds, fps=60, interpolated=False):
    plans = {name: {"character": character, **plan} for name, plan in runs.items()}
    (project / "runs.json").write_text(json.dumps({"runs": plans, "seconds": seconds, "interpolated": interpolated}))
    script(project, "play.gd", fps=fps)
    return {name: _played(record) for name, record in json.loads((project / "played.json").read_text()).items()}


def _played(record):
    def each(key, *shape):
        values = np.array([frame[key] for frame in record["frames"]])
        return values.reshape(len(values), *shape) if shape else values

    return Played(
        *(each("foot"), each("on_floor"), each("soles", 2, 4, 3), each("on_platform", 2, 4, 3)),
        *(each("bones"), np.reshape(record["steps"], (-1, 5)), np.reshape(record["landings"], (-1, 2))),
    )

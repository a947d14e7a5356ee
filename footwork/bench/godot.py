"""A crowd in Godot on uneven ground, against an AnimationTree's BlendSpace2D with two-bone IK and its rays.

`clips` may name a rig, whose own takes the blend space then plays. By default it is a skeleton with baked loops.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from footwork.controllers.baking import bake
from footwork.engines.godot.program import find_godot, run_godot
from footwork.engines.godot.project import write_project
from footwork.methods import controller_file
from mocap.base.errors import warn
from mocap.rig.reading import read_rig

from . import Row
from .stepping import RIGS

CROWD, ROUNDS = 50, 7
TAKES = 6  # in the blend space
SCRIPT = Path(__file__).with_name("crowd.gd")


def _rig_with_takes(given: Path | None, folder: Path) -> Path:
    armature = read_rig(given).model.armature if given else None
    if given and armature and len(armature.document.json.get("animations", [])) >= TAKES:
        return given
    with redirect_stdout(None):
        bake(controller_file("mann"), given, baked := folder / "baked.glb")
    return baked


def measure(clips: Path | None) -> Iterator[Row]:
    if not (godot := find_godot()):
        warn(["the add-on is timed only with Godot 4.6 or later, as `godot` or $GODOT"])
        return
    with TemporaryDirectory() as scratch:
        file = _rig_with_takes(clips if clips and clips.suffix.lower() in RIGS else None, Path(scratch))
        write_project(controller_file("mann"), file, project := Path(scratch) / "project", actions=())
        shutil.copy(SCRIPT, project)
        body = read_rig(file).body
        legs = [[body.names[joint] for joint in leg.chain[:3]] for leg in body.roles.legs]
        given = json.dumps({"name": file.stem, "legs": legs, "crowd": CROWD, "rounds": ROUNDS})
        run_godot(godot, project, "--import")
        printed = run_godot(godot, project, "--fixed-fps", "60", "--script", SCRIPT.name, "--", given)
    times = json.loads(printed.splitlines()[-1])
    costs = {way: float(np.median(np.subtract(rounds, times["none"]))) for way, rounds in times.items()}
    what, unit = f"{file.stem if clips else 'mann'} in Godot", f"µs each of {CROWD}"
    yield Row(what, unit, costs["near"], "BlendSpace2D with IK", costs["tree"], target=2)
    yield Row(f"{what}, far", unit, costs["far"], "BlendSpace2D with IK", costs["tree"])

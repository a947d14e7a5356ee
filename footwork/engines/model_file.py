"""A network on a rig as a .footwork file, with a few steps of Python's to check the runtime against."""

from pathlib import Path

import numpy as np

from footwork.api import load
from footwork.methods import gates
from locomotion.command import GAITS, Command
from locomotion.game_loop import GameController
from locomotion.neural.model_file import read_model
from locomotion.rigged_controller import RigController
from locomotion.world.ground import CELL
from mocap.base.errors import naming
from mocap.base.files import atomic
from mocap.rig.model import Rig, own_rig

from .controller_records import controller_records
from .records import Records, doubles, floats, integers, packed, under
from .rig_records import bone_records, retargeter_records

_MARKS = np.arange(-15, 16) * CELL
HEIGHTS = 0.05 * np.sin(3 * _MARKS) + 0.15 * _MARKS[:, None]
SECONDS = 1 / 50  # of each reference step, so that poses are interpolated
STEPS = [((0.3, 1.0), None, "")] * 40 + [((1.5, 0.2), 0.8, "jump")] * 12


def _reference(hero: GameController) -> Records:
    poses = [hero.step(Command(*step), SECONDS) for step in STEPS]
    rows = [
        [*velocity, *((0, 0) if facing is None else (np.sin(facing), np.cos(facing))), GAITS.get(gait, -1) + 1, SECONDS]
        for velocity, facing, gait in STEPS
    ]
    records = integers(frames=len(rows), width=len(HEIGHTS)) | floats(heights=HEIGHTS)
    return under("reference", records | doubles(commands=rows, positions=poses[-1].positions[0], cell=CELL))


def runtime_model(source: Path, rig_file: Path | None) -> tuple[bytes, Rig, GameController]:
    """The file's content, the rig that its bones are of, and the controller that it stands for."""
    hero = load(source, terrain=HEIGHTS, rig=rig_file)
    retargeter = hero.inner.retargeter if isinstance(hero.inner, RigController) else None
    rig = retargeter.rig if retargeter else own_rig(hero.skeleton)
    model = read_model(source, gates())
    with naming(source):
        records = controller_records(model)
    with naming(rig_file or source):
        records |= retargeter_records(retargeter) | bone_records(rig, model.encoder.styles[1:])
    return packed(records | _reference(hero)), rig, hero


def write_runtime_model(source: Path, rig_file: Path | None, out: Path) -> None:
    content = runtime_model(source, rig_file)[0]
    with atomic(out) as scratch:
        scratch.write_bytes(content)

"""A few steps of Python's, which a .footwork file carries for the runtime to check itself against."""

import numpy as np

from locomotion.batch import Figures
from locomotion.command import GAITS, Command
from locomotion.features.controller import batch_for
from locomotion.step import crowd
from locomotion.step.character import SETTLING_TICKS
from locomotion.step.model import ControllerModel, RigModel
from locomotion.world.ground import CELL, World

from .network_records import StoredNetwork
from .runtime_model import Network, Reference, ReferenceStep

_MARKS = np.arange(-15, 16) * CELL
HEIGHTS = 0.05 * np.sin(3 * _MARKS) + 0.15 * _MARKS[:, None]
SECONDS = 1 / 64  # of each step, so that poses are interpolated
STEPS = [((0.25, 1.0), None, "")] * 50 + [((1.5, 0.25), np.pi / 4, "jump")] * 16


def played(controller: ControllerModel, network: Network, rig: RigModel) -> Reference:
    """From the records alone, which are all that an old file has. The first and the last must be packed."""
    stored = StoredNetwork(network, controller.outputs.has_phase)
    world, batch = World(HEIGHTS).shrunk(rig.scale), batch_for(controller, 1)
    figures, ground = Figures(rig, world, 1), world.record

    def tick(ticks: int, settling: bool = False) -> None:
        for _ in range(ticks):
            crowd.take_ticks(batch)
            crowd.begin_all(batch, controller, rig.scale)
            crowd.encode_all(batch, controller, ground)
            batch["outputs"] = stored.predict(batch["inputs"], batch["character.feedback.phase"])
            crowd.decode_all(batch, controller)
            crowd.lock_all(batch, controller.skeleton, controller.shin_gap, ground)
            figures["figure.begun"] &= not settling
            figures.tick(batch)

    crowd.stand_all(batch, controller)
    tick(SETTLING_TICKS, settling=True)
    steps = []
    for (x, z), facing, gait in STEPS:
        batch.set_command(Command((x, z), facing, gait), ())
        tick(crowd.begin_steps(batch, SECONDS, rig.scale, 1.0))
        left, ahead = (0, 0) if facing is None else (np.sin(facing), np.cos(facing))
        number = GAITS.get(gait, -1) + 1
        steps.append(ReferenceStep(x=x, z=z, facing_x=left, facing_z=ahead, gait=number, seconds=SECONDS))
    positions = figures.poses(batch).positions.reshape(-1)
    return Reference(steps=steps, width=len(HEIGHTS), cell=CELL, heights=HEIGHTS.reshape(-1), positions=positions)

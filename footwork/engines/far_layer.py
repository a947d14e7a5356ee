"""The last layer for a far level of detail, with which one evaluation of a network stands for several ticks.

A network is fed its own feet, so it cannot simply be run less often. But its hidden values say what comes next, and a
least-squares fit reads that from them: from the feet as they were and the controls as they are, to what the network
would give by now. The later rounds go on from the fit's own outputs, so that it learns to undo its errors (DAgger).
"""

from collections.abc import Iterator
from itertools import islice
from math import sqrt

import numpy as np

from locomotion.command import GAITS, Command
from locomotion.controller import DT
from locomotion.drivers.stick import random_stick
from locomotion.features.controller import batch_for
from locomotion.step import crowd
from locomotion.step.model import ControllerModel
from locomotion.world.terrain import hills
from mocap.base.arrays import Floats

from .network_records import StoredNetwork, panels_of
from .runtime_model import MOST_FAR_TICKS, FarLayer, Network

FAR_SECONDS = 1 / 12  # of the rig's, between poses
MOST_ON_FOUR_LEGS = 3  # ticks, as their steps are quicker and their gaits more easily confused
CHARACTERS, ROUNDS, POSES = 96, 3, 60  # the last for each character in each round
RIDGE = 1e-4  # of the features' mean square, which draws the fit towards the network's own layer
SPEEDS = 0.04, 0.12, 0.25, 0.5, 1.1  # of the top speed
CALM = 0.75  # the share that hold a steady course
METRES = 30  # across the hills, which are level past that


def far_layer(controller: ControllerModel, network: Network, scale: float) -> FarLayer:
    """For a rig of that scale. The `controller` must be packed."""
    most = MOST_FAR_TICKS if len(controller.skeleton.legs) == 2 else MOST_ON_FOUR_LEGS
    ticks = int(np.clip(round(FAR_SECONDS / sqrt(scale) / DT), 1, most))
    stored = StoredNetwork(network, controller.outputs.has_phase)
    walkers, size = _Walkers(controller, stored, ticks), len(stored.last_layer)
    squares, products, layer = np.zeros((size, size)), np.zeros(stored.last_layer.shape), stored.last_layer
    for fits in range(ROUNDS):
        samples = [walkers.sample(layer if fits else None) for _ in range(POSES)]
        features, wanted = map(np.concatenate, zip(*samples, strict=True))
        squares += features.T @ features
        products += features.T @ (wanted - features @ stored.last_layer)
        change = np.linalg.solve(squares + RIDGE * np.trace(squares) / size * np.eye(size), products)
        layer = stored.last_layer + change.astype(np.float32)
    return FarLayer(ticks=ticks, weights=panels_of(layer))


class _Walkers:
    """A crowd under a random stick, partly on hills."""

    def __init__(self, controller: ControllerModel, stored: StoredNetwork, ticks: int) -> None:
        self._controller, self._stored, self._ticks, rng = controller, stored, ticks, np.random.default_rng(0)
        self._world, self._batch = hills(rng, METRES), batch_for(controller, CHARACTERS)
        self._styles = [str(style) for style in range(controller.handling.styles)]
        self._commands = islice(self._stick(rng), 0, None, ticks)
        self._batch.place(rng.uniform(-METRES, METRES, (CHARACTERS, 2)), 0.0)
        crowd.stand_all(self._batch, controller)
        self._batch["ticking"] = True

    def _stick(self, rng: np.random.Generator) -> Iterator[Command]:
        handling, jumps = self._controller.handling, self._controller.inputs.jump_marks > 0
        gaits = [name for name, gait in GAITS.items() if gait in list(handling.gaits)] + ["jump"] * jumps
        speeds = np.array(SPEEDS) * handling.top_speed
        styles, calm = dict.fromkeys(self._styles, np.median(speeds)), np.arange(CHARACTERS) < CALM * CHARACTERS
        return random_stick(rng, CHARACTERS, speeds.tolist(), gaits, styles=styles, calm=calm)

    def sample(self, layer: Floats | None) -> tuple[Floats, Floats]:
        """The far layer's features and wanted outputs for the next few ticks. The feet go on by any `layer`."""
        batch, controller, stored = self._batch, self._controller, self._stored
        feet, phase = batch["character.feedback.feet"], batch["character.feedback.phase"]
        first_feet, first_phase, rates = feet.copy(), phase.copy(), []
        batch.set_command(next(self._commands), self._styles)
        crowd.begin_steps(batch, 0.0, 1.0, 1.0)
        for _ in range(self._ticks):
            crowd.begin_all(batch, controller, 1.0)
            crowd.encode_all(batch, controller, self._world.record)
            wanted = stored.features(batch["inputs"], phase) @ stored.last_layer
            rates.append(wanted[:, controller.outputs.phase_rate])
            self._decode(wanted)
        wanted[:, controller.outputs.phase_rate] = np.mean(rates, axis=0)
        inputs = np.c_[batch["inputs"][:, : controller.inputs.controls], first_feet][:, : batch["inputs"].shape[1]]
        features = stored.features(inputs, first_phase).astype(np.float32)
        if layer is not None:
            true_phase = phase.copy()
            self._decode(features @ layer)
            phase[:] = true_phase
        return features, wanted.astype(np.float32)

    def _decode(self, outputs: Floats) -> None:
        self._batch["outputs"] = self._stored.normalizer.denormalize(outputs)
        crowd.decode_all(self._batch, self._controller)

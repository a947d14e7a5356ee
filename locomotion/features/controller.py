"""What networks and motion matching share at runtime: all but the way from inputs to outputs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from locomotion.batch import Batch
from locomotion.command import Command
from locomotion.controller import DT, DebugInfo
from locomotion.step import crowd
from locomotion.step.model import ControllerModel
from locomotion.step.state import OWN_ROOT
from locomotion.step.trajectory import LEAST_EFFORT
from locomotion.world.ground import World
from locomotion.world.obstacles import deflected, kept_out
from mocap.base.arrays import Floats
from mocap.pose import Pose

from .encoder import Encoder

STAGGER = 1.7  # seconds between the clocks of a crowd's characters, so that they idle out of step


def batch_for(model: ControllerModel, count: int) -> Batch:
    handling, inputs = model.handling, model.inputs.controls + len(model.outputs.standing_feet)
    weights = (len(handling.gaits) + handling.styles) * (handling.stages + 1)
    return Batch(count, len(model.skeleton.parents), weights, handling.styles, inputs, model.outputs.count)


class FeatureController(ABC):
    """The trajectory moves the root, the outputs give the pose on it, and the foot lock takes up what is left."""

    STATE: tuple[str, ...] = ("batch",)
    dt = DT
    can_follow = False

    def __init__(self, encoder: Encoder, record: ControllerModel, world: World, count: int, raw: bool) -> None:
        self.skeleton = encoder.skeleton
        self.world = world
        self.count = count
        self.lag = encoder.trajectory.velocity_lag
        self.deceleration = LEAST_EFFORT * encoder.trajectory.acceleration
        self.styles = tuple(filter(None, encoder.styles))
        self.gait_speeds: Mapping[str, float] = dict(encoder.gait_speeds)
        self.batch = batch_for(record, count)
        self._encoder, self.record, self._raw = encoder, record, raw
        self.reset()

    @abstractmethod
    def _begin(self) -> None:
        """Set the method's own state to a stand, and tick at least once."""

    @abstractmethod
    def _next_outputs(self, inputs: Floats) -> Floats:
        """(count, outputs)."""

    def _decode(self) -> None:
        crowd.decode_all(self.batch, self.record)

    @property
    def position(self) -> Floats:
        return self.batch.root()[:, :3:2]

    @property
    def heading(self) -> Floats:
        return self.batch["character.now.heading"].copy()

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self.batch.clear()
        self.batch.place(position, heading)
        self.batch["character.idle_seconds"] = np.arange(self.count) * STAGGER
        crowd.stand_all(self.batch, self.record)
        self._begin()

    def step(self, command: Command) -> Pose:
        self.batch.set_command(command, self.styles)
        crowd.begin_steps(self.batch, DT, 1.0, 1.0)
        self.tick(command)
        return self.batch.poses()

    def tick(self, command: Command, scale: float = 1.0) -> None:
        """Those that have a tick due, by the command that the batch was given. `scale` is that of their rig."""
        batch, record, ground = self.batch, self.record, self.world.record
        crowd.take_ticks(batch)
        if len(self.world.obstacles) and batch["character.body.mode"][0] == OWN_ROOT:
            self._begin_among_obstacles()
        else:
            crowd.begin_all(batch, record, scale)
        crowd.encode_all(batch, record, ground)
        batch["outputs"] = self._next_outputs(batch["inputs"])
        self._decode()
        if not self._raw:
            crowd.lock_all(batch, record.skeleton, record.shin_gap, ground)

    def _begin_among_obstacles(self) -> None:
        batch, obstacles = self.batch, self.world.obstacles
        across, along = batch["character.command.x"], batch["character.command.z"]
        x, z = batch["character.trajectory.root.x"], batch["character.trajectory.root.z"]
        wanted = np.c_[across, along]
        across[:], along[:] = deflected(obstacles, np.c_[x, z], wanted, self.lag).T
        crowd.begin_all(batch, self.record, 1.0)
        across[:], along[:] = wanted.T
        x[:], z[:] = kept_out(obstacles, np.c_[x, z]).T

    def signals(self) -> dict[str, Floats]:
        return {"contacts": np.clip(self.batch["character.now.contacts"][:, : len(self.record.skeleton.legs)], 0, 1)}

    def overlays(self) -> dict[str, Floats]:
        moves = self.batch["character.trajectory.moves"][:, : self.record.handling.moves, :2]
        places = moves * (np.arange(moves.shape[1]) > 0)[:, None] + self.position[:, None]
        return {"trajectory": np.insert(places, 1, self.world.height(places), axis=-1)}

    def workings(self) -> DebugInfo:
        """The foot lock overwrote the raw pose, so that is made again."""
        root, vectors = self.batch.root()[:1], self.batch["outputs"][:1, self._encoder.pose]
        return DebugInfo(self._encoder.codec.decode(vectors, root[:, :3:2], root[:, 3], root[:, 1])[0])

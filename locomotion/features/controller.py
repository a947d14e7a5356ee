"""What networks and motion matching share at runtime: all but the way from controls to outputs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from locomotion.command import Command, style_shares, unpack
from locomotion.controller import DT, DebugInfo
from locomotion.footlock import FootLock
from locomotion.trajectory import LEAST_EFFORT, FutureTrajectory, Trajectory
from locomotion.world.ground import World
from mocap.base.arrays import Floats, Ints
from mocap.pose import Pose

from .encoder import Encoder
from .idle import STAGGER, idling
from .jumps import JumpClock


class FeatureController(ABC):
    """The trajectory moves the root, the outputs give the pose on it, and the foot lock takes up what is left."""

    dt = DT
    _outputs: Floats  # (count, outputs), of the last frame
    _future: FutureTrajectory

    def __init__(self, encoder: Encoder, idle: Floats, world: World, count: int, raw: bool) -> None:
        self.skeleton = encoder.skeleton
        self.world = world
        self.count = count
        self.lag = encoder.trajectory.velocity_lag
        self.deceleration = LEAST_EFFORT * encoder.trajectory.acceleration
        self.styles = tuple(filter(None, encoder.styles))
        self.gait_speeds: Mapping[str, float] = dict(encoder.gait_speeds)
        self._encoder = encoder
        self._idle = idle
        self._trajectory = Trajectory(encoder.trajectory, world, count, len(encoder.styles) - 1)
        self._lock = None if raw else FootLock(encoder.legs, world, count, encoder.layout.shin_gap)
        self.reset()

    @abstractmethod
    def _begin(self) -> None:
        """Set `_outputs` and the method's own state to a stand, and take at least one step."""

    @abstractmethod
    def _next_outputs(self, controls: Floats, gait: Ints, jump_seconds: Floats) -> Floats: ...

    @property
    def position(self) -> Floats:
        return self._trajectory.position

    @property
    def heading(self) -> Floats:
        return self._trajectory.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._trajectory.reset(position, heading)
        self._seconds = np.arange(self.count) * STAGGER
        self._jumps = JumpClock(self._encoder, self.count)
        if self._lock:
            self._lock.reset()
        self._begin()

    def step(self, command: Command) -> Pose:
        velocity, facing, gait = unpack(command, self.count)
        styles = style_shares(command, self._encoder.styles, self.count)
        self._future = self._trajectory.advance(velocity, facing, gait, styles)
        self._seconds += DT
        jump_seconds = self._jumps.advance(gait, self._outputs)
        controls, self._ground = self._encoder.controls(self._future, self.world, jump_seconds)
        self._outputs = self._next_outputs(controls, gait, jump_seconds)
        pose = self._raw_pose(slice(None))
        return self._lock.apply(pose, self._outputs[:, self._encoder.contacts]) if self._lock else pose

    def _raw_pose(self, who: slice) -> Pose:
        encoder, future, outputs = self._encoder, self._future, self._outputs[who]
        sway = idling(self._idle, encoder.layout, outputs[:, encoder.standing], self._seconds[who])
        vectors = outputs[:, encoder.pose] + sway
        return encoder.codec.decode(vectors, future.position[who], future.heading[who], self._ground[who])

    def signals(self) -> dict[str, Floats]:
        return {"contacts": np.clip(self._outputs[:, self._encoder.contacts], 0, 1)}

    def overlays(self) -> dict[str, Floats]:
        return {"trajectory": self._future.line(self.world)}

    def workings(self) -> DebugInfo:
        """The foot lock overwrote the raw pose, so that is made again."""
        return DebugInfo(self._raw_pose(slice(1))[0])

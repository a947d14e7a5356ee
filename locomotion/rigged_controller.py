"""Any controller, on a user's rig."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Floats
from mocap.pose import Pose
from mocap.rig.model import Rig

from .command import Command, unpack
from .controller import Controller, Debuggable, DebugInfo, Hittable, Pushable
from .fixed_step import FixedStep
from .retargeting import Retargeter
from .world.ground import World


class RetargetedController:
    """A controller whose skeleton is the rig's `body`.

    With a `scale`, the controller inside works in a world that much smaller, and so must have been given one. Its time
    is scaled by the square root, which keeps gravity and the Froude number: a child takes short, quick steps and a
    giant long, slow ones, at the speed that was commanded. It offers the same optional protocols as that one.
    """

    def __init__(
        self, inner: Controller, rig: Rig, world: World, scale: float = 1.0, usual: Floats | None = None
    ) -> None:
        """`usual` is as `Retargeter` takes it."""
        self._attach(inner, Retargeter(inner.skeleton, rig, scale, usual), world)

    def _attach(self, inner: Controller, retargeter: Retargeter, world: World) -> None:
        self.rig = retargeter.rig
        self.skeleton, self.world, self.count, self.dt = self.rig.body, world, inner.count, inner.dt
        self._inner = inner
        self.retargeter = retargeter
        self._scale = retargeter.scale
        self._slowness = self._scale**0.5
        self._clock = FixedStep(inner)
        self.lag = inner.lag * self._slowness
        self.deceleration = inner.deceleration
        self.styles = inner.styles
        self.gait_speeds: Mapping[str, float] = {
            gait: speed * self._slowness for gait, speed in inner.gait_speeds.items()
        }
        if isinstance(inner, Pushable):
            self.shove = inner.shove
        if isinstance(inner, Hittable):
            self.throw_ball = inner.throw_ball
        if isinstance(inner, Debuggable):
            self.workings = self._workings

    @property
    def position(self) -> Floats:
        return self._clock.position * self._scale

    @property
    def heading(self) -> Floats:
        return self._clock.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._clock.reset(np.asarray(position, float) / self._scale, heading)

    def step(self, command: Command) -> Pose:
        return self.advance(command, self.dt)

    def advance(self, command: Command, seconds: float) -> Pose:
        """As `FixedStep` does."""
        slowed = replace(command, velocity=unpack(command, self.count)[0] / self._slowness)
        return self._on_rig(self._clock.advance(slowed, seconds / self._slowness))

    def _on_rig(self, pose: Pose) -> Pose:
        """Of the first characters, or of all."""
        return self.retargeter.apply(pose, self.world)

    def _workings(self) -> DebugInfo:
        assert isinstance(self._inner, Debuggable)
        info = self._inner.workings()
        return replace(info, raw=self._on_rig(info.raw[None])[0])

    def overlays(self) -> dict[str, Floats]:
        return {name: lines * self._scale for name, lines in self._inner.overlays().items()}

    def signals(self) -> dict[str, Floats]:
        return self._inner.signals()


class RigController(RetargetedController):
    """The same, with every joint of the rig's file. Those above the hips go along the ground with the root."""

    def __init__(self, on_body: RetargetedController) -> None:
        self._attach(on_body._inner, on_body.retargeter, on_body.world)
        self._clock = on_body._clock
        self.skeleton = on_body.rig.model.skeleton
        self.on_body = on_body  # the same characters, for a caller that needs no more than their bodies

    def _on_rig(self, pose: Pose) -> Pose:
        place = self.position[: len(pose)]
        height = self._inner.world.smoothed.height(place / self._scale) * self._scale
        root = np.c_[place[:, 0], height, place[:, 1], self.heading[: len(pose)]]
        return self.rig.model_poses(super()._on_rig(pose), root)

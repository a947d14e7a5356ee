"""A controller that makes its poses by itself, such as a graph or a simulated body, as the ticks of a `Batch`."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Bools, Floats
from mocap.pose import Pose

from .batch import Batch
from .command import Command
from .controller import Controller, Debuggable, DebugInfo, Movable
from .step import crowd

# Past a terrain's edge the ground stays the same. So a character that is put more than this many metres past it is
# stepped there, where single precision is still fine, and its root is moved.
MARGIN = 1000.0


class PoseAdapter:
    STATE = ("batch", "_origins", "_controller")
    can_follow = False

    def __init__(self, controller: Controller) -> None:
        self._controller, world = controller, controller.world
        spans = [0, *world.grid.shape, *(2 * np.abs(world.obstacles[:, :2]) / world.cell).flat]
        self._edge = MARGIN + max(spans) * world.cell / 2
        self.batch = Batch(controller.count, len(controller.skeleton))
        self._begin(np.zeros((controller.count, 2)))

    def _begin(self, origins: Floats) -> None:
        self._origins = np.insert(origins, 1, 0, axis=1)  # (count, 3), of the places that the controller sees
        self.batch.clear()
        self.batch.place(self._controller.position + origins, self._controller.heading)
        self.batch["character.before.x"], _, self.batch["character.before.z"], heading = self.batch.root().T
        self.batch["character.before.heading"] = heading

    def reset(self, position: ArrayLike, heading: ArrayLike) -> None:
        places = np.broadcast_to(position, (self.batch.count, 2))
        near = np.clip(places, -self._edge, self._edge)
        self._controller.reset(near, heading)
        self._begin(places - near)

    def tick(self, command: Command, scale: float = 1.0) -> None:
        """By the command that the batch was given."""
        batch, controller, gait = self.batch, self._controller, command.gait
        crowd.take_ticks(batch)
        if (pressed := batch["character.jump_pressed"]).any():
            gait = np.where(pressed, "jump", np.array(gait, object)).tolist()
            pressed[:] = False
        velocity = np.stack([batch["character.command.x"], batch["character.command.z"]], axis=1)
        if (rooted := batch["character.rooted"] > 0).any():
            pose = self._held(replace(command, velocity=velocity * ~rooted[:, None], gait=gait), rooted)
        else:
            pose = controller.step(replace(command, velocity=velocity, gait=gait))
        batch.place(controller.position, controller.heading)
        crowd.ground_roots(batch, controller.world.record)
        batch.put(pose)
        batch.place(controller.position + self._origins[:, ::2], controller.heading)
        batch["character.trajectory.root.x"] = batch["character.now.x"]
        batch["character.trajectory.root.z"] = batch["character.now.z"]

    def _held(self, command: Command, rooted: Bools) -> Pose:
        """A step in which some go only where an action's root motion puts them, and keep their heading."""
        batch, controller = self.batch, self._controller
        assert isinstance(controller, Movable)
        facing = np.where(rooted, controller.heading, np.nan if command.facing is None else command.facing)
        pose = controller.step(replace(command, facing=facing))
        wanted = np.c_[batch["character.trajectory.root.x"], batch["character.trajectory.root.z"]]
        moves = (wanted - self._origins[:, ::2] - controller.position) * rooted[:, None]
        controller.move(moves)
        return Pose(pose.positions + np.insert(moves, 1, 0, axis=1)[:, None], pose.rotations)

    def overlays(self) -> dict[str, Floats]:
        return {name: lines + self._origins[:, None] for name, lines in self._controller.overlays().items()}

    def workings(self) -> DebugInfo:
        assert isinstance(self._controller, Debuggable)
        info = self._controller.workings()
        return replace(info, raw=Pose(info.raw.positions + self._origins[0], info.raw.rotations))

"""A body that performs a clip over and over, as a controller."""

import numpy as np
from numpy.typing import ArrayLike

from locomotion.command import Command
from locomotion.controller import DebugInfo
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import Clip
from mocap.pose import Pose
from physanim.humanoid.state import foot_heights
from physanim.performing.performance import Performance
from physanim.performing.performers import Performers
from physanim.trained_policy import TrainedPolicy

from .simulated import Simulated
from .tracking import CONTACT_HEIGHT

ASIDE = 1.3  # leg lengths from the body to the clip's ghost, at the start


class PerformingController(Simulated):
    """One body, on the clip's skeleton and in the clip's own place, whatever the commands.

    The policy acts alone, as there is no time to search. A body that falls lies limp, and then goes on from there.
    """

    lag = 0.0

    def __init__(self, trained: TrainedPolicy, clip: Clip) -> None:
        super().__init__(trained, World(), 1)
        self.skeleton = clip.skeleton
        self._performance = Performance(trained.body, clip)
        self._performers = Performers(trained, self._performance.fitted, 1)
        self._last = len(clip) - 1
        self.reset()

    @property
    def position(self) -> Floats:
        return self._performers.tracker.simulation.coordinates[:, :3:2] * self._performance.scale

    @property
    def heading(self) -> Floats:
        return rot.wrap(self._performers.tracker.heading)

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._begin(position, heading)
        self._start(0)

    def _start(self, frame: int) -> None:
        self._performers.start(frame)
        self._frames_down = self._frames_played = 0

    def step(self, command: Command) -> Pose:
        performers = self._performers
        if performers.frame == self._last:
            self._start(0)
        elif self._frames_down > performers.tracker.parameters.frames_down:
            self._start(performers.frame)
        if not self._frames_down and self._frames_played % self._frame_skip == 0:
            performers.act()
        performers.tracker.push(self._forces())
        coordinates = performers.collapse() if self._frames_down else performers.advance(1)
        self._frames_down += bool(self._frames_down or performers.fallen()[0])
        self._frames_played += 1
        self._frame += 1
        return self._performance.poses(coordinates[0], slice(performers.frame, performers.frame + 1))

    def workings(self) -> DebugInfo:
        clip, frame = self._performance.clip, self._performers.frame
        aside = rot.turn(np.array([ASIDE * self.skeleton.leg_length, 0, 0]), self._performance.fitted.heading[0])
        ghost = Pose(clip.poses.positions[frame] + aside.astype(np.float32), clip.poses.rotations[frame])
        return DebugInfo(ghost)

    def overlays(self) -> dict[str, Floats]:
        return {}

    def signals(self) -> dict[str, Floats]:
        contacts = foot_heights(self._performers.tracker.states) < CONTACT_HEIGHT
        return {"contacts": contacts * 1.0, "fallen": np.full((1, 1), float(self._frames_down > 0))}

"""A controller that loops a recording."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import Clip
from mocap.pose import Pose
from mocap.root_motion import root_motion

from .command import Command
from .controller import DT, Unstyled
from .world.ground import World

_TRAJECTORY_TIMES = np.linspace(0, 1, 7)  # seconds shown by the trajectory


@runtime_checkable
class Seekable(Protocol):
    """A controller that plays one clip, whatever the commands, and can jump to any frame of it."""

    clip: Clip  # may be exchanged for one that differs only in its labels
    frame: float  # the one last played

    def seek(self, frame: float) -> None:
        """Have the next step play this frame, or the nearest that there is."""


class Playback(Unstyled):
    """A `Seekable` controller for a clip that has roles. Each loop starts where the last one ended.

    On uneven ground the whole pose is lifted by the height under it; the feet are not fitted.
    """

    count = 1
    dt = DT
    lag = 0.0

    def __init__(self, clip: Clip, world: World | None = None) -> None:
        if not len(clip):
            raise FootworkError(f"{clip.name}: has no frames to play")
        self.skeleton = clip.skeleton
        self.world = world or World()
        self.clip = clip
        self._root_motion = np.column_stack(root_motion(clip.skeleton.roles, clip.poses))  # x, z and heading
        self.reset()

    @property
    def position(self) -> Floats:
        return self._places(np.array([self.frame]))

    @property
    def heading(self) -> Floats:
        return rot.wrap(self._sample(np.array([self.frame]))[:, 2] + self._turn)

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        """Go back to the first frame, moved and turned to this place and heading."""
        self._turn = np.asarray(heading, float).reshape(()) - self._root_motion[0, 2]
        self._shift = np.asarray(position, float).reshape(2) - rot.turn(self._root_motion[0, :2], self._turn)
        self.frame = self._next = 0.0

    def seek(self, frame: float) -> None:
        self._next = min(max(frame, 0), len(self.clip) - 1)

    def step(self, command: Command) -> Pose:
        last = len(self.clip) - 1
        if self._next > last + 1e-6:
            self.reset(self.position, self.heading)
        self.frame = self._next
        self._next = self._next + self.dt * self.clip.fps
        frame = int(self.frame)
        before = self.clip.poses[frame]
        after = self.clip.poses[min(frame + 1, last)]
        share = self.frame - frame
        place = self.position[0]
        root = rot.turn(before.positions[0] + (after.positions[0] - before.positions[0]) * share, self._turn)
        root = root + np.array([self._shift[0], self.world.height(place), self._shift[1]], np.float32)
        rotations = rot.multiply(rot.about_y(self._turn), rot.blend(before.rotations, after.rotations, share))
        return self.skeleton.pose(root, rotations)[None]

    def overlays(self) -> dict[str, Floats]:
        places = self._places(self.frame + _TRAJECTORY_TIMES * self.clip.fps)
        return {"trajectory": np.insert(places, 1, self.world.height(places), axis=1)[None]}

    def signals(self) -> dict[str, Floats]:
        if (labels := self.clip.known_labels) is None:
            return {}
        frame = [round(self.frame)]
        return {"contacts": labels.contacts[frame].astype(np.float32), "phase": labels.phase[frame, None]}

    def _sample(self, frames: Floats) -> Floats:
        return np.column_stack(
            [np.interp(frames, np.arange(len(self._root_motion)), column) for column in self._root_motion.T]
        )

    def _places(self, frames: Floats) -> Floats:
        return rot.turn(self._sample(frames)[:, :2], self._turn) + self._shift

"""What the viewer is given to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from character.controller import Controller
from character.guided import Guided
from character.playback import Playback
from mocap.pose import Pose
from mocap.rig import Rig


@dataclass(frozen=True, eq=False)
class Member:
    """One of the controllers to switch among."""

    title: str
    controller: Controller
    rig: Rig | None = None  # whose `body` is the controller's skeleton
    write: Callable[[Pose, Path], None] | None = None  # saves its poses, (frames, joints), by the file's extension
    arguments: Sequence[str] = ()  # with which `footwork run` loads the same controller on the same ground

    @cached_property
    def steerable(self) -> bool:
        return not isinstance(self.controller, Playback | Guided)


Opener = Callable[[Path], Sequence[Member]]  # gives what a dropped file holds

"""What the viewer is given to show: a list of controllers and clips to switch among."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from locomotion.command import Style
from locomotion.controller import Controller, Debuggable, Guided, Hittable, Pushable
from locomotion.game_loop import GameController
from locomotion.playback import Seekable
from mocap.pose import Pose
from mocap.rig.model import Rig


@dataclass(frozen=True, eq=False)
class Entry:
    """One controller of a playlist. Each optional protocol is looked for once, here, as that is slow for a frame."""

    title: str
    controller: Controller
    rig: Rig | None = None  # whose `body` is the controller's skeleton
    write: Callable[[Pose, Path], None] | None = None  # saves its poses, (frames, joints), by the file's extension
    arguments: Sequence[str] = ()  # with which `footwork run` loads the same controller on the same ground
    style: Style = None  # that it starts in
    performs: bool = False  # a clip, beside its ghost

    @cached_property
    def debuggable(self) -> Debuggable | None:
        return self.controller if isinstance(self.controller, Debuggable) else None

    @cached_property
    def pushable(self) -> Pushable | None:
        return self.controller if isinstance(self.controller, Pushable) else None

    @cached_property
    def hittable(self) -> Hittable | None:
        return self.controller if isinstance(self.controller, Hittable) else None

    @cached_property
    def guided(self) -> Guided | None:
        return self.controller if isinstance(self.controller, Guided) else None

    @cached_property
    def seekable(self) -> Seekable | None:
        return self.controller if isinstance(self.controller, Seekable) else None

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return self.controller.actions if isinstance(self.controller, GameController) else ()

    @property
    def steerable(self) -> bool:
        """Whether it follows commands."""
        return not (self.seekable or self.guided or self.performs)


Opener = Callable[[Path], Sequence[Entry]]  # gives what a dropped file holds

"""What happens in the viewer as time passes, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from character.command import Command
from character.controller import Controller
from character.crowd import Crowd
from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.pose import Pose

from .camera import Camera, framing
from .controls import Controls
from .player import Player

Cast = Sequence[tuple[str, Controller]]  # the controllers to switch among, each with the name to show

_LONGEST_FRAME = 0.25  # seconds; after a longer stall the simulation drops time rather than racing to catch up


class Play:
    """Steps one controller of a cast at its own fixed rate, whatever the frame rate."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.index, self.controls = cast, 0, Controls()
        self.show_help = self.show_overlays = True
        self._owed = 0.0  # seconds that have passed since the last step
        self._reset()

    @property
    def controller(self) -> Controller:
        return self.cast[self.index][1]

    @property
    def pose(self) -> Pose:
        """(count, joints), between the last two steps, so that motion is even when frames and steps do not line up."""
        before, after, share = self._before, self._after, self._owed / self.controller.dt
        positions = before.positions + (after.positions - before.positions) * share
        return Pose(positions, rot.blend(before.rotations, after.rotations, share))

    def advance(self, seconds: float) -> None:
        seconds = min(seconds, _LONGEST_FRAME)
        for action in self.controls.take_presses():
            self._act(action)
        right, up, zoom = self.controls.take_look(seconds)
        self.camera.orbit(right, up)
        self.camera.zoom(zoom)
        dt = self.controller.dt
        steps = int((self._owed + seconds) / dt + 1e-6)
        self._owed = max(self._owed + seconds - steps * dt, 0.0)
        for _ in range(steps):
            self._before, self._focus_before = self._after, self._focus_after
            self._step()
        focus = self._focus_before + (self._focus_after - self._focus_before) * self._owed / dt
        self.camera.follow(focus, seconds)

    def _act(self, action: str) -> None:
        match action:
            case "next" | "previous" if len(self.cast) > 1:
                self._switch((self.index + (1 if action == "next" else -1)) % len(self.cast))
            case "jump":
                self._player.jump()
            case "reset":
                self._reset()
            case "help":
                self.show_help = not self.show_help
            case "overlays":
                self.show_overlays = not self.show_overlays

    def _reset(self) -> None:
        height, distance = framing(self.controller.skeleton)
        further, pitch = (2.2, 0.3) if self.controller.count > 1 else (1, 0.2)
        self.camera = Camera(height * rot.UP, distance * further, pitch=pitch)
        self._start(np.zeros((0, 2)), np.zeros(0))
        self.camera = replace(self.camera, target=self._focus_after, yaw=float(self.controller.heading[0]))

    def _switch(self, index: int) -> None:
        old, self.index = self.controller, index
        self.camera.distance *= framing(self.controller.skeleton)[1] / framing(old.skeleton)[1]
        self._start(old.position, old.heading)

    def _start(self, places: Floats, headings: Floats) -> None:
        """Take up the current controller, with its first characters at these places."""
        controller = self.controller
        controller.reset()
        self._crowd = Crowd(controller) if controller.count > 1 else None
        if kept := min(len(places), controller.count):
            position, heading = controller.position.copy(), controller.heading.copy()
            position[:kept], heading[:kept] = places[:kept], headings[:kept]
            controller.reset(position, heading)
        self._player, self._height = Player(controller, self.controls), framing(controller.skeleton)[0]
        self._step()
        self._before, self._focus_before, self._owed = self._after, self._focus_after, 0.0

    def _step(self) -> None:
        controller, others = self.controller, self._crowd.command() if self._crowd else Command()
        self._after: Pose = controller.step(self._player.command(self.camera, others))
        place = controller.position[0]
        self._focus_after: Floats = np.array([place[0], controller.world.height(place) + self._height, place[1]])

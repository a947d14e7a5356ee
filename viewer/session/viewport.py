"""One entry of the playlist while it is on screen, with its player, camera, history and recorder."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from locomotion.command import Command, unpack
from locomotion.drivers.crowd import Crowd
from mocap.base.arrays import Floats
from viewer.input.controls import Controls
from viewer.render.camera import USUAL_PITCH, WATER_PITCH, Camera
from viewer.render.character import framing

from .history import History, StepOutput
from .player import Player
from .playlist import Entry
from .recorder import Recorder


class _CameraPreset(NamedTuple):
    """Each keeps the character clear of the widgets that go with it."""

    height: float  # times that of `framing`
    distance: float  # likewise
    yaw: float  # radians from the character's heading
    pitch: float


_FOLLOW = _CameraPreset(height=1, distance=1.1, yaw=0, pitch=USUAL_PITCH)
_CROWD = _CameraPreset(height=1, distance=2.2, yaw=0, pitch=0.3)
_NAVIGATOR = _CameraPreset(height=1, distance=3.2, yaw=0, pitch=0.62)
_CLIP = _CameraPreset(height=0.4, distance=1.25, yaw=-1.9, pitch=0.16)
_SIDE_BY_SIDE_HEIGHT = 1.45  # times the preset's
_SIDE_BY_SIDE_DISTANCE = 1.3
_USUAL_DISTANCE = 4.6  # metres, for a person; a small animal is seen from nearer, but less than in proportion


class Viewport:
    camera: Camera  # once it has been aimed

    def __init__(self, entry: Entry, controls: Controls, places: Floats, headings: Floats) -> None:
        """Stand the first characters at these places, (n, 2). A navigator and the rest of a crowd keep their own."""
        self.entry = entry
        self.controller = controller = entry.controller
        self._crowd = Crowd(controller) if controller.count > 1 else None
        position = controller.position.astype(float)
        heading = controller.heading.astype(float)
        placed = min(len(places), controller.count)
        position[:placed] = places[:placed]
        heading[:placed] = headings[:placed]
        self.recorder = Recorder(entry, position[0], heading[0])
        position[0] = self.recorder.place
        heading[0] = self.recorder.heading
        if not entry.guided:
            controller.reset(position, heading)
        self.player = Player(controller, controls, entry.actions)
        self.player.style = entry.style
        self.history = History(controller)
        self._framing = framing(controller.skeleton, entry.rig)
        self._shot = self._framing  # that, as the preset changes it
        self.controller_seconds = 0.0  # of CPU time that the controller and the crowd have taken, for the bench
        self._step(Command())

    def aim(self, side_by_side: bool, previous: "Viewport | None") -> None:
        """Set up the camera. It keeps the direction and the zoom of the `previous` viewport's, if there is one."""
        preset = self._preset()
        if side_by_side:
            preset = preset._replace(
                height=_SIDE_BY_SIDE_HEIGHT * preset.height, distance=_SIDE_BY_SIDE_DISTANCE * preset.distance
            )
        own = self._framing
        zoom = previous.camera.distance / previous._shot.distance if previous else 1
        distance = preset.distance * max(own.distance, (own.distance * _USUAL_DISTANCE) ** 0.5)
        self._shot = own._replace(height=preset.height * own.height, distance=distance)
        if previous:
            self.camera = replace(previous.camera, distance=distance * zoom)
        else:
            pitch = preset.pitch if self.controller.world.water is None else WATER_PITCH
            self.camera = Camera(self.focus(0, 0), distance, self.history.at(0).heading + preset.yaw, pitch)

    def step(self) -> None:
        self._step(self.player.command(self.camera) if self.entry.steerable else Command())

    def focus(self, steps_back: int, alpha: float) -> Floats:
        """What the camera should look at, `alpha` of the way to that step from the one before."""
        before = self.history.at(steps_back + 1)
        after = self.history.at(steps_back)
        return self._shot.target(before.place + (after.place - before.place) * alpha, after.heading)

    def _preset(self) -> _CameraPreset:
        if self.entry.seekable or self.entry.performs:
            return _CLIP
        if self.entry.guided:
            return _NAVIGATOR
        return _CROWD if self._crowd else _FOLLOW

    def _step(self, wanted: Command) -> None:
        own = command = self.recorder.add_command(wanted)
        began = time.thread_time()
        if self._crowd:
            count = self.controller.count
            velocity, facing, _ = unpack(self._crowd.command(), count)
            velocity[0] = own.velocity
            facing[0] = np.nan if own.facing is None else own.facing
            gait, action = ([str(name)] + [None] * (count - 1) if name else None for name in (own.gait, own.action))
            command = Command(velocity, facing, gait, own.style, action, own.look_at)
        pose = self.controller.step(command)
        debug_info = self.entry.debuggable.workings() if self.entry.debuggable else None
        output = StepOutput(pose, self.controller.overlays(), self.controller.signals(), debug_info)
        self.controller_seconds += time.thread_time() - began
        self.history.add(output, own if self.entry.steerable else None)
        self.recorder.add_pose(pose[0])

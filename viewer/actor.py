"""One member of the cast while it is on screen: its controller, its driver, its camera and its past."""

import time
from dataclasses import replace

import numpy as np

from character.command import Command, unpack
from character.crowd import Crowd
from character.guided import Guided
from character.playback import Playback
from mocap import rotations as rot
from mocap.arrays import Floats

from .camera import Camera, framing
from .cast import Member
from .controls import Controls
from .history import History
from .player import Player
from .take import Take

_USUAL_DISTANCE = 4.6  # metres, for a person; a small animal is seen from nearer, but not so near that it looms


class Actor:
    camera: Camera  # once it has been aimed

    def __init__(self, member: Member, controls: Controls, places: Floats, headings: Floats) -> None:
        """Stand the first characters at these places, (n, 2). A navigator and the rest of a crowd have their own."""
        self.member, self.controller = member, member.controller
        controller = self.controller
        self._crowd = Crowd(controller) if controller.count > 1 else None
        position, heading = controller.position.astype(float), controller.heading.astype(float)
        kept = min(len(places), controller.count)
        position[:kept], heading[:kept] = places[:kept], headings[:kept]
        self.take = Take(member, position[0], heading[0])
        position[0], heading[0] = self.take.place, self.take.heading
        if not isinstance(controller, Guided):
            controller.reset(position, heading)
        self.player, self.history = Player(controller, controls), History(controller)
        self._height = self._distance = 0.0  # that the camera looks at, and from, until it is zoomed
        self.simulating = 0.0  # CPU seconds that the controller and the crowd have taken, for the bench
        self._perform(Command())

    def aim(self, side_by_side: bool, after: "Actor | None") -> None:
        """Frame the character clear of what is written around it, or carry on the view that there was of another."""
        controller, (height, distance) = self.controller, framing(self.controller.skeleton)
        if isinstance(controller, Playback):
            higher, further, turn, pitch = 0.4, 1.25, -1.9, 0.16
        elif isinstance(controller, Guided):
            higher, further, turn, pitch = 1, 3.2, 0, 0.62
        else:
            higher, further, turn, pitch = (1, 2.2, 0, 0.3) if controller.count > 1 else (1, 1.1, 0, 0.22)
        if controller.world.water is not None:
            pitch = 0.6
        if side_by_side:
            higher, further = 1.45 * higher, 1.3 * further
        distance = further * max(distance, (distance * _USUAL_DISTANCE) ** 0.5)
        zoom = after.camera.distance / after._distance if after else 1
        self._height, self._distance = higher * height, distance
        if after:
            self.camera = replace(after.camera, distance=distance * zoom)
        else:
            self.camera = Camera(self.focus(0, 0), distance, self.history.at(0).heading + turn, pitch)

    def step(self) -> None:
        self._perform(self.player.command(self.camera) if self.member.steerable else Command())

    def _perform(self, wanted: Command) -> None:
        own = command = self.take.note(wanted)
        began = time.thread_time()
        if self._crowd:
            count = self.controller.count
            velocity, facing, _ = unpack(self._crowd.command(), count)
            velocity[0], facing[0] = own.velocity, np.nan if own.facing is None else own.facing
            command = Command(velocity, facing, [str(own.gait)] + [None] * (count - 1) if own.gait else None)
        report = self.history.report(command)
        self.simulating += time.thread_time() - began
        self.history.add(report, own if self.member.steerable else None)
        self.take.keep(report.pose[0])

    def focus(self, behind: int, share: float) -> Floats:
        """What the camera should look at, a share of the way to that moment from the one before."""
        before, after = self.history.at(behind + 1).place, self.history.at(behind).place
        return before + (after - before) * share + self._height * rot.UP

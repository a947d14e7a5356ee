"""A ball for each simulated body, to throw at it."""

import numpy as np

from locomotion.controller import BALL
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS, GRAVITY
from physanim.humanoid.geometry import BALL_RADIUS
from physanim.humanoid.state import VELOCITY
from physanim.tracking.tracker import Tracker

FLIGHT = 0.4  # seconds
LIFETIME = 4 * FPS  # frames
_AWAY = (0, 1e5, 0)  # where a ball waits


class Balls:
    STATE = ("_frames_left",)

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self.reset()

    def reset(self) -> None:
        self._frames_left = np.zeros(len(self._tracker.states), int)

    def throw(self, velocities: Floats) -> None:
        """With these (count, 2) over the ground, at where each chest will be."""
        tracker = self._tracker
        who = rot.length(velocities)[:, 0] > 0
        chests = tracker.points[:, 6:8].mean(axis=1) + FLIGHT * rot.turn(tracker.states[:, VELOCITY], tracker.heading)
        level = np.insert(velocities, 1, 0, axis=1)
        tracker.simulation.set_balls(who, (chests - FLIGHT * level)[who], (level + GRAVITY * FLIGHT / 2 * rot.UP)[who])
        self._frames_left[who] = LIFETIME

    def advance(self) -> None:
        """Before each frame."""
        self._frames_left = np.maximum(self._frames_left - 1, 0)
        waiting = self._frames_left == 0
        places = np.tile(_AWAY, (waiting.sum(), 1))
        self._tracker.simulation.set_balls(waiting, places, 0 * places)

    def overlays(self) -> dict[str, Floats]:
        if not self._frames_left.any():
            return {}
        return {BALL: self._tracker.simulation.balls[:, None] + np.outer([0, BALL_RADIUS], rot.UP)}

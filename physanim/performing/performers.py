"""Bodies that perform one clip side by side, on level ground."""

import numpy as np

from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from mocap.clip import FPS
from physanim.humanoid.state import TILT
from physanim.tracking.observations import TRAVEL
from physanim.tracking.tracker import Tracker
from physanim.trained_policy import TrainedPolicy

from .clips import FittedClip


class Performers:
    """They are all at the clip's `frame`, and begin where it begins."""

    STATE = ("tracker",)

    def __init__(self, trained: TrainedPolicy, clip: FittedClip, count: int) -> None:
        self.frame_skip = trained.parameters.frame_skip
        self.tracker = Tracker(trained.body, trained.parameters.tracking, self.frame_skip, World(), count)
        self.count = count
        self._policy = trained.policy
        self._clip = clip
        self._reference = clip.reference(trained.body, trained.parameters)
        self.start(0)

    def start(self, frame: int, velocities: Floats | float = 0) -> None:
        """Put them in the clip's pose at this frame, moving as it does, plus `velocities` (count, 2)."""
        self.frame = frame
        each = np.full(self.count, frame)
        places, headings = self._clip.coordinates[each, :3:2], self._clip.heading[each]
        states = self._reference.states[each]
        states[:, TRAVEL] += velocities
        self.tracker.start(np.arange(self.count), states, places, headings)

    def _states(self, ahead: np.ndarray) -> Floats:
        return self._reference.states[np.tile(self.frame + ahead, (self.count, 1))]

    def act(self, nudges: Floats | float = 0) -> None:
        """By the policy, with `nudges` (count, actions) added."""
        tracker = self.tracker
        mirror = np.full(self.count, self._reference.mirror[self.frame])
        tracker.act(self._policy.act(tracker.observe(self._states(tracker.observed_frames), mirror)) + nudges)

    def advance(self, frames: int) -> Floats:
        """Gives the coordinates after each frame, (count, frames, 7 + ANGLES)."""
        tracker = self.tracker
        track = tracker.advance(self._states(np.arange(1, frames + 1)))
        self.frame += frames
        # The reference's heading gives way to a body that is turned far from it, and afterwards leads it back.
        most = tracker.parameters.heading_return * frames / FPS
        wanted = self._clip.heading[min(self.frame, len(self._clip.heading) - 1)]
        tracker.heading += np.clip(rot.wrap(wanted - tracker.heading), -most, most)
        return track

    def collapse(self) -> Floats:
        """Go limp for a frame, while the clip waits."""
        return self.tracker.advance(self.tracker.relax(np.ones(self.count, bool), self._states(np.arange(1))))

    def step(self, nudges: Floats | float = 0) -> Floats:
        self.act(nudges)
        return self.advance(self.frame_skip)

    def errors(self) -> Floats:
        return self.tracker.errors(self._reference.states[self.frame])

    def fallen(self) -> Bools:
        """One that only lags in a spin has not."""
        errors = self.errors()
        errors[:, TILT.start + 1] = 0
        return self.tracker.fallen(errors) | ~self.tracker.simulation.stable

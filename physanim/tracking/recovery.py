"""Recovery steps, which catch a standing body when it is shoved.

The planner runs ahead of the body, and so answers too late. These are recorded beforehand, and spliced in at once.
"""

import numpy as np

from locomotion.neural.model import Model
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats
from physanim.humanoid.state import VELOCITY, foot_heights, mirrored

from .parameters import RecoveryParameters
from .reference import ReferenceRecorder
from .steering import KinematicSource
from .tracker import Tracker


class RecoverySteps:
    def __init__(self, tracker: Tracker, model: Model, parameters: RecoveryParameters) -> None:
        self._parameters = parameters
        self._tracker = tracker
        ways = parameters.directions
        self._directions = rot.turn(np.array([0.0, 1.0]), (np.arange(ways) + 0.5) * 2 * np.pi / ways)
        source = KinematicSource(tracker.body, model, ways)
        velocities = parameters.speed * self._directions
        stepping = np.arange(parameters.frames) < parameters.stepping_frames
        frames = [source.step(velocities * each, np.zeros(ways)) for each in stepping]
        takes = ReferenceRecorder(tracker.body, tracker.parameters.mirror_lift).from_planner(frames)
        states = np.stack([take.states for take in takes])
        heights = foot_heights(states)
        first_lift = (heights > heights[:, :1] + parameters.lift).reshape(ways, -1).argmax(axis=1)
        starts, right_first = np.divmod(first_lift, 2)  # each begins as its first foot leaves
        # A shove loads the leg that it is towards, so the other must step: if need be, in a mirror image.
        wrong = (self._directions[:, 0] > 0) != right_first
        taken = np.where(wrong, np.arange(ways)[::-1], np.arange(ways))
        self._states = mirrored(states[taken], wrong)
        self._mirror = np.stack([take.mirror for take in takes])[taken] ^ wrong[:, None]
        self._starts = starts[taken]
        self._take = np.zeros(len(tracker.states), int)
        self.reset()

    def reset(self) -> None:
        self._frame = np.full_like(self._take, self._parameters.frames)
        self._rested = np.full_like(self._take, self._parameters.rest_frames)

    def cancel(self, who: Bools) -> None:
        self._frame[who] = self._parameters.frames

    @property
    def under_way(self) -> Bools:
        return self._frame + self._tracker.horizon < self._states.shape[1]

    def advance(self, planned: Floats, planned_mirror: Bools) -> tuple[Floats, Bools]:
        """One frame on. Gives the planner's states (count, frames, WIDTH) and mirror flags, with any steps in them."""
        parameters = self._parameters
        states = planned.copy()
        mirror = planned_mirror.copy()

        def splice(who: Bools) -> None:
            rows = self._take[who, None], self._frame[who, None] + np.arange(states.shape[1])
            states[who] = self._states[rows]
            mirror[who] = self._mirror[rows]

        self._frame += 1
        splice(self.under_way)
        error = (self._tracker.states[:, VELOCITY] - states[:, 0, VELOCITY])[:, ::2]
        standing = (
            np.abs(states[:, : parameters.standing_frames, VELOCITY]).max(axis=(1, 2)) < parameters.standing_speed
        )
        self._rested = (self._rested + 1) * (np.abs(planned[:, 0, VELOCITY]).max(axis=1) < parameters.standing_speed)
        ready = standing & (self._frame > parameters.cooldown_frames) & (self._rested > parameters.rest_frames)
        shoved = ready & (np.hypot(*error.T) > parameters.trigger_speed)
        self._take[shoved] = (error[shoved] @ self._directions.T).argmax(axis=1)
        self._frame[shoved] = self._starts[self._take[shoved]]
        splice(shoved & self.under_way)
        return states, mirror

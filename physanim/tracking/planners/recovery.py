"""Recovery steps, which catch a standing body when it is shoved.

The planner runs ahead of the body, and so answers too late. These are recorded beforehand, and spliced in at once.
"""

import numpy as np
from scipy.ndimage import minimum_filter1d

from locomotion.neural.model import Model
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from physanim.humanoid.body import Body
from physanim.humanoid.state import TURN, VELOCITY, foot_heights, mirrored
from physanim.tracking.parameters import RecoveryParameters, TrackingParameters
from physanim.tracking.tracker import Tracker

from .reference import ReferenceMotion, ReferenceRecorder, joined
from .steering import KinematicSource

SLOWEST_TURN = 0.04  # radians a second; even a turn of a few degrees may take a step
STOPPING = 0.5  # of an error, that counts as a recovery ends, or the sway of its stop would set off another


class RecoveryTakes:
    """A take for each direction, all of one length. Frames are counted through them end to end."""

    def __init__(self, body: Body, model: Model, parameters: RecoveryParameters, tracking: TrackingParameters) -> None:
        self.parameters = parameters
        ways = parameters.directions
        self._directions = rot.turn(np.array([0.0, 1.0]), (np.arange(ways) + 0.5) * 2 * np.pi / ways)
        source = KinematicSource(body, model, ways)
        velocities = parameters.speed * self._directions
        stepping = np.arange(parameters.frames) < parameters.stepping_frames
        frames = [source.step(velocities * each, np.zeros(ways)) for each in stepping]
        takes = ReferenceRecorder(body, tracking.mirror_lift).from_planner(frames)
        states = np.stack([take.states for take in takes])
        heights = foot_heights(states)
        first_lift = (heights > heights[:, :1] + parameters.lift).reshape(ways, -1).argmax(axis=1)
        starts, right_first = np.divmod(first_lift, 2)  # each begins as its first foot leaves
        # The leg that a shove is towards steps out. A take that begins with the other gives way to its mirrored twin.
        wrong = (self._directions[:, 0] > 0) == right_first
        taken = np.where(wrong, np.arange(ways)[::-1], np.arange(ways))
        each = zip(mirrored(states[taken], wrong), [takes[way] for way in taken], wrong, strict=True)
        self.reference = joined([ReferenceMotion(own, take.mirror ^ flip, take.remaining) for own, take, flip in each])
        self.first_frames = starts[taken] + np.arange(ways) * states.shape[1]
        self.cooled = states.shape[1] - self.reference.remaining > parameters.cooldown_frames + 1

    def still(self, states: Floats) -> Bools:
        """A turn on the spot is no stand: its steps sway the body as a shove would."""
        slow = np.abs(states[..., VELOCITY]).max(axis=-1) < self.parameters.standing_speed
        return slow & (np.abs(states[..., TURN.start]) < SLOWEST_TURN)

    def shoved(self, errors: Floats) -> Bools:
        return rot.length(errors[:, VELOCITY][:, ::2])[:, 0] > self.parameters.trigger_speed

    def way(self, errors: Floats) -> Ints:
        """Which takes catch bodies with these errors."""
        return (errors[:, VELOCITY][:, ::2] @ self._directions.T).argmax(axis=1)

    def ready_frames(self, planned: ReferenceMotion) -> Bools:
        """At which frames of the `planned` motion, and then of these takes, a shove brings a step."""

        def throughout(states: Floats, before: int) -> Bools:
            size = before + self.parameters.standing_frames
            return np.asarray(minimum_filter1d(self.still(states), size, origin=before - size // 2))

        own = throughout(self.reference.states, 0) & self.cooled
        return np.r_[throughout(planned.states, self.parameters.rest_frames), own]


class RecoverySteps:
    STATE = ("_frame", "_rested")

    def __init__(self, tracker: Tracker, takes: RecoveryTakes) -> None:
        self._takes = takes
        self._tracker = tracker
        self.reset()

    def reset(self) -> None:
        count = len(self._tracker.states)
        self._frame = np.full(count, -1)  # the last, where none is under way
        self._rested = np.full(count, self._takes.parameters.rest_frames)

    @property
    def under_way(self) -> Bools:
        return self._takes.reference.remaining[self._frame] >= self._tracker.horizon

    def advance(self, planned: Floats, planned_mirror: Bools, upright: Bools) -> tuple[Floats, Bools]:
        """One frame on. Gives the planner's states (count, frames, WIDTH) and mirror flags, with any steps in them."""
        takes = self._takes
        states = planned.copy()
        mirror = planned_mirror.copy()

        def splice(who: Bools) -> None:
            rows = self._frame[who, None] + np.arange(states.shape[1])
            states[who] = takes.reference.states[rows]
            mirror[who] = takes.reference.mirror[rows]

        self._frame = np.where(upright, self._frame + self.under_way, -1)
        splice(self.under_way)
        errors = self._tracker.errors(states[:, 0])
        standing = takes.still(states[:, : takes.parameters.standing_frames]).all(axis=1)
        self._rested = (self._rested + 1) * takes.still(planned[:, 0])
        ready = standing & takes.cooled[self._frame] & (self._rested > takes.parameters.rest_frames)
        shoved = ready & upright & takes.shoved(errors * np.where(self.under_way, STOPPING, 1)[:, None])
        self._frame[shoved] = takes.first_frames[takes.way(errors[shoved])]
        splice(shoved & self.under_way)
        return states, mirror

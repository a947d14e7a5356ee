"""Whole clips as reference motion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.pose import Pose
from mocap.root_motion import root_motion
from physanim.humanoid.body import Body
from physanim.tracking.planners.fitting import fitted
from physanim.tracking.planners.reference import ReferenceMotion, ReferenceRecorder
from physanim.tracking.planners.skills import SMOOTHING
from physanim.trained_policy import PolicyParameters

ARM_CONTINUITY = 0.5  # as `fitted` takes it; with more, a punch would come late


@dataclass(frozen=True, eq=False)
class FittedClip:
    """A clip as near as the body can come to it."""

    coordinates: Floats  # (frames, 7 + ANGLES)
    heading: Floats  # (frames,), unwrapped

    def at_tempo(self, tempo: float) -> "FittedClip":
        frames = np.arange(len(self.heading))
        rows = make_interp_spline(frames, np.c_[self.coordinates, self.heading], 1)(np.arange(0, frames[-1], tempo))
        rows[:, 3:7] = rot.unit(rows[:, 3:7])
        return FittedClip(rows[:, :-1], rows[:, -1])

    def reference(self, body: Body, parameters: PolicyParameters) -> ReferenceMotion:
        """A state for each frame. The last is then repeated, for as far as a policy looks ahead."""
        rows = np.c_[self.coordinates, self.heading]
        # Each end goes on as it was going, so that neither the blur nor the first velocity slows it.
        rows = np.pad(rows, [(4, 4), (0, 0)], "reflect", reflect_type="odd")
        rows = gaussian_filter1d(rows, SMOOTHING, axis=0)[3:-4]
        rows[:, 3:7] = rot.unit(rows[:, 3:7])
        take = ReferenceRecorder(body, parameters.tracking.mirror_lift).take(rows[:, :-1], rows[:, -1])
        frames = np.arange(len(self.heading) + max(parameters.tracking.look_ahead) + 2 * parameters.frame_skip)
        held = np.minimum(frames, len(self.heading) - 1)
        return ReferenceMotion(take.states[held], take.mirror[held], frames[::-1])


def fitted_clips(body: Body, takes: Sequence[Pose]) -> list[FittedClip]:
    """Of poses on the body's own skeleton."""
    pairs = zip(fitted(body, takes, ARM_CONTINUITY), takes, strict=True)
    return [FittedClip(coordinates, root_motion(body.skeleton.roles, poses)[1]) for coordinates, poses in pairs]

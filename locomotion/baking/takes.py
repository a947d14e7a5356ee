"""What one character did: recording it, cutting it and moving it about."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from locomotion.command import Command
from locomotion.controller import Controller
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.base.errors import FootworkError
from mocap.base.series import smooth, spans, speed
from mocap.clip import FPS
from mocap.labels.contacts import still_feet
from mocap.pose import Pose, stack
from mocap.rig.kinematics.legs import Legs
from mocap.root_motion import centre, placed
from mocap.skeleton import Skeleton

RIGHT = 1  # the leg whose footfall begins a stride
ROOT_SMOOTHING = 0.08  # seconds; a graph's root follows its planted feet, and so is a little rough
SETTLED, MOST_SETTLING = 0.45, 2  # m/s for a leg of 1 m, above which a landing is put off, by at most so many frames
HIGHEST_CONTACT = 0.07  # leg lengths; at the top of a jump the feet are still, but not planted


class Unable(Exception):
    """The controller does not do what a clip's name would say. The text is the reason."""


@dataclass(frozen=True, eq=False)
class Take:
    """At FPS, on level ground."""

    poses: Pose  # (frames, joints)
    root: Floats  # (frames, 3): x, z and the unwrapped heading
    contacts: Bools  # (frames, legs)

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice) -> "Take":
        return Take(self.poses[frames], self.root[frames], self.contacts[frames])

    def placed(self, position: Floats, heading: float = 0.0) -> "Take":
        """Turned about the origin, and then moved to `position` (2,)."""
        root = np.c_[rot.turn(self.root[:, :2], np.array(heading)) + position, self.root[:, 2] + heading]
        return replace(self, poses=placed(self.poses, position, np.array(heading)), root=root)

    def seen_from(self, position: Floats, heading: float) -> "Take":
        """The inverse of `placed`."""
        return self.placed(rot.turn(-position, np.array(-heading)), -heading)

    @property
    def seconds(self) -> float:
        return (len(self) - 1) / FPS

    @property
    def velocity(self) -> Floats:
        """(2,): the root's mean."""
        return (self.root[-1, :2] - self.root[0, :2]) / self.seconds

    @property
    def footfalls(self) -> Ints:
        """The frames at which the right (hind) foot lands."""
        return np.flatnonzero(self.contacts[1:, RIGHT] & ~self.contacts[:-1, RIGHT]) + 1


class Recording:
    """A controller, with all that it has done since a reset. It never changes, so many takes can go on from it."""

    def __init__(self, controller: Controller, steps: Sequence[Pose] = (), roots: Sequence[Floats] = ()) -> None:
        self.skeleton, self._controller, self._steps, self._roots = controller.skeleton, controller, steps, roots

    def __len__(self) -> int:
        return len(self._steps)

    def then(self, commands: Sequence[Command]) -> "Recording":
        controller, steps, roots = copy.deepcopy(self._controller), list(self._steps), list(self._roots)
        for command in commands:
            steps.append(controller.step(command)[0])
            roots.append(np.append(controller.position[0], controller.heading[0]))
        return Recording(controller, steps, roots)

    def take(self) -> Take:
        poses, root = stack(self._steps), np.array(self._roots, float)
        if not np.isfinite(poses.positions.sum(dtype=float)):
            raise FootworkError("the controller gave poses that are not finite")
        root[:, 2] = np.unwrap(root[:, 2])
        return Take(poses, smooth(root, ROOT_SMOOTHING * FPS), _contacts(self.skeleton, poses))


def _contacts(skeleton: Skeleton, poses: Pose) -> Bools:
    """The floor is where the first frame stands, as a rig's thick soles lift its feet."""
    soles = Legs(skeleton).soles(poses)
    lifts = soles[..., 1].min(axis=-1)
    low = lifts < lifts[0].min() + HIGHEST_CONTACT * skeleton.leg_length
    contacts = still_feet(soles, centre(skeleton.roles, poses), skeleton.leg_length) & low
    settling = speed(soles, FPS).min(axis=-1) > SETTLED * np.sqrt(skeleton.leg_length)
    for down, moves in zip(contacts.T, settling.T, strict=True):
        for start, stop in spans(down):
            down[start : start + min(int(moves[start:stop].argmin()), MOST_SETTLING)] = False
    return contacts

"""Putting a controller's poses on a user's rig, with the rig's feet in the controller's footprints."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.errors import FootworkError
from mocap.legs import BALL_HEIGHT, Legs
from mocap.pose import Pose
from mocap.retarget import retarget, with_bent_toes
from mocap.rig import Rig
from mocap.skeleton import Skeleton

from .command import Command
from .controller import Controller
from .world import World

SAME_STRIDE = (0.92, 1.2)  # legs within these shares of a controller's own can take its steps as they are
EASY = 0.3  # of a bent leg's reserve, that reaching may use before the body sinks
SOFT = 0.01  # leg lengths over which sinking and rolling set in, so that no joint jolts


def stride_scale(source: Skeleton, rig: Rig) -> float:
    """The least by which motion on `source` must be enlarged or shrunk to suit the rig's legs."""
    ratio = rig.body.leg_length / source.leg_length
    return ratio / float(np.clip(ratio, *SAME_STRIDE))


class Fitting:
    """Remembers nothing from pose to pose, so a batch may be a crowd or the frames of a clip."""

    def __init__(self, source: Skeleton, rig: Rig, scale: float = 1.0) -> None:
        """`scale` enlarges the source's motion, about the origin."""
        if (theirs := len(source.roles.legs)) != (ours := len(rig.body.roles.legs)):
            raise FootworkError(f"the rig goes on {ours} legs, and the motion on {theirs}")
        self._scale, self._sole = np.float32(scale), rig.sole
        self._source = replace(source, offsets=source.offsets * self._scale, tips=source.tips * self._scale)
        self._theirs, self._ours = Legs(self._source), Legs(rig.body, easy=EASY)
        # An animal's legs rest bent, each rig's in its own way, or straight. Ours must bend as theirs do.
        pairs = zip(self._ours.each, self._theirs.each, strict=True)
        self._ours.each = tuple(ours._replace(knee_side=theirs.knee_side) for ours, theirs in pairs)
        self._bends = np.tile(rot.IDENTITY, (len(rig.body), 1))
        bones = [np.diff(legs.skeleton.rest.positions[legs.joints], axis=1) for legs in (self._ours, self._theirs)]
        for joints, turns in zip(self._ours.joints, rot.between(*bones), strict=True):
            for joint, turn in zip(joints, [*turns, rot.IDENTITY], strict=True):
                self._bends[rig.body.ancestry[:, joint] > 0] = turn
        # A creature's arms rest as they were drawn, and not in a T.
        for arms in zip(rig.body.roles.arms, source.roles.arms, strict=False) if source.flesh is not None else ():
            three = [[arm.upper, arm.lower, arm.end] for arm in arms]
            bones = [
                np.diff(own.rest.positions[each], axis=0) for own, each in zip((rig.body, source), three, strict=True)
            ]
            for joint, turn in zip(three[0], rot.between(*bones), strict=False):
                self._bends[rig.body.ancestry[:, joint] > 0] = turn

    def apply(self, pose: Pose, world: World) -> Pose:
        """(batch, source joints) -> (batch, joints of the rig's `body`). `world` is the ground once it is scaled."""
        legs, pose = self._ours, Pose(pose.positions * self._scale, pose.rotations)
        ankles, ground = self._ankles(pose, world)
        moved = retarget(pose, self._source, legs.skeleton)
        moved = legs.skeleton.pose(moved.positions[:, 0], rot.multiply(moved.rotations, self._bends))
        # The legs hang over the same place as before, and from as high as their own bend puts them.
        shift = (pose.positions[:, self._theirs.hips] - moved.positions[:, legs.hips]).mean(axis=1)
        shift[:, 1] = (ankles - moved.positions[:, legs.ankles])[..., 1].mean(axis=1)
        moved = Pose(moved.positions + shift[:, None], moved.rotations)
        short = legs.shortfall(moved, ankles - moved.positions[:, legs.ankles])
        rise = -np.linalg.norm(short * np.tanh(short / (SOFT * legs.length)), 4, axis=1)
        unturned = np.broadcast_to(rot.IDENTITY, (*short.shape, 4))
        for _ in range(2):  # soft IK stops a little short of its goal
            moved, rise = legs.reach(moved, ankles - moved.positions[:, legs.ankles], unturned, rise), 0 * rise
        return with_bent_toes(legs, moved, ground + self._sole)

    def _ankles(self, pose: Pose, world: World) -> tuple[Floats, Floats]:
        """Where our ankles go (batch, legs, 3), and the ground under the toes.

        Our ball goes where theirs is. But a foot whose toe is up rolls on its heel, and then our ankle must be as
        still as theirs: the difference between the two feet is laid along the ground, and not along the foot.
        """
        theirs, ours = self._theirs, self._ours
        soles, feet = theirs.soles(pose), pose.rotations[:, theirs.ankles]
        ground = world.height(soles)
        heel, ball = np.moveaxis(soles[..., 1] - ground, -1, 0)
        raised = (ball - heel) * (0.5 + 0.5 * np.tanh((ball - heel) / (SOFT * theirs.length)))
        pitch = np.arcsin(np.minimum(raised / np.maximum(theirs.balls[:, 2], 0.05 * theirs.length), 0.9))
        laid = rot.multiply(feet, rot.from_vector(pitch[..., None] * np.array([1, 0, 0], np.float32)))
        taller = BALL_HEIGHT * (ours.length - theirs.length) + self._sole
        ankles = pose.positions[:, theirs.ankles] + rot.rotate(laid, theirs.balls - ours.balls) + taller * rot.UP
        return ankles.astype(np.float32), ground[..., 1]


class Rigged:
    """A controller whose skeleton is the rig's `body`.

    With a `scale`, the controller inside works in a world that much smaller, and so must have been given one: a child
    then takes a child's steps, at the speed that was commanded.
    """

    def __init__(self, inner: Controller, rig: Rig, world: World, scale: float = 1.0) -> None:
        self.skeleton, self.world, self.count, self.dt, self.lag = rig.body, world, inner.count, inner.dt, inner.lag
        self._inner, self._scale, self._fitting = inner, scale, Fitting(inner.skeleton, rig, scale)

    @property
    def position(self) -> Floats:
        return self._inner.position * self._scale

    @property
    def heading(self) -> Floats:
        return self._inner.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0) -> None:
        self._inner.reset(np.asarray(position, float) / self._scale, heading)

    def step(self, command: Command) -> Pose:
        slowed = replace(command, velocity=np.asarray(command.velocity, float) / self._scale)
        return self._fitting.apply(self._inner.step(slowed), self.world)

    def overlays(self) -> dict[str, Floats]:
        return {name: lines * self._scale for name, lines in self._inner.overlays().items()}

    def signals(self) -> dict[str, Floats]:
        return self._inner.signals()

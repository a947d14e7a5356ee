"""A controller as a game's own loop needs it: any frame time, respawning, far places, and checked arguments."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Floats, Ints
from mocap.base.errors import WrongArgument
from mocap.pose import Pose

from .command import Command
from .controller import Controller, Debuggable, DebugInfo, Hittable, Pushable
from .fixed_step import FixedStep
from .respawning import state_arrays
from .rigged_controller import RetargetedController

LONGEST_STEP = 60.0  # seconds
FURTHEST = 1e9  # metres
# Past a terrain's edge the ground stays the same. So a character that is put more than this many metres past it is
# stepped there, where single precision is still fine, and its poses are moved.
MARGIN = 1000.0


class GameController:
    """What `footwork.load` gives. `make` gives the controller inside, for any count."""

    def __init__(self, make: Callable[[int], Controller], count: int) -> None:
        self.inner = inner = make(count)
        self.skeleton, self.world, self.count, self.dt = inner.skeleton, inner.world, inner.count, inner.dt
        self.lag, self.deceleration, self.styles = inner.lag, inner.deceleration, inner.styles
        self.gait_speeds: Mapping[str, float] = dict(inner.gait_speeds)
        self.last_dt: float | None = None  # of the last step that took any time, for `write_motion`
        self._make = make
        spans = [0, *self.world.grid.shape, *(2 * np.abs(self.world.obstacles[:, :2]) / self.world.cell).flat]
        self._edge = MARGIN + max(spans) * self.world.cell / 2
        self._clock = _clock_of(inner)
        self._spare: FixedStep | RetargetedController | None = None
        self._origins: Floats | None = None  # (count, 3), if any character is far out
        if isinstance(inner, Pushable):
            self.shove = inner.shove
        if isinstance(inner, Hittable):
            self.throw_ball = inner.throw_ball
        if isinstance(inner, Debuggable):
            self.workings = self._workings

    def __getattr__(self, name: str) -> Any:
        """What one kind of controller has besides."""
        if name.startswith("_") or name == "inner":
            raise AttributeError(name)
        return getattr(self.inner, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> "GameController":
        """The ground, the skeleton and the way to make a spare never change, and are shared."""
        memo |= {id(shared): shared for shared in (self.world, self.skeleton, self._make)}
        twin = memo[id(self)] = object.__new__(GameController)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    @property
    def position(self) -> Floats:
        return self._clock.position + (0 if self._origins is None else self._origins[:, ::2])

    @property
    def heading(self) -> Floats:
        return self._clock.heading

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0, only: ArrayLike | None = None) -> None:
        """Stand the characters at (2,) or (count, 2) metres, facing () or (count,) radians.

        only: the numbers of those to stand there, or a mask of them. The rest go on as they were. A position and a
            heading may then also be given for each of those alone.
        """
        who = np.arange(self.count) if only is None else self._chosen(only)
        places, headings = self._for_each(position, "position", (2,), who), self._for_each(heading, "heading", (), who)
        near = np.clip(places, -self._edge, self._edge)
        origins = np.zeros((self.count, 3)) if self._origins is None else self._origins
        origins[who, ::2] = places - near
        self._origins = origins if origins.any() else None
        if only is None or (len(who) and self.count == 1):
            return self._clock.reset(near, headings)
        for index, place, facing in zip(who.tolist(), near, headings, strict=True):
            self._spare = spare = self._spare or _clock_of(self._make(1))
            spare.reset(place, facing)
            for _ in range(2):  # so that it has all that a running one has: its last two poses, for one
                spare.advance(Command(), self.inner.dt * 0.75)
            for ours, theirs in state_arrays(self._clock, spare, self.count):
                ours[index] = theirs[0]

    def _chosen(self, only: ArrayLike) -> Ints:
        try:
            given = np.atleast_1d(only if isinstance(only, Real | np.ndarray) else list(only))  # type: ignore[arg-type]
            return np.arange(self.count)[given if given.size else []].reshape(-1)
        except (IndexError, TypeError, ValueError):
            raise WrongArgument(f"only needs numbers of characters under {self.count}, or a mask of them") from None

    def _for_each(self, given: ArrayLike, name: str, shape: tuple[int, ...], who: Ints) -> Floats:
        try:
            values = np.asarray(given, float)
            values = values[who] if values.shape == (self.count, *shape) and len(who) != self.count else values
            values = np.broadcast_to(values, (len(who), *shape))
        except (TypeError, ValueError):
            raise WrongArgument(f"{name} needs numbers of shape {shape} or {(len(who), *shape)}") from None
        if not (np.abs(values) < FURTHEST).all():
            raise WrongArgument(f"{name} must be finite, and under {FURTHEST:g} in size")
        return values

    def step(self, command: Command, dt: float | None = None) -> Pose:
        """Advance by `dt` seconds, or else by `self.dt`, and give the poses, (count, joints), in the world."""
        seconds = self.dt if dt is None else dt
        if not isinstance(command, Command):
            raise WrongArgument(f"step needs a footwork.Command, not {type(command).__name__}")
        if not (isinstance(seconds, Real) and 0 <= float(seconds) <= LONGEST_STEP):
            raise WrongArgument(f"dt must be from 0 to {LONGEST_STEP:g} seconds, not {seconds!r}")
        pose = self._clock.advance(command, float(seconds))
        self.last_dt = float(seconds) or self.last_dt
        positions = pose.positions if self._origins is None else pose.positions + self._origins[:, None]
        return Pose(positions, pose.rotations, float(seconds))

    def overlays(self) -> dict[str, Floats]:
        shift = 0 if self._origins is None else self._origins[:, None]
        return {name: lines + shift for name, lines in self.inner.overlays().items()}

    def signals(self) -> dict[str, Floats]:
        return {name: values.copy() for name, values in self.inner.signals().items()}

    def _workings(self) -> DebugInfo:
        assert isinstance(self.inner, Debuggable)
        info, shift = self.inner.workings(), 0 if self._origins is None else self._origins[0]
        return replace(info, raw=Pose(info.raw.positions + shift, info.raw.rotations))


def _clock_of(controller: Controller) -> FixedStep | RetargetedController:
    return controller if isinstance(controller, RetargetedController) else FixedStep(controller)

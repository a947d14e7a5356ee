"""Any controller as a game's own loop needs it: on a rig, at any frame time, respawned, and with checked arguments."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import WrongArgument
from mocap.base.snapshots import state_of
from mocap.pose import Pose

from .adapter import PoseAdapter
from .batch import Batch, Poser, body_model, own_body
from .command import Command
from .controller import DT, Controller, Debuggable, DebugInfo, Hittable, Pushable
from .features.controller import FeatureController
from .retargeting import Retargeter
from .step.clock import LONGEST_STEP
from .world.ground import World

FURTHEST = 1e9  # metres


class GameController:
    """What `footwork.load` gives.

    On a rig of another size, the controller inside works in a world that is `scale` times smaller. Its time is scaled
    by the square root, which keeps gravity and the Froude number: a child takes short, quick steps and a giant long,
    slow ones, at the speed that was commanded.
    """

    def __init__(
        self,
        inner: Controller,
        make_spare: Callable[[], Controller],
        world: World,
        retargeter: Retargeter | None = None,
        body_only: bool = False,
    ) -> None:
        """`make_spare` gives one more character like those of `inner`. Poses are of the `retargeter`'s rig: of all the
        joints of its file or, with `body_only`, of its body.
        """
        self.inner, self.world, self.count, self.dt = inner, world, inner.count, DT
        self.rig = retargeter.rig if retargeter else None
        if retargeter:
            self.skeleton = retargeter.rig.body if body_only else retargeter.rig.model.skeleton
            model = retargeter.on_body if body_only else retargeter.on_model
        else:
            self.skeleton, model = inner.skeleton, body_model(own_body(inner.skeleton.parents))
        self.rig_model, self._scale = model, model.scale
        self.lag, self.deceleration, self.styles = inner.lag * self._scale**0.5, inner.deceleration, inner.styles
        self.gait_speeds: Mapping[str, float] = {
            gait: speed * self._scale**0.5 for gait, speed in inner.gait_speeds.items()
        }
        self.last_dt: float | None = None  # of the last step that took any time, for `write_motion`
        self._source, self._poser = _ticked(inner), Poser(model, world, self.count)
        self._spare = _Spare(make_spare)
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

    @property
    def position(self) -> Floats:
        return self._root()[:, :3:2] * self._scale

    @property
    def heading(self) -> Floats:
        return self._root()[:, 3]

    def _root(self) -> Floats:
        batch = self._source.batch
        root, ahead = batch.root(), batch["character.ahead"][0]
        if ahead:
            back = batch.root("before") - root
            back[:, 3] = rot.wrap(back[:, 3])
            root += ahead * back
        return root

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0, only: ArrayLike | None = None) -> None:
        """Stand the characters at (2,) or (count, 2) metres, facing () or (count,) radians.

        only: the numbers of those to stand there, or a mask of them. The rest go on as they were. A position and a
            heading may then also be given for each of those alone.
        """
        who = np.arange(self.count) if only is None else self._chosen(only)
        places = self._for_each(position, "position", (2,), who) / self._scale
        headings = self._for_each(heading, "heading", (), who)
        if only is None or (len(who) and self.count == 1):
            return self._source.reset(places, headings)
        ahead = self._source.batch["character.ahead"].copy()
        for index, place, facing in zip(who.tolist(), places, headings, strict=True):
            for ours, theirs in zip(state_of(self._source), self._spare.standing(place, facing), strict=True):
                ours[index] = theirs[0]
        self._source.batch["character.ahead"] = ahead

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
        given = self.dt if dt is None else dt
        if not isinstance(command, Command):
            raise WrongArgument(f"step needs a footwork.Command, not {type(command).__name__}")
        if not (isinstance(given, float | Real) and 0 <= (seconds := float(given)) <= LONGEST_STEP):
            raise WrongArgument(f"dt must be from 0 to {LONGEST_STEP:g} seconds, not {given!r}")
        source = self._source
        source.tick(command, source.batch.advance(command, self.styles, seconds, self._scale))
        self.last_dt = seconds or self.last_dt
        return self._poser.poses(source.batch, seconds)

    def overlays(self) -> dict[str, Floats]:
        return {name: lines * self._scale for name, lines in self._source.overlays().items()}

    def signals(self) -> dict[str, Floats]:
        return {name: values.copy() for name, values in self.inner.signals().items()}

    def _workings(self) -> DebugInfo:
        info, one = self._source.workings(), Batch(1, len(self.inner.skeleton))
        x, one["character.now.y"], z, heading = self._source.batch.root()[0]
        one.place((x, z), heading)
        one.put(info.raw[None])
        return replace(info, raw=Poser(self.rig_model, self.world, 1).poses(one)[0])


def _ticked(controller: Controller) -> FeatureController | PoseAdapter:
    return controller if isinstance(controller, FeatureController) else PoseAdapter(controller)


class _Spare:
    """One more character, made when it is first needed, whose state a respawned one takes."""

    def __init__(self, make: Callable[[], Controller]) -> None:
        self._make = make
        self._source: FeatureController | PoseAdapter | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Spare":
        return _Spare(self._make)

    def standing(self, place: Floats, heading: float) -> list[np.ndarray]:
        self._source = source = self._source or _ticked(self._make())
        source.reset(place, heading)
        source.tick(Command(), source.batch.advance(Command(), (), 0.0, 1.0))
        return state_of(source)

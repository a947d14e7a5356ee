"""Any controller as a game's own loop needs it: on a rig, at any frame time, respawned, and with checked arguments."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Floats, Ints
from mocap.base.errors import WrongArgument
from mocap.base.kernels.records import packed
from mocap.base.snapshots import state_of
from mocap.pose import Pose

from .adapter import PoseAdapter
from .batch import Figures, body_model, on_rig, own_body
from .command import FURTHEST, Body, Command, action_numbers, body_fields, look_points
from .controller import DT, Controller, Debuggable, DebugInfo, Hittable, Pushable
from .features.controller import FeatureController
from .retargeting import Retargeter
from .step import crowd
from .step.clock import LONGEST_STEP
from .step.model import Actions
from .step.rig.spring_records import NO_SPRINGS, Springs
from .world.ground import World

CANNOT_FOLLOW = "this controller cannot follow a body; a PFNN or a MANN can"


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
        find_actions: Callable[[], tuple[tuple[str, ...], Actions]] | None = None,
        springs: Springs = NO_SPRINGS,
    ) -> None:
        """`make_spare` gives one more character like those of `inner`. Poses are of the `retargeter`'s rig: of all the
        joints of its file or, with `body_only`, of its body. `find_actions` is called when they are first needed.
        """
        self.inner, self.world, self.count, self.dt = inner, world, inner.count, DT
        self.rig = retargeter.rig if retargeter else None
        self._leg_length = inner.skeleton.leg_length if inner.skeleton.known_roles else 1.0
        if retargeter:
            self.skeleton = retargeter.rig.body if body_only else retargeter.rig.model.skeleton
            model = retargeter.on_body if body_only else retargeter.on_model
        else:
            self.skeleton = inner.skeleton
            model = body_model(own_body(self.skeleton.parents, self._leg_length), self.skeleton)
        self._springless, model = model, packed(replace(model, springs=springs))
        self.rig_model, self._scale = model, model.scale
        self.lag, self.deceleration, self.styles = inner.lag * self._scale**0.5, inner.deceleration, inner.styles
        self.gait_speeds: Mapping[str, float] = {
            gait: speed * self._scale**0.5 for gait, speed in inner.gait_speeds.items()
        }
        self.last_dt: float | None = None  # of the last step that took any time, for `write_motion`
        self._source, self._figures = _ticked(inner), Figures(model, inner.world, self.count, bool(find_actions))
        self._follows = self._directed = False
        self.can_follow = self._source.can_follow
        self._find_actions, self._action_names = find_actions, tuple[str, ...]()
        self._show()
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
    def actions(self) -> tuple[str, ...]:
        """The names of the takes that a command can play."""
        if self._find_actions:
            (self._action_names, self._figures.actions), self._find_actions = self._find_actions(), None
        return self._action_names

    @property
    def position(self) -> Floats:
        return self._figures["root"][:, :3:2].copy()

    @property
    def heading(self) -> Floats:
        return self._figures["root"][:, 3].copy()

    def _show(self) -> None:
        """After a reset. A controller that makes its poses by itself has none until it has ticked."""
        self._figures.tick(self._source.batch)
        crowd.pose_all(self._source.batch, self._figures, self.rig_model)

    def reset(self, position: ArrayLike = (0.0, 0.0), heading: ArrayLike = 0.0, only: ArrayLike | None = None) -> None:
        """Stand the characters at (2,) or (count, 2) metres, facing () or (count,) radians.

        only: the numbers of those to stand there, or a mask of them. The rest go on as they were. A position and a
            heading may then also be given for each of those alone.
        """
        who = np.arange(self.count) if only is None else self._chosen(only)
        places = self._for_each(position, "position", (2,), who) / self._scale
        headings = self._for_each(heading, "heading", (), who)
        if only is None or (len(who) and self.count == 1):
            self._source.reset(places, headings)
            self._figures.clear()
            return self._show()
        ahead = self._source.batch["character.ahead"].copy()
        for index, place, facing in zip(who.tolist(), places, headings, strict=True):
            for ours, theirs in zip(state_of(self._source), self._spare.standing(place, facing), strict=True):
                ours[index] = theirs[0]
        self._source.batch["character.ahead"] = ahead
        self._source.batch["ticking"] = np.isin(range(self.count), who)
        self._figures.clear(who)
        self._show()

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

    def step(self, command: Command, dt: float | None = None, body: Body | None = None) -> Pose:
        """Advance by `dt` seconds, or else by `self.dt`, and give the poses, (count, joints), in the world.

        With a `body`, the characters stay on that, and the command only tells of the stick, the gait and the style.
        """
        given = self.dt if dt is None else dt
        if not isinstance(command, Command):
            raise WrongArgument(f"step needs a footwork.Command, not {type(command).__name__}")
        if not (isinstance(given, float | Real) and 0 <= (seconds := float(given)) <= LONGEST_STEP):
            raise WrongArgument(f"dt must be from 0 to {LONGEST_STEP:g} seconds, not {given!r}")
        source, batch = self._source, self._source.batch
        if body is not None and not self.can_follow:
            raise WrongArgument(CANNOT_FOLLOW)
        fields = {} if body is None else body_fields(body, self.count)
        directed = command.action is not None or command.look_at is not None
        if directed or self._directed:
            actions = action_numbers(command, self.actions if command.action is not None else (), self.count)
            points = look_points(command, self.count)
        batch.set_command(command, self.styles)
        if directed or self._directed:
            self._figures["action"], self._figures["look"], self._directed = actions, points, True
            crowd.set_actions(self._figures, self._figures.actions)
        if isinstance(source, FeatureController) and (fields or self._follows):
            for name, values in fields.items():
                batch[f"body.{name}"] = values
            crowd.set_bodies(batch, source.record, bool(fields), self._scale)
            self._follows = bool(fields)
        ticks = crowd.begin_steps(batch, seconds, self._scale, self._leg_length)
        for _ in range(ticks or not self._figures["figure.begun"][0]):
            source.tick(command, self._scale)
            self._figures.tick(batch)
        self.last_dt = seconds or self.last_dt
        return self._figures.poses(batch, seconds)

    def overlays(self) -> dict[str, Floats]:
        return {name: lines * self._scale for name, lines in self._source.overlays().items()}

    def signals(self) -> dict[str, Floats]:
        found = {name: values.copy() for name, values in self.inner.signals().items()}
        if self._follows:
            found["landing"] = self._source.batch["character.landing_speed"][:, None].copy()
        if self._action_names:
            figures = self._figures
            found["action"] = figures["figure.action.playing"][:, None] - 1.0
            found["action_progress"] = figures["progress"][:, None].copy()
            found["action_ended"] = figures["figure.action.ended"][:, None] * 1.0
            found["whole_body"] = self._source.batch["character.rooted"][:, None] * 1.0
            found["root_motion"] = figures["figure.action.velocity"][:, ::2].copy()
        return found

    def _workings(self) -> DebugInfo:
        info, (x, y, z, heading) = self._source.workings(), self._source.batch.root()[0]
        return replace(info, raw=on_rig(self._springless, self.inner.world, info.raw[None], np.r_[x, z], heading, y)[0])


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
        if isinstance(source, PoseAdapter):  # it has no pose until it has ticked
            source.tick(Command())
        return state_of(source)

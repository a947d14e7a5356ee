"""Which clips are baked, under what names, and what each must show to deserve its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from locomotion.command import Command
from locomotion.controller import Controller
from locomotion.metrics.courses import RUNNING, STRAFING, WALKING
from locomotion.metrics.motion import Motion
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import GRAVITY
from mocap.root_motion import centre

from .loops import IRREGULAR, Loop, OffCourse, idle_loop, stride_loop
from .synchronizing import synchronized
from .takes import Recording, Take, Unable
from .transitions import jump, transition

FROUDES = {"walk": WALKING, "run": RUNNING, "crouch": STRAFING}
OTHER_GAITS = ("pace", "trot", "canter", "gallop")  # a forward loop each, where the controller states a speed
# Degrees to the left.
DIRECTIONS = {
    "forward_left": 45,
    "left": 90,
    "back_left": 135,
    "back": 180,
    "back_right": -135,
    "right": -90,
    "forward_right": -45,
}
TURNS = {"turn_left_90": 90, "turn_right_90": -90, "turn_left_180": 180, "turn_right_180": -180}
SLOWER_TRIES = (1.0, 0.75, 0.55)  # shares of a gait's speed, at which another direction is tried until it holds
WALKING_DUTY = 0.45  # the duty factor that parts a walk from a run: a half, less what finding contacts misses
DUTY_LEEWAY = 0.08  # by which a walk in another direction may have a lower one than the walk forwards
RUN_OVER_WALK = 1.25  # the least ratio of their speeds
CROUCH_HEIGHT = 0.9  # the most, as a share of the idle's
SAGGING_HEIGHT = 0.88  # the least in another direction, as a share of the same gait's forwards
MOST_LEAN = 0.28  # leg lengths by which the feet may be elsewhere under the body than they are going forwards
MOST_POP = 0.02  # leg lengths by which a joint may jolt more in another direction than forwards


@dataclass(frozen=True, eq=False)
class BakedClip:
    """It begins on the first frame of the loop `source`, and ends on that of `target`. A loop is both itself."""

    name: str
    take: Take
    source: str
    target: str

    @property
    def loops(self) -> bool:
        return self.name == self.source


class AnimationSet:
    """The `clips` of a kinematic controller of one character on level ground.

    `left_out` has the names of those that it cannot make, by the reason. `brisk_walks` are the runs in other directions
    that have a walk's footfalls, as it goes no faster that way.
    """

    def __init__(self, controller: Controller) -> None:
        self.clips: list[BakedClip] = []
        self.left_out: dict[str, list[str]] = {}
        self.brisk_walks: list[str] = []
        controller.reset()
        controller.step(Command())  # which settles it into its stand, once for all takes
        self._controller, self._start = controller, Recording(controller)
        self._loops: dict[str, Loop] = {}
        self._stated: dict[str, float] = getattr(controller, "gait_speeds", {})
        unit = float(np.sqrt(GRAVITY * controller.skeleton.leg_length))
        self._speeds = {gait: froude * unit for gait, froude in FROUDES.items()} | self._stated
        try:
            self._add_loop("idle", idle_loop(self._start, "stand"))
        except Unable as error:
            raise FootworkError(f"{error}, so nothing can be baked") from None
        self._add_gait("walk")
        self._add_gait("run")
        for gait in (gait for gait in OTHER_GAITS if gait in self._stated):
            with self._trying(f"{gait}_forward"):
                self._add_loop(f"{gait}_forward", stride_loop(self._start, gait, self._speeds[gait], 0))
        if len(self.clips) == 1:
            raise FootworkError("neither walks nor runs in regular steps, so nothing can be baked")
        self._add_crouch()
        for name, degrees in TURNS.items():
            self._add_transition(name, "idle", "idle", degrees)
        self._add_jump("jump", "idle")
        self._add_jump("run_jump", "run_forward")

    @contextmanager
    def _trying(self, name: str) -> Iterator[None]:
        try:
            yield
        except Unable as error:
            self.left_out.setdefault(str(error), []).append(name)

    def _add_loop(self, name: str, loop: Loop, leader: Loop | None = None) -> None:
        self._loops[name] = loop
        take = synchronized(self._controller.skeleton, loop.take, leader.take) if leader else loop.take
        self.clips.append(BakedClip(name, take, name, name))

    def _add_transition(self, name: str, source: str, target: str, degrees: float = 0) -> None:
        if source in self._loops and target in self._loops:
            with self._trying(name):
                take = transition(self._controller.skeleton, self._loops[source], self._loops[target], degrees)
                self.clips.append(BakedClip(name, take, source, target))

    def _add_jump(self, name: str, loop: str) -> None:
        if loop in self._loops:
            with self._trying(name):
                self.clips.append(BakedClip(name, jump(self._controller.skeleton, self._loops[loop]), loop, loop))

    def _add_gait(self, gait: str) -> None:
        forward = f"{gait}_forward"
        with self._trying(f"{gait}_*"):
            loop = stride_loop(self._start, gait, self._speeds[gait], 0)
            if gait not in self._stated:
                self._check_gait(loop)
            self._add_loop(forward, loop)
        if forward not in self._loops:
            return
        for direction in DIRECTIONS:
            with self._trying(name := f"{gait}_{direction}"):
                self._add_loop(name, loop := self._strafe(gait, direction), self._loops[forward])
                if gait == "run" and self._on_two_legs and _duty(loop) >= WALKING_DUTY > _duty(self._loops[forward]):
                    self.brisk_walks.append(name)
        self._add_transition(f"{gait}_start", "idle", forward)
        self._add_transition(f"{gait}_stop", forward, "idle")
        for name, degrees in TURNS.items():
            self._add_transition(f"{gait}_{name}", forward, forward, degrees)

    def _add_crouch(self) -> None:
        with self._trying("crouch_idle"):
            self._add_loop("crouch_idle", self._crouching(idle_loop(self._start, "crouch")))
        with self._trying("crouch_walk"):
            loop = stride_loop(self._start, "crouch", self._speeds["crouch"], 0)
            self._add_loop("crouch_walk", self._crouching(loop))
        self._add_transition("crouch_start", "crouch_idle", "crouch_walk")
        self._add_transition("crouch_stop", "crouch_walk", "crouch_idle")

    def _strafe(self, gait: str, direction: str) -> Loop:
        """At the gait's own speed or, if its steps break down there, slower."""
        reasons = []
        for share in SLOWER_TRIES:
            try:
                loop = stride_loop(self._start, gait, share * self._speeds[gait], DIRECTIONS[direction])
                self._check_strafe(loop, direction)
                return loop
            except OffCourse:
                raise
            except Unable as error:
                reasons.append(error)
        raise reasons[0]

    def _check_gait(self, loop: Loop) -> None:
        """An animal's trot may keep its feet down as long as its walk does, so there only the speed tells."""
        if loop.gait == "run" and self._is_slow(loop, "forward"):
            raise Unable("does not run")
        if self._on_two_legs and (_duty(loop) >= WALKING_DUTY) != (loop.gait == "walk"):
            raise Unable(f"does not {loop.gait}")

    def _check_strafe(self, loop: Loop, direction: str) -> None:
        forward, leg = self._loops[f"{loop.gait}_forward"], self._controller.skeleton.leg_length
        sags = self._height(loop) < SAGGING_HEIGHT * self._height(forward)
        hops = loop.gait == "walk" and _duty(loop) < min(WALKING_DUTY, _duty(forward) - DUTY_LEEWAY)
        jolts = self._pop(loop) > self._pop(forward) + MOST_POP * leg
        leans = np.linalg.norm(self._footing(loop) - self._footing(forward)) > MOST_LEAN * leg
        if sags or hops or jolts or leans:
            raise Unable(IRREGULAR)
        if loop.gait == "run" and self._is_slow(loop, direction):
            raise Unable("only walks that way")

    def _is_slow(self, run: Loop, direction: str) -> bool:
        """Beside the walk that way and, unless it shows flight, the walk forwards."""
        names = [f"walk_{direction}"] + ["walk_forward"] * (_duty(run) >= WALKING_DUTY)
        return any(_speed(run) < RUN_OVER_WALK * _speed(self._loops[name]) for name in names if name in self._loops)

    def _crouching(self, loop: Loop) -> Loop:
        if self._height(loop) > CROUCH_HEIGHT * self._height(self._loops["idle"]):
            raise Unable("does not crouch")
        return loop

    def _height(self, loop: Loop) -> float:
        return float(centre(self._controller.skeleton.roles, loop.take.poses)[:, 1].mean())

    def _footing(self, loop: Loop) -> Floats:
        """(2,): where the feet are from the body, on average."""
        roles, poses = self._controller.skeleton.roles, loop.take.poses
        feet = poses.positions[:, [leg.end for leg in roles.legs]]
        return (feet - centre(roles, poses)[:, None]).mean(axis=(0, 1))[::2]

    def _pop(self, loop: Loop) -> float:
        return float(Motion(self._controller.skeleton, loop.take.poses, self._controller.world).pops().max())

    @property
    def _on_two_legs(self) -> bool:
        return len(self._controller.skeleton.roles.legs) == 2


def _duty(loop: Loop) -> float:
    """The duty factor: the share of a stride for which a foot is down."""
    return float(loop.take.contacts[:-1].mean())


def _speed(loop: Loop) -> float:
    return float(np.linalg.norm(loop.take.velocity))

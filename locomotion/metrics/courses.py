"""The standard courses, sized to a body, and a controller's run over one."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from locomotion.command import Command
from locomotion.controller import Controller
from locomotion.drivers.paths import follow
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose, stack

WALKING, RUNNING, STRAFING = 0.45, 1.05, 0.25  # speeds over sqrt(gravity * leg length), at which bodies move alike


@dataclass(frozen=True)
class Stretch:
    """One command, held."""

    seconds: float
    speed: float = 0.0  # m/s
    degrees: float = 0.0  # the direction of travel, about +Y from +Z
    facing: float | None = None  # radians; None is along the travel

    @property
    def velocity(self) -> Floats:
        return self.speed * np.array([np.sin(np.radians(self.degrees)), np.cos(np.radians(self.degrees))])


@dataclass(frozen=True, eq=False)
class Course:
    """Stretches or, where there are none, a path and its speed."""

    name: str
    stretches: tuple[Stretch, ...] = ()
    path: Floats | None = None
    speed: float = 0.0
    terrain: str = "flat"
    steady: bool = False  # whether the body is measured only once it has settled into its longest stretch
    style: str | None = None

    def spans(self) -> list[slice]:
        """The frames of each stretch."""
        ends = [round(seconds * FPS) for seconds in accumulate(stretch.seconds for stretch in self.stretches)]
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]


@dataclass(frozen=True, eq=False)
class Take:
    """What one character did on a course."""

    course: Course
    poses: Pose  # (frames, joints)
    signals: dict[str, Floats]  # each (frames, n)
    finished: bool


def courses(leg_length: float) -> list[Course]:
    walk, run, side = (round(share * (GRAVITY * leg_length) ** 0.5, 1) for share in (WALKING, RUNNING, STRAFING))
    moves = ((walk, 0), (walk, -90), (walk, 45), (walk, -135), (run, -135), (run, 135), (walk, 90))
    turns = (Stretch(1), *(Stretch(3.5, speed, degrees) for speed, degrees in moves), Stretch(3))
    angle = np.linspace(0, 2 * np.pi, 400)
    eight = leg_length * np.stack([7 * np.sin(angle), 3.5 * np.sin(2 * angle)], axis=1)
    return [
        Course("stand", (Stretch(8),), steady=True),
        Course("walk", (Stretch(1), Stretch(8, walk), Stretch(3)), steady=True),
        Course("run", (Stretch(1), Stretch(8, run), Stretch(3)), steady=True),
        Course("turns", turns),
        Course("agile", (Stretch(1), *(Stretch(3, run, degrees) for degrees in (0, 180, 70, -40)), Stretch(3))),
        Course("strafe", (Stretch(1), *(Stretch(4, side, degrees, 0.0) for degrees in (90, 180, -90, 45)))),
        Course("path", path=eight, speed=walk),
        Course("hills", turns, terrain="hills"),
    ]


def style_course(style: str, leg_length: float, speed: float | None) -> Course:
    """At the style's own speed if that is known, and else at a walk."""
    speed = speed or WALKING * (GRAVITY * leg_length) ** 0.5
    return Course(f"style {style}", (Stretch(1), Stretch(8, speed), Stretch(3)), steady=True, style=style)


def perform(controller: Controller, course: Course) -> Take:
    """Run one character, whose world is the course's terrain, over the course."""
    controller.reset()
    held = [
        [Command(each.velocity, each.facing, style=course.style)] * round(each.seconds * FPS)
        for each in course.stretches
    ]
    scripted = (command for commands in held for command in commands)
    poses, signals, finished = [], [], True
    try:
        for command in scripted if course.path is None else follow(controller, course.path, course.speed):
            poses.append(controller.step(command)[0])
            signals.append({name: values[0].copy() for name, values in controller.signals().items()})
    except FootworkError:
        if course.path is None:
            raise
        finished = False
    return Take(course, stack(poses), {name: np.stack([row[name] for row in signals]) for name in signals[0]}, finished)

"""Putting a controller, or a data set, through the evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from footwork.api import load
from footwork.methods import controller_file, method_of
from locomotion.command import Command
from locomotion.controller import Controller
from locomotion.metrics.clock import clock
from locomotion.metrics.courses import Take, courses, perform, style_course
from locomotion.metrics.motion import Motion
from locomotion.metrics.scores import Figures, capture_scores, score, stretches_of, usual_speed
from locomotion.world.ground import World
from mocap.base.errors import FootworkError, at
from mocap.clip import STEPPING, DataSet
from mocap.skeleton import Skeleton

CROWD = 100  # characters, for the cost of one among many


class Performance(NamedTuple):
    """A take, with the body that made it and the ground that it was on."""

    take: Take
    skeleton: Skeleton
    world: World

    def motion(self, frames: slice = slice(None)) -> Motion:
        return Motion(self.skeleton, self.take.poses[frames], self.world)


@dataclass(frozen=True, eq=False)
class Result:
    """One column of the table."""

    name: str
    kind: str  # "controller" or "mocap"
    figures: dict[str, Figures]  # by course, and under "cost"
    performances: dict[str, Performance] = field(default_factory=dict)  # by course
    shortfall: str | None = None  # why it is undertrained, if it is

    def figure(self, course: str, key: str) -> float | None:
        return self.figures.get(course, {}).get(key)


def of_controller(name: str, data: DataSet | None) -> Result:
    path = controller_file(name)
    module = method_of(path).module
    figures, walks = module.trials(path, data) if hasattr(module, "trials") else (dict[str, Figures](), True)
    if figures and (facts := module.describe(path)).get("task") == "tracking":  # it takes no commands
        return Result(name, "controller", figures, {}, facts.get("undertrained"))
    alone = load(name)
    skeleton, controllers, performances = alone.skeleton, {"flat": alone}, dict[str, Performance]()
    clips = {style: stretches_of(data, STEPPING, style) if data else [] for style in alone.styles}
    styled = [
        style_course(style, skeleton.leg_length, usual_speed(own) if own else None) for style, own in clips.items()
    ]
    alike = bool(data and len(data.skeleton.roles.arms) == len(skeleton.roles.arms))
    for course in courses(skeleton.leg_length) + styled if walks else ():
        if course.terrain not in controllers:
            controllers[course.terrain] = load(name, terrain=course.terrain)
        controller = controllers[course.terrain]
        take = perform(controller, course)
        if not np.isfinite(take.poses.positions).all():
            raise FootworkError(at(name, f"gave poses that are not finite on the course {course.name}"))
        figures[course.name] = score(take, skeleton, controller.world, clips.get(course.style or "", []) * alike)
        performances[course.name] = Performance(take, skeleton, controller.world)
    figures["cost"] = {
        "step_ms": _step_ms(alone),
        "crowd_step_ms": _step_ms(load(name, CROWD)) / CROWD,
        "size_mb": path.stat().st_size / 1e6,
    }
    return Result(name, "controller", figures, performances, module.describe(path).get("undertrained"))


def of_capture(path: Path, data: DataSet) -> Result:
    return Result(str(path), "mocap", capture_scores(data))


def without_folders(results: Sequence[Result]) -> list[Result]:
    """Results are sent on. So an absolute path, or one that climbs, keeps only the end that tells it from the rest."""
    paths = {Path(result.name) for result in results}

    def shortened(name: str) -> str:
        path = Path(name)
        if not path.anchor and ".." not in path.parts:
            return name
        parts = path.parts[bool(path.anchor) :]
        ends = (parts[-count:] for count in range(1, len(parts)))
        unique = (end for end in ends if all(other.parts[-len(end) :] != end for other in paths - {path}))
        return "/".join(next(unique, parts[-1:]))

    return [replace(result, name=shortened(result.name)) for result in results]


def _step_ms(controller: Controller, steps: int = 120) -> float:
    """Processor time on one thread, so that other work on the machine counts for little."""
    angles = np.arange(controller.count)
    command = Command(np.stack([np.sin(angles), np.cos(angles)], axis=1))
    controller.reset()
    with threadpool_limits(1):
        start = clock()
        for _ in range(steps):
            controller.step(command)
        return 1000 * (clock() - start) / steps

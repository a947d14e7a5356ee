"""Putting a controller, or a data set, through the evaluation."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from character.command import Command
from character.controller import Controller, Weighty
from character.courses import Take, courses, perform
from character.metrics import Motion
from character.scores import Figures, capture_scores, score
from mocap.clip import DataSet
from mocap.errors import FootworkError, at

from ..api import controller_file, holds_creature, load
from ..gates import GATES

CROWD = 100  # characters, for the cost of one among many


@dataclass(frozen=True, eq=False)
class Result:
    """One column of the table."""

    name: str
    kind: str  # "controller" or "mocap"
    figures: dict[str, Figures]  # by course, and under "cost"
    legs: tuple[str, ...] = ()
    takes: dict[str, tuple[Take, Motion]] = field(default_factory=dict)  # by course


def of_controller(name: str, data: DataSet | None) -> Result:
    alone = load(name)
    skeleton, controllers, figures, takes = alone.skeleton, {"flat": alone}, {}, {}
    path, walks = controller_file(name), True
    if holds_creature(path):
        from creatures.controller import Beast
        from creatures.trials import trials as creature_trials

        assert isinstance(alone, Beast)
        figures, walks = creature_trials(alone.creature), False
    elif isinstance(alone, Weighty):
        from physics.store import read_athlete
        from physics.trials import trials

        athlete = read_athlete(path, GATES)
        figures, walks = trials(athlete, data), athlete.planner is not None
    for course in courses(skeleton.leg_length) if walks else ():
        if course.terrain not in controllers:
            controllers[course.terrain] = load(name, terrain=course.terrain)
        controller = controllers[course.terrain]
        take = perform(controller, course)
        if not np.isfinite(take.poses.positions).all():
            raise FootworkError(at(name, f"gave poses that are not finite on the course {course.name}"))
        figures[course.name] = score(take, skeleton, controller.world)
        takes[course.name] = take, Motion(skeleton, take.poses, controller.world)
    figures["cost"] = {
        "step_ms": _step_ms(alone),
        "crowd_step_ms": _step_ms(load(name, CROWD)) / CROWD,
        "size_mb": path.stat().st_size / 1e6,
    }
    return Result(name, "controller", figures, tuple(leg.name for leg in skeleton.roles.legs), takes)


def of_capture(path: Path, data: DataSet) -> Result:
    return Result(str(path), "mocap", capture_scores(data))


def _step_ms(controller: Controller, steps: int = 120) -> float:
    """Processor time on one thread, so that other work on the machine counts for little."""
    angles = np.arange(controller.count)
    command = Command(np.stack([np.sin(angles), np.cos(angles)], axis=1))
    controller.reset()
    with threadpool_limits(1):
        start = time.process_time()
        for _ in range(steps):
            controller.step(command)
        return 1000 * (time.process_time() - start) / steps

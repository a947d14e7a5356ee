"""The trials of a policy that imitates clips."""

from dataclasses import replace

import numpy as np

from locomotion.command import Command
from locomotion.metrics.scores import Figures
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.base.arrays import Bools
from mocap.clip import FPS
from physanim.controllers.tracking import TrackingController
from physanim.humanoid.state import HEAD_HEIGHT, HEIGHT
from physanim.tracking.planners.skills import Skill
from physanim.trained_policy import TrainedPolicy

from .episodes import NUDGE, SECONDS, run, successes

HOLD = 4 * FPS  # frames between switches
WALK, WALK_FRAMES = 1.3, 3 * FPS  # m/s that a loop is nearest to, and for how long its speed is measured
SPEED_TOLERANCE = 0.25  # of that loop's speed
HEAD_CLEARANCE = 0.16  # leg lengths: a head whose middle is lower is on the ground


def _on_head(trained: TrainedPolicy, controller: TrackingController) -> Bools:
    head, pelvis = controller.states[:, [HEAD_HEIGHT, HEIGHT]].T / trained.body.length
    return (head < HEAD_CLEARANCE) & (pelvis > 3 * HEAD_CLEARANCE)


def skill(trained: TrainedPolicy, tried: Skill, count: int) -> Figures:
    """A loop must last. A one-shot, begun from the slowest loop, must be done and a second more stood through.

    One that is done upside down must be done on the hands, with the head off the ground.
    """
    slowest = min((each for each in trained.skills if each.loops), key=lambda each: each.speed)
    skills = [tried] if tried.loops else [slowest, tried]
    controller = TrackingController(replace(trained, skills=skills), World(), count)
    errors = []
    on_head = np.zeros(count, bool)
    late = np.random.default_rng(1).integers(FPS // 2, 2 * FPS, count)
    frames = SECONDS * FPS if tried.loops else len(tried.frames) + round(3.5 * FPS)

    def watch(frame: int) -> None:
        on_head[_on_head(trained, controller)] = True
        if frame % 10 == 0:
            ours, theirs = controller.pose().positions, controller.reference_pose().positions
            errors.append(rot.length(ours - ours[:, :1] - theirs + theirs[:, :1]).mean())

    def command(frame: int) -> Command:
        return Command((0, 1), gait=["jump" * bool(each) for each in late == frame])

    fell = run(controller, frames, command, NUDGE, watch).any(axis=0)
    return successes(~fell & ~on_head) | {"joint_error_cm": 100 * float(np.mean(errors))}


def between_walks(trained: TrainedPolicy, tried: Skill, count: int) -> Figures:
    """From any part of a stride it stops, does the one-shot, and must then walk on at the loop's speed."""
    loops = sorted((each for each in trained.skills if each.loops), key=lambda each: each.speed)
    walk = min((each for each in loops if each.speed), key=lambda each: abs(each.speed - WALK))
    controller = TrackingController(replace(trained, skills=[*loops, tried]), World(), count)
    on_head = np.zeros(count, bool)
    late = np.random.default_rng(1).integers(HOLD, HOLD + FPS, count)
    frames = 3 * HOLD + len(tried.frames) + WALK_FRAMES
    places = []

    def watch(frame: int) -> None:
        on_head[_on_head(trained, controller)] = True
        places.append(controller.position)

    def command(frame: int) -> Command:
        return Command((0, walk.speed), gait=["jump" * bool(each) for each in late == frame])

    fell = run(controller, frames, command, NUDGE, watch).any(axis=0)
    speeds = rot.length(places[-1] - places[-1 - WALK_FRAMES])[:, 0] * FPS / WALK_FRAMES
    walks = np.abs(speeds / walk.speed - 1) < SPEED_TOLERANCE
    return successes(~fell & ~on_head & walks)


def switches(trained: TrainedPolicy, count: int) -> Figures:
    """Up through the loops and down again, turning; then from the fastest to each other skill, and back to it.

    Each episode keeps its own time, up to a second late, so that the switches fall on every part of a stride.
    """
    speeds = sorted(skill.speed for skill in trained.skills if skill.loops)
    longest = max(len(skill.frames) for skill in trained.skills) + 2 * HOLD
    rows = [(speed, False) for speed in [*speeds, *speeds[-2::-1], speeds[-1]] for _ in range(HOLD)]
    for _ in range(len(trained.skills) - len(speeds)):
        rows += [(speeds[-1], frame == 0) for frame in range(longest + HOLD)]
    table = np.array(rows)
    late = np.random.default_rng(1).integers(FPS, size=count)

    def command(frame: int) -> Command:
        speed, jump = table[np.maximum(frame - late, 0)].T
        way = rot.turn(np.array([0.0, 1.0]), np.radians(90 * (frame // (2 * HOLD))))
        return Command(speed[:, None] * way, gait=["jump" * bool(each) for each in jump])

    return successes(~run(TrackingController(trained, World(), count), len(rows), command, NUDGE).any(axis=0))

"""Trials of what only a simulated character can fail at. Each is a hundred seeded episodes, side by side."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from locomotion.command import Command
from locomotion.metrics.scores import Figures
from locomotion.world.ground import CELL, World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS, Clip, DataSet

from .controller import SwimmingController, TrackingController
from .tasks import walks
from .tracking.reference import ReferenceRecorder, joined
from .tracking.skills import Skill
from .tracking.tracker import Tracker
from .trained_policy import TrainedPolicy

EPISODES = 100
SECONDS = 20
NUDGE, PUSH = 30.0, 200.0  # newtons: what makes each episode of a skill differ, and the push that is to be survived
SLOPE = np.radians(10)
WALK = 1.3  # m/s
HOLD = 4 * FPS  # frames between switches
# Speeds and headings in degrees, held for five seconds each.
STEERING = ((0, 0), (1.3, 0), (1.3, 90), (1.3, -90), (0, 0), (3, -90), (3, 180), (0.9, 135), (0, 0))
TARGET, ARRIVED, TIME_LIMIT = 10.0, 0.5, 30  # metres, metres and seconds
LEAST_SWIM_SPEED, MAX_DEPTH_ERROR = 0.5, 0.5  # m/s and metres, for a success


def trials(trained: TrainedPolicy, data: DataSet | None) -> dict[str, Figures]:
    """By name. A steered body is also tried on those of the walking clips in `data` that it never saw."""
    count = EPISODES
    if trained.swims:
        return {"targets 10 m away": _swim(trained, count)}
    if trained.skills:
        found = {f"skill {skill.name}": _skill(trained, skill, count) for skill in trained.skills}
        return found | ({"switches": _switches(trained, count)} if sum(map(_moving, trained.skills)) > 1 else {})
    found = {"steering": _steer(trained, count), "10° hills": _hills(trained, count)}
    found |= {
        f"200 N push, {name}": _push(trained, speed, count) for name, speed in (("standing", 0), ("walking", WALK))
    }
    seen = trained.about["clips"]
    if data and (clips := [clip for clip in walks(data) if clip.name not in seen]):
        found["unseen clips"] = _clips(trained, clips)
    return found


def _directions(rng: np.random.Generator, count: int) -> Floats:
    return rot.turn(np.array([0.0, 1.0]), rng.uniform(-np.pi, np.pi, count))


def _episodes(
    controller: TrackingController,
    frames: int,
    command: Callable[[int], Command],
    push: float,
    watch: Callable[[int], None] | None = None,
) -> Figures:
    """Each is pushed once, from any side, at some time between its third second and its fifth."""
    rng = np.random.default_rng(0)
    fell = np.zeros(controller.count, bool)
    times = rng.integers(3 * FPS, 5 * FPS, controller.count)
    forces = push * _directions(rng, controller.count)
    for frame in range(frames):
        controller.shove(forces * (times == frame)[:, None])
        controller.step(command(frame))
        fell |= controller.signals()["fallen"][:, 0] > 0
        if watch:
            watch(frame)
    return {"success_percent": 100 * float(1 - fell.mean())}


def _skill(trained: TrainedPolicy, skill: Skill, count: int) -> Figures:
    """A loop must last; another skill, begun from the slowest loop, must be done and a second more stood through."""
    slowest = min((each for each in trained.skills if each.loops), key=lambda each: each.speed)
    controller = TrackingController(
        replace(trained, skills=[skill] if skill.loops else [slowest, skill]), World(), count
    )
    errors = []
    frames = SECONDS * FPS if skill.loops else len(skill.frames) + round(2.4 * FPS)

    def watch(frame: int) -> None:
        if frame % 10 == 0:
            ours, theirs = controller.pose().positions, controller.reference_pose().positions
            errors.append(rot.length(ours - ours[:, :1] - theirs + theirs[:, :1]).mean())

    found = _episodes(
        controller, frames, lambda frame: Command((0, 1), gait="jump" * (frame == FPS // 2)), NUDGE, watch
    )
    return found | {"joint_error_cm": 100 * float(np.mean(errors))}


def _moving(skill: Skill) -> bool:
    return len(skill.frames) > 1


def _switches(trained: TrainedPolicy, count: int) -> Figures:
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

    return _episodes(TrackingController(trained, World(), count), len(rows), command, NUDGE)


def _steer(trained: TrainedPolicy, count: int) -> Figures:
    controller = TrackingController(trained, World(), count)
    places = []
    hold = 5 * FPS
    wanted = np.array([rot.turn(np.array([0.0, speed]), np.radians(heading)) for speed, heading in STEERING])
    found = _episodes(
        controller,
        hold * len(wanted),
        lambda f: Command(wanted[f // hold]),
        NUDGE,
        lambda _: places.append(controller.position),
    )
    steady = np.array(places).reshape(len(wanted), hold, count, 2)[:, [-1 - FPS, -1]]
    misses = rot.length(steady[:, 1] - steady[:, 0] - wanted[:, None]).mean(axis=1)[wanted.any(axis=1)]
    return found | {"speed_error_percent": 100 * float((misses / rot.length(wanted[wanted.any(axis=1)])).max())}


def _hills(trained: TrainedPolicy, count: int) -> Figures:
    """Ridges four metres up and four down, crossed at a walk in every direction."""
    across = np.arange(-300, 301) * CELL
    ridges = np.maximum(np.abs((across + 4) % 8 - 4), 0.5) * np.tan(SLOPE)
    controller = TrackingController(trained, World(np.tile(ridges[:, None], len(across))), count)
    ways = _directions(np.random.default_rng(1), count)
    return _episodes(controller, SECONDS * FPS, lambda _: Command(WALK * ways), 0)


def _push(trained: TrainedPolicy, speed: float, count: int) -> Figures:
    return _episodes(TrackingController(trained, World(), count), 9 * FPS, lambda _: Command((0, speed)), PUSH)


def _clips(trained: TrainedPolicy, clips: list[Clip]) -> Figures:
    count = len(clips)
    skip = trained.parameters.frame_skip
    tracker = Tracker(trained.body, trained.parameters.tracking, skip, World(), count)
    recorder = ReferenceRecorder(trained.body, tracker.parameters.mirror_lift)
    reference = joined([recorder.from_clip(clip) for clip in clips])
    ends = np.flatnonzero(reference.remaining == 0)
    frames = np.r_[0, ends[:-1] + 1]
    fell = np.zeros(count, bool)
    tracker.start(np.arange(count), reference.states[frames], np.zeros((count, 2)), np.zeros(count))
    while (frames < ends).any():
        coming = reference.states[np.minimum(frames[:, None] + np.arange(tracker.horizon + 1), ends[:, None])]
        tracker.act(trained.policy.act(tracker.observe(coming[:, tracker.observed_frames], reference.mirror[frames])))
        tracker.advance(coming[:, 1 : skip + 1])
        fell |= tracker.fallen(coming[:, skip]) & (frames < ends)
        frames = np.minimum(frames + skip, ends)
    return {"success_percent": 100 * float(1 - fell.mean()), "clips": len(clips)}


def _swim(trained: TrainedPolicy, count: int) -> Figures:
    """From rest, so the speed takes in the turn towards the target."""
    parameters = trained.parameters.swimming
    swimmer = SwimmingController(trained, count)
    targets = TARGET * _directions(np.random.default_rng(0), count)
    seconds = np.full(count, np.inf)
    depth_error = np.zeros(count)
    for frame in range(TIME_LIMIT * FPS):
        left = targets - swimmer.position
        seconds[(rot.length(left)[:, 0] < ARRIVED) & np.isinf(seconds)] = frame / FPS
        if np.isfinite(seconds).all():
            break
        swimmer.step(Command(parameters.top_speed * rot.unit(left)))
        depth_error = np.maximum(
            depth_error, np.abs(swimmer.signals()["depth"][:, 0] - parameters.depth) * np.isinf(seconds)
        )
    speeds = (TARGET - ARRIVED) / seconds
    success = 100 * float(((speeds >= LEAST_SWIM_SPEED) & (depth_error < MAX_DEPTH_ERROR)).mean())
    return {
        "success_percent": success,
        "speed_m_s": float(speeds.mean()),
        "depth_error_cm": 100 * float(depth_error.max()),
    }

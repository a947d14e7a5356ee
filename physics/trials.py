"""Trials of what only a simulated character can fail at. Each is a hundred seeded episodes, side by side."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from character.command import Command
from character.scores import Figures
from character.world import CELL, World
from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS, Clip, DataSet

from .controller import Swimmer, Walker
from .lessons import walks
from .moments import Moments
from .plans import captured, joined
from .skills import Skill
from .store import Athlete
from .swimmers import DEPTH, TOP_SPEED
from .tracker import AHEAD, DECIDING, Tracker

EPISODES = 100
LASTING = 20  # seconds
NUDGE, PUSH = 30.0, 200.0  # newtons: what makes each episode of a skill differ, and the push that is to be survived
SLOPE = np.radians(10)
WALK = 1.3  # m/s
HOLD = 4 * FPS  # frames between switches
# Speeds and headings in degrees, held for five seconds each.
STEERING = ((0, 0), (1.3, 0), (1.3, 90), (1.3, -90), (0, 0), (3, -90), (3, 180), (0.9, 135), (0, 0))
TARGET, ARRIVED, GIVING_UP = 10.0, 0.5, 30  # metres, metres and seconds


def trials(athlete: Athlete, data: DataSet | None) -> dict[str, Figures]:
    """By name. A steered body is also tried on those of the walking clips in `data` that it never saw."""
    count = EPISODES
    if athlete.swims:
        return {"targets 10 m away": _swim(athlete, count)}
    if athlete.skills:
        found = {f"skill {skill.name}": _skill(athlete, skill, count) for skill in athlete.skills}
        return found | ({"switches": _switches(athlete, count)} if sum(map(_moving, athlete.skills)) > 1 else {})
    found = {"steering": _steer(athlete, count), "10° hills": _hills(athlete, count)}
    found |= {
        f"200 N push, {name}": _push(athlete, speed, count) for name, speed in (("standing", 0), ("walking", WALK))
    }
    seen = athlete.about["clips"]
    if data and (clips := [clip for clip in walks(athlete.body, data) if clip.name not in seen]):
        found["unseen clips"] = _clips(athlete, clips)
    return found


def _ways(rng: np.random.Generator, count: int) -> Floats:
    return rot.turn(np.array([0.0, 1.0]), rng.uniform(-np.pi, np.pi, count))


def _episodes(
    walker: Walker,
    frames: int,
    command: Callable[[int], Command],
    push: float,
    watch: Callable[[int], None] | None = None,
) -> Figures:
    """Each is pushed once, from any side, at some time between its third second and its fifth."""
    rng, fell = np.random.default_rng(0), np.zeros(walker.count, bool)
    times, forces = rng.integers(3 * FPS, 5 * FPS, walker.count), push * _ways(rng, walker.count)
    for frame in range(frames):
        walker.shove(forces * (times == frame)[:, None])
        walker.step(command(frame))
        fell |= walker.signals()["fallen"][:, 0] > 0
        if watch:
            watch(frame)
    return {"success_percent": 100 * float(1 - fell.mean())}


def _skill(athlete: Athlete, skill: Skill, count: int) -> Figures:
    """A loop must last; another skill, begun from the slowest loop, must be done and a second more stood through."""
    slowest = min((each for each in athlete.skills if each.loops), key=lambda each: each.speed)
    walker, errors = Walker(replace(athlete, skills=[skill] if skill.loops else [slowest, skill]), World(), count), []
    frames = LASTING * FPS if skill.loops else len(skill.frames) + round(2.4 * FPS)

    def watch(frame: int) -> None:
        if frame % 10 == 0:
            ours, theirs = walker.pose().positions, walker.planned().positions
            errors.append(rot.length(ours - ours[:, :1] - theirs + theirs[:, :1]).mean())

    found = _episodes(walker, frames, lambda frame: Command((0, 1), gait="jump" * (frame == FPS // 2)), NUDGE, watch)
    return found | {"joint_error_cm": 100 * float(np.mean(errors))}


def _moving(skill: Skill) -> bool:
    return len(skill.frames) > 1


def _switches(athlete: Athlete, count: int) -> Figures:
    """Up through the loops and down again, turning; then from the fastest to each other skill, and back to it.

    Each episode keeps its own time, up to a second late, so that the switches fall on every part of a stride.
    """
    speeds = sorted(skill.speed for skill in athlete.skills if skill.loops)
    longest = max(len(skill.frames) for skill in athlete.skills) + 2 * HOLD
    rows = [(speed, False) for speed in [*speeds, *speeds[-2::-1], speeds[-1]] for _ in range(HOLD)]
    for _ in range(len(athlete.skills) - len(speeds)):
        rows += [(speeds[-1], frame == 0) for frame in range(longest + HOLD)]
    table, late = np.array(rows), np.random.default_rng(1).integers(FPS, size=count)

    def command(frame: int) -> Command:
        speed, jump = table[np.maximum(frame - late, 0)].T
        way = rot.turn(np.array([0.0, 1.0]), np.radians(90 * (frame // (2 * HOLD))))
        return Command(speed[:, None] * way, gait=["jump" * bool(each) for each in jump])

    return _episodes(Walker(athlete, World(), count), len(rows), command, NUDGE)


def _steer(athlete: Athlete, count: int) -> Figures:
    walker, places, hold = Walker(athlete, World(), count), [], 5 * FPS
    wanted = np.array([rot.turn(np.array([0.0, speed]), np.radians(heading)) for speed, heading in STEERING])
    found = _episodes(
        walker,
        hold * len(wanted),
        lambda f: Command(wanted[f // hold]),
        NUDGE,
        lambda _: places.append(walker.position),
    )
    steady = np.array(places).reshape(len(wanted), hold, count, 2)[:, [-1 - FPS, -1]]
    misses = rot.length(steady[:, 1] - steady[:, 0] - wanted[:, None]).mean(axis=1)[wanted.any(axis=1)]
    return found | {"speed_error_percent": 100 * float((misses / rot.length(wanted[wanted.any(axis=1)])).max())}


def _hills(athlete: Athlete, count: int) -> Figures:
    """Ridges four metres up and four down, crossed at a walk in every direction."""
    across = np.arange(-300, 301) * CELL
    ridges = np.maximum(np.abs((across + 4) % 8 - 4), 0.5) * np.tan(SLOPE)
    walker, ways = (
        Walker(athlete, World(np.tile(ridges[:, None], len(across))), count),
        _ways(np.random.default_rng(1), count),
    )
    return _episodes(walker, LASTING * FPS, lambda _: Command(WALK * ways), 0)


def _push(athlete: Athlete, speed: float, count: int) -> Figures:
    return _episodes(Walker(athlete, World(), count), 9 * FPS, lambda _: Command((0, speed)), PUSH)


def _clips(athlete: Athlete, clips: list[Clip]) -> Figures:
    takes = [captured(Moments(athlete.body), clip) for clip in clips]
    plans, ends = joined(takes), np.cumsum([len(take.room) for take in takes]) - 1
    frames, fell = np.r_[0, ends[:-1] + 1], np.zeros(len(clips), bool)
    tracker = Tracker(athlete.body, World(), len(clips))
    tracker.start(np.arange(len(clips)), plans.moments[frames], np.zeros((len(clips), 2)), np.zeros(len(clips)))
    while (frames < ends).any():
        coming = plans.moments[np.minimum(frames[:, None] + np.arange(AHEAD[-1] + 1), ends[:, None])]
        tracker.act(athlete.policy.act(tracker.observe(coming[:, AHEAD], plans.flipped[frames])))
        tracker.advance(coming[:, 1 : DECIDING + 1])
        fell |= tracker.fallen(coming[:, DECIDING]) & (frames < ends)
        frames = np.minimum(frames + DECIDING, ends)
    return {"success_percent": 100 * float(1 - fell.mean()), "clips": len(clips)}


def _swim(athlete: Athlete, count: int) -> Figures:
    """From rest, so the speed takes in the turn towards the target. A success also keeps within 0.5 m of its depth."""
    swimmer, targets = Swimmer(athlete, count), TARGET * _ways(np.random.default_rng(0), count)
    seconds, strayed = np.full(count, np.inf), np.zeros(count)
    for frame in range(GIVING_UP * FPS):
        left = targets - swimmer.position
        seconds[(rot.length(left)[:, 0] < ARRIVED) & np.isinf(seconds)] = frame / FPS
        if np.isfinite(seconds).all():
            break
        swimmer.step(Command(TOP_SPEED * rot.unit(left)))
        strayed = np.maximum(strayed, np.abs(swimmer.signals()["depth"][:, 0] - DEPTH) * np.isinf(seconds))
    speeds = (TARGET - ARRIVED) / seconds
    success = 100 * float(((speeds >= 0.5) & (strayed < 0.5)).mean())
    return {"success_percent": success, "speed_m_s": float(speeds.mean()), "depth_error_cm": 100 * float(strayed.max())}

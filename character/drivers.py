"""Drivers make the commands of a run: from a script, along a path, or at random."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.pose import Pose, stack

from .command import Command
from .controller import Controller

SPACING = 0.02  # metres between the points of a path, once resampled
SETTLE_SECONDS = 1.5  # of standing, at the end of a path


def record(controller: Controller, commands: Iterable[Command]) -> Pose:
    """(frames, count, joints)."""
    return stack([controller.step(command) for command in commands])


def script(rows: Sequence[tuple[float, Command]]) -> Iterator[Command]:
    """A row holds from its time until the next row's; the last row's time ends the run."""
    frame = 0
    for (end, _), command in zip(rows, [Command(), *(command for _, command in rows)], strict=False):
        while frame < round(end * FPS):
            frame += 1
            yield command


def follow(controller: Controller, path: Floats, speed: float) -> Iterator[Command]:
    """Start one character at the first of the points (n, 2), facing the second, and walk it to the last.

    The command is the path's own direction, taken as far ahead as the controller lags, and a pull back to the line.
    """
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    marks = np.linspace(0, along[-1], max(2, round(along[-1] / SPACING) + 1))
    points = np.stack([np.interp(marks, along, column) for column in path.T], axis=1)
    tangents, lag = rot.unit(np.gradient(points, axis=0)), controller.lag
    controller.reset(points[0], np.arctan2(*tangents[0]))
    nearest, lead, bias = 0, max(1, round(speed * lag / SPACING)), 0.0
    for _ in range(round((3 * along[-1] / speed + 10) * FPS)):  # a character held up by an obstacle gives up
        position = controller.position[0]
        nearest += int(np.linalg.norm(points[nearest : nearest + 2 * lead + 10] - position, axis=1).argmin())
        if nearest + lead >= len(points):
            break
        ahead = rot.unit(points[min(nearest + lead + lead // 2 + 1, len(points) - 1)] - points[nearest + lead // 2])
        aside = tangents[nearest, ::-1] * [1, -1]
        error = float((points[nearest] - position) @ aside)
        bias = float(np.clip(bias + np.clip(error, -0.05, 0.05) * 0.06 / lag**2 / FPS, -0.1, 0.1))
        yield Command(speed * rot.unit(speed * ahead + aside * (error * 0.4 / lag + bias)))
    yield from [Command()] * round(SETTLE_SECONDS * FPS)


def random_stick(
    rng: np.random.Generator, count: int, speeds: Sequence[float], gaits: Sequence[str] = (), strafing: float = 0.25
) -> Iterator[Command]:
    """A restless player, without end: pushes, sweeps, reversals, releases, strafes and turns on the spot.

    `speeds` are drawn from evenly, and between neighbours; `strafing` is the share of moves with the facing held.
    """
    course, speed, sweep, left = np.zeros((4, count))
    facing, gait = np.full(count, np.nan), [""] * count
    while True:
        for who in np.flatnonzero(left <= 0):
            left[who] = rng.uniform(0.2, 1) if rng.random() < 0.15 else rng.uniform(1.2, 4)
            looks = course[who] if np.isnan(facing[who]) else facing[who]
            moving = rng.random() < (0.78 if speed[who] else 0.85)
            speed[who] = np.interp(rng.random(), np.linspace(0, 1, len(speeds)), speeds) * moving
            change = rng.choice([0, rng.normal(0, 0.7), rng.uniform(-np.pi, np.pi), np.pi], p=[0.25, 0.25, 0.38, 0.12])
            sweep[who] = rng.normal(0, 0.8) * (rng.random() < 0.25)
            course[who], facing[who] = looks + change * moving, np.nan
            if rng.random() < strafing:
                facing[who] = looks + change * (not moving or rng.random() < 0.25)
                course[who] = facing[who] + rng.integers(8) * np.pi / 4 + rng.normal(0, 0.2)
                speed[who] *= rng.uniform(0.35, 0.8)
            gait[who] = str(rng.choice(gaits)) if gaits and rng.random() < 0.25 else ""
        left -= 1 / FPS
        course += sweep * (speed > 0) / FPS
        yield Command(np.stack([np.sin(course), np.cos(course)], axis=1) * speed[:, None], facing.copy(), list(gait))

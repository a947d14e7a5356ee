"""A random player, to train on and to test with."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from locomotion.command import Command
from mocap.base.arrays import Bools
from mocap.clip import FPS

# Shares: of the moves, that change the style or go at its own speed; and of those changes.
RESTYLING, AT_OWN_SPEED = 0.3, 0.55
DEFAULT_STYLE, BLENDING = 0.5, 0.25


def random_stick(
    rng: np.random.Generator,
    count: int,
    speeds: Sequence[float],
    gaits: Sequence[str] = (),
    strafing: float = 0.25,
    styles: Mapping[str, float] | None = None,
    calm: Bools | None = None,
) -> Iterator[Command]:
    """A restless player, without end: pushes, sweeps, reversals, releases, strafes and turns on the spot.

    `speeds` are drawn from evenly, and between neighbours; `strafing` is the share of moves with the facing held.
    `styles` have the speed that each is usually asked at. Those who are `calm` (count,) hold a course for longer,
    and neither strafe nor ask for a gait.
    """
    course, speed, sweep, left = np.zeros((4, count))
    facing, gait = np.full(count, np.nan), [""] * count
    style: list[dict[str, float]] = [{}] * count
    while True:
        for who in np.flatnonzero(left <= 0):
            left[who] = rng.uniform(0.2, 1) if rng.random() < 0.15 else rng.uniform(1.2, 4)
            looks = course[who] if np.isnan(facing[who]) else facing[who]
            moving = rng.random() < (0.78 if speed[who] else 0.85)
            speed[who] = np.interp(rng.random(), np.linspace(0, 1, len(speeds)), speeds) * moving
            if styles and rng.random() < RESTYLING:
                style[who] = _random_style(rng, list(styles))
            if styles and style[who] and rng.random() < AT_OWN_SPEED:
                speed[who] = styles[next(iter(style[who]))] * rng.normal(1, 0.12) * moving
            change = rng.choice([0, rng.normal(0, 0.7), rng.uniform(-np.pi, np.pi), np.pi], p=[0.25, 0.25, 0.38, 0.12])
            sweep[who] = rng.normal(0, 0.8) * (rng.random() < 0.25)
            course[who], facing[who] = looks + change * moving, np.nan
            steady = calm is not None and calm[who]
            if rng.random() < strafing and not steady:
                facing[who] = looks + change * (not moving or rng.random() < 0.25)
                course[who] = facing[who] + rng.integers(8) * np.pi / 4 + rng.normal(0, 0.2)
                speed[who] *= rng.uniform(0.35, 0.8)
            gait[who] = str(rng.choice(gaits)) if gaits and rng.random() < 0.25 else ""
            if steady:
                left[who], sweep[who], gait[who] = rng.uniform(3, 6) if moving else left[who] / 2, 0, ""
        left -= 1 / FPS
        course += sweep * (speed > 0) / FPS
        velocity = np.stack([np.sin(course), np.cos(course)], axis=1) * speed[:, None]
        yield Command(velocity, facing.copy(), list(gait), list(style) if styles else None)


def _random_style(rng: np.random.Generator, names: list[str]) -> dict[str, float]:
    if rng.random() < DEFAULT_STYLE:
        return {}
    first, second = rng.choice(len(names), 2).tolist()
    share = rng.uniform(0.5, 1) if rng.random() < BLENDING else 1.0
    return {names[first]: share} | ({names[second]: 1 - share} if first != second else {})

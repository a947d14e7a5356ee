"""Terrain from a preset, an array or a picture, and random patches to train on."""

from collections.abc import Callable
from functools import cache
from os import PathLike
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, WrongArgument, at, naming

from .ground import CELL, World

PRESET_METRES = 60
IMAGE_RANGE = 2.0  # metres from black to white
MOST_CELLS = 8193**2
HIGHEST = 10_000.0  # metres
CLIFF = 0.5  # metres of rise within two cells
MOST_POSTS = 50_000


def _grid(metres: float) -> tuple[Floats, Floats]:
    """x and z of every height, which broadcast to [z, x]."""
    marks = np.arange(-round(metres / 2 / CELL), round(metres / 2 / CELL) + 1, dtype=np.float32) * CELL
    return marks[None], marks[:, None]


def _noise(rng: np.random.Generator, metres: float, wavelength: float, slope: float) -> Floats:
    """Smooth random ground with features about `wavelength` metres across, and `slope` as its typical gradient."""
    x, z = _grid(metres)
    across, along = rng.normal(0, 2 * np.pi / wavelength / np.sqrt(2), (2, 1, 12))
    first, second = z * along + rng.uniform(0, 2 * np.pi, 12), x.T * across
    heights = np.sin(first) @ np.cos(second).T + np.cos(first) @ np.sin(second).T
    return (heights * slope / np.sqrt((across**2 + along**2).sum() / 2)).astype(np.float32)


def _terraced(heights: Floats, rise: float) -> Floats:
    return np.round(heights / rise) * np.float32(rise)


def _ridges(slope: float) -> Floats:
    """Up, level, down and level again along +Z, starting from level ground."""
    x, z = _grid(PRESET_METRES)
    return np.clip(np.abs((z + 7) % 14 - 7) - 2, 0, 3) * slope + 0 * x


def _walls() -> World:
    posts = [(x, z, 0.25, 1.2) for z in (-6, 6) for x in np.arange(-4, 4.1, 0.2)]
    return World(obstacles=np.array([*posts, (3, 2.5, 0.5, 2), (-3, 2, 0.8, 1), (-2, -3, 0.4, 2), (4, -2, 0.6, 0.8)]))


@cache
def _playground() -> World:
    """A level yard with a stepped terrace, a ramped one, stones, pillars and a wall, in a ring of hills."""
    (x, z), rng = _grid(PRESET_METRES), np.random.default_rng(3)

    def inside(middle_x: float, middle_z: float, half_width: float, half_depth: float) -> Floats:
        return np.maximum(np.minimum(half_width - np.abs(x - middle_x), half_depth - np.abs(z - middle_z)), 0)

    def eased(share: Floats) -> Floats:
        return 0.5 - 0.5 * np.cos(np.pi * np.clip(share, 0, 1))

    stairs = 0.15 * np.minimum(np.ceil(inside(-4.5, 9, 3.55, 3.55) / 0.4), 6)
    ramps = np.minimum(0.3 * inside(6, 10, 4.5, 4.5), 0.9)
    stones = np.maximum(_noise(rng, PRESET_METRES, 1.8, 0.28), 0) * eased(inside(7, -5, 3.5, 3.5))
    hills = (_noise(rng, PRESET_METRES, 13, 0.14) + 1.6) * eased((np.hypot(x, z) - 15) / 9)
    pillars = [(-5 - 1.1 * (row % 2), 2.5 - 2.5 * row, 0.3, 2.2) for row in range(4)] + [(4.5, 2, 0.7, 0.8)]
    wall = [(9 * np.sin(angle), -9 * np.cos(angle), 0.25, 1.0) for angle in np.arange(-0.4, 0.21, 0.02)]
    return World((stairs + ramps + stones + hills).astype(np.float32), np.array(pillars + wall))


PRESETS: dict[str, Callable[[], World]] = {
    "flat": World,
    "hills": lambda: hills(np.random.default_rng(0), PRESET_METRES),
    "slopes": lambda: World(_ridges(0.3)),
    "stairs": lambda: World(_terraced(_ridges(0.375), 0.15)),
    "rocks": lambda: World(np.maximum(_noise(np.random.default_rng(0), PRESET_METRES, 1.6, 0.3), 0)),
    "walls": _walls,
    "playground": _playground,
}


def hills(rng: np.random.Generator, metres: float) -> World:
    return World(_noise(rng, metres, 9, 0.17))


def random_patch(rng: np.random.Generator, metres: float) -> World:
    """Hills, often with steps or stones on them."""
    heights = _noise(rng, metres, rng.uniform(5, 14), rng.uniform(0.08, 0.28))
    if (kind := rng.random()) < 0.2:
        heights = _terraced(heights, rng.uniform(0.08, 0.18))
    elif kind < 0.4:
        heights = heights / 2 + np.maximum(_noise(rng, metres, rng.uniform(1.2, 2.5), 0.2), 0)
    return World(heights)


def rough_patch(rng: np.random.Generator, metres: float) -> World:
    """A flight of steps, terraces or stones, with level ground at zero all round."""
    x, z = _grid(metres)
    inside = metres / 2 - np.maximum(np.abs(x), np.abs(z))
    rise = rng.uniform(0.08, 0.16)
    border = np.minimum(inside / 2, 1)
    kind = rng.random()
    if kind < 0.45:
        flight = np.minimum(inside / rng.uniform(0.38, 0.65), rng.integers(5, 10))
        return World(_terraced(flight * rise * rng.choice([-1, 1]), rise).astype(np.float32))
    if kind < 0.6:
        return World(_terraced(_noise(rng, metres, rng.uniform(6, 10), 0.2) * border, rise))
    return World(np.maximum(_noise(rng, metres, rng.uniform(1.2, 2.2), rng.uniform(0.2, 0.36)), 0) * border)


def _cliff_posts(heights: Floats) -> Floats:
    """Obstacles, buried out of sight, along the foot of every rise that no leg could climb."""
    foot = np.zeros(heights.shape, bool)
    for grid, marks in ((heights, foot), (heights.T, foot.T)):
        rise = grid[2:] - grid[:-2]
        marks[:-2] |= (rise > CLIFF) & (grid[1:-1] - grid[:-2] > CLIFF / 4)
        marks[2:] |= (rise < -CLIFF) & (grid[1:-1] - grid[2:] > CLIFF / 4)
    rows, columns = np.unravel_index(np.flatnonzero(foot)[: MOST_POSTS + 1], foot.shape)
    places = (np.c_[columns, rows] - (np.array(heights.shape[::-1]) - 1) / 2) * CELL
    world, around = World(heights), np.array([[0, 0], [0.4, 0], [-0.4, 0], [0, 0.4], [0, -0.4]])
    ground = world.height(places[:, None] + around)
    return np.c_[places, np.full(len(places), 0.3), 2 * (ground.min(axis=1) - ground[:, 0]) - 0.3]


def _read_heights(path: Path) -> Floats:
    from PIL import Image

    try:
        if path.suffix.lower() == ".npy":
            return np.lib.format.open_memmap(path, mode="r")
        with Image.open(path) as image:
            if image.mode == "F":
                return np.asarray(image) * IMAGE_RANGE
            deep = image.mode.startswith("I")
            return np.asarray(image if deep else image.convert("L")) * (IMAGE_RANGE / (65535 if deep else 255))
    except (ValueError, OSError, EOFError, SyntaxError, TokenError, Image.DecompressionBombError):
        raise FootworkError(at(path, "is neither a .npy of numbers nor an image that can be read")) from None


def load_terrain(terrain: str | PathLike[str] | ArrayLike | None) -> World:
    if terrain is None:
        return World()
    if isinstance(terrain, str) and terrain in PRESETS:
        return PRESETS[terrain]()
    if not isinstance(terrain, str | PathLike):
        try:
            return _world_of(np.asarray(terrain))
        except (FootworkError, ValueError) as error:
            raise WrongArgument(f"terrain: {error if isinstance(error, FootworkError) else 'is not a grid'}") from None
    if not (path := Path(terrain)).is_file():
        raise FootworkError(at(path, f"no such file; the preset terrains are {', '.join(PRESETS)}"))
    heights = _read_heights(path)
    with naming(path):
        return _world_of(heights)


def _world_of(heights: np.ndarray) -> World:
    if heights.ndim != 2 or heights.dtype.kind not in "fiu" or min(heights.shape) < 2:
        raise FootworkError("must hold a grid of heights, [z, x], at least 2 by 2")
    if heights.size > MOST_CELLS:
        raise FootworkError(f"has {heights.size:,} heights; the most is {MOST_CELLS:,}")
    if not (sound := (heights > -HIGHEST) & (heights < HIGHEST)).all():
        row, column = np.unravel_index(sound.argmin(), sound.shape)
        raise FootworkError(f"the height at row {row}, column {column} is not a number within 10 km of zero")
    heights = np.array(heights, np.float32, order="C")
    if len(posts := _cliff_posts(heights)) > MOST_POSTS:
        raise FootworkError(f"has too many cliffs to walk on; heights are metres, in cells of {CELL} m")
    return World(heights, posts)

"""A start, a goal and obstacles on flat ground, and their file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from locomotion.drivers.tables import MAX_METRES
from mocap.base.arrays import Floats
from mocap.base.documents import check_version, document, fields, items, number
from mocap.base.errors import FootworkError

VERSION = 1
MAX_OBSTACLES = 500
MIN_SIZE, MAX_SIZE = 0.01, 20.0  # metres, of an obstacle's radius and height


@dataclass(frozen=True, eq=False)
class Scene:
    start: Floats  # (2,), as (x, z)
    goal: Floats
    obstacles: Floats = field(default_factory=lambda: np.zeros((0, 4)))  # as a World's: x, z, radius and height

    def gaps(self, places: Floats) -> Floats:
        """(..., obstacles): from (..., 2) places to each obstacle's side; negative inside it."""
        x, z, radius, _ = self.obstacles.T
        return np.sqrt((x - places[..., :1]) ** 2 + (z - places[..., 1:]) ** 2) - radius


def _place(value: Any, what: str) -> list[float]:
    pair = items(value, what, "[x, z] in metres", 2)
    return [
        number(part, f"the {axis} of {what}", -MAX_METRES, MAX_METRES) for axis, part in zip("xz", pair, strict=True)
    ]


def _obstacle(value: Any, what: str) -> list[float]:
    given = fields(value, what, ("at", "radius", "height"))
    sizes = (number(given[key], f"the {key} of {what}, in metres,", MIN_SIZE, MAX_SIZE) for key in ("radius", "height"))
    return [*_place(given["at"], f"the place of {what}"), *sizes]


def read_scene(path: Path) -> Scene:
    with document(path) as content:
        check_version(content, VERSION)
        given = fields(content, "the scene", ("start", "goal"), ("obstacles", "format_version"))
        listed = items(given.get("obstacles", []), "the obstacles", "a list")
        if len(listed) > MAX_OBSTACLES:
            raise FootworkError(f"has {len(listed):,} obstacles, and the limit is {MAX_OBSTACLES}")
        obstacles = [_obstacle(value, f"obstacle {index}") for index, value in enumerate(listed, 1)]
        start, goal = (np.array(_place(given[key], f"the {key}")) for key in ("start", "goal"))
        return Scene(start, goal, np.reshape(obstacles, (-1, 4)))

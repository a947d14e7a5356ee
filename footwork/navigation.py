"""Opening a navigator."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap.errors import FootworkError, at
from motiongraph.graph import read_graph
from motiongraph.navigation.features import JUMPS
from motiongraph.navigation.moves import Moves
from motiongraph.navigation.navigator import Navigator
from motiongraph.navigation.scene import LARGEST, read_scene
from motiongraph.navigation.style import load_style


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except FootworkError as error:
        raise FootworkError(at(path, str(error))) from None


def read_moves(graph: Path) -> Moves:
    steps = read_graph(graph).steps
    with blaming(graph):
        return Moves(steps)


def open_navigator(graph: Path, scene: Path, style: str, jumping: bool = True) -> Navigator:
    """A `Guided` character at the scene's start, with its way planned. `style` is as `--style` takes it.

    Without `jumping` it takes every obstacle to be tall.
    """
    place, weights, moves = read_scene(scene), load_style(style), read_moves(graph)
    if not jumping:
        weights[JUMPS] = 0
        place = replace(place, obstacles=np.c_[place.obstacles[:, :3], np.full(len(place.obstacles), LARGEST)])
    with blaming(graph):
        moves.check_style(weights)
    with blaming(scene):
        return Navigator(moves, place, weights)

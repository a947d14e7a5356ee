"""Opening a navigator."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap.base.errors import naming
from motiongraph.graph import read_graph
from motiongraph.navigation.features import JUMPS
from motiongraph.navigation.moves import Moves
from motiongraph.navigation.navigator import Navigator
from motiongraph.navigation.scene import MAX_SIZE, read_scene
from motiongraph.navigation.style import load_style


def read_moves(graph: Path) -> Moves:
    steps = read_graph(graph).steps
    with naming(graph):
        return Moves(steps)


def open_navigator(graph: Path, scene: Path, style: str, jumping: bool = True) -> Navigator:
    """A `Guided` character at the scene's start, with its route planned. `style` is as `--style` takes it.

    Without `jumping` it takes every obstacle to be tall.
    """
    place, weights, moves = read_scene(scene), load_style(style), read_moves(graph)
    if not jumping:
        weights[JUMPS] = 0
        place = replace(place, obstacles=np.c_[place.obstacles[:, :3], np.full(len(place.obstacles), MAX_SIZE)])
    with naming(graph):
        moves.check_style(weights)
    with naming(scene):
        return Navigator(moves, place, weights)

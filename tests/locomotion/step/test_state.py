"""What each controller declares as its state is all of it, and a snapshot shares the rest."""

from copy import deepcopy

import numpy as np
import pytest

import footwork
from mocap.base.snapshots import Immutable, state_of
from tests.folders import FIXTURES

FILES = [FIXTURES / name for name in ("matching-database-2.h5", "graph-2.h5", "policy-2.h5")]


def arrays_in(value, path="", seen=None):
    """Every array that can be reached from an object, by its path."""
    seen = set() if seen is None else seen
    if id(value) in seen or isinstance(value, Immutable | type):
        return {}
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return {path: value}
    parts = dict(enumerate(value)) if isinstance(value, list | tuple) else getattr(value, "__dict__", {})
    return {
        key: array for name, part in parts.items() for key, array in arrays_in(part, f"{path}.{name}", seen).items()
    }


@pytest.mark.parametrize("name", ["mann", "physics", "swimmer", "evolved-raptor", *FILES], ids=str)
def test_every_array_with_a_row_for_each_character_is_declared(name):
    three, two = (footwork.load(name, count) for count in (3, 2))
    for crowd in (three, two):
        crowd.step(footwork.Command((0, 1)))
    ours, theirs, declared = arrays_in(three.inner), arrays_in(two.inner), state_of(three.inner)
    rows = {path: array for path, array in ours.items() if array.shape != theirs[path].shape}
    assert rows and all(len(array) == 3 for array in declared)
    assert [path for path, array in rows.items() if not any(np.shares_memory(array, each) for each in declared)] == []


@pytest.mark.parametrize("name", ["mann", *FILES[:2]], ids=str)
def test_a_snapshot_copies_no_weights_or_frames(name):
    hero = footwork.load(name, terrain="hills")
    hero.step(footwork.Command((0, 1)))
    own = {id(array) for array in arrays_in(hero).values()}
    copied = [array for array in arrays_in(deepcopy(hero)).values() if id(array) not in own]
    assert 1000 < sum(array.nbytes for array in copied) < 30_000

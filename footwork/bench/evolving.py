"""Trying the dog's genomes, with every term of their fitness; and a habitat of thirty creatures that learn."""

from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from mocap.clip import FPS

from ..api import MODELS
from . import Row, seconds
from ._rollouts import PEER, TARGET, whole_and_bare

GENOMES, RESIDENTS, LIVED = 56, 30, 5  # and seconds


def measure(clips: Path | None) -> Iterator[Row]:
    from creatures.creature import read_creature
    from creatures.fitness import FIRST_STARTS, STRETCH, STRETCHES, Course
    from creatures.habitat import TICK, Habitat

    dog = read_creature(MODELS / "evolved-dog.json")  # it does not fall, so every walk is simulated to its end
    course = Course(dog.anatomy, 0)
    whole, bare = whole_and_bare(lambda: course.walks(np.tile(dog.genes, (GENOMES, 1)), FIRST_STARTS))
    walked = GENOMES * len(FIRST_STARTS) * STRETCHES * STRETCH * dog.anatomy.beat
    what, unit = "the dog's genomes", "simulated s a second"
    yield Row(what, unit, walked / whole, PEER, walked / bare, TARGET, higher_is_better=True)
    yield Row(what, unit, walked / whole, "real time", 1, 100, higher_is_better=True)

    habitat = Habitat()
    for creature in islice(cycle(map(read_creature, sorted(MODELS.glob("*.json")))), RESIDENTS):
        habitat.admit(creature)
    spent = sum(seconds(habitat.tick, 1) for _ in range(LIVED * FPS // TICK))
    yield Row(f"a habitat of {RESIDENTS}", unit, LIVED / spent, "real time", 1, 1, higher_is_better=True)

"""Evaluating the dog's genomes, with every term of their fitness; and a habitat of thirty creatures that learn."""

from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from footwork.methods import MODELS
from mocap.clip import FPS

from . import Row, seconds
from ._rollouts import PEER, TARGET, whole_and_bare

GENOMES, RESIDENTS, SECONDS = 56, 30, 5


def measure(clips: Path | None) -> Iterator[Row]:
    from physanim.creatures.creature import read_creature
    from physanim.creatures.evolution.fitness import FIRST_STARTS, SEGMENT, SEGMENTS, Evaluator
    from physanim.creatures.habitat.world import TICK, Habitat

    dog = read_creature(MODELS / "evolved-dog.json")  # it does not fall, so every walk is simulated to its end
    evaluator = Evaluator(dog.anatomy, 0)
    whole, bare = whole_and_bare(lambda: evaluator.evaluate(np.tile(dog.genes, (GENOMES, 1)), FIRST_STARTS))
    walked = GENOMES * len(FIRST_STARTS) * SEGMENTS * SEGMENT * dog.anatomy.time_unit
    what, unit = "the dog's genomes", "simulated s a second"
    yield Row(what, unit, walked / whole, PEER, walked / bare, TARGET, higher_is_better=True)
    yield Row(what, unit, walked / whole, "real time", 1, 100, higher_is_better=True)

    habitat = Habitat()
    for creature in islice(cycle(map(read_creature, sorted(MODELS.glob("*.json")))), RESIDENTS):
        habitat.admit(creature)
    spent = sum(seconds(habitat.tick, 1) for _ in range(SECONDS * FPS // TICK))
    yield Row(f"a habitat of {RESIDENTS}", unit, SECONDS / spent, "real time", 1, 1, higher_is_better=True)

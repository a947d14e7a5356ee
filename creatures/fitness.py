"""Trying genomes: each walks from several perturbed starts, and its terms are averaged."""

from collections.abc import Mapping

import numpy as np

from mocap import rotations as rot
from mocap.arrays import Floats
from mocap.clip import FPS

from .anatomy import Anatomy
from .conduct import conduct, went_down
from .genome import motions_of
from .muscles import Troop
from .species import WEIGHTS

FIRST_STARTS, FURTHER_STARTS = range(2), range(2, 8)  # that every genome makes, and those that may breed
FINE = (2, 5)  # the starts at half the time step, which a gait that lives off the simulator's errors fails
HALTS = (3, 4, 6)  # those that end by coming to a stand
STRETCH, STRETCHES = 8, 4  # beats between jolts, and how many in a walk; the first only gets it going
FALLING = [*WEIGHTS].index("falling")
JOLT = np.array([0.04, 0, 0.04, 0.04, 0.04, 0.04])  # the deviations of a jolt's velocity and spin, in the body's units


def terms_of(walks: Floats) -> Floats:
    """(..., terms), from (..., starts, terms).

    That for speed is a square root, or standing still, which has no faults, would beat every clumsy first step.
    """
    terms = walks.mean(axis=-2)
    terms[..., 0] = np.sign(terms[..., 0]) * np.sqrt(np.abs(terms[..., 0]))
    return terms.round(4)


def fitness_of(terms: Floats, weights: Mapping[str, float]) -> Floats:
    """From (..., terms), in the order of WEIGHTS."""
    return terms @ [weights[name] * (1 if name == "speed" else -1) for name in WEIGHTS]


def metres_a_second(anatomy: Anatomy, terms: Floats) -> Floats:
    return terms[..., 0] * np.abs(terms[..., 0]) * anatomy.height / anatomy.beat


def jolts(anatomy: Anatomy, rng: np.random.Generator, count: int) -> Floats:
    return rng.normal(0, JOLT, (count, 6)) * np.repeat([anatomy.height, 1], 3) / anatomy.beat


class Course:
    """One seed gives every genome the same starts, so a score never changes."""

    def __init__(self, anatomy: Anatomy, seed: int, threads: int = 1) -> None:
        self._anatomy, self._seed = anatomy, seed
        self._troops = [Troop(anatomy, threads, fine) for fine in (False, True)]

    def walks(self, genes: Floats, starts: range) -> Floats:
        """(count, starts, terms), from (count, genes). One that falls is spared the later starts, and taken to fall."""
        walks, going = np.zeros((len(genes), len(starts), len(WEIGHTS))), np.arange(len(genes))
        for index, start in enumerate(starts):
            if len(going):
                walks[going, index:] = self._walk(genes[going], start)[:, None]
                going = going[walks[going, index, FALLING] == 0]
        return walks

    def _walk(self, genes: Floats, start: int) -> Floats:
        """From one start. `falling` is a half for any fall, and up to a half more for the time that it lost."""
        anatomy, troop, rng = self._anatomy, self._troops[start in FINE], np.random.default_rng([self._seed, start])
        motions, going = motions_of(anatomy, genes), np.arange(len(genes))
        sums, heading = {name: np.zeros(len(genes)) for name in WEIGHTS}, np.zeros(len(genes))
        frames = round(STRETCH * anatomy.beat * FPS)
        troop.muster(genes[:, 0])
        troop.strides += rng.random()
        for stretch in range(STRETCHES):
            troop.jolt(jolts(anatomy, rng, 1))
            seen = conduct(anatomy, troop.tempos, *troop.play(motions[going], frames))
            up = ~seen.fell & troop.simulation.sound
            sums["falling"][going[~up]] = 1 - 0.5 * stretch / STRETCHES
            turn = rot.wrap(seen.heading - heading[going]) / STRETCH
            for name, values in (seen.terms | {"veering": turn}).items() if stretch else ():
                sums[name][going[up]] += values[up] / (STRETCHES - 1)
            heading[going], going = seen.heading, going[up]
            troop.keep(up)
            if not len(going):
                break
        if len(going) and start in HALTS:
            track = troop.play(0 * motions[going], 2 * frames)[0]
            sums["falling"][going[went_down(anatomy, track)]] = 0.5
        sums["veering"] = np.abs(sums["veering"])
        return np.stack(list(sums.values()), axis=1)

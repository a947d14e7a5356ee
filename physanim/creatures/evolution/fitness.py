"""Fitness: each genome walks from several perturbed starts, and its terms are averaged."""

from collections.abc import Mapping

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.clip import FPS
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.body.batch import BodyBatch
from physanim.creatures.body.measures import fell_during, measure_gait
from physanim.creatures.body.species import WEIGHTS

from .genome import motions_of

FIRST_STARTS, FURTHER_STARTS = range(2), range(2, 8)  # that every genome makes, and those that may breed
HALF_STEP_STARTS = (2, 5)  # at half the time step, which a gait that exploits the simulator's errors fails
STOPPING_STARTS = (3, 4, 6)  # those that end by coming to a stand
SEGMENT, SEGMENTS = 8, 4  # time units between perturbations, and how many in a roll-out; the first is not scored
PERTURBATION = np.array([0.04, 0, 0.04, 0.04, 0.04, 0.04])  # deviations of velocity and spin, in the body's units
LATEST_FALL = 0.5  # the `falling` term for a fall at the very end; it is 1 for one at the start
FALLING = [*WEIGHTS].index("falling")


def terms_of(rollouts: Floats) -> Floats:
    """(..., terms), from (..., starts, terms).

    That for speed is a square root, or standing still, which has no faults, would beat every clumsy first step.
    """
    terms = rollouts.mean(axis=-2)
    terms[..., 0] = np.sign(terms[..., 0]) * np.sqrt(np.abs(terms[..., 0]))
    return terms.round(4)


def fitness_of(terms: Floats, weights: Mapping[str, float]) -> Floats:
    """From (..., terms), in the order of WEIGHTS."""
    return terms @ [weights[name] * (1 if name == "speed" else -1) for name in WEIGHTS]


def metres_a_second(anatomy: Anatomy, terms: Floats) -> Floats:
    return terms[..., 0] * np.abs(terms[..., 0]) * anatomy.height / anatomy.time_unit


def perturbations(anatomy: Anatomy, rng: np.random.Generator, count: int) -> Floats:
    """For `BodyBatch.perturb`."""
    return rng.normal(0, PERTURBATION, (count, 6)) * np.repeat([anatomy.height, 1], 3) / anatomy.time_unit


class Evaluator:
    """One seed gives every genome the same starts, so a score never changes."""

    def __init__(self, anatomy: Anatomy, seed: int, threads: int = 1) -> None:
        self._anatomy = anatomy
        self._seed = seed
        self._batches = [BodyBatch(anatomy, threads, half_step) for half_step in (False, True)]

    def evaluate(self, genes: Floats, starts: range) -> Floats:
        """(count, starts, terms), from (count, genes). One that falls skips the later starts, and is taken to fall."""
        terms = np.zeros((len(genes), len(starts), len(WEIGHTS)))
        going = np.arange(len(genes))
        for index, start in enumerate(starts):
            if len(going):
                terms[going, index:] = self._roll_out(genes[going], start)[:, None]
                going = going[terms[going, index, FALLING] == 0]
        return terms

    def _roll_out(self, genes: Floats, start: int) -> Floats:
        """(count, terms), from one start."""
        anatomy = self._anatomy
        batch = self._batches[start in HALF_STEP_STARTS]
        rng = np.random.default_rng([self._seed, start])
        motions = motions_of(anatomy, genes)
        frames = round(SEGMENT * anatomy.time_unit * FPS)
        sums = {name: np.zeros(len(genes)) for name in WEIGHTS}
        heading = np.zeros(len(genes))
        going = np.arange(len(genes))
        batch.reset(genes[:, 0])
        batch.phases += rng.random()
        for segment in range(SEGMENTS):
            batch.perturb(perturbations(anatomy, rng, 1))
            measured = measure_gait(anatomy, batch.tempos, *batch.play(motions[going], frames))
            up = ~measured.fell & batch.simulation.stable
            sums["falling"][going[~up]] = 1 - (1 - LATEST_FALL) * segment / SEGMENTS
            turn = rot.wrap(measured.heading - heading[going]) / SEGMENT
            for name, values in (measured.terms | {"veering": turn}).items() if segment else ():
                sums[name][going[up]] += values[up] / (SEGMENTS - 1)
            heading[going] = measured.heading
            going = going[up]
            batch.keep(up)
            if not len(going):
                break
        if len(going) and start in STOPPING_STARTS:
            track = batch.play(0 * motions[going], 2 * frames)[0]
            sums["falling"][going[fell_during(anatomy, track)]] = LATEST_FALL
        sums["veering"] = np.abs(sums["veering"])
        return np.stack(list(sums.values()), axis=1)

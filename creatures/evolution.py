"""The genetic algorithm. A generation depends only on the seed and on what is stored, so a run can stop anywhere."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass

import numpy as np

from mocap.arrays import Floats
from physics.cluster import crew

from .anatomy import Anatomy
from .breeding import children, random_genomes
from .fitness import FIRST_STARTS, FURTHER_STARTS, Course, fitness_of, metres_a_second, terms_of
from .runs import Generation, Run, Runs, Scored
from .species import WEIGHTS

GAIN = 0.002  # of fitness, which is the least that ends a plateau

Judge = Callable[[Floats, range], Floats]  # as `Course.walks`


@dataclass(frozen=True)
class Settings:
    """What makes one run differ from another of the same species."""

    seed: int
    population: int
    keep: int  # the best so many live on, and are the parents. With none, every generation is drawn at random
    weights: dict[str, float]
    founder: list[float] | None = None  # the genes that a branch starts from


@dataclass(frozen=True)
class Ending:
    generations: int
    goal: float | None = None  # a fitness
    plateau: int | None = None  # generations with no GAIN

    def reason(self, history: Sequence[Generation]) -> str | None:
        if history and self.goal is not None and history[-1].best >= self.goal:
            return "the goal is met"
        if self.plateau and len(history) > self.plateau and history[-1].best - history[-1 - self.plateau].best < GAIN:
            return f"nothing was gained in {self.plateau} generations"
        return "the generations are done" if len(history) >= self.generations else None


def begin(runs: Runs, anatomy: Anatomy, settings: Settings, ancestor: int | None) -> Run:
    return runs.begin(anatomy.species, asdict(settings), ancestor)


@contextmanager
def judge(anatomy: Anatomy, seed: int, threads: int, address: str | None) -> Iterator[Judge]:
    """On a Ray cluster, the genomes of a worker that dies are tried again."""
    if address is None:
        yield Course(anatomy, seed, threads).walks
        return

    def hire(_: int, __: int) -> Callable[[tuple[Floats, range]], Floats]:
        course = Course(anatomy, seed)
        return lambda job: course.walks(*job)

    with crew(hire, address) as workers:

        def walks(genes: Floats, starts: range) -> Floats:
            found, left = np.zeros((len(genes), len(starts), len(WEIGHTS))), np.arange(len(genes))
            while len(left):
                shares = np.array_split(left, min(workers.count, len(left)))
                for index, answer in workers.ask([(genes[share], starts) for share in shares]).items():
                    found[shares[index]], left = answer, np.setdiff1d(left, shares[index])
            return found

        yield walks


def _tried(genes: Floats, walks_of: Judge, settings: Settings, rivals: list[float]) -> Floats:
    """(count, terms). None gets among the best, beside the fitness of its `rivals`, before it has made every start."""
    walks, places = walks_of(genes, FIRST_STARTS), max(settings.keep, 1)
    terms, proven = terms_of(walks), np.zeros(len(genes), bool)
    while True:
        order = np.argsort(-np.r_[rivals, fitness_of(terms, settings.weights)], kind="stable")[:places] - len(rivals)
        if not len(who := np.array([each for each in order if each >= 0 and not proven[each]], int)):
            return terms
        terms[who], proven[who] = terms_of(np.hstack([walks[who], walks_of(genes[who], FURTHER_STARTS)])), True


def breed(runs: Runs, run: Run, generation: int, walks_of: Judge) -> None:
    """Make, try and store one generation."""
    anatomy, settings = run.anatomy, Settings(**run.settings)
    rng, parents = np.random.default_rng([settings.seed, generation]), runs.best(run, settings.keep)
    count = settings.population - len(parents)
    lineage: list[tuple[int | None, int | None]] = [(None, None)] * count
    if parents:
        couples = (len(parents) * rng.random((count, 2)) ** 1.5).astype(int)  # the fitter have more children
        mothers, fathers = np.array([parent.genes for parent in parents])[couples.T]
        genes = children(anatomy, mothers, fathers, rng)
        lineage = [(parents[mother].id, parents[father].id) for mother, father in couples]
    else:
        genes = random_genomes(anatomy, rng, count)
        if settings.founder:  # half are strangers still, as a founder's gait may not suit a crossed body
            founders = np.tile(settings.founder, (kin := (count + 1) // 2, 1))
            genes[:kin], lineage[:kin] = children(anatomy, founders, founders, rng), [(run.ancestor, None)] * kin
            genes[0] = settings.founder
    terms = _tried(genes, walks_of, settings, [each.fitness for each in parents or runs.best(run, 1)])
    fitness, speeds = fitness_of(terms, settings.weights).round(6), metres_a_second(anatomy, terms).round(4)
    newborn = [
        Scored(genes[i], fitness[i], speeds[i], dict(zip(WEIGHTS, terms[i].tolist(), strict=True)), *lineage[i])
        for i in range(count)
    ]
    runs.add(run, generation, newborn, float(np.mean([each.fitness for each in parents + newborn])))

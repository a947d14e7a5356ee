"""The genetic algorithm. A generation depends only on the seed and on what is stored, so a run can stop anywhere."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from mocap.base.arrays import Floats
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.body.species import WEIGHTS
from physanim.engine.cluster import WorkerPool

from .breeding import children, random_genomes
from .fitness import FIRST_STARTS, FURTHER_STARTS, Evaluator, fitness_of, metres_a_second, terms_of
from .runs import Generation, Run, Runs, Scored

LEAST_GAIN = 0.002  # of fitness, that ends a plateau
SELECTION_PRESSURE = 1.5  # over 1, the fitter parents have more children

Evaluate = Callable[[Floats, range], Floats]  # as `Evaluator.evaluate`


@dataclass(frozen=True)
class Settings:
    """What makes one run differ from another of the same species."""

    seed: int
    population: int
    keep: int  # the elite, which live on and are the parents. With none, every generation is drawn at random
    weights: dict[str, float]
    founder: list[float] | None = None  # the genes that a branch starts from


@dataclass(frozen=True)
class StopCriteria:
    generations: int
    goal: float | None = None  # a fitness
    plateau: int | None = None  # generations with no LEAST_GAIN

    def reason(self, history: Sequence[Generation]) -> str | None:
        if history and self.goal is not None and history[-1].best >= self.goal:
            return "the goal is met"
        if (
            self.plateau
            and len(history) > self.plateau
            and history[-1].best - history[-1 - self.plateau].best < LEAST_GAIN
        ):
            return f"nothing was gained in {self.plateau} generations"
        return "the generations are done" if len(history) >= self.generations else None


def begin(runs: Runs, anatomy: Anatomy, settings: Settings, ancestor: int | None) -> Run:
    return runs.begin(anatomy, asdict(settings), ancestor)


def evaluator(run: Run, threads: int, address: str | None) -> Evaluate:
    """In this process, or on the Ray cluster that was joined at `address`, where a dead worker's genomes are rerun."""
    anatomy = run.anatomy
    seed = run.settings["seed"]
    if address is None:
        return Evaluator(anatomy, seed, threads).evaluate

    def make_worker(_: int, __: int) -> Callable[[tuple[Floats, range]], Floats]:
        own = Evaluator(anatomy, seed)
        return lambda job: own.evaluate(*job)

    pool = WorkerPool(make_worker, address)

    def evaluate(genes: Floats, starts: range) -> Floats:
        found = np.zeros((len(genes), len(starts), len(WEIGHTS)))
        left = np.arange(len(genes))
        while len(left):
            shares = np.array_split(left, min(pool.count, len(left)))
            for index, result in pool.run([(genes[share], starts) for share in shares]).items():
                found[shares[index]] = result
                left = np.setdiff1d(left, shares[index])
        return found

    return evaluate


def _terms(genes: Floats, evaluate: Evaluate, settings: Settings, rivals: list[float]) -> Floats:
    """(count, terms). None gets into the elite, beside the fitness of its `rivals`, before it has made every start."""
    first = evaluate(genes, FIRST_STARTS)
    terms = terms_of(first)
    complete = np.zeros(len(genes), bool)
    while True:
        ranking = np.argsort(-np.r_[rivals, fitness_of(terms, settings.weights)], kind="stable")
        elite = ranking[: max(settings.keep, 1)] - len(rivals)
        if not len(who := np.array([each for each in elite if each >= 0 and not complete[each]], int)):
            return terms
        terms[who] = terms_of(np.hstack([first[who], evaluate(genes[who], FURTHER_STARTS)]))
        complete[who] = True


def breed(runs: Runs, run: Run, generation: int, evaluate: Evaluate) -> None:
    """Make, evaluate and store one generation."""
    anatomy = run.anatomy
    settings = Settings(**run.settings)
    rng = np.random.default_rng([settings.seed, generation])
    parents = runs.best(run, settings.keep)
    count = settings.population - len(parents)
    lineage: list[tuple[int | None, int | None]] = [(None, None)] * count
    if parents:
        couples = (len(parents) * rng.random((count, 2)) ** SELECTION_PRESSURE).astype(int)
        mothers, fathers = np.array([parent.genes for parent in parents])[couples.T]
        genes = children(anatomy, mothers, fathers, rng)
        lineage = [(parents[mother].id, parents[father].id) for mother, father in couples]
    else:
        genes = random_genomes(anatomy, rng, count)
        if settings.founder:  # half stay random, as a founder's gait may not suit a crossed body
            mutants = (count + 1) // 2
            founders = np.tile(settings.founder, (mutants, 1))
            genes[:mutants] = children(anatomy, founders, founders, rng)
            genes[0] = settings.founder
            lineage[:mutants] = [(run.ancestor, None)] * mutants
    terms = _terms(genes, evaluate, settings, [each.fitness for each in parents or runs.best(run, 1)])
    fitness = fitness_of(terms, settings.weights).round(6)
    speeds = metres_a_second(anatomy, terms).round(4)
    offspring = [
        Scored(genes[i], fitness[i], speeds[i], dict(zip(WEIGHTS, terms[i].tolist(), strict=True)), *lineage[i])
        for i in range(count)
    ]
    runs.add(run, generation, offspring, float(np.mean([each.fitness for each in parents + offspring])))

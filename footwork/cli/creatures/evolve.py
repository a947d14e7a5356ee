"""Evolve a gait for a body that nobody can capture."""

import argparse
import math
from pathlib import Path
from typing import Any

from footwork.cli.arguments import add_assets, at_least_one, whole
from mocap.base.errors import FootworkError, at, say

MOST_GENOMES = 2000
COLUMNS = ("generation", "best", "mean", "best_speed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = "inchworm, dog, tiger, raptor, monster, a species' .toml or a rig; or a creature or runs to branch from"
    parser.add_argument("species", metavar="SPECIES", help=source)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="RUNS.db", help="made, or added to")
    parser.add_argument("--genome", type=at_least_one, metavar="N", help="in a file of runs, the one to branch from")
    parser.add_argument("--generations", type=at_least_one, default=30, metavar="N", help="at most (default 30)")
    parser.add_argument("--goal", type=float, metavar="FITNESS", help="stop once the best reaches this")
    parser.add_argument("--plateau", type=at_least_one, metavar="N", help="stop after so many generations with no gain")
    parser.add_argument("--seed", type=whole, default=0, metavar="S")
    parser.add_argument("--population", type=at_least_one, default=64, metavar="N", help="(default 64)")
    parser.add_argument(
        "--keep", type=whole, metavar="N", help="the best, which breed (default an eighth; 0 is random)"
    )
    parser.add_argument("--weight", action="append", default=[], metavar="TERM=W", help="of a term of the fitness")
    parser.add_argument("--csv", type=Path, metavar="HISTORY.csv", help=f"rows of {','.join(COLUMNS)}")
    parser.add_argument("--ray", metavar="ADDRESS", help="try the genomes on this Ray cluster")
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    from footwork.methods import body_file
    from mocap.base.files import check_writable
    from physanim.creatures.body.species import WEIGHTS
    from physanim.creatures.evolution import algorithm as evolution
    from physanim.creatures.evolution.runs import open_runs
    from physanim.creatures.files import anatomy_in, creature_in, describes_body
    from physanim.engine.cluster import connect
    from physanim.engine.simulation import processors

    source = body_file(args.species)
    founder = None
    weights = _weights(args.weight)
    keep = max(args.population // 8, 1) if args.keep is None else args.keep
    if not keep < args.population <= MOST_GENOMES:
        raise FootworkError(f"--population must be more than --keep, and at most {MOST_GENOMES}")
    if args.goal is not None and not math.isfinite(args.goal):
        raise FootworkError("--goal must be a finite number")
    check_writable(args.output)
    if args.csv:
        check_writable(args.csv, [source, args.output])
        if args.csv.resolve() == args.output.resolve():
            raise FootworkError(at(args.csv, "is also the file of runs; name another file to write"))
    if not describes_body(source):
        creature = creature_in(source, args.genome)
        anatomy, founder = creature.anatomy, creature.genes.tolist()
        if source.suffix.lower() != ".json" and not args.genome:
            raise FootworkError(at(source, "needs --genome to branch from; `footwork inspect` lists each run's best"))
    elif args.genome:
        raise FootworkError(at(source, "is a body; --genome is for a file of runs"))
    else:
        anatomy = anatomy_in(source)
    weights = WEIGHTS | anatomy.species.weights | weights
    settings = evolution.Settings(args.seed, args.population, keep, weights, founder)
    stop = evolution.StopCriteria(args.generations, args.goal, args.plateau)
    with connect(args.ray), open_runs(args.output, create=True) as runs:
        own = evolution.begin(runs, anatomy, settings, args.genome if source.samefile(args.output) else None)
        evaluate = evolution.evaluator(own, processors(), args.ray)
        if history := runs.history(own):
            print(f"resuming run {own.id} after generation {len(history)}")
            _write_history(history, args.csv)
        while not (reason := stop.reason(history)):
            evolution.breed(runs, own, len(history) + 1, evaluate)
            _write_history(history := runs.history(own), args.csv)
            print("generation {:<4} best {:6.3f}  mean {:6.3f}  best speed {:.2f} m/s".format(*history[-1]), flush=True)
        best = runs.best(own, 1)[0]
    falls = "; it still falls, so evolve it for longer" * (best.terms["falling"] > 0)
    print(f"{reason}: the best of run {own.id} is genome {best.id}, at {best.speed:.2f} m/s{falls}")
    say(f"take it out with: footwork export {args.output} --genome {best.id} -o creature.json")


def _weights(given: list[str]) -> dict[str, float]:
    from physanim.creatures.body.species import weights_from

    table = {}
    for each in given:
        term, _, weight = each.partition("=")
        try:
            table[term] = float(weight)
        except ValueError:
            raise FootworkError(f"--weight needs a term and a number, such as speed=2, not {each!r}") from None
    return weights_from(table, "--weight")


def _write_history(history: list[Any], path: Path | None) -> None:
    from mocap.base.files import atomic

    if path:
        with atomic(path) as scratch:
            rows = ("{},{:.6f},{:.6f},{:.4f}".format(*row) for row in history)
            scratch.write_text("\n".join([",".join(COLUMNS), *rows, ""]), "utf-8")

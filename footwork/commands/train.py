"""Train a controller on a data set."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at

from ..arguments import at_least_one, positive, whole
from ..gates import GATES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=[*GATES, "matching"])
    parser.add_argument("data", type=Path, metavar="SET.h5")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.h5")
    parser.add_argument(
        "--minutes", type=positive, default=5.0, metavar="M", help="a network's time budget (default 5)"
    )
    parser.add_argument("--seed", type=whole, default=0, metavar="S")
    parser.add_argument("--experts", type=at_least_one, metavar="N", help="how many a MANN has (default 4)")
    parser.add_argument("--hidden", type=at_least_one, metavar="N", help="units in each hidden layer (default 160)")


def run(args: argparse.Namespace) -> None:
    from character.neural.repertoire import TooFewSteps
    from mocap.files import check_writable

    check_writable(args.output, inputs=[args.data])
    try:
        (_matching if args.kind == "matching" else _network)(args)
    except TooFewSteps as error:
        raise FootworkError(at(args.data, str(error))) from None
    print(f"wrote {args.output}; drive it with: footwork view {args.output}")


def _network(args: argparse.Namespace) -> None:
    from character.neural.training import Settings, train
    from mocap.dataset import read_set

    gate = GATES[args.kind]
    sizes = args.experts or gate.default_experts, args.hidden or gate.default_hidden
    train(read_set(args.data), gate, Settings(args.minutes, args.seed, *sizes), args.output)


def _matching(args: argparse.Namespace) -> None:
    from mocap.dataset import read_set
    from motiongraph.matching.database import TAKES, build_database, write_database

    if args.experts or args.hidden:
        raise FootworkError("matching has no network; leave out --experts and --hidden")
    write_database(build_database(read_set(args.data), args.seed, TAKES), args.output)

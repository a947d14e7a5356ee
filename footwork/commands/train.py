"""Train a controller on a data set."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at

from ..arguments import at_least_one, positive, whole
from ..gates import GATES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=GATES)
    parser.add_argument("data", type=Path, metavar="SET.h5")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.h5")
    parser.add_argument("--minutes", type=positive, default=5.0, metavar="M", help="the time budget (default 5)")
    parser.add_argument("--seed", type=whole, default=0, metavar="S")
    parser.add_argument("--experts", type=at_least_one, metavar="N", help="how many a MANN has (default 4)")
    parser.add_argument("--hidden", type=at_least_one, metavar="N", help="units in each hidden layer (default 160)")


def run(args: argparse.Namespace) -> None:
    from character.neural.repertoire import TooFewSteps
    from character.neural.training import Settings, train
    from mocap.dataset import read_set
    from mocap.files import check_writable

    check_writable(args.output, inputs=[args.data])
    gate = GATES[args.kind]
    settings = Settings(
        args.minutes, args.seed, args.experts or gate.default_experts, args.hidden or gate.default_hidden
    )
    try:
        train(read_set(args.data), gate, settings, args.output)
    except TooFewSteps as error:
        raise FootworkError(at(args.data, str(error))) from None
    print(f"wrote {args.output}; drive it with: footwork view {args.output}")

"""Train a controller on a data set."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at

from ..arguments import at_least_one, positive, whole
from ..gates import GATES

_ONLY_FOR = {"experts": (*GATES,), "hidden": (*GATES, "physics")}
_ONLY_FOR |= dict.fromkeys(("clip", "swim", "planner", "without", "device", "ray"), ("physics",))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=[*GATES, "matching", "physics"])
    parser.add_argument("data", type=Path, metavar="SET.h5")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.h5")
    parser.add_argument("--minutes", type=positive, default=5.0, metavar="M", help="the time budget (default 5)")
    parser.add_argument("--seed", type=whole, default=0, metavar="S")
    parser.add_argument("--experts", type=at_least_one, metavar="N", help="how many a MANN has (default 4)")
    parser.add_argument("--hidden", type=at_least_one, metavar="N", help="units in each hidden layer (default 160)")
    body = parser.add_argument_group("physics", "With no --clip and no --swim, the body learns to be steered.")
    body.add_argument("--clip", action="append", default=[], metavar="NAME", help="imitate this clip; may be repeated")
    body.add_argument("--swim", action="store_true", help="learn to swim; the data set gives only the body")
    body.add_argument(
        "--planner", metavar="MODEL", help="the network whose steps it follows (default: the bundled pfnn)"
    )
    tricks = ("random-starts", "early-termination")
    body.add_argument("--without", action="append", default=[], choices=tricks, help="imitate without this trick")
    body.add_argument("--device", metavar="D", help="where torch learns, such as cuda (default cpu)")
    body.add_argument("--ray", metavar="ADDRESS", help="make the roll-outs on this Ray cluster")


def run(args: argparse.Namespace) -> None:
    from character.neural.repertoire import TooFewSteps
    from mocap.files import check_writable

    check_writable(args.output, inputs=[args.data])
    for flag, kinds in _ONLY_FOR.items():
        if getattr(args, flag) and args.kind not in kinds:
            raise FootworkError(f"--{flag} is for {' and '.join(kinds)}, not for {args.kind}")
    try:
        {"matching": _matching, "physics": _physics}.get(args.kind, _network)(args)
    except TooFewSteps as error:
        raise FootworkError(at(args.data, str(error))) from None
    print(f"wrote {args.output}; drive it with: footwork view {args.output}")


def _network(args: argparse.Namespace) -> None:
    from character.neural.training import Settings, train
    from mocap.dataset import read_set

    gate = GATES[args.kind]
    sizes = args.experts or gate.default_experts, args.hidden or gate.default_hidden
    train(read_set(args.data), gate, Settings(args.minutes, args.seed, *sizes), args.output)


def _physics(args: argparse.Namespace) -> None:
    from ..coaching import coach

    coach(args)


def _matching(args: argparse.Namespace) -> None:
    from mocap.dataset import read_set
    from motiongraph.matching.database import TAKES, build_database, write_database

    write_database(build_database(read_set(args.data), args.seed, TAKES), args.output)

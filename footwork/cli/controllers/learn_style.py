"""Learn a navigation style from demonstrations."""

import argparse
from pathlib import Path

from footwork.cli.arguments import add_assets
from mocap.base.errors import FootworkError, at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, metavar="GRAPH.h5", help="from `footwork graph`")
    parser.add_argument(
        "--demo",
        type=Path,
        nargs=2,
        action="append",
        required=True,
        metavar=("FILE", "SCENE.json"),
        help="a path, a commands file or an exported run, and the scene that it crosses; give one or a few",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="STYLE.json")
    add_assets(parser)


def run(args: argparse.Namespace) -> None:
    from footwork.controllers.demonstrations import read_demonstration
    from footwork.controllers.navigation import read_moves
    from mocap.base.errors import naming
    from mocap.base.files import check_writable
    from motiongraph.navigation.features import FEATURES
    from motiongraph.navigation.learning import learn
    from motiongraph.navigation.style import write_style

    if args.output.suffix.lower() != ".json":
        raise FootworkError(at(args.output, "cannot be written; a style is a .json file"))
    check_writable(args.output, [args.graph, *(file for pair in args.demo for file in pair)])
    moves = read_moves(args.graph)
    learned = learn([read_demonstration(moves, *pair) for pair in args.demo])
    with naming(args.graph):
        moves.check_style(learned.weights)
    write_style(learned.weights, args.output, learned.converged)
    print(f"The search {'converged' if learned.converged else 'had not converged'} after {learned.policies} policies.")
    print(f"  {'feature':22}{'weight':>8}{'shown':>8}{'learned':>9}")
    for name, weight, shown, reached in zip(FEATURES, learned.weights, learned.shown, learned.reached, strict=True):
        print(f"  {name:22}{weight:z8.2f}{shown:8.2f}{reached:9.2f}")

"""Learn a style of navigation from demonstrations."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at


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


def run(args: argparse.Namespace) -> None:
    from mocap.errors import naming
    from mocap.files import check_writable
    from motiongraph.navigation.features import FEATURES
    from motiongraph.navigation.learning import learn
    from motiongraph.navigation.style import write_style

    from ..demonstrations import read_demonstration
    from ..navigation import read_moves

    if args.output.suffix.lower() != ".json":
        raise FootworkError(at(args.output, "cannot be written; a style is a .json file"))
    check_writable(args.output, [args.graph, *(file for pair in args.demo for file in pair)])
    moves = read_moves(args.graph)
    lesson = learn([read_demonstration(moves, *pair) for pair in args.demo])
    with naming(args.graph):
        moves.check_style(lesson.weights)
    write_style(lesson.weights, args.output)
    print(f"The hull {'was' if lesson.saturated else 'was not yet'} saturated after {lesson.policies} policies.")
    print(f"  {'feature':22}{'weight':>8}{'shown':>8}{'learned':>9}")
    for name, weight, shown, reached in zip(FEATURES, lesson.weights, lesson.shown, lesson.reached, strict=True):
        print(f"  {name:22}{weight:z8.2f}{shown:8.2f}{reached:9.2f}")

"""Walk from a scene's start to its goal, in a style, and write the motion."""

import argparse
from pathlib import Path

from mocap.clip import FPS
from mocap.errors import FootworkError, at

from .run import CLIPS, FILMS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, metavar="GRAPH.h5", help="from `footwork graph`")
    parser.add_argument("--scene", type=Path, required=True, metavar="SCENE.json", help="start, goal and obstacles")
    styles = "normal (the default), watchful, playful, a file, or a blend such as normal:0.3,watchful:0.7"
    parser.add_argument("--style", default="normal", help=styles)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=", ".join(CLIPS + FILMS))


def run(args: argparse.Namespace) -> None:
    from character.command import Command
    from character.drivers import SETTLE_SECONDS, record
    from mocap.files import check_writable
    from motiongraph.navigation.style import style_files

    from ..export import export
    from ..navigation import open_navigator

    if args.output.suffix.lower() not in CLIPS + FILMS:
        raise FootworkError(at(args.output, f"cannot be written; choose from {', '.join(CLIPS + FILMS)}"))
    check_writable(args.output, [args.graph, args.scene, *(file for file, _ in style_files(args.style))])
    navigator = open_navigator(args.graph, args.scene, args.style)
    poses = record(navigator, [Command()] * (len(navigator.ahead()) + round(SETTLE_SECONDS * FPS)))
    export(navigator.skeleton, navigator.world, poses[:, 0], args.output)

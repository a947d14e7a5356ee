"""Drive a controller with no window, and write the motion."""

import argparse
from pathlib import Path

from mocap.errors import FootworkError, at

from ..arguments import positive

CLIPS, FILMS = (".bvh", ".npz"), (".mp4", ".gif", ".png")
WALKING_SPEED = 1.3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("controller", help="a model or graph file, or a bundled name: pfnn, mann, dog")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--commands", type=Path, metavar="C.csv", help="rows of time,vx,vz,facing,gait")
    source.add_argument("--path", type=Path, metavar="P.csv", help="rows of x,z in metres")
    parser.add_argument("--speed", type=positive, metavar="V", help=f"m/s along the path (default {WALKING_SPEED})")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=", ".join(CLIPS + FILMS))
    parser.add_argument("--terrain", metavar="T", help="a preset, a .npy of heights or a grey image")
    parser.add_argument("--raw", action="store_true", help="no foot lock or IK")
    parser.add_argument("--precomputed", action="store_true", help="a PFNN's weights from a table, not the spline")


def run(args: argparse.Namespace) -> None:
    from character import drivers
    from character.tables import read_commands, read_path
    from mocap.files import check_writable

    from ..api import load
    from ..export import export

    if args.output.suffix.lower() not in CLIPS + FILMS:
        raise FootworkError(at(args.output, f"cannot be written; choose from {', '.join(CLIPS + FILMS)}"))
    if args.speed and not args.path:
        raise FootworkError("--speed goes with --path; a commands file has its own speeds")
    check_writable(args.output)
    controller = load(args.controller, terrain=args.terrain, raw=args.raw, precomputed=args.precomputed)
    if args.path:
        commands = drivers.follow(controller, read_path(args.path), args.speed or WALKING_SPEED)
    else:
        commands = drivers.script(read_commands(args.commands))
    export(controller, drivers.record(controller, commands)[:, 0], args.output)
